"""One way of finding neighbours for each kind of metric."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcli.core.arrays import Floats, Ints, Longs, offsets
from mlcli.core.dataset import Dataset
from mlcli.core.limits import check_cells
from mlcli.learners.knn.examples import Examples
from mlcli.learners.knn.index import Index, Space
from mlcli.learners.knn.nearest_kernel import Nearest
from mlcli.learners.knn.voters import Neighbours, Voters


@dataclass(frozen=True, eq=False)
class Ranges:
    """The least and greatest value of each column; NaN where all are missing."""

    low: Floats
    high: Floats

    @staticmethod
    def of(examples: Examples) -> "Ranges":
        if examples.sparse is not None:
            return Ranges(*examples.sparse.extremes())
        return Ranges(np.fmin.reduce(examples.cells, 1), np.fmax.reduce(examples.cells, 1))


@dataclass(frozen=True, eq=False)
class Scaling:
    """For the `columns` that have weight, a coordinate in `space` is (cell - offset) / divisor."""

    columns: Longs
    offset: Floats
    divisor: Floats
    space: Space

    @staticmethod
    def of(examples: Examples, ranges: Ranges) -> "Scaling":
        columns = examples.used_columns()
        nominal = examples.value_counts[columns] > 0
        scaled = ~nominal & examples.scaled
        if examples.words is not None:
            scaled &= ~examples.words[columns]
        with np.errstate(all="ignore"):
            low = np.nan_to_num(ranges.low[columns])
            span = np.nan_to_num(ranges.high[columns] - low)
            ends = np.where(scaled, 0, low), np.where(scaled, 1, low + span)
        divisor = np.where(scaled, np.where(span > 0, span, np.inf), 1)
        space = Space(examples.metric, nominal, examples.feature_weights[columns], *ends)
        return Scaling(columns, np.where(scaled, low, 0), divisor, space)


class Finder(ABC):
    """Finds the k nearest training rows. The yardstick is the distance that a vote counts as 1."""

    voters: Voters
    squared_yardstick: float
    queries_at_once = 256

    def find(self, data: Dataset, k: int, own_rows: Ints | None = None) -> Neighbours:
        if own_rows is None:
            own_rows = own_points = np.full(len(data), -1, np.int32)
        else:
            own_points = self.voters.point_of[own_rows]
        with np.errstate(all="ignore"):
            starts, points, distances = self._search(data, k, own_points)
            # In WEKA's order, since the last bits decide ties between probabilities.
            relative = np.sqrt(self.as_reported(distances) ** 2 / self.squared_yardstick)
            relative = np.minimum(relative, 1e150)
        return Neighbours(starts, points, distances, relative, own_rows, own_points)

    def as_reported(self, distances: Floats) -> Floats:
        """The metric's own distances, from those that the search compares."""
        return distances

    @abstractmethod
    def _search(self, data: Dataset, k: int, own_points: Ints) -> tuple[Any, Any, Any]: ...


class CoordinateFinder(Finder):
    """Euclidean, Manhattan and Chebyshev distance."""

    def __init__(self, examples: Examples, ranges: Ranges) -> None:
        self._examples, self._scaling = examples, Scaling.of(examples, ranges)
        self._columns = self._scaling.columns
        with np.errstate(all="ignore"):
            rows = self._coordinates(examples.cells, training=True)
            self.voters = Voters.of(rows, examples.target, examples.weights, examples.classes)
            points = rows if len(self.voters.rows_at) == len(rows) else rows[self.voters.first_rows]
            self._index = Index(self._space(points), points, self.voters.rows_at)
        self.squared_yardstick = max(len(examples.cells), 1)

    def _space(self, points: Floats) -> Space:
        return self._scaling.space if len(self._columns) else Space.of_unit_vectors(1)

    def _coordinates(self, cells: Floats, *, training: bool) -> Floats:
        """Scaled rows, one after another."""
        if not len(self._columns):
            return np.zeros((cells.shape[1], 1))
        used = cells if len(self._columns) == len(cells) else cells[self._columns]
        rows: Floats = np.subtract(used.T, self._scaling.offset, order="C")
        rows /= self._scaling.divisor
        return rows

    def as_reported(self, distances: Floats) -> Floats:
        return np.sqrt(distances) if self._examples.metric == "euclidean" else distances

    def _search(self, data: Dataset, k: int, own_points: Ints) -> tuple[Any, Any, Any]:
        return self._index.search(self._coordinates(data.features, training=False), k, own_points)


class CosineFinder(CoordinateFinder):
    """One minus the cosine is half the squared distance between vectors of length 1."""

    def __init__(self, examples: Examples, ranges: Ranges) -> None:
        super().__init__(examples, ranges)
        self.squared_yardstick = 1

    def _space(self, points: Floats) -> Space:
        return Space.of_unit_vectors(points.shape[1])

    def _coordinates(self, cells: Floats, *, training: bool) -> Floats:
        """A nominal attribute is a 0/1 column per value, and a missing value is 0."""
        rows = super()._coordinates(cells, training=training)
        counts = self._examples.value_counts[self._columns]
        widths = np.maximum(counts, 1)
        check_cells(len(rows), int(widths.sum()), "the cosine metric, with a column per value,")
        vectors = np.zeros((len(rows), widths.sum() + 2))
        factors = np.sqrt(self._examples.feature_weights[self._columns])
        for j, start in enumerate(offsets(widths)[:-1]):
            if counts[j]:
                known = np.flatnonzero(rows[:, j] < counts[j])
                vectors[known, start + rows[known, j].astype(np.intp)] = factors[j]
            else:
                vectors[:, start] = np.nan_to_num(rows[:, j]) * factors[j]
        # A zero vector gets a direction of its own, at a right angle to every other.
        vectors[~vectors.any(axis=1), -1 - training] = 1
        vectors /= np.abs(vectors).max(axis=1, keepdims=True)
        vectors /= np.sqrt((vectors * vectors).sum(axis=1, keepdims=True))
        return vectors

    def as_reported(self, distances: Floats) -> Floats:
        return distances / 2


class EditFinder(Finder):
    """Levenshtein distance, summed over the text attributes. A missing text is an empty one."""

    def __init__(self, examples: Examples) -> None:
        self._weights, self._columns = examples.feature_weights, examples.used_columns().tolist()
        codes = np.ascontiguousarray(examples.cells[self._columns].T)
        self.voters = Voters.of(codes, examples.target, examples.weights, examples.classes)
        self._texts = {
            j: _texts(examples.texts[j], examples.cells[j, self.voters.first_rows])
            for j in self._columns
        }
        longest = (self._weights[j] * max(map(len, texts)) for j, texts in self._texts.items())
        self.squared_yardstick = sum(longest) ** 2 or 1
        self.queries_at_once = max(1, min(256, 4_000_000 // len(self.voters.rows_at)))

    def _search(self, data: Dataset, k: int, own_points: Ints) -> tuple[Any, Any, Any]:
        from rapidfuzz.distance import Levenshtein
        from rapidfuzz.process import cdist

        distances = np.zeros((len(data), len(self.voters.rows_at)))
        for j, texts in self._texts.items():
            queries = _texts(data.attributes[j].values, data.column(j))
            edits = cdist(queries, texts, scorer=Levenshtein.distance, dtype=np.int32)
            distances += edits if self._weights[j] == 1 else self._weights[j] * edits
        nearest = Nearest(self.voters.rows_at, k, len(data))
        nearest.offer_all(distances, own_points)
        return nearest.found()


def _texts(values: Sequence[str], cells: Floats) -> list[str]:
    return [values[int(cell)] if cell == cell else "" for cell in cells.tolist()]
