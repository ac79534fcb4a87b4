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
        boxes, stages = [tightest(self.points[:, rows])] * 2, [[balanced, gains], [gains]]
        random = Random(self.seed)
        for restart in range(self.restarts):
            few = rows[[random.below(len(rows)) for _ in range(2 + restart % 3)]]
            boxes.append(tightest(self.points[:, few]))
            stages.append(stages[restart % 2])
        starts, ends, outside = self._climb(boxes, stages)
        best = np.argmax([gains[inside].sum() for inside in outside == 0])
        box, inside = self._box_between(starts[best], ends[best]), outside[best] == 0
        if gains[inside].sum() < 0 or not (inside & positive).any():
            return None
        tight = tightest(self.points[:, inside & positive])
        return Box(np.maximum(tight.low, box.low), np.minimum(tight.high, box.high))

    def _climb(self, boxes: list[Box], stages: list[list[Floats]]) -> tuple[Ints, Ints, Ints]:
        """Improve each box by each of its stages' gains; `climb` describes the arrays returned."""
        below = self.points < np.array([box.low for box in boxes])[:, :, None]
        above = self.points > np.array([box.high for box in boxes])[:, :, None]
        starts = below.sum(axis=2, dtype=np.int32)
        ends = self.known - above.sum(axis=2, dtype=np.int32)
        outside = (below | above).sum(axis=1, dtype=np.int32)
        sorted_rows = self.order, self.ends_value, self.known
        for each, *box in zip(stages, starts, ends, outside, strict=True):
            for gains in each:
                climb(*sorted_rows, gains, 1e-12 * np.abs(gains).sum(), MAX_ROUNDS, *box)
        return starts, ends, outside

    def _box_between(self, start: Ints, end: Ints) -> Box:
        each = np.arange(len(start))
        low = np.where(start > 0, self.points[each, self.order[each, start]], -np.inf)
        high = np.where(end < self.known, self.points[each, self.order[each, end - 1]], np.inf)
        return Box(low, high)
