"""Each cell's rank in its column. One sort serves every node, fold and tree."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mlcli.core.arrays import Bools, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.threads import blocks, parallel_map
from mlcli.learners.tree.rank_kernel import rank_few, rank_sorted

if TYPE_CHECKING:
    from mlcli.core.sparse import Sparse

_CELLS_PER_TASK = 500_000


@dataclass(frozen=True, eq=False)
class Ranks:
    """For `shared_cells`. Rank 0 is missing, and a nominal value's rank is its index plus 1.

    `levels` is each attribute's highest rank. `example[a, r - 1]` is a row in which the numeric
    attribute `a` has rank `r`. Only their order is used, so other folds' rows leak nothing.
    Nothing here is about the class, which may differ among the data sets that share the cells.

    `has_close` is false if no two of an attribute's numbers differ by mere rounding. Sparse cells
    are not ranked: they are held `by_row` and `by_column`, and `ranks` and `example` are empty.
    """

    ranks: Ints
    levels: Ints
    example: Ints
    has_missing: Bools
    nominal: Bools
    most_branches: int
    has_close: Bools
    by_row: "Sparse | None" = None
    by_column: "Sparse | None" = None


def ranks_of(data: Dataset) -> Ranks:
    found = data.shared_cache.get("ranks")
    if not isinstance(found, Ranks) or len(found.levels) != len(data.attributes) - 1:
        found = data.shared_cache["ranks"] = _index(data) if data.sparse else _rank(data)
    return found


def _index(data: Dataset) -> Ranks:
    assert data.sparse is not None
    by_row = data.shared_matrix()
    by_column = data.sparse.by_column if by_row is data.sparse.block else by_row.transposed()
    levels = np.array([len(each.values) for each in data.attributes[:-1]], np.int32)
    has_missing = np.zeros(len(levels), np.bool_)
    has_missing[by_row.indices[np.isnan(by_row.values)]] = True
    nominal, empty = levels > 0, np.empty((0, 0), np.int32)
    most = int(levels.max(initial=2))
    return Ranks(empty, levels, empty, has_missing, nominal, most, ~nominal, by_row, by_column)


def _rank(data: Dataset) -> Ranks:
    cells = data.shared_features[:-1]
    ranks, example = np.empty(cells.shape, np.int32), np.empty(cells.shape, np.int32)
    levels, has_missing = np.empty(len(cells), np.int32), np.empty(len(cells), np.bool_)
    has_close = np.zeros(len(cells), np.bool_)

    def rank_columns(columns: slice) -> None:
        for a in range(columns.start, columns.stop):
            column = cells[a]
            if not data.attributes[a].is_number:
                ranks[a] = np.fmax(column + 1, 0)
                levels[a] = len(data.attributes[a].values)
            elif (few := rank_few(column, ranks[a], example[a])) >= 0:
                levels[a] = few
            else:
                # NumPy sorts quickly only when there is no NaN.
                order = np.argsort(np.fmin(column, np.inf))
                levels[a], has_close[a] = rank_sorted(column, order, ranks[a], example[a])
            has_missing[a] = not ranks[a].all()

    parallel_map(rank_columns, blocks(len(cells), 1 + _CELLS_PER_TASK // cells.shape[1]))
    nominal = np.array([each.is_nominal for each in data.attributes[:-1]], np.bool_)
    most = int(levels[nominal].max(initial=2))
    return Ranks(ranks, levels, example, has_missing, nominal, most, has_close)
