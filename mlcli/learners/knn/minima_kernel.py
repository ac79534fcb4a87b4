"""From a tile of matrix products to each block's least one."""

# mypy: disable-error-code="valid-type"
from typing import Any

import cython
import numpy as np


@cython.final
@cython.cclass
class BlockMinima:
    """`tile` is points by queries, and `bounds` is queries by blocks of 32 points."""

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
