"""The figures of predictions for a numeric class."""

import math

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.evaluate.evaluation import Evaluation


class Regression(Evaluation):
    task = "regression"
    figure_names = ("rows", "squared_loss", "absolute_loss", "rmse", "correlation", "r2")

    @property
    def squared_loss(self) -> float:
        return self.loss("squared")

    @property
    def absolute_loss(self) -> float:
        return self.loss("absolute")

    @property
    def rmse(self) -> float:
        return math.sqrt(self.squared_loss)

    @property
    def correlation(self) -> float:
        actual, predicted = self.predictions.actual, self.predictions.predicted
        with np.errstate(over="ignore", invalid="ignore"):
            if not self.rows or not np.ptp(actual) or not np.ptp(predicted):
                return math.nan
            actual, predicted = actual - self._mean(actual), predicted - self._mean(predicted)
            spread = math.sqrt(self._mean(actual**2)) * math.sqrt(self._mean(predicted**2))
            return self._mean(actual * predicted) / spread if spread else math.nan

    @property
    def r2(self) -> float:
        """One less the squared loss over the variance of the scored rows' own class."""
        actual = self.predictions.actual
        if not self.rows or not np.ptp(actual[self.predictions.weights > 0]):
            return math.nan
        with np.errstate(over="ignore", invalid="ignore"):
            variance = self._mean((actual - self._mean(actual)) ** 2)
        return 1 - self.squared_loss / variance if variance else math.nan

    def why_undefined(self, name: str) -> str:
        actual, predicted = self.predictions.actual, self.predictions.predicted
        if not np.isfinite(predicted).all():
            return "a prediction is not a finite number"
        if actual.min() == actual.max():
            return "every row has the same value of the class"
        if predicted.min() == predicted.max():
            return "every row gets the same prediction"
        return "the numbers are too large or too small to be squared"

    def row_losses(self, loss: str, answers: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            residuals = answers - self.predictions.actual
            return residuals**2 if loss == "squared" else np.abs(residuals)
