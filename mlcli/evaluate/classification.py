"""The figures of predictions for a nominal class."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.limits import check_cells
from mlcli.core.threads import parallel_map
from mlcli.evaluate.evaluation import Evaluation, ratio, whole
from mlcli.evaluate.ranking import Ranking


class Classification(Evaluation):
    """A rejected row is never correct. Precision, recall, F1 and ROC area are class-weighted."""

    task = "classification"
    figure_names = (
        *("rows", "correct", "accuracy", "zero_one_loss", "incorrect", "kappa"),
        *("rejected", "coverage", "precision", "recall", "f1", "macro_f1", "roc_area"),
        *("cost", "total_cost"),
    )

    @property
    def labels(self) -> tuple[str, ...]:
        return self.predictions.target.values

    @cached_property
    def _outcomes(self) -> Floats:
        """The confusion matrix, with a last column for rejections."""
        size, p = len(self.labels), self.predictions
        check_cells(size, size, "the confusion matrix")
        cells = (p.actual * (size + 1) + np.nan_to_num(p.predicted, nan=size)).astype(np.intp)
        counts = np.bincount(cells, p.weights, size * (size + 1))
        return np.asarray(counts, np.float64).reshape(size, size + 1)

    @property
    def confusion(self) -> np.ndarray:
        """`confusion[i, j]` is the weight of rows of `labels[i]` predicted as `labels[j]`."""
        matrix = self._outcomes[:, :-1]
        are_counts = ((matrix == np.floor(matrix)) & (matrix < 2**53)).all()
        return matrix.astype(np.int64) if are_counts else matrix

    def confusion_for(self, labels: Sequence[str]) -> np.ndarray:
        """The matrix laid out for a longer list of labels."""
        position = {label: index for index, label in enumerate(labels)}
        places = [position[label] for label in self.labels]
        matrix = np.zeros((len(labels), len(labels)), self.confusion.dtype)
        matrix[np.ix_(places, places)] = self.confusion
        return matrix

    @property
    def rejected_by_class(self) -> Floats:
        return self._outcomes[:, -1]

    @property
    def class_rows(self) -> Floats:
        return np.asarray(self._outcomes.sum(axis=1))

    @property
    def correct(self) -> float:
        return whole(self._outcomes.trace())

    @property
    def incorrect(self) -> float:
        return whole(self._outcomes[:, :-1].sum() - self._outcomes.trace())

    @property
    def rejected(self) -> float:
        return whole(self.rejected_by_class.sum())

    @property
    def accuracy(self) -> float:
        return self._mean(self.predictions.predicted == self.predictions.actual)

    @property
    def zero_one_loss(self) -> float:
        return self.loss("zero_one")

    @property
    def coverage(self) -> float:
        return self._mean(1.0 - np.isnan(self.predictions.predicted))

    @property
    def kappa(self) -> float:
        """A rejection disagrees with every class."""
        return _kappa(self._outcomes)

    @property
    def answered_kappa(self) -> float:
        return _kappa(self._outcomes[:, :-1])

    @property
    def class_precision(self) -> Floats:
        return ratio(self._outcomes.diagonal(), self._outcomes[:, :-1].sum(axis=0))

    @property
    def class_recall(self) -> Floats:
        return ratio(self._outcomes.diagonal(), self.class_rows)

    @property
    def class_f1(self) -> Floats:
        answered = self._outcomes[:, :-1].sum(axis=0)
        return ratio(2 * self._outcomes.diagonal(), answered + self.class_rows)

    def ranking(self, label: int) -> Ranking:
        p = self.predictions
        scored = p.probabilities is not None and label < p.probabilities.shape[1]
        scores = p.probabilities[:, label] if scored else np.zeros(len(p))  # type: ignore[index]
        return Ranking.of(scores, p.actual == label, p.weights)

    @cached_property
    def class_roc_area(self) -> Floats:
        labels = range(len(self.labels))
        if self.predictions.probabilities is None:
            return np.full(len(labels), np.nan)

        def area(label: int) -> float:
            return self.ranking(label).roc_area()

        many_rows = len(self.predictions) > 50_000
        return np.array(parallel_map(area, labels) if many_rows else list(map(area, labels)))

    def class_average(self, by_class: Floats) -> float:
        """Weighted by the rows of each class. Undefined if it is for any class that is present."""
        rows = self.class_rows
        return (
            float(np.average(by_class[rows > 0], weights=rows[rows > 0])) if self.rows else np.nan
        )

    @property
    def precision(self) -> float:
        return self.class_average(self.class_precision)

    @property
    def recall(self) -> float:
        return self.class_average(self.class_recall)

    @property
    def f1(self) -> float:
        return self.class_average(self.class_f1)

    @property
    def macro_f1(self) -> float:
        defined = self.class_f1[~np.isnan(self.class_f1)]
        return float(defined.mean()) if len(defined) else math.nan

    @property
    def roc_area(self) -> float:
        return self.class_average(self.class_roc_area)

    @property
    def cost(self) -> float:
        return self.loss("cost")

    @property
    def total_cost(self) -> float:
        losses = self.row_losses(self.choose_loss("cost"), self.predictions.predicted)
        return float((losses * self.predictions.weights).sum())

    def row_losses(self, loss: str, answers: Floats) -> Floats:
        actual = self.predictions.actual
        if loss == "zero_one":
            return np.asarray(answers != actual, np.float64)
        assert self.costs is not None
        matrix = self.costs.for_labels(self.labels)
        # A rejection costs as much as the worst answer, so that abstaining never flatters a model.
        matrix = np.column_stack([matrix, matrix.max(axis=1)])
        return matrix[actual.astype(np.intp), np.nan_to_num(answers, nan=-1).astype(np.intp)]


def _kappa(matrix: Floats) -> float:
    total = matrix.sum()
    if not total:
        return math.nan
    chance = (matrix.sum(axis=0)[: len(matrix)] * matrix.sum(axis=1)).sum() / total**2
    return float((matrix.trace() / total - chance) / (1 - chance)) if chance < 1 else 1.0
