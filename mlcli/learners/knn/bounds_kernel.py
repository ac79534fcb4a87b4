"""Lower bounds on distances, which are far cheaper than the distances themselves.

They are in single precision and come 32 at a time, in loops that the compiler vectorises.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import fabs, sqrt

FAR = cython.declare(cython.double, float("inf"))
SINGLE_ROUNDING = cython.declare(cython.double, 2.4e-7)


class LowerBounds:
    """From one of `queries` to the boxes and points of an `Index`, in its rough coordinates."""

    def __init__(self, index: Any, queries: Any) -> None:
        self.blocks, self.pads = index.blocks, index.pads
        self.box_low, self.box_high = index.box_low, index.box_high
        self.mismatch, self.numeric, self.unit = index.mismatch, index.numeric, index.unit
        self.euclidean = index.space.metric == "euclidean"
        self.chebyshev = index.space.metric == "chebyshev"
        self.queries, self.query_pads = queries.rough, queries.pads
        self.relative_error = SINGLE_ROUNDING * (self.mismatch.shape[0] + 8)

    def begin(self, query: cython.Py_ssize_t) -> cython.void:
        j: cython.Py_ssize_t
        self.query, self.has_missing, self.absolute_error = query, self.pads.shape[0] > 0, 0
        for j in range(self.numeric):
            self.has_missing |= self.query_pads[query, j] > 0
            self.absolute_error += SINGLE_ROUNDING * (fabs(self.queries[query, j]) + 2)

    def limit(self, radius: cython.double) -> cython.float:
        """The largest bound that a point within `radius` can have, allowing for rounding."""
        reach: cython.double = sqrt(radius) if self.euclidean else radius
        reach = (reach * self.unit + self.absolute_error) * (1 + self.relative_error) + 1e-15
        reach = reach * reach if self.euclidean else reach
        return reach if reach < 1e38 else FAR

    def to_boxes(self, group: cython.int, out: cython.p_float) -> cython.void:
        """The distance to the nearest place in each of a group's 32 boxes."""
        sums = cython.declare(cython.float[32])
        gaps = cython.declare(cython.float[32])
        zero: cython.float = 0
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        at: cython.float
        pad: cython.float
        mismatch: cython.float
        gap: cython.float
        for i in range(32):
            sums[i] = 0
        for j in range(self.numeric):
            at, pad = self.queries[self.query, j], self.query_pads[self.query, j]
            for i in range(32):
                gap = max(self.box_low[group, j, i] - at, at - self.box_high[group, j, i])
                gaps[i] = max(gap, zero) + pad
            _add_gaps(sums, gaps, self.euclidean, self.chebyshev)
        for j in range(self.numeric, self.mismatch.shape[0]):
            at, mismatch = self.queries[self.query, j], self.mismatch[j]
            for i in range(32):
                gap = max(self.box_low[group, j, i] - at, at - self.box_high[group, j, i])
                gaps[i] = mismatch if gap > zero else zero
            _add_gaps(sums, gaps, self.euclidean, self.chebyshev)
        for i in range(32):
            out[i] = sums[i]

    def to_points(self, block: cython.int, limit: cython.float, out: cython.p_float) -> cython.bint:
        """Whether any of a block's 32 points is within `limit`; if so, `out` has their bounds."""
        sums = cython.declare(cython.float[32])
        gaps = cython.declare(cython.float[32])
        zero: cython.float = 0
        near: cython.int = 0
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        at: cython.float
        pad: cython.float
        mismatch: cython.float
        gap: cython.float
        for i in range(32):
            sums[i] = 0
        # The commonest case has a shorter loop.
        if self.euclidean and not self.has_missing:
            for j in range(self.numeric):
                at = self.queries[self.query, j]
                for i in range(32):
                    gap = self.blocks[block, j, i] - at
                    sums[i] += gap * gap
        else:
            for j in range(self.numeric):
                at, pad = self.queries[self.query, j], self.query_pads[self.query, j]
                for i in range(32):
                    gap = self.blocks[block, j, i] - at
                    gaps[i] = max(gap, -gap) + pad
                if self.pads.shape[0]:
                    for i in range(32):
                        gaps[i] += self.pads[block, j, i]
                _add_gaps(sums, gaps, self.euclidean, self.chebyshev)
        for j in range(self.numeric, self.mismatch.shape[0]):
            at, mismatch = self.queries[self.query, j], self.mismatch[j]
            if self.chebyshev:
                for i in range(32):
                    sums[i] = max(sums[i], mismatch if self.blocks[block, j, i] != at else zero)
            else:
                mismatch = mismatch * mismatch if self.euclidean else mismatch
                for i in range(32):
                    sums[i] += mismatch if self.blocks[block, j, i] != at else zero
        for i in range(32):
            near += sums[i] <= limit
        if near:
            for i in range(32):
                out[i] = sums[i]
        return near > 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _add_gaps(
    sums: cython.p_float, gaps: cython.p_float, euclidean: cython.bint, chebyshev: cython.bint
) -> cython.void:
    """Take one attribute's gaps into 32 distances."""
    i: cython.Py_ssize_t
    if euclidean:
        for i in range(32):
            sums[i] += gaps[i] * gaps[i]
    elif chebyshev:
        for i in range(32):
            sums[i] = max(sums[i], gaps[i])
    else:
        for i in range(32):
            sums[i] += gaps[i]


@cython.final
@cython.cclass
class BlockMinima:
    """Bounds from a tile of matrix products: the least product in each block of 32 points.

    `tile` is points by queries, and `bounds` is queries by blocks.
    """

    tile: cython.const[cython.float][:, ::1]
    shifts: cython.const[cython.float][::1]
    bounds: cython.float[:, ::1]
    least: cython.float[:, ::1]

    def __init__(self, tile: Any, shifts: Any, bounds: Any) -> None:
        self.tile, self.shifts, self.bounds = tile, shifts, bounds
        self.least = np.empty((len(tile) // 32, tile.shape[1]), np.float32)

    def take(self, first_block: cython.Py_ssize_t, blocks: cython.Py_ssize_t) -> None:
        queries: cython.Py_ssize_t = self.tile.shape[1]
        block: cython.Py_ssize_t
        point: cython.Py_ssize_t
        query: cython.Py_ssize_t
        i: cython.Py_ssize_t
        with cython.nogil:
            for block in range(blocks):
                for query in range(queries):
                    self.least[block, query] = self.tile[32 * block, query]
                for i in range(8):
                    point = 32 * block + 4 * i
                    for query in range(queries):
                        self.least[block, query] = min(
                            self.least[block, query],
                            min(self.tile[point, query], self.tile[point + 1, query]),
                            min(self.tile[point + 2, query], self.tile[point + 3, query]),
                        )
            for query in range(queries):
                for block in range(blocks):
                    self.bounds[query, first_block + block] = (
                        self.least[block, query] + self.shifts[query]
                    )
