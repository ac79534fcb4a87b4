"""Reading data whose numbers are mostly zeros at the cost of those that are not."""

from dataclasses import replace

import numpy as np

from mlcli.core.arrays import Floats, Ints, Longs, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.limits import check_cells
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import SparseTable
from mlcli.core.threads import blocks
from mlcli.learners.sums.blocks import BLOCK_CELLS, window

FAR_FROM_ZERO = 1e3
"""In deviations. A sum that starts from a column's zero loses digits if the column lies further."""
FEWEST_COLUMNS = 64
_FEWEST_WORDLIKE = 200
_MOST_FILLED = 0.1
_MANY_CELLS = 10**8


def held_best(data: Dataset) -> Dataset:
    """The same rows, sparse if their numbers are mostly zeros and otherwise dense.

    Only the cells decide, so a learner that starts here gives the same bits for either form.
    """
    numbers = [i for i, each in enumerate(data.attributes[:-1]) if each.is_number]
    cells = len(numbers) * len(data)
    most_stored = cells * (0.25 if cells > _MANY_CELLS else 0.1)
    is_sparse = len(numbers) >= FEWEST_COLUMNS and not _stores_over(data, numbers, most_stored)
    if is_sparse == (data.sparse is not None):
        return data
    if not is_sparse:
        return data.densified()
    others = np.setdiff1d(np.arange(len(data.attributes)), numbers).tolist()
    table = SparseTable.of(Sparse.of_dense(data.cells)).with_dense(others)
    return data.with_columns(data.attributes, table, data.class_index)


def _stores_over(data: Dataset, columns: list[int], most: float) -> bool:
    """Whether more than `most` cells of these columns are not zero."""
    if data.sparse is not None:
        return bool(stored_counts(data)[columns].sum() > most)
    stored = 0
    for rows in blocks(len(data), 1 + BLOCK_CELLS // len(columns)):
        cells, start = window(data, rows)
        stored += int(np.count_nonzero(cells[columns, start : start + rows.stop - rows.start] != 0))
        if stored > most:
            return True
    return False


def sparse_columns(data: Dataset, columns: Ints) -> Sparse:
    """`rows x columns`, from data in either form. No attribute may be listed twice."""
    if data.sparse is None:
        return Sparse.of_dense(data.cells[columns])
    return data.shared_matrix().select(columns, data.shared_rows)


def stored_counts(data: Dataset) -> Longs:
    """For each attribute but the class, which is last, the rows in which it is not zero."""
    if data.sparse is None:
        return np.asarray(np.count_nonzero(data.features, axis=1))
    return data.shared_matrix().stored_per_column(data.shared_rows)[:-1]


def word_divisors(data: Dataset) -> tuple[Ints, Floats]:
    """The columns that standardising would harm, by inflating the rare ones, and their units.

    They are words, which stay as they are, and the mostly zero numbers of a wide and mostly empty
    table, which are taken for words counted elsewhere and divided by their largest size.
    """
    is_word = np.array([each.is_word for each in data.attributes[:-1]], np.bool_)
    is_number = np.array([each.is_number for each in data.attributes[:-1]], np.bool_)
    chosen = is_word
    if is_number.sum() >= _FEWEST_WORDLIKE and (is_number & ~is_word).any():
        filled = stored_counts(data) / len(data)
        if filled[is_number].mean() <= _MOST_FILLED:
            chosen = is_word | (is_number & (filled <= 0.5))
    columns = row_numbers(chosen)
    if is_word[columns].all():
        return columns, np.ones(len(columns))
    largest = np.abs(sparse_columns(data, columns).extremes()).max(axis=0)
    return columns, np.where(is_word[columns], 1, np.fmax(largest, 1))


def dense_columns(data: Dataset, columns: Ints) -> Floats:
    """`columns x rows`, for a few columns of sparse data."""
    check_cells(len(data), len(columns), "holding the columns that lie far from zero", data.source)
    return sparse_columns(data, columns).dense() if len(columns) else np.empty((0, len(data)))


def cells_of(matrix: Sparse, row: int) -> tuple[Ints, Floats]:
    """The columns and values that one row stores."""
    stored = slice(matrix.starts[row], matrix.starts[row + 1])
    return matrix.indices[stored], matrix.values[stored]


def filled(matrix: Sparse, fills: Floats) -> Sparse:
    """With its column's fill in each missing cell."""
    if not matrix.has_missing:
        return matrix
    return matrix.with_values(
        np.where(np.isnan(matrix.values), fills[matrix.indices], matrix.values)
    )


def scaled(matrix: Sparse, factors: Floats) -> Sparse:
    """Each column times its factor."""
    if (factors == 1).all():
        return matrix
    return replace(matrix, values=matrix.values * factors[matrix.indices])
