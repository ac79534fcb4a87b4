"""Where WEKA's IBk departs from the textbook's k-NN, for `compat=weka`."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.learners.knn.examples import Examples
from mlcli.learners.knn.finders import Ranges
from mlcli.learners.knn.tallies import ClassTally, MeanTally
from mlcli.learners.knn.weka_kernel import RowByRowPoll, SignedPoll


def without_dates(weights: Floats, attributes: Sequence[Attribute]) -> Floats:
    """Feature weights that leave dates out of the distance."""
    return weights * [each.type != "date" for each in attributes]


def widened_ranges(
    examples: Examples, trained: Ranges, tests: Dataset
) -> Iterator[tuple[Ranges, slice]]:
    """Runs of test rows, each with the ranges that scale it.

    A test row outside the ranges widens them, for itself and for all later rows.
    """
    # Column i holds the ranges before test row i.
    low = np.fmin.accumulate(np.column_stack([trained.low, tests.features]), axis=1)
    high = np.fmax.accumulate(np.column_stack([trained.high, tests.features]), axis=1)
    numeric = (examples.value_counts == 0) & (examples.feature_weights > 0)
    outside = ~((tests.features >= low[:, :-1]) & (tests.features <= high[:, :-1]))
    widens = (outside & ~np.isnan(tests.features))[numeric].any(axis=0)
    for start, end in pairwise(sorted({0, *np.flatnonzero(widens).tolist(), len(tests)})):
        ranges = Ranges(low[:, start + 1], high[:, start + 1]) if widens[start] else trained
        yield ranges, slice(start, end)


class WekaClassTally(ClassTally):
    """Starts from the smoothed counts, and keeps their running sum in a last column."""

    poll = RowByRowPoll

    def can_go_on(self) -> bool:
        return self._is_unweighted

    @cached_property
    def _is_unweighted(self) -> bool:
        return bool((self.examples.weights == 1).all())

    def before_voting(self) -> Floats:
        classes = self.examples.classes
        return np.append(np.full(classes, 1 / self.electorate), classes / self.electorate)

    def all_votes(self) -> Floats:
        votes = super().all_votes()
        return np.append(votes, votes.sum())

    def answers(self) -> Floats:
        return _divided(self.totals[:, :-1], self.totals[:, -1:])


class WekaMeanTally(MeanTally):
    poll = SignedPoll

    def answers(self) -> Floats:
        weights, sums = self.totals.T
        return _divided(sums, weights)


def _divided(votes: Floats, total: Floats) -> Floats:
    """Similarities can add up to zero or less, and then the votes stay as they are."""
    return votes / np.where(total > 0, total, 1)
