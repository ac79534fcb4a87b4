"""Weighted means and deviations of numeric columns, in one pass and at any magnitude."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints, offsets
from mlcli.core.dataset import Dataset
from mlcli.core.threads import blocks, parallel_map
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


def numeric_columns(data: Dataset) -> Ints:
    return np.array([i for i, each in enumerate(data.attributes[:-1]) if each.is_number], np.int32)


def moments(data: Dataset, columns: Ints, groups: Ints | None = None, count: int = 1) -> Moments:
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
            units[index] = 2.0 ** -np.clip(np.frexp(largest)[1], -1000, 1000)
            add(slice(index, index + 1))
    origins, known, first, second = np.moveaxis(sums, 2, 0)
    shifts = first / np.where(known > 0, known, 1)
    variances = np.maximum(second - shifts * first, 0) / np.where(known > 0, known, 1)
    means = origins + shifts
    remainders = origins - means + shifts
    return Moments(known.copy(), means / units, remainders / units, np.sqrt(variances) / units)
