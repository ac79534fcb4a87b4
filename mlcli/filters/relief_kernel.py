"""ReliefF's loops: distances between rows, the nearest of each class, and summed differences."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython

TILE = cython.declare(cython.Py_ssize_t, 1024)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _difference(a: cython.double, b: cython.double, unknown: cython.double) -> cython.double:
    """`unknown` is what a missing nominal value differs by; for a number it is negative."""
    if a == a and b == b:
        return abs(a - b) if unknown < 0 else (1.0 if a != b else 0.0)
    if unknown >= 0:
        return unknown
    if a == a:
        return max(a, 1 - a)
    return max(b, 1 - b) if b == b else 1.0


@cython.final
@cython.cclass
class DenseRows:
    """`cells` has a line per attribute, with numbers scaled from 0 to 1."""

    cells: cython.const[cython.double][:, ::1]
    unknown: cython.const[cython.double][::1]
    has_gaps: cython.const[cython.int][::1]

    def __init__(self, cells: Any, unknown: Any, has_gaps: Any) -> None:
        self.cells, self.unknown, self.has_gaps = cells, unknown, has_gaps

    def add_distances(self, visits: cython.int[::1], out: cython.double[:, ::1]) -> None:
        rows: cython.Py_ssize_t = self.cells.shape[1]
        tile: cython.Py_ssize_t
        end: cython.Py_ssize_t
        visit: cython.Py_ssize_t
        column: cython.Py_ssize_t
        row: cython.Py_ssize_t
        own: cython.double
        unknown: cython.double
        cells: cython.const[cython.double][:, ::1] = self.cells
        with cython.nogil:
            for tile in range((rows + TILE - 1) // TILE):
                end = min(rows, (tile + 1) * TILE)
                for column in range(cells.shape[0]):
                    unknown = self.unknown[column]
                    for visit in range(visits.shape[0]):
                        own = cells[column, visits[visit]]
                        if self.has_gaps[column]:
                            for row in range(tile * TILE, end):
                                out[visit, row] += _difference(own, cells[column, row], unknown)
                        elif unknown < 0:
                            for row in range(tile * TILE, end):
                                out[visit, row] += abs(own - cells[column, row])
                        else:
                            for row in range(tile * TILE, end):
                                out[visit, row] += 1.0 if own != cells[column, row] else 0.0

    def add_differences(
        self,
        first: cython.int[::1],
        second: cython.int[::1],
        weights: cython.double[::1],
        out: cython.double[::1],
    ) -> None:
        """For each attribute, the weighted sum of its differences within the pairs of rows."""
        column: cython.Py_ssize_t
        pair: cython.Py_ssize_t
        with cython.nogil:
            for column in range(self.cells.shape[0]):
                for pair in range(first.shape[0]):
                    out[column] += weights[pair] * _difference(
                        self.cells[column, first[pair]],
                        self.cells[column, second[pair]],
                        self.unknown[column],
                    )


def subtract_overlaps(
    columns: cython.const[cython.int][::1],
    values: cython.const[cython.double][::1],
    starts: cython.const[cython.longlong][::1],
    rows: cython.const[cython.int][::1],
    cells: cython.const[cython.double][::1],
    out: cython.double[::1],
) -> None:
    """Turn |a| + |b| into |a - b| wherever a sparse row and a transposed matrix both store."""
    k: cython.Py_ssize_t
    at: cython.Py_ssize_t
    with cython.nogil:
        for k in range(columns.shape[0]):
            for at in range(starts[columns[k]], starts[columns[k] + 1]):
                out[rows[at]] += abs(values[k] - cells[at]) - abs(values[k]) - abs(cells[at])


def find_nearest(
    distances: cython.double[:, ::1],
    visits: cython.int[::1],
    labels: cython.int[::1],
    nearest: cython.int[:, :, ::1],
    filled: cython.int[:, ::1],
    farthest: cython.int[:, ::1],
) -> None:
    """Fill `nearest[visit, label]`. A later row takes a place only if it is strictly nearer."""
    places: cython.Py_ssize_t = nearest.shape[2]
    visit: cython.Py_ssize_t
    row: cython.Py_ssize_t
    label: cython.Py_ssize_t
    place: cython.Py_ssize_t
    worst: cython.Py_ssize_t
    with cython.nogil:
        for visit in range(visits.shape[0]):
            for row in range(labels.shape[0]):
                label = labels[row]
                if label < 0 or row == visits[visit]:
                    continue
                if filled[visit, label] < places:
                    nearest[visit, label, filled[visit, label]] = row
                    filled[visit, label] += 1
                    if filled[visit, label] < places:
                        continue
                else:
                    worst = farthest[visit, label]
                    if distances[visit, row] >= distances[visit, nearest[visit, label, worst]]:
                        continue
                    nearest[visit, label, worst] = row
                worst = 0
                for place in range(1, places):
                    if (
                        distances[visit, nearest[visit, label, place]]
                        > distances[visit, nearest[visit, label, worst]]
                    ):
                        worst = place
                farthest[visit, label] = worst
