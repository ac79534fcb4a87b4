"""Weighted means and deviations of numeric columns, in one pass and at any magnitude."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints, offsets
from mlcli.core.dataset import Dataset
from mlcli.core.learner import Schema
from mlcli.core.threads import blocks, parallel_map
from mlcli.learners.sums.sparse import scaled, sparse_columns
from mlcli.learners.sums.sums_kernel import write_moments

_TASK_CELLS = 2**19


@dataclass(frozen=True)
class Moments:
    """Each field is `groups x columns`, from the known cells; all zero where there is none."""

    weights: Floats
    means: Floats
    remainders: Floats
    """What rounding took from the means, which matters when the spread is tiny beside them."""
    deviations: Floats
    """These divide by the weight, and are exactly zero for a constant."""


class _Sums(NamedTuple):
    """An origin, the known cells' weight, and their first and second moments about the origin."""

    origins: Floats
    known: Floats
    first: Floats
    second: Floats


def word_flags(schema: Schema, columns: Ints) -> Bools:
    return np.array([schema[index].is_word for index in columns.tolist()], np.bool_)


def numeric_columns(data: Dataset) -> Ints:
    return np.array([i for i, each in enumerate(data.attributes[:-1]) if each.is_number], np.int32)


def moments(data: Dataset, columns: Ints, groups: Ints | None = None, count: int = 1) -> Moments:
    sums, units = (_sparse_sums if data.sparse else _dense_sums)(data, columns, groups, count)
    origins, known, first, second = sums
    shifts = first / np.where(known > 0, known, 1)
    variances = np.maximum(second - shifts * first, 0) / np.where(known > 0, known, 1)
    means = origins + shifts
    remainders = origins - means + shifts
    return Moments(known.copy(), means / units, remainders / units, np.sqrt(variances) / units)


def _unit_of(largest: Floats) -> Floats:
    """A power of two, which rounds nothing, that brings this number near to 1."""
    return np.asarray(2.0 ** -np.clip(np.frexp(largest)[1], -1000, 1000))


def _dense_sums(
    data: Dataset, columns: Ints, groups: Ints | None, count: int
) -> tuple[_Sums, Floats]:
    """The sums of the cells times their column's unit, and those units."""
    rows = np.arange(len(data), dtype=np.int32) if data.shared_rows is None else data.shared_rows
    weights, starts = np.ascontiguousarray(data.weights), np.array([0, len(data)], np.int64)
    if groups is not None:
        order = groups.astype(np.min_scalar_type(count)).argsort(kind="stable")
        rows, weights = rows[order], weights[order]
        starts = offsets(np.bincount(groups, minlength=count))
    sums = np.zeros((count, len(columns), 4))
    units = np.ones(len(columns))

    def add(part: slice) -> None:
        cells, unit = data.shared_cells, units[part.start]
        with np.errstate(all="ignore"):
            write_moments(cells, columns[part], rows, weights, starts, unit, sums[:, part])

    parallel_map(add, blocks(len(columns), max(1, _TASK_CELLS // len(data))))
    # Where squares may have left the range of a float, measure in another unit.
    reach = np.maximum(sums[..., 3], np.abs(sums[..., 0])).max(axis=0)
    for index in np.flatnonzero(~((reach > 1e-100) & (reach < 1e200))):
        largest = np.fmax.reduce(np.abs(data.column(columns[index])))
        if largest > 0:
            units[index] = _unit_of(largest)
            add(slice(index, index + 1))
    return _Sums(*np.moveaxis(sums, 2, 0)), units


def _sparse_sums(
    data: Dataset, columns: Ints, groups: Ints | None, count: int
) -> tuple[_Sums, Floats]:
    """The same from the stored cells, and from the weight of each column's zeros."""
    matrix = sparse_columns(data, columns)
    units = _unit_of(np.nan_to_num(np.abs(matrix.extremes()).max(axis=0)))
    matrix = scaled(matrix, units)
    rough = matrix.moments(data.weights, None, groups, count)
    zeros = rough.weights - matrix.power_sums(0, data.weights, None, groups, count)
    zeros[zeros <= 1e-12 * rough.weights] = 0

    def about(origins: Floats, power: int) -> Floats:
        stored = matrix.power_sums(power, data.weights, None, groups, count, origins)
        return stored + zeros * (-origins) ** power

    # One correction makes the origin of a constant exactly that constant.
    origins = rough.means + about(rough.means, 1) / np.where(rough.weights > 0, rough.weights, 1)
    sums = origins, rough.weights, about(origins, 1), about(origins, 2)
    return _Sums(*(np.ascontiguousarray(each.T) for each in sums)), units
