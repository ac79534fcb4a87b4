"""Logistic: multinomial logistic regression with a ridge."""

from collections.abc import Sequence

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.learner import Schema
from mlcli.learners.linear.classifier import LinearClassifier
from mlcli.learners.linear.logistic import Logistic
from mlcli.weka.declaration import Classifier
from mlcli.weka.scheme import Refused, Value, as_double
from mlcli.weka.setup import View
from mlcli.weka.tables import column_names, table_row
from mlcli.weka.text import in_full, rounded

_LARGEST_PLAIN = 1e10


def _by_declared_label(fitted: LinearClassifier) -> tuple[Floats, Floats]:
    """Intercepts and slopes for every label but the last. One with no rows is never predicted."""
    intercepts, slopes = fitted.equations.in_user_units()
    all_intercepts = np.full(fitted.declared_labels, -np.inf)
    all_slopes = np.zeros((fitted.declared_labels, slopes.shape[1]))
    all_intercepts[fitted.labels] = 0
    scored = fitted.labels[: len(intercepts)]
    all_intercepts[scored], all_slopes[scored] = intercepts, slopes
    return all_intercepts[:-1], all_slopes[:-1]


def logistic(learner: Logistic, fitted: LinearClassifier, view: View) -> str:
    return logistic_text(learner.ridge, fitted, view.schema, view.decimals)


def logistic_text(ridge: float, fitted: LinearClassifier, schema: Schema, decimals: int = 4) -> str:
    intercepts, slopes = _by_declared_label(fitted)
    labels, columns = schema[-1].values[:-1], column_names(fitted.equations, schema)
    with np.errstate(over="ignore"):
        odds = np.exp(slopes)

    def cells(numbers: Floats) -> list[str]:
        return [
            in_full(n) if n > _LARGEST_PLAIN else rounded(n, decimals) for n in numbers.tolist()
        ]

    coefficients = [(name, cells(slopes[:, column])) for column, name in columns]
    ratios = [(name, cells(odds[:, column])) for column, name in columns]
    margin = max(map(len, ["Intercept", *(name for _, name in columns)])) + 2
    texts = [cell for _, row in (*coefficients, *ratios) for cell in row]
    width = max(map(len, ["Class", *labels, *texts])) + 2

    def table(title: str, rows: Sequence[tuple[str, list[str]]]) -> list[str]:
        return [
            title,
            table_row("", margin, ["Class"], width),
            table_row("Variable", margin, labels, width),
            "=" * (margin + width * len(labels)),
            *(table_row(name, margin, row, width) for name, row in rows),
        ]

    lines = [f"Logistic Regression with ridge parameter of {in_full(ridge)}"]
    lines += [*table("Coefficients...", [*coefficients, ("Intercept", cells(intercepts))]), "", ""]
    return "\n".join([*lines, *table("Odds Ratios...", ratios), ""])


CLASSIFIER = Classifier(
    "weka.classifiers.functions.Logistic",
    "logistic:ridge=1e-8,compat=weka",
    logistic,
    (
        Refused("-C", "conjugate gradients"),
        Refused("-S", "unstandardised attributes"),
        Value("-R", "ridge", "X", text=as_double),
        Value("-M", "iterations", words={"-1": "auto"}),
    ),
    decimals=4,
)
