"""The kernel's values between training points, worked out a block at a time and cached."""

from functools import cached_property
from typing import Any, cast

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.sparse import Sparse
from mlcli.core.threads import blocks, parallel_map
from mlcli.learners.svm.kernels import Kernel
from mlcli.learners.svm.points import Points, squared_norms, taken
from mlcli.learners.svm.smo_kernel import add_lines

_TILE_CELLS = 2**16
_CELLS_PER_THREAD = 2**19
_CACHE_BYTES = 2**26
_FEWEST_LINES = 16
_SAFE_EXPONENT = 1e3
"""Up to this gamma |x|^2, single precision leaves a kernel value right to about four digits."""


class Gram:
    """The Gram matrix of dense points, given as the kernel's `left` and `right` forms of them."""

    def __init__(self, kernel: Kernel, left: Any, right: Any, precision: type[np.floating]) -> None:
        self.kernel, self.left, self.right, self.precision = kernel, left, right, precision

    def __len__(self) -> int:
        return len(self.left)

    def of_some(self, rows: Ints) -> "Gram":
        """The Gram matrix of these points, which are in ascending order."""
        if len(rows) == len(self):
            return self
        left, right = taken(self.left, rows), taken(self.right, rows)
        return type(self)(self.kernel, left, right, self.precision)

    def among(self, rows: Ints) -> Floats:
        """The square table for some points."""
        table = self.kernel.finish(self.left[rows] @ self.right[rows].T)
        return table.astype(np.float64, copy=False)

    def write_lines(self, rows: Ints, out: Floats) -> None:
        """The values of these points against all, in tiles that fit the processor's cache."""
        left = self.left[rows]

        def fill(part: slice) -> None:
            right, lines = self.right[part], out[:, part]
            for tile in blocks(len(right), max(_TILE_CELLS // len(rows), 512)):
                lines[:, tile] = self.kernel.finish(left @ right[tile].T)

        parallel_map(fill, blocks(len(self), _CELLS_PER_THREAD // len(rows)))


class SparseGram(Gram):
    def among(self, rows: Ints) -> Floats:
        products = self.left.times_sparse(self.right.transposed(rows), rows)
        return self.kernel.finish(products)

    def write_lines(self, rows: Ints, out: Floats) -> None:
        by_column = self._by_column

        def fill(part: slice) -> None:
            products = self.left.times_sparse(by_column, rows[part])
            out[part] = self.kernel.finish(products.astype(self.precision, copy=False))

        parallel_map(fill, blocks(len(rows), _CELLS_PER_THREAD // len(self) + 1))

    @cached_property
    def _by_column(self) -> Sparse:
        return cast(Sparse, self.right.transposed())


class Cache:
    """The lines of a Gram matrix that were computed last, in a ring of bounded size."""

    def __init__(self, gram: Gram) -> None:
        room = _CACHE_BYTES // (len(gram) * np.dtype(gram.precision).itemsize)
        size = min(max(room, _FEWEST_LINES), len(gram))
        self._gram, self._lines = gram, np.empty((size, len(gram)), gram.precision)
        self._place_of = np.full(len(gram), -1, np.int32)
        self._row_at = np.empty(size, np.int32)
        self._written = 0

    def add(self, rows: Ints, factors: Floats, sums: Floats) -> None:
        """Add each row's line, times its factor, to `sums`."""
        is_kept = self._place_of[rows] >= 0
        add_lines(self._lines, self._place_of[rows[is_kept]], factors[is_kept], sums)
        rows, factors, size = rows[~is_kept], factors[~is_kept], len(self._lines)
        while len(rows):
            start = self._written % size
            new = rows[: size - start]
            places = slice(start, start + len(new))
            if self._written >= size:
                self._place_of[self._row_at[places]] = -1
            self._row_at[places], self._place_of[new] = new, np.arange(start, places.stop)
            self._written += len(new)
            self._gram.write_lines(new, self._lines[places])
            add_lines(self._lines, self._place_of[new], factors[: len(new)], sums)
            rows, factors = rows[len(new) :], factors[len(new) :]


def gram(kernel: Kernel, points: Points, *, precise: bool) -> Gram:
    """In single precision, which is twice as quick, unless that is not `precise` enough."""
    single = kernel.name == "rbf" and kernel.gamma * squared_norms(points).max() < _SAFE_EXPONENT
    precision = np.float32 if single and not precise else np.float64
    left, right = kernel.left(points), kernel.right(points)
    if isinstance(points, Sparse):
        return SparseGram(kernel, left, right, precision)
    return Gram(kernel, np.asarray(left, precision), np.asarray(right, precision), precision)
