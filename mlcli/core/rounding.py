"""Telling a real difference between numbers from one that rounding made."""

import numpy as np
from numpy.typing import ArrayLike

from mlcli.core.arrays import Bools, Floats, Ints
from mlcli.core.dataset import Dataset

ROUNDING = 1e-14
"""The share of a number that a few sums, or a spreadsheet's 15 digits, may get wrong."""
_EXACT_WHOLE_NUMBERS = 2.0**52
_SAMPLED_ROWS = 16


def is_rounding(gap: ArrayLike, size: ArrayLike) -> Bools:
    """Whether numbers of this `size` that lie `gap` apart differ in their last bits at most.

    Whole numbers are exact, so a gap of 1 is real even between times in microseconds.
    """
    gap, size = np.abs(gap), np.abs(size)
    return np.asarray((gap <= ROUNDING * size) & ((gap < 1) | (size >= _EXACT_WHOLE_NUMBERS)))


def varies(low: ArrayLike, high: ArrayLike) -> Bools:
    """Whether values from `low` to `high` differ by more than rounding. Missing ones do not."""
    with np.errstate(over="ignore"):
        gap = np.subtract(high, low)
    return np.asarray((gap > 0) & ~is_rounding(gap, high))


def levelled(data: Dataset) -> Dataset:
    """The same rows, in which a numeric column that varies only by rounding is constant.

    Whatever divides by a column's spread, or cuts it, would otherwise learn from the gap between
    0.3 and 0.30000000000000004. Rows without weight have no say.
    """
    rows = data.cell_rows()[data.weights > 0]
    if not len(rows):
        return data
    if data.sparse is not None:
        return _levelled_sparse(data, rows)
    # A few rows clear nearly every column. So does a zero, which only zero is within rounding of.
    sample = data.shared_cells[:, rows[:: -(-len(rows) // _SAMPLED_ROWS)]]
    low, high = np.fmin.reduce(sample, axis=1), np.fmax.reduce(sample, axis=1)
    constants = {}
    for index in np.flatnonzero(~varies(low, high) & (low != 0)).tolist():
        if data.attributes[index].is_number:
            column = data.shared_cells[index].take(rows)
            least, most = np.fmin.reduce(column), np.fmax.reduce(column)
            if least < most and not varies(least, most):
                constants[index] = least
    if not constants:
        return data
    cells = data.cells.copy()
    for index, constant in constants.items():
        cells[index, ~np.isnan(cells[index])] = constant
    return data.with_columns(data.attributes, cells, data.class_index)


def _levelled_sparse(data: Dataset, rows: Ints) -> Dataset:
    assert data.sparse is not None
    low, high = data.sparse.block.extremes(rows)
    dense = data.sparse.dense.take(rows, axis=1)
    low[data.sparse.dense_columns] = np.fmin.reduce(dense, axis=1)
    high[data.sparse.dense_columns] = np.fmax.reduce(dense, axis=1)
    level = np.flatnonzero((low < high) & ~varies(low, high)).tolist()
    if not (level := [index for index in level if data.attributes[index].is_number]):
        return data
    cells = np.where(np.isnan([data.column(index) for index in level]), np.nan, low[level, None])
    return data.replacing(level, cells)


def units_near(sizes: ArrayLike) -> Floats:
    """A power of two near each size. Dividing by it is exact, and prevents overflow."""
    return np.asarray(np.ldexp(0.5, np.frexp(sizes)[1]))


def safe_unit(values: Floats) -> float:
    """That of `units_near` for the largest of these values."""
    return float(units_near(np.abs(values).max(initial=0)))
