"""WEKA's text for an evaluation: the summary, the table by class, and the confusion matrix."""

import math
from collections.abc import Iterator

import numpy as np

from mlcli.core.arrays import Floats, row_numbers
from mlcli.core.predictions import Predictions
from mlcli.evaluate.classification import Classification
from mlcli.evaluate.further import (
    MeanErrors,
    class_false_positive_rate,
    class_matthews_correlation,
    f_measure,
)
from mlcli.evaluate.ranking import Ranking
from mlcli.evaluate.regression import Regression
from mlcli.model.decision import Costs
from mlcli.weka.costs import cell_width
from mlcli.weka.text import aligned, fixed

_COLUMNS = {
    "TP Rate": 9,
    "FP Rate": 9,
    "Precision": 11,
    "Recall": 9,
    "F-Measure": 11,
    "MCC": 9,
    "ROC Area": 10,
    "PRC Area": 10,
}
_MARGIN = 17


def _line(name: str, figure: float, end: str = "") -> str:
    return f"{name:<35}{aligned(figure, 12, 4)}{end}"


def statistics(
    predictions: Predictions,
    prior: Predictions | None,
    costs: Costs | None,
    by_class: bool,
    complexity: bool = False,
    areas: bool = True,
) -> str:
    """`prior` is what ZeroR said of the same rows, where the training data is known."""
    text = summary_text(predictions, prior, costs, complexity)
    if predictions.target.is_number:
        return text
    answered = Classification(predictions.take(row_numbers(~np.isnan(predictions.predicted))))
    tables = [_by_class(answered, predictions if areas else None)] * by_class + [
        _confusion(answered)
    ]
    return "\n\n".join([text, *("".join(f"{line}\n" for line in table) for table in tables)])


def summary_text(
    predictions: Predictions, prior: Predictions | None, costs: Costs | None, complexity: bool
) -> str:
    return "".join(f"{line}\n" for line in _summary(predictions, prior, costs, complexity))


def _complexity(predictions: Predictions, prior: Predictions) -> Iterator[str]:
    """Kononenko and Bratko's information score, and the bits that code the actual labels."""
    labelled = ~np.isnan(predictions.actual)
    answered = np.flatnonzero(labelled & ~np.isnan(predictions.predicted))
    weights, actual = predictions.weights[answered], predictions.actual[answered].astype(np.intp)

    def of_actual(probabilities: Floats | None) -> Floats:
        assert probabilities is not None
        # A label that training never had has no column.
        padded = np.pad(probabilities, [(0, 0), (0, len(predictions.target.values))])
        return np.asarray(np.maximum(padded[answered, actual], 5e-324))

    def line(name: str, bits: float, weight: float) -> str:
        return _line(name, bits, f" bits{aligned(bits / weight, 12, 4)} bits/instance")

    p, q, total = (
        of_actual(predictions.probabilities),
        of_actual(prior.probabilities),
        weights.sum(),
    )
    everything = predictions.weights[labelled].sum()
    with np.errstate(all="ignore"):
        gains = np.where(p >= q, np.log2(p) - np.log2(q), np.log2(1 - q) - np.log2(1 - p))
        score, order_0, scheme = ((weights * x).sum() for x in (gains, -np.log2(q), -np.log2(p)))
        lines = [
            _line("K&B Relative Info Score", 100 * score / total / (order_0 / everything), " %"),
            line("K&B Information Score", score, total),
            line("Class complexity | order 0", order_0, everything),
            line("Class complexity | scheme", scheme, total),
            line("Complexity improvement     (Sf)", order_0 - scheme, total),
        ]
    return iter(lines)


