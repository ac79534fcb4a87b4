"""The figures of one set of predictions. An undefined figure is NaN."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from mlcli.core.arrays import Floats, Ints, row_numbers
from mlcli.core.dataset import Task
from mlcli.core.errors import UsageError
from mlcli.core.predictions import Predictions
from mlcli.model.decision import Costs

Z_95 = 1.959963984540054


LOSS_FIGURES = {
    "zero_one": "zero_one_loss",
    "squared": "squared_loss",
    "absolute": "absolute_loss",
    "cost": "cost",
}
LOWER_IS_BETTER = {
    *LOSS_FIGURES.values(),
    "rmse",
    "incorrect",
    "rejected",
    "total_cost",
    "log_loss",
}
SHARES = ("accuracy", "zero_one_loss", "coverage")


def default_loss(task: Task, loss: str | None, costs: Costs | None) -> str:
    """Check a `--loss` against the task, or pick the usual one."""
    if task == "regression":
        if loss not in (None, "squared", "absolute"):
            raise UsageError(f"{loss} loss is for a nominal class; use squared or absolute")
        return loss or "squared"
    if loss == "cost" and not costs:
        raise UsageError("the cost needs a matrix: --costs FILE")
    if loss not in (None, "zero_one", "cost"):
        raise UsageError(f"{loss} loss is for a numeric class; use zero_one or cost")
    return loss or ("cost" if costs else "zero_one")


def whole(weight: float) -> float:
    """A sum of row weights, as an int when it is a whole number."""
    return int(weight) if float(weight).is_integer() else float(weight)


def ratio(top: Floats, bottom: Floats) -> Floats:
    quotient = np.full(np.shape(top), np.nan)
    np.divide(top, bottom, out=quotient, where=bottom != 0)
    return quotient


class Evaluation(ABC):
    """Rows with no class are left out; `unlabelled` counts them."""

    task: ClassVar[Task]
    figure_names: ClassVar[tuple[str, ...]]

    def __init__(self, predictions: Predictions, costs: Costs | None = None) -> None:
        known = ~np.isnan(predictions.actual)
        self.all_predictions = predictions
        self.predictions = predictions if known.all() else predictions.take(row_numbers(known))
        self.unlabelled = len(predictions) - len(self.predictions)
        self.costs = costs
        self.folds: Sequence[slice] = ()
        """For a cross-validation, where each fold lies in `all_predictions`."""
        self.one_row_folds = False
        """Leave-one-out, whose `folds` are not listed."""
        self.repeats = 1
        self.tested_rows: Ints | None = None
        """For a cross-validation, the row of the data that each prediction is for."""

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={self.figure(name):.6g}" for name in self.figure_names[:4])
        return f"<{type(self).__name__} {shown}>"

    @cached_property
    def rows(self) -> float:
        return whole(self.predictions.weights.sum())

    def figure(self, name: str) -> float:
        if name not in self.figure_names:
            known = ", ".join(self.figure_names)
            raise UsageError(f"no metric {name!r} for a {self.task}; choose from {known}")
        return float(value) if isinstance(value := getattr(self, name), float) else value

    @abstractmethod
    def why_undefined(self, name: str) -> str:
        """The cause, for a figure that is NaN."""

    def available_figures(self) -> list[str]:
        return [name for name in self.figure_names if self.costs or "cost" not in name]

    def figures(self) -> dict[str, Any]:
        return {name: self.figure(name) for name in self.available_figures()}

    def choose_loss(self, loss: str | None) -> str:
        return default_loss(self.task, loss, self.costs)

    @abstractmethod
    def row_losses(self, loss: str, answers: Floats) -> Floats: ...

    def loss(self, loss: str | None = None) -> float:
        return self._mean(self.row_losses(self.choose_loss(loss), self.predictions.predicted))

    def baseline_loss(self, loss: str | None = None) -> float:
        return self._mean(self.row_losses(self.choose_loss(loss), self.predictions.baseline))

    def of_rows(self, rows: Ints | slice) -> Self:
        return type(self)(self.all_predictions.take(rows), self.costs)

    @cached_property
    def by_fold(self) -> list[Self]:
        """The folds that have a labelled row."""
        return [part for part in map(self.of_rows, self.folds) if part.rows]

    def fold_losses(self, loss: str | None = None) -> Floats:
        return np.array([part.loss(loss) for part in self.by_fold])

    def interval(self, loss: str | None = None) -> tuple[float, float]:
        """A 95% interval: Wilson's for the error rate, and Student's for other mean losses."""
        loss = self.choose_loss(loss)
        weights = self.predictions.weights / self.rows
        # Unequal weights, and repeats of the same rows, bring less evidence than their sum says.
        n = 1 / float((weights**2).sum()) / self.repeats
        mean = self.loss(loss)
        if loss == "zero_one":
            centre = mean + Z_95**2 / (2 * n)
            half = Z_95 * math.sqrt(max(mean * (1 - mean), 0) / n + Z_95**2 / (4 * n * n))
            shrink = 1 + Z_95**2 / n
            return max((centre - half) / shrink, 0), min((centre + half) / shrink, 1)
        if n < 1.5:
            return math.nan, math.nan
        losses = self.row_losses(loss, self.predictions.predicted)
        with np.errstate(over="ignore", invalid="ignore"):
            half = _student_95(n - 1) * math.sqrt(self._mean((losses - mean) ** 2) / (n - 1))
        return max(mean - half, min(0, losses.min())), mean + half

    def _mean(self, values: Floats) -> float:
        with np.errstate(over="ignore", invalid="ignore"):
            total = float((values * self.predictions.weights).sum())
        return total / self.rows if self.rows else math.nan


def _student_95(freedom: float) -> float:
    """Student's two-sided 95% point. From 10 on, a series is within 0.01% and spares an import."""
    if freedom < 10:
        from scipy.special import stdtrit

        return float(stdtrit(freedom, 0.975))
    z = Z_95
    terms = (z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96
    third = (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
    return z + terms[0] / freedom + terms[1] / freedom**2 + third / freedom**3
