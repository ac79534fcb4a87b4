"""Rows as vectors of comparable numbers, for learners that measure distances or take gradients."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Schema
from mlcli.core.limits import check_cells
from mlcli.core.rounding import levelled
from mlcli.learners.linear.codings import Coding
from mlcli.learners.linear.design import design
from mlcli.learners.linear.indicators import Indicators
from mlcli.learners.linear.terms import Terms
from mlcli.learners.sums.blocks import row_blocks, window

FARTHEST = 1e12
"""A new row's number counts as at most this many deviations from the mean, so sums stay finite."""


@dataclass(frozen=True, eq=False)
class Inputs:
    """Each numeric attribute standardised, then a 0/1 column for each nominal value.

    A missing cell counts as the mean or the mode, and an unseen value as the average row.
    Attributes that are constant in training get no column.
    """

    terms: Terms
    indicators: Indicators

    @classmethod
    def of(cls, data: Dataset) -> "Inputs":
        """Measure the labelled rows of `data`."""
        columns = design(levelled(data.labelled()), Coding)
        return cls(columns.terms, columns.indicators)

    def __len__(self) -> int:
        return len(self.terms) + len(self.indicators)

    def check(self, schema: Schema) -> None:
        self.terms.check(schema)
        self.indicators.check(schema)
        require(self.terms.are_plain and not self.indicators.ordered, "the inputs are not plain")

    def names(self, schema: Schema) -> list[str]:
        return self.terms.names(schema) + self.indicators.names(schema)

    def block(self, data: Dataset, rows: slice) -> Floats:
        """`inputs x rows`, for a run of rows."""
        cells, start = window(data, rows)
        count, binary = rows.stop - rows.start, self.indicators
        with np.errstate(all="ignore"):
            numbers = self.terms.values(cells, start, count).clip(-FARTHEST, FARTHEST)
        if not len(binary):
            return numbers
        slots, ones = binary.slots.find(cells, start, count), np.empty((len(binary), count))
        binary.expand(slots, ones)
        unseen = ~binary.known[slots] & (slots != binary.slots.missing[:, None])
        if unseen.any():
            np.copyto(ones, binary.means[:, None], where=unseen[binary.owners])
        return np.concatenate([numbers, ones])

    def matrix(self, data: Dataset, dtype: type[np.floating] = np.float64) -> Floats:
        """`rows x inputs`, for all rows."""
        check_cells(len(data), len(self), "a column for each number and value", data.source)
        matrix = np.empty((len(data), len(self)), dtype)
        for rows in row_blocks(len(data), len(self)):
            matrix[rows] = self.block(data, rows).T
        return matrix


@dataclass(frozen=True)
class TargetScale:
    """A numeric class is learnt as `(class - mean) / deviation`."""

    mean: float = 0.0
    deviation: float = 1.0

    @classmethod
    def of(cls, labelled: Dataset) -> "TargetScale":
        """The deviation is zero for a constant class, which is then always the answer."""
        target = labelled.target
        if (reach := float(np.ptp(target))) == 0:
            return cls(float(target[0]), 0.0)
        mean = float(np.average(target, weights=labelled.weights))
        variance = np.average(((target - mean) / reach) ** 2, weights=labelled.weights)
        return cls(mean, reach * float(np.sqrt(variance)))

    def check(self) -> None:
        require(np.isfinite([self.mean, self.deviation]).all(), "the class's scale is not finite")

    def scaled(self, target: Floats) -> Floats:
        return (target - self.mean) / (self.deviation or 1)

    def restored(self, outputs: Floats) -> Floats:
        return outputs * self.deviation + self.mean
