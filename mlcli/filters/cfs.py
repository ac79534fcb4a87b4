"""Correlation-based feature selection (Hall, 1999).

A good subset has attributes that go with the class and not with each other.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.filters.correlation import Correlations
from mlcli.filters.scores import DECIMALS, best_first, supervise, tally
from mlcli.filters.search import Merit, Subset
from mlcli.filters.uncertainty import Uncertainties

# The search takes time for each pair, so it is given only those that go best with the class.
MOST_CANDIDATES = 1000


class Cfs(Merit):
    """The sum of r(i, class) over the subset, divided by the root of the sum of every r(i, j).

    Attribute k is column `columns[k]`. `pairs(k)` is its r with each, and `scales` weigh them.
    """

    def __init__(
        self,
        columns: Sequence[int],
        relevance: Floats,
        pairs: Callable[[int], Floats],
        scales: Floats | None = None,
    ) -> None:
        self.columns, self.relevance, self._pairs = list(columns), relevance, cache(pairs)
        self._scales = np.ones(len(columns)) if scales is None else scales

    def of(self, subset: Subset) -> float:
        gain, spread, _ = self._sums(subset)
        return float(np.round(gain / np.sqrt(spread), DECIMALS)) if subset else 0.0

    def of_neighbours(self, subset: Subset, changed: Sequence[int]) -> list[float]:
        gain, spread, overlaps = self._sums(subset)
        at = np.array(changed, np.intp)
        steps = np.where(np.isin(at, list(subset)), -1, 1) * self._scales[at]
        spreads = spread + steps * (2 * overlaps[at] + np.abs(steps))
        # Taking away nearly all of a sum leaves only its rounding errors.
        lost = spreads <= 1e-6 * spread
        merits = (gain + steps * self.relevance[at]) / np.sqrt(np.where(lost, 1, spreads))
        merits[lost] = [self.of(subset ^ {attribute}) for attribute in at[lost].tolist()]
        # A subset must have one merit, whichever neighbour it is reached from.
        return list(merits.round(DECIMALS).tolist())

    def with_locally_predictive(self, subset: Sequence[int]) -> list[int]:
        """Adds, best first, each attribute that goes with the class more than with any chosen."""
        chosen, closest = set(subset), np.full(len(self.columns), -np.inf)
        for attribute in chosen:
            np.maximum(closest, self._pairs(attribute), out=closest)
        for attribute in np.argsort(-self.relevance, kind="stable").tolist():
            if attribute not in chosen and closest[attribute] <= self.relevance[attribute]:
                chosen.add(attribute)
                np.maximum(closest, self._pairs(attribute), out=closest)
        return sorted(chosen)

    def _sums(self, subset: Subset) -> tuple[float, float, Floats]:
        """The merit's two sums, and each attribute's summed r with the subset's other members."""
        members, overlaps = sorted(subset), np.zeros(len(self.columns))
        for member in members:
            own = overlaps[member]
            overlaps += self._scales[member] * self._pairs(member)
            overlaps[member] = own
        scales = self._scales[members]
        spread = (scales * (scales + overlaps[members])).sum()
        return (scales * self.relevance[members]).sum(), spread, overlaps


def class_uncertainties(data: Dataset, missing_is_value: bool) -> tuple[Floats, list[Floats]]:
    """Each attribute's symmetrical uncertainty with the class, and its cuts."""
    supervisor = supervise(data)

    def score(index: int, cuts: Floats) -> tuple[float, Floats]:
        return tally(supervisor, index, cuts, missing_is_value).score("uncertainty"), cuts

    scored = supervisor.each(data.feature_indices, "mdl_candidates", score)
    return np.array([score for score, _ in scored]), [cuts for _, cuts in scored]


def cfs_of(data: Dataset, missing_is_value: bool = False) -> Cfs:
    """r is the symmetrical uncertainty for a class of labels, and otherwise the correlation."""
    cuts: list[Floats] = []
    if data.task == "regression":
        relevance = Correlations(data, missing_is_value).with_class()
    else:
        relevance, cuts = class_uncertainties(data, missing_is_value)
    best = best_first(relevance)[:MOST_CANDIDATES]
    places, features = sorted(k for k in best if relevance[k] > 1e-9), data.feature_indices
    columns = [features[k] for k in places]
    if not columns:
        return Cfs([], np.empty(0), lambda _: np.empty(0))
    if data.task == "regression":
        narrow = Correlations(data.select([*columns, data.class_position]), missing_is_value)
        return Cfs(columns, relevance[places], lambda k: narrow.with_attribute(k)[:-1])
    pairs = Uncertainties(supervise(data), columns, [cuts[k] for k in places], missing_is_value)
    return Cfs(columns, relevance[places], pairs.with_attribute)
