"""The exact search for each query's k nearest rows, and all that tie with the last.

Single-precision lower bounds, computed 32 at a time, rule out boxes and then points. Whatever they
leave gets its distance in double precision, attribute by attribute, and only that decides.
"""

# mypy: disable-error-code="valid-type"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import fabs, sqrt

BLOCK_SIZE = 32
FAR = cython.declare(cython.double, float("inf"))
SCANNED = cython.declare(cython.float, float("nan"))
ROUNDING = cython.declare(cython.double, 2.4e-7)


@cython.final
@cython.cclass
class Searcher:
    """Holds one thread's scratch space. Euclidean distances stay squared."""

    # Exact distances.
    points: cython.const[cython.double][:, ::1]
    rows_at: cython.const[cython.int][::1]
    nominal: cython.const[cython.uchar][::1]
    weights: cython.const[cython.double][::1]
    low: cython.const[cython.double][::1]
    high: cython.const[cython.double][::1]
    squares: cython.bint
    largest: cython.bint
    # Lower bounds, as `Index` lays them out.
    order: cython.const[cython.int][::1]
    blocks: cython.const[cython.float][:, :, ::1]
    pads: cython.const[cython.float][:, :, ::1]
    box_low: cython.const[cython.float][:, :, ::1]
    box_high: cython.const[cython.float][:, :, ::1]
    level_start: cython.const[cython.int][::1]
    level_size: cython.const[cython.int][::1]
    mismatch: cython.const[cython.float][::1]
    numeric: cython.int
    unit: cython.double
    # The query.
    queries: cython.const[cython.double][:, ::1]
    rough: cython.const[cython.float][:, ::1]
    rough_pads: cython.const[cython.float][:, ::1]
    block_bounds: cython.float[:, ::1]
    query: cython.Py_ssize_t
    own: cython.int
    k: cython.int
    padded: cython.bint
    slack: cython.double
    stretch: cython.double
    bound: cython.double
    limit: cython.float
    # A max-heap of the nearest points so far, and a list of all that were ever within the bound.
    heaped: cython.int
    heaped_rows: cython.longlong
    heap_distance: cython.double[::1]
    heap_point: cython.int[::1]
    listed: cython.int
    list_distance: cython.double[::1]
    list_point: cython.int[::1]
    # Boxes still to look into.
    todo_level: cython.int[::1]
    todo_box: cython.int[::1]
    todo_bound: cython.float[::1]
    # The neighbours of all queries so far.
    starts: cython.longlong[::1]
    found_point: cython.int[::1]
    found_distance: cython.double[::1]
    blocks_scanned = cython.declare(cython.longlong, visibility="readonly")

    def __init__(self, rows_at: Any, k: cython.int, queries: int) -> None:
        self.rows_at, self.k, self.blocks_scanned = rows_at, k, 0
        self.heap_distance, self.list_distance = np.empty((2, len(rows_at) + 1))
        self.heap_point, self.list_point = np.empty((2, len(rows_at) + 1), np.int32)
        self.starts = np.zeros(queries + 1, np.int64)
        self.found_point = np.empty(16 * queries, np.int32)
        self.found_distance = np.empty(16 * queries)
        self.squares, self.unit, self.slack, self.stretch = False, 1, 0, 1

    def found(self) -> tuple[Any, Any, Any]:
        """Where each query's neighbours start; their points and distances, nearest first."""
        total = self.starts[self.starts.shape[0] - 1]
        points, distances = np.asarray(self.found_point), np.asarray(self.found_distance)
        return np.asarray(self.starts), points[:total], distances[:total]

    def collect(
        self, distances: cython.const[cython.double][:, ::1], own: cython.const[cython.int][::1]
    ) -> None:
        """Search a table of every distance. `own` is the point that loses a row, or -1."""
        query: cython.Py_ssize_t
        point: cython.int
        with cython.nogil:
            for query in range(distances.shape[0]):
                self._begin(query, own[query])
                for point in range(distances.shape[1]):
                    if distances[query, point] <= self.bound:
                        self._offer(point, distances[query, point])
                self._finish()

    def search(
        self, index: Any, queries: Any, own: cython.const[cython.int][::1], block_bounds: Any
    ) -> None:
        """With `block_bounds`, a lower bound per query and block, the boxes are not needed."""
        space = index.space
        self.points, self.nominal = index.points, space.nominal.view(np.uint8)
        self.weights, self.low, self.high = space.weights, space.low, space.high
        self.squares, self.largest = space.metric == "euclidean", space.metric == "chebyshev"
        self.order, self.blocks, self.pads = index.order, index.blocks, index.pads
        self.box_low, self.box_high = index.box_low, index.box_high
        self.level_start, self.level_size = index.level_start, index.level_size
        self.mismatch, self.numeric, self.unit = index.mismatch, index.numeric, index.unit
        self.stretch = 1 + ROUNDING * (self.mismatch.shape[0] + 8)
        self.queries, self.rough, self.rough_pads = queries.exact, queries.rough, queries.pads
        self.todo_level, self.todo_box = np.empty((2, 32 * 8), np.int32)
        self.todo_bound = np.empty(32 * 8, np.float32)
        by_boxes: cython.bint = block_bounds is None
        self.block_bounds = block_bounds
        query: cython.Py_ssize_t
        j: cython.Py_ssize_t
        with cython.nogil:
            for query in range(self.queries.shape[0]):
                self._begin(query, own[query])
                self.padded, self.slack = self.pads.shape[0] > 0, 0
                for j in range(self.numeric):
                    self.padded |= self.rough_pads[query, j] > 0
                    self.slack += ROUNDING * (fabs(self.rough[query, j]) + 2)
                if by_boxes:
                    self._descend()
                else:
                    self._scan_by_bounds()
                self._finish()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _scan_by_bounds(self) -> cython.void:
        """The few nearest blocks come first; they nearly always rule out all the others."""
        most: cython.int = min(self.k + 1, 32)
        kept: cython.int = 0
        block: cython.int
        i: cython.int
        bound: cython.float
        for block in range(self.block_bounds.shape[1]):
            bound = self.block_bounds[self.query, block]
            if kept < most or bound < self.todo_bound[most - 1]:
                i = min(kept, most - 1)
                kept = i + 1
                while i and self.todo_bound[i - 1] > bound:
                    self.todo_bound[i], self.todo_box[i] = (
                        self.todo_bound[i - 1],
                        self.todo_box[i - 1],
                    )
                    i -= 1
                self.todo_bound[i], self.todo_box[i] = bound, block
        for i in range(kept):
            if self.todo_bound[i] > self.limit:
                return
            self._scan_block(self.todo_box[i])
            self.block_bounds[self.query, self.todo_box[i]] = SCANNED
        for block in range(self.block_bounds.shape[1]):
            if self.block_bounds[self.query, block] <= self.limit:
                self._scan_block(block)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _descend(self) -> cython.void:
        """Go through the boxes depth first, the nearest of each 32 before the others."""
        bounds = cython.declare(cython.float[32])
        todo: cython.int = 1
        level: cython.int
        box: cython.int
        i: cython.int
        nearest: cython.int
        self.todo_level[0] = cython.cast(cython.int, self.level_size.shape[0])
        self.todo_box[0], self.todo_bound[0] = 0, 0
        while todo:
            todo -= 1
            if self.todo_bound[todo] > self.limit:
                continue
            level, box = self.todo_level[todo] - 1, self.todo_box[todo]
            if level < 0:
                self._scan_block(box)
                continue
            self._bound_boxes(self.level_start[level] + box, bounds)
            nearest = todo
            for i in range(min(32, self.level_size[level] - 32 * box)):
                self.todo_level[todo], self.todo_box[todo] = level, 32 * box + i
                self.todo_bound[todo] = bounds[i]
                todo += bounds[i] <= self.limit
            if todo > nearest:
                for i in range(nearest + 1, todo):
                    if self.todo_bound[i] < self.todo_bound[nearest]:
                        nearest = i
                i = todo - 1
                self.todo_box[i], self.todo_box[nearest] = self.todo_box[nearest], self.todo_box[i]
                self.todo_bound[i], self.todo_bound[nearest] = (
                    self.todo_bound[nearest],
                    self.todo_bound[i],
                )

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _bound_boxes(self, group: cython.int, out: cython.p_float) -> cython.void:
        sums = cython.declare(cython.float[32])
        gaps = cython.declare(cython.float[32])
        zero: cython.float = 0
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        at: cython.float
        cost: cython.float
        gap: cython.float
        for i in range(32):
            sums[i] = 0
        for j in range(self.numeric):
            at, cost = self.rough[self.query, j], self.rough_pads[self.query, j]
            for i in range(32):
                gap = max(self.box_low[group, j, i] - at, at - self.box_high[group, j, i])
                gaps[i] = max(gap, zero) + cost
            self._combine(sums, gaps)
        for j in range(self.numeric, self.mismatch.shape[0]):
            at, cost = self.rough[self.query, j], self.mismatch[j]
            for i in range(32):
                gap = max(self.box_low[group, j, i] - at, at - self.box_high[group, j, i])
                gaps[i] = cost if gap > zero else zero
            self._combine(sums, gaps)
        for i in range(32):
            out[i] = sums[i]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _scan_block(self, block: cython.int) -> cython.void:
        sums = cython.declare(cython.float[32])
        gaps = cython.declare(cython.float[32])
        zero: cython.float = 0
        near: cython.int = 0
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        at: cython.float
        cost: cython.float
        gap: cython.float
        point: cython.int
        distance: cython.double
        self.blocks_scanned += 1
        for i in range(32):
            sums[i] = 0
        if self.squares and not self.padded:
            for j in range(self.numeric):
                at = self.rough[self.query, j]
                for i in range(32):
                    gap = self.blocks[block, j, i] - at
                    sums[i] += gap * gap
        else:
            for j in range(self.numeric):
                at, cost = self.rough[self.query, j], self.rough_pads[self.query, j]
                for i in range(32):
                    gap = self.blocks[block, j, i] - at
                    gaps[i] = max(gap, -gap) + cost
                if self.pads.shape[0]:
                    for i in range(32):
                        gaps[i] += self.pads[block, j, i]
                self._combine(sums, gaps)
        for j in range(self.numeric, self.mismatch.shape[0]):
            at, cost = self.rough[self.query, j], self.mismatch[j]
            if self.largest:
                for i in range(32):
                    sums[i] = max(sums[i], cost if self.blocks[block, j, i] != at else zero)
            else:
                cost = cost * cost if self.squares else cost
                for i in range(32):
                    sums[i] += cost if self.blocks[block, j, i] != at else zero
        for i in range(32):
            near += sums[i] <= self.limit
        if near == 0:
            return
        for i in range(min(32, self.order.shape[0] - 32 * block)):
            if sums[i] <= self.limit:
                point = self.order[32 * block + i]
                distance = self._distance(point)
                if distance <= self.bound:
                    self._offer(point, distance)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _combine(self, sums: cython.p_float, gaps: cython.p_float) -> cython.void:
        i: cython.Py_ssize_t
        if self.squares:
            for i in range(32):
                sums[i] += gaps[i] * gaps[i]
        elif self.largest:
            for i in range(32):
                sums[i] = max(sums[i], gaps[i])
        else:
            for i in range(32):
                sums[i] += gaps[i]

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _distance(self, point: cython.int) -> cython.double:
        """A missing value is as far away as the training range allows."""
        total: cython.double = 0
        j: cython.Py_ssize_t
        one: cython.double
        other: cython.double
        gap: cython.double
        for j in range(self.points.shape[1]):
            one, other = self.queries[self.query, j], self.points[point, j]
            if self.nominal[j]:
                gap = cython.cast(cython.int, one != other)
            else:
                gap = fabs(one - other)
                if gap != gap:
                    one = other if one != one else one
                    gap = self.high[j] - self.low[j]
                    if one == one:
                        gap = max(one - self.low[j], self.high[j] - one)
            if self.squares:
                total += self.weights[j] * (gap * gap)
            elif self.largest:
                total = max(total, self.weights[j] * gap)
            else:
                total += self.weights[j] * gap
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _begin(self, query: cython.Py_ssize_t, own: cython.int) -> cython.void:
        self.query, self.own = query, own
        self.heaped = self.listed = 0
        self.heaped_rows, self.bound, self.limit = 0, FAR, FAR

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _rows(self, point: cython.int) -> cython.int:
        return self.rows_at[point] - (point == self.own)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _offer(self, point: cython.int, distance: cython.double) -> cython.void:
        """Take in a point that is within the bound, and tighten the bound."""
        if self._rows(point) == 0:
            return
        self.list_point[self.listed], self.list_distance[self.listed] = point, distance
        self.listed += 1
        if distance == self.bound:
            return
        self._push(point, distance)
        self.heaped_rows += self._rows(point)
        while self.heaped_rows - self._rows(self.heap_point[0]) >= self.k:
            self.heaped_rows -= self._rows(self.heap_point[0])
            self._pop()
        if self.heaped_rows >= self.k and self.heap_distance[0] < self.bound:
            self.bound = self.heap_distance[0]
            reach: cython.double = sqrt(self.bound) if self.squares else self.bound
            reach = (reach * self.unit + self.slack) * self.stretch + 1e-15
            reach = reach * reach if self.squares else reach
            self.limit = reach if reach < 1e38 else FAR

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _finish(self) -> cython.int:
        start: cython.Py_ssize_t = self.starts[self.query]
        end: cython.Py_ssize_t
        i: cython.Py_ssize_t
        if start + self.listed > self.found_point.shape[0]:
            with cython.gil:
                self.found_point = np.resize(self.found_point, 2 * (start + self.listed))
                self.found_distance = np.resize(self.found_distance, self.found_point.shape[0])
        # The heap holds every point that is nearer than the bound; the list has the ties.
        while self.heaped and self.heap_distance[0] == self.bound:
            self._pop()
        end = start + self.heaped
        while self.heaped:
            self.found_point[start + self.heaped - 1] = self.heap_point[0]
            self.found_distance[start + self.heaped - 1] = self.heap_distance[0]
            self._pop()
        for i in range(self.listed):
            if self.list_distance[i] == self.bound:
                self.found_point[end], self.found_distance[end] = self.list_point[i], self.bound
                end += 1
        self.starts[self.query + 1] = end
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _push(self, point: cython.int, distance: cython.double) -> cython.void:
        place: cython.int = self.heaped
        parent: cython.int
        self.heaped += 1
        while place:
            parent = (place - 1) >> 1
            if self.heap_distance[parent] >= distance:
                break
            self.heap_point[place] = self.heap_point[parent]
            self.heap_distance[place] = self.heap_distance[parent]
            place = parent
        self.heap_point[place], self.heap_distance[place] = point, distance

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _pop(self) -> cython.void:
        self.heaped -= 1
        distance: cython.double = self.heap_distance[self.heaped]
        place: cython.int = 0
        child: cython.int = 1
        while child < self.heaped:
            child += self.heap_distance[child + 1] > self.heap_distance[child]
            if self.heap_distance[child] <= distance:
                break
            self.heap_point[place] = self.heap_point[child]
            self.heap_distance[place] = self.heap_distance[child]
            place, child = child, 2 * child + 1
        self.heap_point[place], self.heap_distance[place] = self.heap_point[self.heaped], distance
