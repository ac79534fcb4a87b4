"""The terms of some rows as a matrix, dense or sparse, with the products that fitting needs."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.sparse import Sparse
from mlcli.learners.linear.terms import Terms
from mlcli.learners.sums.sparse import FAR_FROM_ZERO, dense_columns, filled, scaled, sparse_columns


@dataclass(frozen=True, eq=False)
class DenseTerms:
    """`values` is `terms x rows`."""

    values: Floats

    def scores(self, slopes: Floats) -> Floats:
        """`scores x rows`, from `scores x terms` coefficients."""
        return slopes @ self.values

    def sums(self, amounts: Floats) -> Floats:
        """`scores x terms`: each term's sum over the rows, weighted by `scores x rows` amounts."""
        return amounts @ self.values.T


@dataclass(frozen=True, eq=False)
class SparseTerms:
    """The same for `rows` of a sparse matrix. A term is its `base` plus what the matrix stores.

    Standardising turns every zero into some other number, which `base` holds just once.
    """

    stored: Sparse
    base: Floats
    rows: Ints

    @staticmethod
    def of(terms: Terms, data: Dataset) -> "SparseTerms":
        """For all rows, and plain terms. One that lies far from zero is stored in full."""
        base = -terms.shifts * terms.scales
        stored = scaled(filled(sparse_columns(data, terms.attributes), terms.fills), terms.scales)
        if (is_far := np.abs(base) > FAR_FROM_ZERO).any():
            far = row_numbers(is_far)
            cells = dense_columns(data, terms.attributes[far])
            cells = np.where(np.isnan(cells), terms.fills[far, None], cells)
            in_full = Sparse.of_dense((cells - terms.shifts[far, None]) * terms.scales[far, None])
            near = stored.with_values(np.where(is_far[stored.indices], 0, stored.values))
            stored, base[far] = near.merged(in_full.renumbered(far, len(terms))), 0
        return SparseTerms(stored, base, np.arange(len(data), dtype=np.int32))

    def part(self, rows: slice) -> "SparseTerms":
        return SparseTerms(self.stored, self.base, self.rows[rows])

    @property
    def values(self) -> Floats:
        return self.stored.dense(self.rows) + self.base[:, None]

    def scores(self, slopes: Floats) -> Floats:
        products = self.stored.times(slopes.T, self.rows).T
        return np.add(products, (slopes @ self.base)[:, None], order="C")

    def sums(self, amounts: Floats) -> Floats:
        sums = self.stored.transposed_times(amounts.T, self.rows).T
        if self.base.any():
            sums += np.outer(amounts.sum(axis=1), self.base)
        return sums
