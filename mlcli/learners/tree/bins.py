"""Bins of about equal size for the numbers of a large forest, which then sorts far less."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mlcli.core.arrays import Bools, Floats, Ints
from mlcli.core.rounding import is_rounding
from mlcli.core.threads import parallel_map
from mlcli.learners.tree.ranks import Ranks

BINS = 255


@dataclass(frozen=True, eq=False)
class Bins:
    """`codes[a, row]` is the bin of a training row, from 1, or 0 if its value is missing.

    `edges[a, b]` is the cut above bin b, or infinity. Only attributes with more values than bins
    are `binned`.
    """

    binned: Bools
    codes: NDArray[np.uint8]
    edges: Floats

    @staticmethod
    def of(cells: Floats, ranks: Ranks, rows: Ints) -> "Bins":
        """From these rows alone, so that other folds' rows have no say."""
        binned, edges = (
            np.zeros_like(ranks.nominal),
            np.full((len(ranks.nominal), BINS + 1), np.inf),
        )
        codes = np.zeros(ranks.ranks.shape, np.uint8)

        def fill(a: int) -> None:
            counts = np.bincount(ranks.ranks[a].take(rows))[1:]
            if len(seen := np.flatnonzero(counts)) <= BINS:
                return
            values, through = cells[a].take(ranks.example[a].take(seen)), counts[seen].cumsum()
            # A bin ends at the value with which the next share of the rows is reached.
            ends = np.flatnonzero(np.diff(through[:-1] * (BINS - 1) // through[-1], prepend=0))
            ends = ends[~is_rounding(values[ends + 1] - values[ends], values[ends + 1])]
            low, high = values[ends], values[ends + 1]
            middle = low / 2 + high / 2
            edges[a, 1 : len(ends) + 1] = np.where((low <= middle) & (middle < high), middle, low)
            starts = np.zeros(ranks.levels[a] + 1, np.uint8)
            starts[1] = starts[seen[ends + 1] + 1] = 1
            codes[a], binned[a] = starts.cumsum(dtype=np.uint8).take(ranks.ranks[a]), True

        parallel_map(fill, np.flatnonzero(~ranks.nominal & (ranks.levels > BINS)).tolist())
        return Bins(binned, codes, edges)
