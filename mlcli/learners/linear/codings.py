"""Which values of a nominal attribute get a 0/1 column in a linear model."""

from typing import ClassVar

import numpy as np

from mlcli.core.arrays import Floats, Longs
from mlcli.core.dataset import Dataset
from mlcli.learners.sums.slots import Slots


class Coding:
    """A column for each value seen in training; of two values, only for the second.

    The methods take the row weight of each of an attribute's values, at least two of them seen.
    """

    ordered: ClassVar[bool] = False
    """Whether a column is also 1 for the values of the attribute's later columns."""
    knows_unseen: ClassVar[bool] = False
    """Whether a declared value with no training row is coded, or counts as the average row."""

    def __init__(self, data: Dataset, slots: Slots) -> None:
        self.data = data

    def choose(self, weights: Floats, own_slots: slice) -> Longs:
        """The value of each column."""
        seen = np.flatnonzero(weights)
        return seen[1:] if len(seen) == 2 else seen

    def weight_of_ones(self, weights: Floats, chosen: Longs) -> Floats:
        """For each column, the weight of the rows in which it is 1."""
        return weights[chosen]


class ReferenceCoding(Coding):
    """No column for the first value seen, against which the others are measured."""

    def choose(self, weights: Floats, own_slots: slice) -> Longs:
        return np.flatnonzero(weights)[1:]
