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

OF_POSITIVE = ("precision", "recall", "f1", "pr_area")
RANKED_FIGURES = ("roc_area", "pr_area")
PROBABILITY_FIGURES = (*RANKED_FIGURES, "log_loss")


class Classification(Evaluation):
    """A rejected row is never correct.

    Precision, recall, F1 and PR area are the positive class's or, if there is none, the plain mean
    over the classes. The `weighted_` figures and the ROC area weight each class by its rows.
    """

    task = "classification"
    figure_names = (
        *("rows", "correct", "accuracy", "zero_one_loss", "incorrect", "kappa"),
        *("rejected", "coverage", "precision", "recall", "f1", "macro_f1", "roc_area"),
        *("cost", "total_cost", "weighted_precision", "weighted_recall", "weighted_f1"),
        *("balanced_accuracy", "log_loss", "pr_area"),
    )

    @property
    def positive(self) -> str | None:
        number = self.predictions.positive
        return None if number is None else self.labels[number]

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
        return _kappa(self._outcomes, if_one_class=math.nan)

    @property
    def answered_kappa(self) -> float:
        return _kappa(self._outcomes[:, :-1], if_one_class=1.0)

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
    def _class_areas(self) -> Floats:
        """The ROC and the PR area of each label.

        Each fold of a cross-validation has a model of its own, so only its own rows are compared.
        """
        sums = np.zeros((len(self.labels), 2, 2))
        parts = self.by_fold if self.folds else [self]
        if self.predictions.probabilities is None or self.one_row_folds:
            parts = []
        present = [(part, np.flatnonzero(part.class_rows).tolist()) for part in parts]
        tasks = [(part, label) for part, labels in present if labels[1:] for label in labels]

        def areas_of(task: tuple[Classification, int]) -> Floats:
            return task[0].ranking(task[1]).weighted_areas()

        found = (
            parallel_map(areas_of, tasks)
            if len(self.predictions) > 50_000
            else map(areas_of, tasks)
        )
        for (_, label), areas in zip(tasks, found, strict=True):
            sums[label] += areas
        return ratio(sums[..., 0], sums[..., 1]).T

    @property
    def class_roc_area(self) -> Floats:
        return np.asarray(self._class_areas[0])

    @property
    def class_pr_area(self) -> Floats:
        return np.asarray(self._class_areas[1])

    def class_average(self, by_class: Floats) -> float:
        """Weighted by the rows of each class. Undefined if it is for any class that is present."""
        rows = self.class_rows
        return (
            float(np.average(by_class[rows > 0], weights=rows[rows > 0])) if self.rows else np.nan
        )

    def class_mean(self, by_class: Floats) -> float:
        """The plain mean over the classes that occur or are answered, where undefined counts 0."""
        return _mean(np.nan_to_num(by_class[~np.isnan(self.class_f1)]))

    def _of_positive(self, by_class: Floats) -> float:
        positive = self.predictions.positive
        return self.class_mean(by_class) if positive is None else float(by_class[positive])

    @property
    def precision(self) -> float:
        return self._of_positive(self.class_precision)

    @property
    def recall(self) -> float:
        return self._of_positive(self.class_recall)

    @property
    def f1(self) -> float:
        return self._of_positive(self.class_f1)

    @property
    def macro_f1(self) -> float:
        return self.class_mean(self.class_f1)

    @property
    def weighted_precision(self) -> float:
        return self.class_average(self.class_precision)

    @property
    def weighted_recall(self) -> float:
        return self.class_average(self.class_recall)

    @property
    def weighted_f1(self) -> float:
        return self.class_average(self.class_f1)

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that occur."""
        return _mean(self.class_recall[self.class_rows > 0])

    @property
    def roc_area(self) -> float:
        ranked = ~np.isnan(self.class_roc_area)
        if not ranked.any():
            return math.nan
        return float(np.average(self.class_roc_area[ranked], weights=self.class_rows[ranked]))

    @property
    def pr_area(self) -> float:
        """Average precision."""
        areas, positive = self.class_pr_area, self.predictions.positive
        return _mean(areas[~np.isnan(areas)]) if positive is None else float(areas[positive])

    @property
    def log_loss(self) -> float:
        """The mean of -ln p(actual class), with p kept a rounding error away from 0 and 1."""
        p, tiny = self.predictions, np.finfo(np.float64).eps
        if p.probabilities is None:
            return math.nan
        actual, known = p.actual.astype(np.intp), p.probabilities.shape[1]
        given = p.probabilities[np.arange(len(p)), np.minimum(actual, known - 1)] * (actual < known)
        return self._mean(-np.log(given.clip(tiny, 1 - tiny)))

    def why_undefined(self, name: str) -> str:
        positive = self.predictions.positive
        if name in PROBABILITY_FIGURES and self.predictions.probabilities is None:
            return "the answers come without probabilities"
        if name == "weighted_precision":
            never = np.isnan(self.class_precision) & (self.class_rows > 0)
            return f"no row is predicted to be {self.labels[never.argmax()]!r}"
        if name == "precision":
            return f"no row is predicted to be {self.positive!r}"
        if np.count_nonzero(self.class_rows) < 2:
            return f"every row has the class {self.labels[self.class_rows.argmax()]!r}"
        if positive is not None and not self.class_rows[positive]:
            return f"no row has the class {self.positive!r}"
        return "it compares rows of one fold, and no fold has both classes; give fewer --folds"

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


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else math.nan


def _kappa(matrix: Floats, if_one_class: float) -> float:
    total = matrix.sum()
    if not total:
        return math.nan
    chance = (matrix.sum(axis=0)[: len(matrix)] * matrix.sum(axis=1)).sum() / total**2
    return float((matrix.trace() / total - chance) / (1 - chance)) if chance < 1 else if_one_class
