"""A query's neighbours, in words."""

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from mlcli.core.arrays import offsets
from mlcli.core.attribute import Attribute
from mlcli.core.digits import cell_text
from mlcli.learners.knn.examples import Examples
from mlcli.learners.knn.finders import Finder
from mlcli.learners.knn.voters import Neighbours

MOST_SHOWN = 10


class Explainer:
    def __init__(self, examples: Examples, finder: Finder, target: Attribute) -> None:
        self._examples, self._finder, self._target = examples, finder, target
        self._rows_by_point = np.argsort(finder.voters.point_of, kind="stable")
        self._point_starts = offsets(finder.voters.rows_at)

    def lines(self, found: Neighbours) -> Iterator[str]:
        """For each query, the first few of the training rows that vote, nearest first."""
        distances = self._finder.as_reported(found.distances)
        for start, end in pairwise(found.starts.tolist()):
            points = found.points[start:end]
            order = start + np.lexsort((points, distances[start:end]))
            near = (
                f"{self._name(row)} at {distances[place]:.4g}"
                for place in order
                for row in self._rows_at(found.points[place])
            )
            shown = list(islice(near, MOST_SHOWN))
            more = self._finder.voters.rows_at[points].sum() - len(shown)
            yield "; ".join(shown) + (f"; and {more} more" if more else "")

    def _rows_at(self, point: int) -> np.ndarray:
        return self._rows_by_point[self._point_starts[point] : self._point_starts[point + 1]]

    def _name(self, row: int) -> str:
        examples, name = self._examples, f"training row {self._examples.row_numbers[row] + 1}"
        for j in examples.used_columns() if examples.texts else ():
            cell = examples.cells[j, row]
            name += f" {examples.texts[j][int(cell)]!r}" if cell == cell else " ?"
        return f"{name} ({cell_text(self._target, examples.target[row])})"
