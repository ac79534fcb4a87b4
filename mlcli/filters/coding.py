"""Attributes as centred numbers: one column for a number, and one for each nominal value."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mlcli.core.arrays import Floats, Ints, Longs, offsets, places_of
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.rounding import units_near, varies
from mlcli.core.sparse import Sparse
from mlcli.core.threads import blocks
from mlcli.filters.columns import in_block, stored_columns
from mlcli.filters.impute import Impute

# A value further out than this counts as this far, so that no sum overflows.
_FARTHEST = 1e100
# Products of one shape are rounded alike, so a row's result does not depend on the rows beside it.
_ROWS_PER_PRODUCT = 96


@dataclass(frozen=True, eq=False)
class Coded:
    """A matrix X with a line per row: `dense` in the columns `dense_at`, and `sparse - shifts`."""

    dense_at: Longs
    dense: Floats
    sparse: Sparse
    shifts: Floats

    def times(self, right: Floats) -> Floats:
        """X @ right."""
        out = self.sparse.times(right) - self.shifts @ right
        right, padded = right[self.dense_at], np.zeros((len(self.dense), _ROWS_PER_PRODUCT))
        for rows in blocks(len(out), _ROWS_PER_PRODUCT) if len(right) else ():
            count = rows.stop - rows.start
            padded[:, :count] = self.dense[:, rows]
            out[rows] += (padded.T @ right)[:count]
        return np.asarray(out)

    def transposed_times(self, right: Floats) -> Floats:
        """X.T @ right."""
        out = self.sparse.transposed_times(right) - np.outer(self.shifts, right.sum(axis=0))
        out[self.dense_at] = self.dense @ right
        return np.asarray(out)

    def part(self, columns: Longs, rows: slice = slice(None)) -> Floats:
        """These ascending columns of X, as a `columns x rows` array."""
        place_of = places_of(columns, self.sparse.width)
        lines = np.flatnonzero(place_of[self.dense_at] >= 0)
        if len(lines) == len(columns):
            return self.dense[lines, rows]
        listed = np.arange(*rows.indices(len(self.sparse)), dtype=np.int32)
        out = self.sparse.renumbered(place_of, len(columns), listed).dense()
        out -= self.shifts[columns, None]
        out[place_of[self.dense_at[lines]]] = self.dense[lines, rows]
        return out


@dataclass(frozen=True, eq=False)
class Coding:
    """Each attribute has a size (0 for a number), a filler for its gaps, and a unit to divide by.

    A coded column is then (x - mean) * factor. A constant one has the factor 0.
    """

    columns: Ints
    sizes: Ints
    fillers: Floats
    units: Floats
    means: Floats
    factors: Floats

    @staticmethod
    def of(data: Dataset, columns: Sequence[int], missing_is_value: bool = False) -> "Coding":
        """To mean 0 and variance 1. Gaps get the mean or the mode. All rows must have weight."""
        filling, every = Impute().fit(data), np.zeros(len(data.attributes))
        every[filling.columns] = filling.fillers
        listed, fillers = np.array(columns, np.int32), every[list(columns)]
        sizes = np.array([len(data.attributes[index].values) for index in columns], np.int32)
        if missing_is_value:
            fillers, sizes = np.where(sizes, sizes, fillers), sizes + (sizes > 0)
        largest = np.where(sizes, 1.0, np.maximum(*np.abs(column_extremes(data, listed))))
        units = units_near(largest)
        width = int(np.maximum(sizes, 1).sum())
        plain = Coding(listed, sizes, fillers, units, np.zeros(width), np.ones(width))
        coded, total = plain.coded(data), data.weights.sum()
        moments, (low, high) = coded.sparse.moments(data.weights), coded.sparse.extremes()
        means, squares = moments.means[:, 0], moments.squares[:, 0]
        for at, line in zip(coded.dense_at.tolist(), coded.dense, strict=True):
            means[at], low[at], high[at] = line @ data.weights / total, line.min(), line.max()
            squares[at] = (line - means[at]) ** 2 @ data.weights
        live = varies(low * units[plain.owners], high * units[plain.owners]) & (squares > 0)
        factors = np.divide(1, np.sqrt(squares / total), out=np.zeros(width), where=live)
        return replace(plain, means=means, factors=factors)

    @cached_property
    def starts(self) -> Longs:
        """Where each attribute's coded columns begin."""
        return offsets(np.maximum(self.sizes, 1))

    @cached_property
    def owners(self) -> Longs:
        """For each coded column, its attribute's place in `columns`."""
        return np.repeat(np.arange(len(self.sizes)), np.maximum(self.sizes, 1))

    def check(self, data: Dataset) -> None:
        old = stored_columns(data, self.columns, Impute.types)
        require(
            self.sizes.shape == self.fillers.shape == self.units.shape == (len(old),)
            and all(
                0 <= size <= len(attribute.values)
                for attribute, size in zip(old, self.sizes.tolist(), strict=True)
            )
            and self.means.shape == self.factors.shape == (self.starts[-1],)
            and np.isfinite([self.fillers, self.units]).all()
            and (self.units > 0).all()
            and (np.abs([self.means, self.factors]) <= _FARTHEST).all(),
            "a filter's scales are damaged",
        )

    def coded(self, data: Dataset) -> Coded:
        """A value that training never saw sets none of its attribute's columns."""
        firsts, width = self.starts[:-1], len(self.means)
        held = in_block(data, self.columns) & (self.sizes == 0)
        numbers, nominal = np.flatnonzero(~held & (self.sizes == 0)), np.flatnonzero(self.sizes)
        dense, shifts = np.empty((len(numbers), len(data))), self.means * self.factors
        for line, k in zip(dense, numbers.tolist(), strict=True):
            line[:] = self._in_units(data.column(self.columns[k]), k) - self.means[firsts[k]]
            line *= self.factors[firsts[k]]
        shifts[firsts[numbers]] = 0
        values = np.empty((len(data), len(nominal)))
        for line, k in zip(values.T, nominal.tolist(), strict=True):
            line[:] = self._in_units(data.column(self.columns[k]), k)
        seen = (values >= 0) & (values < self.sizes[nominal])
        ones = (values + firsts[nominal])[seen].astype(np.int32)
        sparse = Sparse(offsets(seen.sum(axis=1)), ones, np.ones(len(ones)), width)
        if data.sparse is not None:
            place_of = places_of(self.columns[held], len(data.attributes), firsts[held])
            block = data.sparse.block.renumbered(place_of, width, data.shared_rows)
            filled = self._in_units(block.values, self.owners[block.indices])
            sparse = sparse.merged(block.with_values(filled))
        sparse = sparse.with_values(sparse.values * self.factors[sparse.indices])
        return Coded(firsts[numbers], dense, sparse, shifts)

    def _in_units(self, cells: Floats, owners: int | Longs) -> Floats:
        with np.errstate(over="ignore"):
            filled = np.where(np.isnan(cells), self.fillers[owners], cells) / self.units[owners]
        return np.asarray(np.clip(filled, -_FARTHEST, _FARTHEST, out=filled))


def column_extremes(data: Dataset, columns: Ints) -> Floats:
    """A line of the columns' least values, and one of their greatest; 0 where none is known."""
    ends = np.zeros((2, len(columns)))
    if data.sparse is not None:
        ends[:] = np.array(data.sparse.block.extremes(data.shared_rows))[:, columns]
    for k in np.flatnonzero(~in_block(data, columns)).tolist():
        column = data.column(columns[k])
        ends[:, k] = np.fmin.reduce(column), np.fmax.reduce(column)
    return np.nan_to_num(ends)
