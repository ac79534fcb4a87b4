"""Finding neighbours among sparse rows, with the distances of the same rows held dense."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlcli.core.arrays import Floats, Ints, offsets
from mlcli.core.dataset import Dataset
from mlcli.core.limits import check_cells
from mlcli.core.sparse import Sparse
from mlcli.learners.knn.examples import Examples
from mlcli.learners.knn.finders import Finder, Ranges, Scaling
from mlcli.learners.knn.index import Space
from mlcli.learners.knn.sparse_kernel import SparseSearcher
from mlcli.learners.knn.voters import Voters
from mlcli.learners.sums.sparse import sparse_columns


@dataclass(frozen=True, eq=False)
class _Rows:
    """`exact` has scaled cells. `rough` has their weighted offsets from a row of zeros.

    No two rough cells are further apart than the exact ones: a missing number stands in the middle
    of its range, and every label but the first at 1. `sizes` are the rough distances from zero.
    """

    exact: Sparse
    rough: Sparse
    sizes: Floats


class SparseIndex:
    """The points, and their rough cells column by column. `zeros` is a row of zeros, scaled."""

    def __init__(self, space: Space, zeros: Floats, points: Sparse) -> None:
        self.space, self.zeros = space, zeros
        self.points = self._roughen(points)
        self.postings = self.points.rough.transposed()

    def search(self, rows: Sparse, k: int, own: Ints) -> tuple[Any, Any, Any]:
        return SparseSearcher(self, self._roughen(rows), k).search(own)

    def _roughen(self, exact: Sparse) -> _Rows:
        space, at = self.space, exact.indices
        cells = exact.values
        if exact.has_missing:
            cells = np.where(np.isnan(cells), space.low[at] / 2 + space.high[at] / 2, cells)
        cells = np.where(space.nominal[at], 1, cells - self.zeros[at])
        if space.metric == "euclidean":
            rough = replace(exact, values=cells * np.sqrt(space.weights[at]))
            return _Rows(exact, rough, rough.squared_norms())
        # Chebyshev's distance is no sum, so its only bound is zero.
        rough = exact.with_values(cells * space.weights[at] * (space.metric == "manhattan"))
        sizes = replace(rough, values=np.abs(rough.values)).times(np.ones(rough.width))
        return _Rows(exact, rough, sizes)


class SparseFinder(Finder):
    """Euclidean, Manhattan and Chebyshev distance. Each row is a point of its own."""

    def __init__(self, examples: Examples, ranges: Ranges) -> None:
        assert examples.sparse is not None
        self._examples, self._scaling = examples, Scaling.of(examples, ranges)
        self._columns = self._scaling.columns.astype(np.int32)
        self.voters = Voters.of(None, examples.target, examples.weights, examples.classes)
        self.squared_yardstick = examples.sparse.width
        with np.errstate(all="ignore"):
            self._zeros = (0 - self._scaling.offset) / self._scaling.divisor
            rows = examples.sparse.select(self._columns)
            self._index = self._indexed(self._coordinates(rows, training=True))

    def _indexed(self, points: Sparse) -> SparseIndex:
        return SparseIndex(self._scaling.space, self._zeros, points)

    def _coordinates(self, rows: Sparse, *, training: bool) -> Sparse:
        offset, divisor = self._scaling.offset[rows.indices], self._scaling.divisor[rows.indices]
        return replace(rows, values=(rows.values - offset) / divisor)

    def as_reported(self, distances: Floats) -> Floats:
        return np.sqrt(distances) if self._examples.metric == "euclidean" else distances

    def _search(self, data: Dataset, k: int, own_points: Ints) -> tuple[Any, Any, Any]:
        rows = self._coordinates(sparse_columns(data, self._columns), training=False)
        return self._index.search(rows, k, own_points)


class SparseCosineFinder(SparseFinder):
    """The vectors of `CosineFinder`, held sparse."""

    def __init__(self, examples: Examples, ranges: Ranges) -> None:
        super().__init__(examples, ranges)
        self.squared_yardstick = 1

    def _indexed(self, points: Sparse) -> SparseIndex:
        return SparseIndex(Space.of_unit_vectors(points.width), np.zeros(points.width), points)

    def _coordinates(self, rows: Sparse, *, training: bool) -> Sparse:
        space, counts = self._scaling.space, self._examples.value_counts[self._columns]
        row, at = rows.row_of_cells(), rows.indices
        cells = super()._coordinates(rows, training=training).values
        # In a nominal column, or one that scaling moves off zero, an empty cell counts too.
        if (is_full := space.nominal | (self._zeros != 0)).any():
            full, stored = np.flatnonzero(is_full), is_full[at]
            check_cells(len(rows), len(full), "the cosine metric on scaled negative numbers")
            table = np.tile(self._zeros[full], (len(rows), 1))
            table[row[stored], np.searchsorted(full, at[stored])] = cells[stored]
            row = np.append(row[~stored], np.arange(len(rows)).repeat(len(full)))
            at = np.append(at[~stored], np.tile(full, len(rows)))
            cells = np.append(cells[~stored], table)
        is_label, starts = space.nominal[at] & (cells < counts[at]), offsets(np.maximum(counts, 1))
        columns = starts[at] + np.where(is_label, cells, 0).astype(np.int64)
        values = np.where(space.nominal[at], is_label, np.nan_to_num(cells))
        shape = len(rows), int(starts[-1]) + 2
        vectors = Sparse.of_cells(row, columns, values * np.sqrt(space.weights)[at], shape)
        # A zero vector gets a direction of its own, at a right angle to every other.
        empty = np.flatnonzero(np.diff(vectors.starts) == 0)
        own = np.full(len(empty), shape[1] - 1 - training)
        return _of_unit_length(vectors.merged(Sparse.of_cells(empty, own, own * 0 + 1, shape)))

    def as_reported(self, distances: Floats) -> Floats:
        return distances / 2


def _of_unit_length(vectors: Sparse) -> Sparse:
    """Each row over its length; none may be empty. Dividing by its largest cell stops overflow."""
    row = vectors.row_of_cells()
    largest = np.maximum.reduceat(np.abs(vectors.values), vectors.starts[:-1])
    vectors = replace(vectors, values=vectors.values / largest[row])
    return replace(vectors, values=vectors.values / np.sqrt(vectors.squared_norms())[row])
