"""A heuristic for the box with least error when none is consistent, an NP-hard problem."""

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints
from mlcli.core.random_kernel import Random
from mlcli.core.threads import parallel_map
from mlcli.learners.rectangle.box import Box, tightest
from mlcli.learners.rectangle.box_kernel import climb

MAX_ROUNDS = 25
MAX_RESTARTS = 60
CELLS_FOR_RESTARTS = 1_000_000


class FaceSearch:
    """Sorts the points once, for the searches of all `classes`."""

    def __init__(self, points: Floats, weights: Floats, classes: int, seed: int) -> None:
        self.points, self.weights, self.seed = points, weights, seed
        self.known: Ints = (~np.isnan(points)).sum(axis=1, dtype=np.int32)
        self.order = np.empty(points.shape, np.int32)
        self.ends_value = np.ones(points.shape, np.uint8)
        self.restarts = min(MAX_RESTARTS, CELLS_FOR_RESTARTS // max(points.size * classes, 1))
        parallel_map(self._sort, range(len(points)))

    def _sort(self, j: int) -> None:
        column = np.nan_to_num(self.points[j], nan=np.inf)
        self.order[j] = column.argsort()
        values = column[self.order[j]]
        self.ends_value[j, :-1] = values[:-1] < values[1:]

    def best_box(self, positive: Bools) -> Box | None:
        """The tightest box around the positives that are kept; None if it is best to keep none."""
        gains = np.where(positive, self.weights, -self.weights)
        # Where positives are rare, every strip is mostly negative, and the box would shrink to
        # nothing. Weighing the classes equally at first leads it to where they are dense.
        boost = self.weights[~positive].sum() / self.weights[positive].sum()
        balanced = np.where(positive, gains * boost, gains)
        rows = np.flatnonzero(positive)
        starts = [(rows, [balanced, gains]), (rows, [gains])]
        random = Random(self.seed)
        for restart in range(self.restarts):
            few = rows[[random.below(len(rows)) for _ in range(2 + restart % 3)]]
            starts.append((few, [balanced, gains][restart % 2 :]))
        found = (self._climb(tightest(self.points[:, few]), stages) for few, stages in starts)
        box, inside = max(found, key=lambda result: gains[result[1]].sum())
        if gains[inside].sum() < 0 or not (inside & positive).any():
            return None
        tight = tightest(self.points[:, inside & positive])
        return Box(np.maximum(tight.low, box.low), np.minimum(tight.high, box.high))

    def _climb(self, box: Box, stages: list[Floats]) -> tuple[Box, Bools]:
        below, above = self.points < box.low[:, None], self.points > box.high[:, None]
        start = below.sum(axis=1, dtype=np.int32)
        end = self.known - above.sum(axis=1, dtype=np.int32)
        outside = (below | above).sum(axis=0, dtype=np.int32)
        for gains in stages:
            slack = 1e-12 * np.abs(gains).sum()
            sorted_rows = self.order, self.ends_value, self.known
            climb(*sorted_rows, gains, slack, MAX_ROUNDS, start, end, outside)
        each = np.arange(len(start))
        low = np.where(start > 0, self.points[each, self.order[each, start]], -np.inf)
        high = np.where(end < self.known, self.points[each, self.order[each, end - 1]], np.inf)
        return Box(low, high), outside == 0
