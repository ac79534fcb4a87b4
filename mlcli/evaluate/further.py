"""Figures that only WEKA's report shows."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.predictions import Predictions
from mlcli.evaluate.classification import Classification
from mlcli.evaluate.evaluation import ratio
from mlcli.evaluate.regression import Regression


@dataclass(frozen=True)
class MeanErrors:
    """For a nominal class, of the probabilities against the 0/1 truth, averaged over the labels."""

    absolute: float
    root_squared: float

    @staticmethod
    def of(predictions: Predictions) -> "MeanErrors":
        """Every row must have a class."""
        probabilities, weights = predictions.probabilities, predictions.weights
        if probabilities is None:
            regression = Regression(predictions)
            return MeanErrors(regression.absolute_loss, regression.rmse)
        labels = len(predictions.target.values)
        misses = np.zeros((len(predictions), labels))
        misses[:, : probabilities.shape[1]] = probabilities
        misses[np.arange(len(misses)), predictions.actual.astype(np.intp)] -= 1
        by_row = np.einsum("rl->r", np.abs(misses)), np.einsum("rl,rl->r", misses, misses)
        sums = np.array([(each / labels * weights).sum() for each in by_row])
        absolute, squared = ratio(sums, np.full(2, weights.sum()))
        return MeanErrors(float(absolute), float(np.sqrt(squared)))

    def diluted(self, share: float) -> "MeanErrors":
        """The means if these rows were that share of all, and the others had no error."""
        return MeanErrors(self.absolute * share, self.root_squared * max(share, 0) ** 0.5)

    def percent_of(self, other: "MeanErrors") -> "MeanErrors":
        with np.errstate(all="ignore"):
            return MeanErrors(
                absolute=float(np.divide(100 * self.absolute, other.absolute)),
                root_squared=float(np.divide(100 * self.root_squared, other.root_squared)),
            )


def _against_the_rest(evaluation: Classification) -> tuple[Floats, Floats, Floats, Floats]:
    """For each label: true positives, false positives, false negatives and true negatives."""
    wrong = evaluation.confusion.astype(np.float64)
    right = wrong.diagonal().copy()
    np.fill_diagonal(wrong, 0)
    false_positives, rows = wrong.sum(axis=0), evaluation.class_rows
    # Summing the other classes, where subtracting from the total could leave rounding for a zero.
    others = np.einsum("ij,j->i", 1 - np.eye(len(rows)), rows)
    return right, false_positives, wrong.sum(axis=1), np.maximum(others - false_positives, 0)


def class_false_positive_rate(evaluation: Classification) -> Floats:
    _, fp, _, tn = _against_the_rest(evaluation)
    return ratio(fp, fp + tn)


def class_matthews_correlation(evaluation: Classification) -> Floats:
    tp, fp, fn, tn = _against_the_rest(evaluation)
    return ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))


def f_measure(precision: Floats, recall: Floats) -> Floats:
    """Unlike F1 from the counts, this is undefined where either of its parts is."""
    return np.where(precision + recall == 0, 0, ratio(2 * precision * recall, precision + recall))
