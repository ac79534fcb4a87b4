"""How WEKA's LinearRegression codes nominal attributes. `selection.py` has its choice of terms."""

import numpy as np

from mlcli.core.arrays import Floats, Longs, sums_in_order
from mlcli.core.dataset import Dataset
from mlcli.core.order_kernel import weka_order
from mlcli.learners.linear.codings import Coding
from mlcli.learners.sums.slots import Slots


class OrderedCoding(Coding):
    """The values are sorted by their mean target, and each cut in that order is a column."""

    ordered = True
    knows_unseen = True

    def __init__(self, data: Dataset, slots: Slots) -> None:
        super().__init__(data, slots)
        self._target_sums = slots.totals(data, data.weights * data.target)[0]

    def choose(self, weights: Floats, own_slots: slice) -> Longs:
        sums = self._target_sums[own_slots]
        # The rounding decides where an unseen value goes.
        overall = sums_in_order(sums) / sums_in_order(weights)
        means = np.divide(sums, weights, np.full(len(sums), overall), where=weights > 0)
        return weka_order(means)[1:].astype(np.int64)

    def weight_of_ones(self, weights: Floats, chosen: Longs) -> Floats:
        backwards = weights[chosen][::-1]
        # A column that is always 1 must come out constant, whatever the rounding.
        always = (backwards > 0).cumsum() == np.count_nonzero(weights)
        return np.where(always, weights.sum(), backwards.cumsum())[::-1]
