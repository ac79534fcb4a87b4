"""The merit of a subset of attributes: how well its decision table does in cross-validation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.folds import deal
from mlcli.core.progress import tracked
from mlcli.core.random_kernel import Random
from mlcli.filters.search import Merit, Subset
from mlcli.learners.rules.table_kernel import Validator, refined


@dataclass(frozen=True)
class Setting:
    """Every cell's sums start at `smoothing`, and `prior` has the sums of all rows.

    Without `folds`, one row is held out at a time.
    """

    measure: str
    smoothing: Floats
    prior: Floats
    folds: int | None
    as_weka: bool = False


class Cells(NamedTuple):
    """The `rows`, those of a cell together, and the number of the cell of each."""

    rows: Ints
    numbers: Ints

    @staticmethod
    def single(rows: Ints) -> "Cells":
        return Cells(rows, np.zeros(len(rows), np.int32))

    def divided(self, codes: Ints, attributes: Iterable[int]) -> "Cells":
        cells = self
        for attribute in attributes:
            cells = Cells(*refined(*cells, codes[attribute], int(codes[attribute].max()) + 1))
        return cells


def codes_of(cells: Floats) -> Ints:
    """Nominal cells as whole numbers: 0 for missing, else the value's index plus 1."""
    return np.fmax(cells + 1, 0).astype(np.int32)


class TableMerit(Merit):
    """The percentage correct, the ROC area, or minus an error, on nominal `data`."""

    def __init__(self, data: Dataset, setting: Setting, random: Random) -> None:
        self.data, self.setting, self.random = data, setting, random
        self.codes = codes_of(data.features)
        self.rows = self.folds = self.arrivals = np.arange(len(data), dtype=np.int32)
        self.fold_sums = np.empty((0, 0))
        self._validator = Validator(data, setting)
        self._weights = np.asarray(data.weights, np.float64)
        self._progress = tracked(count(), None, "subsets")
        if setting.folds and not setting.as_weka:
            self.deal(setting.folds)

    def deal(self, folds: int) -> None:
        """Put the rows in a new order, fold after fold."""
        rows = self.rows.copy()
        self.random.shuffle(rows)
        parts = deal(self.data, rows, min(folds, len(rows)))
        self.rows, self.folds = np.concatenate(parts), np.empty(len(rows), np.int32)
        self.folds[self.rows] = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        self.fold_sums = sums_by(self.folds, self.data)

    def of(self, subset: Subset) -> float:
        return self._of_cells(Cells.single(self.rows).divided(self.codes, subset))

    def of_neighbours(self, subset: Subset, changed: Sequence[int]) -> Sequence[float]:
        cells = Cells.single(self.rows).divided(self.codes, subset)
        return [
            self.of(subset - {a}) if a in subset else self._of_cells(cells.divided(self.codes, [a]))
            for a in changed
        ]

    def _of_cells(self, cells: Cells) -> float:
        next(self._progress)
        found = self._validator.validate(*cells, self.folds, self.fold_sums, self.arrivals)
        if self.setting.measure == "roc_area":
            return self._roc_area(found)
        loss = float((found * self._weights).sum() / self._weights.sum())
        if self.setting.measure == "accuracy":
            return 100 * (1 - loss)
        return -(loss**0.5) if self.setting.measure == "rmse" else -loss

    def _roc_area(self, probabilities: Floats) -> float:
        """Each class against the rest, weighted by its smoothed share of the rows."""
        priors = self.data.class_weights() + self.setting.smoothing
        total, target = 0.0, self.data.target
        for label, prior in enumerate(priors.tolist()):
            rank = np.unique(probabilities[:, label], return_inverse=True)[1]
            positive = np.bincount(rank, self._weights * (target == label))
            negative = np.bincount(rank, self._weights * (target != label))
            if pairs := positive.sum() * negative.sum():
                total += prior * (positive * (negative.cumsum() - negative / 2)).sum() / pairs
        return float(total / priors.sum())


def sums_by(groups: Ints, data: Dataset) -> Floats:
    """For each group, its class weights or its sum of weighted targets, and then its weight."""
    classes = len(data.class_attribute.values)
    sums = np.zeros((groups.max() + 1, max(classes, 1) + 1))
    if classes:
        np.add.at(sums, (groups, data.target.astype(np.intp)), data.weights)
    else:
        sums[:, 0] = np.bincount(groups, data.weights * data.target)
    sums[:, -1] = np.bincount(groups, data.weights)
    return sums
