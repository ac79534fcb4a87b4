"""WEKA's text for the models that are tables of numbers."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.learner import Learner, Schema
from mlcli.learners.bayes.predictor import NaiveBayes
from mlcli.learners.linear.classifier import LinearClassifier
from mlcli.learners.linear.equations import Equations
from mlcli.learners.linear.least_squares import Regression
from mlcli.learners.linear.logistic import Logistic
from mlcli.weka.text import aligned, in_full, rounded

_LARGEST_PLAIN = 1e10


def _room(numbers: Iterable[float]) -> int:
    """The width that WEKA allows for the largest of these, with four decimals."""
    sizes = (math.log(abs(n)) / math.log(10) if n else -1 for n in numbers if math.isfinite(n))
    return max((int(1 if size < 0 else size) + 6 for size in sizes), default=0)


def _row(head: str, margin: int, cells: Iterable[str], width: int) -> str:
    return head.ljust(margin) + "".join(cell.rjust(width) for cell in cells)


def naive_bayes(_: Learner, bayes: NaiveBayes, schema: Schema) -> str:
    labels, gaussians, slots = schema[-1].values, bayes.gaussians, bayes.slots
    assert gaussians.precisions is not None
    priors = [f"({rounded(prior, 2)})" for prior in bayes.priors.tolist()]
    blocks: dict[int, list[tuple[str, list[str]]]] = {}
    for at, index in enumerate(gaussians.attributes.tolist()):
        figures = {
            "mean": gaussians.means[:, at],
            "std. dev.": gaussians.deviations[:, at],
            "weight sum": gaussians.weights[:, at],
            "precision": np.full(len(labels), gaussians.precisions[at]),
        }
        blocks[index] = [(k, [rounded(n, 4) for n in v.tolist()]) for k, v in figures.items()]
    widths = [*map(len, labels), *map(len, priors)]
    widths.append(_room([*gaussians.means.flat, *gaussians.deviations.flat]))
    for at, index in enumerate(slots.attributes.tolist()):
        counts = bayes.counts[:, slots.declared(at)] + bayes.smoothing
        rows = zip((*schema[index].values, "[total]"), (*counts.T, counts.sum(1)), strict=True)
        blocks[index] = [(value, [in_full(n) for n in row.tolist()]) for value, row in rows]
        widths += [len(cell) for _, cells in blocks[index] for cell in cells]
    heads = [each.name for each in schema[:-1]]
    heads += ["  weight sum", *(f"  {value}" for each in schema[:-1] for value in each.values)]
    margin, width = max(map(len, heads)) + 2, max(widths) + 1
    lines = ["Naive Bayes Classifier", "", _row("", margin, ["Class"], width)]
    lines += [_row("Attribute", margin, labels, width), _row("", margin, priors, width)]
    lines.append("=" * (margin + width * len(labels) + 1))
    for index in sorted(blocks):
        lines.append(schema[index].name)
        lines += [_row(f"  {head}", margin + 1, cells, width) for head, cells in blocks[index]]
        lines.append("")
    return "\n".join([*lines, ""])


def _columns(equations: Equations, schema: Schema) -> list[tuple[int, str]]:
    """Each column of the coefficients with its name, in the order of the attributes."""
    indicators = equations.indicators
    owners = [*equations.terms.attributes, *indicators.slots.attributes[indicators.owners]]
    return sorted(enumerate(equations.names(schema)), key=lambda column: owners[column[0]])


def linear_regression(_: Learner, regression: Regression, schema: Schema) -> str:
    (intercept,), (slopes,) = regression.equations.in_user_units()
    parts = [
        f"{aligned(slopes[column], 12, 4)} * {name}"
        for column, name in _columns(regression.equations, schema)
        if regression.kept[column]
    ]
    equation = " +\n".join(parts) + f" +\n{aligned(intercept, 12, 4)}"
    return f"\nLinear Regression Model\n\n{schema[-1].name} =\n\n{equation}"


def _by_declared_label(fitted: LinearClassifier) -> tuple[Floats, Floats]:
    """Intercepts and slopes for every label but the last. One with no rows is never predicted."""
    intercepts, slopes = fitted.equations.in_user_units()
    all_intercepts = np.full(fitted.declared_labels, -np.inf)
    all_slopes = np.zeros((fitted.declared_labels, slopes.shape[1]))
    all_intercepts[fitted.labels] = 0
    scored = fitted.labels[: len(intercepts)]
    all_intercepts[scored], all_slopes[scored] = intercepts, slopes
    return all_intercepts[:-1], all_slopes[:-1]


def logistic(learner: Logistic, fitted: LinearClassifier, schema: Schema) -> str:
    intercepts, slopes = _by_declared_label(fitted)
    labels, columns = schema[-1].values[:-1], _columns(fitted.equations, schema)
    with np.errstate(over="ignore"):
        odds = np.exp(slopes)

    def cells(numbers: Floats) -> list[str]:
        return [in_full(n) if n > _LARGEST_PLAIN else rounded(n, 4) for n in numbers.tolist()]

    coefficients = [(name, cells(slopes[:, column])) for column, name in columns]
    ratios = [(name, cells(odds[:, column])) for column, name in columns]
    margin = max(map(len, ["Intercept", *(name for _, name in columns)])) + 2
    texts = [cell for _, row in (*coefficients, *ratios) for cell in row]
    width = max(map(len, ["Class", *labels, *texts])) + 2

    def table(title: str, rows: Sequence[tuple[str, list[str]]]) -> list[str]:
        return [
            title,
            _row("", margin, ["Class"], width),
            _row("Variable", margin, labels, width),
            "=" * (margin + width * len(labels)),
            *(_row(name, margin, row, width) for name, row in rows),
        ]

    lines = [f"Logistic Regression with ridge parameter of {in_full(learner.ridge)}"]
    lines += [*table("Coefficients...", [*coefficients, ("Intercept", cells(intercepts))]), "", ""]
    return "\n".join([*lines, *table("Odds Ratios...", ratios), ""])