def _summary(
    predictions: Predictions, prior: Predictions | None, costs: Costs | None, complexity: bool
) -> Iterator[str]:
    labelled = ~np.isnan(predictions.actual)
    total = float(predictions.weights[labelled].sum())

    def share(name: str, weight: float) -> str:
        return _line(name, weight, f"     {aligned(100 * weight / total, 12, 4)} %")

    if total and predictions.target.is_number:
        yield _line("Correlation coefficient", np.nan_to_num(Regression(predictions).correlation))
    elif total:
        figures = Classification(predictions, costs)
        yield share("Correctly Classified Instances", figures.correct)
        yield share("Incorrectly Classified Instances", figures.incorrect)
        yield _line("Kappa statistic", figures.answered_kappa)
        if costs:
            yield _line("Total Cost", figures.total_cost)
            yield _line("Average Cost", figures.cost)
        if complexity and prior is not None:
            yield from _complexity(predictions, prior)
    rejected = labelled & np.isnan(predictions.predicted)
    if total:
        answered = row_numbers(labelled & ~rejected)
        errors = MeanErrors.of(predictions.take(answered))
        yield _line("Mean absolute error", errors.absolute)
        yield _line("Root mean squared error", errors.root_squared)
        if prior is not None:
            # WEKA spreads ZeroR's errors on the answered rows over the unclassified ones too.
            coverage = 1 - predictions.weights[rejected].sum() / total
            relative = errors.percent_of(MeanErrors.of(prior.take(answered)).diluted(coverage))
            yield _line("Relative absolute error", relative.absolute, " %")
            yield _line("Root relative squared error", relative.root_squared, " %")
    if weight := predictions.weights[rejected].sum():
        yield share("UnClassified Instances", weight)
    yield _line("Total Number of Instances", total)
    if weight := predictions.weights[~labelled].sum():
        yield _line("Ignored Class Unknown Instances".ljust(43), weight)


def _areas(predictions: Predictions) -> Floats:
    """ROC and PRC areas. As in WEKA, a row with no class counts as a negative of every label."""
    assert predictions.probabilities is not None
    areas = np.empty((2, len(predictions.target.values)))
    scored = np.ascontiguousarray(predictions.probabilities.T)
    for label in range(areas.shape[1]):
        scores = scored[label] if label < len(scored) else np.zeros(len(predictions))
        ranking = Ranking.of(scores, predictions.actual == label, predictions.weights)
        areas[:, label] = ranking.roc_area(), ranking.precision_recall_area()
    return areas


def _by_class(figures: Classification, everything: Predictions | None) -> Iterator[str]:
    precision, recall = figures.class_precision, figures.class_recall
    columns = [
        *(recall, class_false_positive_rate(figures), precision, recall),
        f_measure(precision, recall),
        class_matthews_correlation(figures),
        *(np.full((2, len(recall)), np.nan) if everything is None else _areas(everything)),
    ]

    def row(head: str, numbers: list[float], end: str) -> str:
        cells = ("?" if math.isnan(number) else fixed(number, 3) for number in numbers)
        return head.ljust(_MARGIN) + "".join(map(str.ljust, cells, _COLUMNS.values())) + end

    yield "=== Detailed Accuracy By Class ==="
    yield ""
    yield " " * _MARGIN + "".join(map(str.ljust, _COLUMNS, _COLUMNS.values())) + "Class"
    for label, numbers in zip(figures.labels, np.transpose(columns).tolist(), strict=True):
        yield row("", numbers, label)
    yield row("Weighted Avg.", [figures.class_average(column) for column in columns], "")


def _letters(number: int) -> str:
    """a, b, ..., z, aa, ab, ..."""
    return ("" if number < 26 else _letters(number // 26 - 1)) + chr(ord("a") + number % 26)


def _confusion(figures: Classification) -> Iterator[str]:
    matrix = figures.confusion.astype(np.float64)
    width, decimals = cell_width(matrix)
    width = max(width, 1 + int(math.log(len(matrix)) / math.log(26)))
    names = [_letters(number) for number in range(len(matrix))]
    after = " " * (decimals and decimals + 1)
    cells = {cell: f" {aligned(cell, width, decimals)}" for cell in set(matrix.ravel().tolist())}
    yield "=== Confusion Matrix ==="
    yield ""
    yield "".join(f" {name + after:>{width}}" for name in names) + "   <-- classified as"
    for name, label, row in zip(names, figures.labels, matrix.tolist(), strict=True):
        yield f"{''.join(map(cells.__getitem__, row))} | {name:>{width}} = {label}"
