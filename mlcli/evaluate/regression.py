"""The figures of predictions for a numeric class."""

import math

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.evaluate.evaluation import Evaluation


class Regression(Evaluation):
    task = "regression"
    figure_names = ("rows", "squared_loss", "absolute_loss", "rmse", "correlation")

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

    def row_losses(self, loss: str, answers: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            residuals = answers - self.predictions.actual
            return residuals**2 if loss == "squared" else np.abs(residuals)
