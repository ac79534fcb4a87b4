"""The kernel's values between training points, worked out a block at a time when asked for."""

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.sparse import Sparse
from mlcli.core.threads import blocks, parallel_map
from mlcli.learners.svm.kernels import Kernel
from mlcli.learners.svm.points import Points, as_sparse, squared_norms
from mlcli.learners.svm.products_kernel import sparse_products

_TILE_CELLS = 2**16
_CELLS_PER_THREAD = 2**21
_CACHE_BYTES = 2**26
_SAFE_EXPONENT = 1e3
"""Up to this gamma |x|^2, single precision leaves a kernel value right to about four digits."""


class Gram:
    """The Gram matrix of dense points. With few coordinates, no cache beats computing anew."""

    def __init__(self, kernel: Kernel, points: Points, *, precise: bool) -> None:
        single = (
            not precise
            and kernel.name == "rbf"
            and kernel.gamma * squared_norms(points).max() < _SAFE_EXPONENT
        )
        self._kernel, self._count = kernel, len(points)
        self._type = np.float32 if single else np.float64
        self._hold(kernel.left(points), kernel.right(points))

    def _hold(self, left: Points, right: Points) -> None:
        self._left, self._right = np.asarray(left, self._type), np.asarray(right, self._type)

    def among(self, rows: Ints) -> Floats:
        """The square table for some points."""
        table = self._kernel.finish(self._left[rows] @ self._right[rows].T)
        return table.astype(np.float64, copy=False)

    def sums(self, rows: Ints, factors: Floats) -> Floats:
        """For every point x, the sum of factor * K(row, x) over these rows."""
        left, factors = self._left[rows].T.copy(), factors.astype(self._type)
        sums = np.empty(self._count)

        def fill(part: slice) -> None:
            right, out = self._right[part], sums[part]
            for tile in blocks(len(right), max(_TILE_CELLS // len(rows), 256)):
                out[tile] = self._kernel.finish(right[tile] @ left) @ factors

        parallel_map(fill, blocks(self._count, _CELLS_PER_THREAD // len(rows)))
        return sums


class SparseGram(Gram):
    """The Gram matrix of sparse points, whose rows are dear enough to keep while there is room."""

    def _hold(self, left: Points, right: Points) -> None:
        self._sparse_left, self._sparse_right = as_sparse(left), as_sparse(right)
        self._by_column = self._sparse_right.transposed()
        self._kept: dict[int, Floats] = {}

    def among(self, rows: Ints) -> Floats:
        left, right = self._sparse_left.take(rows), self._sparse_right.transposed(rows)
        return self._kernel.finish(sparse_products(left, right))

    def sums(self, rows: Ints, factors: Floats) -> Floats:
        sums = np.zeros(self._count)
        room = _CACHE_BYTES // (self._count * np.dtype(self._type).itemsize)
        for part in blocks(len(rows), max(_CELLS_PER_THREAD // self._count, 1)):
            wanted = rows[part].tolist()
            new = np.array([row for row in wanted if row not in self._kept], np.int32)
            tables = parallel_map(self._lines, [new[some] for some in blocks(len(new), 16)])
            found = dict(zip(new.tolist(), (line for each in tables for line in each), strict=True))
            for row, factor in zip(wanted, factors[part].tolist(), strict=True):
                sums += factor * (found[row] if row in found else self._kept[row])
            if len(self._kept) + len(found) <= room:
                self._kept |= found
        return sums

    def _lines(self, rows: Ints) -> Floats:
        products = sparse_products(self._sparse_left.take(rows), self._by_column)
        return self._kernel.finish(products.astype(self._type, copy=False))


def gram(kernel: Kernel, points: Points, *, precise: bool) -> Gram:
    return (SparseGram if isinstance(points, Sparse) else Gram)(kernel, points, precise=precise)
