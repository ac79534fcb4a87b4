"""The exact search for each query's nearest rows, by branch and bound.

A box or point whose lower bound lies beyond the k-th nearest row so far is skipped. The points
that are left get their true distance, and only that decides.
"""

# mypy: disable-error-code="valid-type"
from typing import Any

import cython
import numpy as np

if cython.compiled:
    from cython.cimports.mlcli.learners.knn.bounds_kernel import LowerBounds
    from cython.cimports.mlcli.learners.knn.distance_kernel import Distances
    from cython.cimports.mlcli.learners.knn.nearest_kernel import Nearest
else:
    from mlcli.learners.knn.bounds_kernel import LowerBounds
    from mlcli.learners.knn.distance_kernel import Distances
    from mlcli.learners.knn.nearest_kernel import Nearest

BLOCK_SIZE = 32
MOST_LEVELS = 8
FAR = cython.declare(cython.float, float("inf"))
SCANNED = cython.declare(cython.float, float("nan"))


@cython.final
@cython.cclass
class Searcher:
    """One thread's search of an `Index` for some queries. `limit` is the largest useful bound."""

    nearest: Nearest
    distances: Distances
    bounds: LowerBounds
    point_at: cython.const[cython.int][::1]
    level_start: cython.const[cython.int][::1]
    level_size: cython.const[cython.int][::1]
    query: cython.Py_ssize_t
    limit: cython.float
    # The boxes that wait to be opened. Those of level 0 are blocks of points.
    waiting_level: cython.int[::1]
    waiting_box: cython.int[::1]
    waiting_bound: cython.float[::1]
    block_bounds: cython.float[:, ::1]
    blocks_scanned = cython.declare(cython.longlong, visibility="readonly")

    def __init__(self, index: Any, queries: Any, k: int) -> None:
        self.nearest = Nearest(index.rows_at, k, len(queries.exact))
        self.distances = Distances(index.space, queries.exact, index.points)
        self.bounds = LowerBounds(index, queries)
        self.point_at = index.order
        self.level_start, self.level_size = index.level_start, index.level_size
        self.waiting_level, self.waiting_box = np.empty((2, BLOCK_SIZE * MOST_LEVELS), np.int32)
        self.waiting_bound = np.empty(BLOCK_SIZE * MOST_LEVELS, np.float32)
        self.blocks_scanned = 0

    def search(
        self, own_points: cython.const[cython.int][::1], block_bounds: Any = None
    ) -> tuple[Any, Any, Any]:
        """Return `Nearest.found`. `block_bounds`, per query and block, replace the boxes."""
        by_boxes: cython.bint = block_bounds is None
        query: cython.Py_ssize_t
        self.block_bounds = block_bounds
        with cython.nogil:
            for query in range(own_points.shape[0]):
                self.query, self.limit = query, FAR
                self.nearest.begin(own_points[query])
                self.bounds.begin(query)
                if by_boxes:
                    self._search_boxes()
                else:
                    self._search_blocks()
                self.nearest.finish(query)
        return self.nearest.found()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _search_boxes(self) -> cython.void:
        """Open the nested boxes depth first, the nearest of each 32 before the others."""
        bounds = cython.declare(cython.float[32])
        waiting: cython.int = 1
        level: cython.int
        box: cython.int
        first_child: cython.int
        i: cython.int
        self.waiting_level[0] = cython.cast(cython.int, self.level_size.shape[0])
        self.waiting_box[0], self.waiting_bound[0] = 0, 0
        while waiting:
            waiting -= 1
            if self.waiting_bound[waiting] > self.limit:
                continue
            level, box = self.waiting_level[waiting], self.waiting_box[waiting]
            if level == 0:
                self._scan(box)
                continue
            level, first_child = level - 1, waiting
            self.bounds.to_boxes(self.level_start[level] + box, bounds)
            for i in range(min(32, self.level_size[level] - 32 * box)):
                self.waiting_level[waiting], self.waiting_box[waiting] = level, 32 * box + i
                self.waiting_bound[waiting] = bounds[i]
                waiting += bounds[i] <= self.limit
            if waiting > first_child:
                self._put_nearest_last(first_child, waiting - 1)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _put_nearest_last(self, first: cython.int, last: cython.int) -> cython.void:
        best: cython.int = first
        i: cython.int
        for i in range(first + 1, last + 1):
            if self.waiting_bound[i] < self.waiting_bound[best]:
                best = i
        box: cython.int = self.waiting_box[best]
        bound: cython.float = self.waiting_bound[best]
        self.waiting_box[best] = self.waiting_box[last]
        self.waiting_bound[best] = self.waiting_bound[last]
        self.waiting_box[last], self.waiting_bound[last] = box, bound

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _search_blocks(self) -> cython.void:
        """Scan the few nearest blocks first, which nearly always rules out all the others."""
        block: cython.int
        i: cython.int
        for i in range(self._line_up_nearest(min(self.nearest.k + 1, 32))):
            if self.waiting_bound[i] > self.limit:
                return
            self._scan(self.waiting_box[i])
            self.block_bounds[self.query, self.waiting_box[i]] = SCANNED
        for block in range(self.block_bounds.shape[1]):
            if self.block_bounds[self.query, block] <= self.limit:
                self._scan(block)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _line_up_nearest(self, most: cython.int) -> cython.int:
        """Let the `most` nearest blocks wait, in order, by insertion sort. Return their number."""
        waiting: cython.int = 0
        block: cython.int
        place: cython.int
        bound: cython.float
        for block in range(self.block_bounds.shape[1]):
            bound = self.block_bounds[self.query, block]
            if waiting < most or bound < self.waiting_bound[most - 1]:
                place = min(waiting, most - 1)
                waiting = place + 1
                while place and self.waiting_bound[place - 1] > bound:
                    self.waiting_bound[place] = self.waiting_bound[place - 1]
                    self.waiting_box[place] = self.waiting_box[place - 1]
                    place -= 1
                self.waiting_bound[place], self.waiting_box[place] = bound, block
        return waiting

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _scan(self, block: cython.int) -> cython.void:
        """Measure and offer those of a block's points that their bounds do not rule out."""
        bounds = cython.declare(cython.float[32])
        i: cython.Py_ssize_t
        point: cython.int
        distance: cython.double
        self.blocks_scanned += 1
        if not self.bounds.to_points(block, self.limit, bounds):
            return
        for i in range(min(32, self.point_at.shape[0] - 32 * block)):
            if bounds[i] <= self.limit:
                point = self.point_at[32 * block + i]
                distance = self.distances.between(self.query, point)
                if distance <= self.nearest.radius and self.nearest.offer(point, distance):
                    self.limit = self.bounds.limit(self.nearest.radius)
