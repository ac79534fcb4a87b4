"""A matrix that stores only the cells that are not zero."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from mlcli.core.arrays import Floats, Ints, Longs, are_offsets, offsets, places_of
from mlcli.core.errors import require

if TYPE_CHECKING:
    from mlcli.core.sparse_kernel import Rows


@dataclass(frozen=True, eq=False)
class Sparse:
    """Compressed sparse rows: row `r` has the cells from `starts[r]` up to `starts[r + 1]`.

    A cell is a column number in `indices`, which ascend within a row, and one of `values`. No zero
    is stored, and a stored NaN is missing. A method that takes `rows` works on those rows, in that
    order, without copying them; by default on all.
    """

    starts: Longs
    indices: Ints
    values: Floats
    width: int

    def __len__(self) -> int:
        return len(self.starts) - 1

    @staticmethod
    def of_cells(
        rows: ArrayLike, columns: ArrayLike, values: ArrayLike, shape: tuple[int, int]
    ) -> "Sparse":
        """From the row, column and value of each cell, in any order but with none twice."""
        rows, columns, values = np.asarray(rows, np.int64), np.asarray(columns), np.asarray(values)
        kept = slice(None) if values.all() else np.flatnonzero(values)
        places = rows[kept] * shape[1] + columns[kept]
        if (places[1:] < places[:-1]).any():
            kept = np.arange(len(values))[kept][np.argsort(places, kind="stable")]
        del places
        return Sparse(
            offsets(np.bincount(rows[kept], minlength=shape[0])),
            np.ascontiguousarray(columns[kept], np.int32),
            np.ascontiguousarray(values[kept], np.float64),
            shape[1],
        )

    @staticmethod
    def of_dense(cells: Floats) -> "Sparse":
        """From a `columns x rows` array."""
        rows, columns = np.nonzero(cells.T)
        return Sparse.of_cells(rows, columns, cells[columns, rows], cells.T.shape)

    @staticmethod
    def empty(rows: int, width: int) -> "Sparse":
        return Sparse(np.zeros(rows + 1, np.int64), np.empty(0, np.int32), np.empty(0), width)

    def check(self) -> None:
        """`require` what kernels rely on, of a matrix that comes from a file."""
        starts, indices = self.starts, self.indices
        require(
            indices.ndim == 1
            and self.values.shape == indices.shape
            and are_offsets(starts, len(indices))
            and len(starts) < 2**31
            and 0 <= self.width < 2**31
            and ((indices >= 0) & (indices < self.width)).all()
            and np.isin(np.flatnonzero(indices[1:] <= indices[:-1]) + 1, starts).all(),
            "a sparse matrix is damaged",
        )

    @cached_property
    def has_missing(self) -> bool:
        return bool(np.isnan(self.values.min(initial=0)))

    def row_of_cells(self) -> Ints:
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    def dense(self, rows: Ints | None = None) -> Floats:
        """A `columns x rows` array, whose size the caller has checked."""
        out = np.zeros((self.width, self._count(rows)))
        self._rows(rows).scatter(out)
        return out

    def take(self, rows: Ints | None) -> "Sparse":
        if rows is None:
            return self
        return self._copy(rows, np.arange(self.width, dtype=np.int32), self.width)

    def renumbered(self, place_of: Ints, width: int, rows: Ints | None = None) -> "Sparse":
        """Column `j` becomes column `place_of[j]`, or is dropped if that is negative."""
        assert place_of.shape == (self.width,) and place_of.max(initial=-1) < width
        if rows is not None and np.array_equal(rows, np.arange(min(len(rows), len(self)))):
            # The first rows need no copy.
            starts = self.starts[: len(rows) + 1]
            first = Sparse(
                starts, self.indices[: starts[-1]], self.values[: starts[-1]], self.width
            )
            return first.renumbered(place_of, width)
        low = int(self.indices.min(initial=self.width))
        places = place_of[low : self.indices.max(initial=-1) + 1]
        if rows is None and (np.diff(places) == 1).all() and (places >= 0).all():
            shift = int(places[0]) - low if len(places) else 0
            indices = self.indices + shift if shift else self.indices
            return Sparse(self.starts, indices, self.values, width)
        moved = self._copy(rows, place_of, width)
        if (np.diff(places[places >= 0]) < 0).any():
            places = place_of[self.stored_per_column(rows) > 0]
            if (np.diff(places[places >= 0]) < 0).any():
                return moved.transposed().transposed()
        return moved

    def select(self, columns: Ints | Longs, rows: Ints | None = None) -> "Sparse":
        """These columns, of which none is listed twice, in this order."""
        return self.renumbered(places_of(columns, self.width), len(columns), rows)

    def with_values(self, values: Floats) -> "Sparse":
        """Other values in the same cells. Those that are zero are dropped."""
        changed = replace(self, values=values)
        return changed if values.all() else changed.take(np.arange(len(self), dtype=np.int32))

    def transposed(self, rows: Ints | None = None) -> "Sparse":
        """The same cells column by column; its indices are places in `rows`."""
        starts = offsets(self.stored_per_column(rows))
        indices, values = np.empty(starts[-1], np.int32), np.empty(starts[-1])
        self._rows(rows).transpose(starts.copy(), indices, values)
        return Sparse(starts, indices, values, self._count(rows))

    def merged(self, other: "Sparse") -> "Sparse":
        """The cells of two matrices of one shape, which store no cell in the same place."""
        from mlcli.core.sparse_kernel import merge

        assert (len(self), self.width) == (len(other), other.width)
        if not len(other.values) or not len(self.values):
            return self if len(self.values) else other
        starts = self.starts + other.starts
        indices, values = np.empty(starts[-1], np.int32), np.empty(starts[-1])
        merge(self._rows(None), other._rows(None), indices, values)
        return Sparse(starts, indices, values, self.width)

    def stacked(self, *below: "Sparse") -> "Sparse":
        parts = self, *below
        return Sparse(
            offsets(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate([part.indices for part in parts]),
            np.concatenate([part.values for part in parts]),
            self.width,
        )

    def stored_per_column(self, rows: Ints | None = None) -> Longs:
        out = np.zeros(self.width, np.int64)
        self._rows(rows).count(out)
        return out

    def squared_norms(self, rows: Ints | None = None) -> Floats:
        out = np.zeros(self._count(rows))
        self._rows(rows).squared_norms(out)
        return out

    def times(self, dense: Floats, rows: Ints | None = None) -> Floats:
        """X @ dense, for a vector or a matrix with a line per column of X."""
        assert len(dense) == self.width
        out = np.zeros((self._count(rows), *dense.shape[1:]))
        self._rows(rows).times(_as_matrix(dense), _as_matrix(out))
        return out

    def times_sparse(self, right: "Sparse", rows: Ints | None = None) -> Floats:
        """X @ right, as a dense table."""
        from mlcli.core.sparse_kernel import multiply

        assert len(right) == self.width
        out = np.zeros((self._count(rows), right.width))
        multiply(self._rows(rows), right._rows(np.empty(0, np.int32)), out)
        return out

    def transposed_times(self, dense: Floats, rows: Ints | None = None) -> Floats:
        """X.T @ dense, for a vector or a matrix with a line per row."""
        assert len(dense) == self._count(rows)
        out = np.zeros((self.width, *dense.shape[1:]))
        self._rows(rows).transposed_times(_as_matrix(dense), _as_matrix(out))
        return out

    def power_sums(
        self,
        power: int,
        weights: Floats,
        rows: Ints | None = None,
        groups: Ints | None = None,
        count: int = 1,
        origins: Floats | float = 0.0,
    ) -> Floats:
        """The `columns x count` sums of weight * (value - origin) ** power, for power 0, 1 or 2.

        Only stored, known cells count. Each row has a weight, and one of `count` groups.
        """
        groups = np.zeros(len(weights), np.int32) if groups is None else groups
        assert len(weights) == len(groups) == self._count(rows)
        assert groups.min(initial=0) >= 0 and groups.max(initial=-1) < count
        out = np.zeros((self.width, count))
        weights, origins = np.ascontiguousarray(weights), np.broadcast_to(origins, out.shape)
        self._rows(rows).power_sums(weights, groups, origins, power, out)
        return out

    def moments(
        self, weights: Floats, rows: Ints | None = None, groups: Ints | None = None, count: int = 1
    ) -> "Moments":
        """Of each column within each group of rows, zeros included and missing cells left out."""
        totals = np.bincount(
            np.zeros(len(weights), int) if groups is None else groups, weights, count
        )
        known = np.tile(totals, (self.width, 1)).astype(np.float64)
        if self.has_missing:
            gaps = self.with_values(np.isnan(self.values).astype(np.float64))
            known -= gaps.power_sums(0, weights, rows, groups, count)
            known[known <= 1e-12 * totals] = 0
        sums = self.power_sums(1, weights, rows, groups, count)
        means = np.divide(sums, known, out=sums, where=known > 0)
        zeros = known - self.power_sums(0, weights, rows, groups, count)
        zeros[zeros <= 1e-12 * totals] = 0
        squares = self.power_sums(2, weights, rows, groups, count, means) + zeros * means * means
        return Moments(known, means, squares)

    def extremes(self, rows: Ints | None = None) -> tuple[Floats, Floats]:
        """Each column's least and greatest value, zeros included; NaN if none is known."""
        has_zero = self.stored_per_column(rows) < self._count(rows)
        low, high = np.where(has_zero, 0, np.inf), np.where(has_zero, 0, -np.inf)
        self._rows(rows).extremes(low, high)
        unknown = low > high
        low[unknown] = high[unknown] = np.nan
        return low, high

    def _copy(self, rows: Ints | None, place_of: Ints, width: int) -> "Sparse":
        # Room that is never written takes no memory.
        most = len(self.values) if rows is None else int(np.diff(self.starts)[rows].sum())
        starts = np.zeros(self._count(rows) + 1, np.int64)
        indices, values = np.empty(most, np.int32), np.empty(most)
        self._rows(rows).copy(place_of, starts, indices, values)
        return Sparse(starts, indices[: starts[-1]], values[: starts[-1]], width)

    def _count(self, rows: Ints | None) -> int:
        return len(self if rows is None else rows)

    def _rows(self, rows: Ints | None) -> "Rows":
        from mlcli.core.sparse_kernel import Rows

        rows = np.arange(len(self), dtype=np.int32) if rows is None else rows
        assert rows.min(initial=0) >= 0 and rows.max(initial=-1) < len(self)
        return Rows(self, np.ascontiguousarray(rows, np.int32))


@dataclass(frozen=True, eq=False)
class Moments:
    """`columns x groups` arrays: the known cells' weight, mean and sum of squared deviations."""

    weights: Floats
    means: Floats
    squares: Floats


def _as_matrix(array: Floats) -> Floats:
    return np.ascontiguousarray(array[:, None] if array.ndim == 1 else array, np.float64)
