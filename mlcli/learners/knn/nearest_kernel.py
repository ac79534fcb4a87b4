"""Keeping the k nearest of the points that a search comes across."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np

FAR = cython.declare(cython.double, float("inf"))


class Nearest:
    """Collects, for one query after another, the k nearest rows and all that tie with the last.

    Point p stands for `rows_at[p]` equal rows. `radius` is the distance of the k-th nearest row
    so far: a search need not offer any point beyond it.
    """

    def __init__(self, rows_at: Any, k: int, queries: int) -> None:
        self.rows_at, self.k = rows_at, k
        self.heap_distance, self.offered_distance = np.empty((2, len(rows_at) + 1))
        self.heap_point, self.offered_point = np.empty((2, len(rows_at) + 1), np.int32)
        self.starts = np.zeros(queries + 1, np.int64)
        self.found_point = np.empty(16 * queries, np.int32)
        self.found_distance = np.empty(16 * queries)

    def found(self) -> tuple[Any, Any, Any]:
        """Where each query's neighbours start; their points and distances, nearest first."""
        total = self.starts[self.starts.shape[0] - 1]
        points, distances = np.asarray(self.found_point), np.asarray(self.found_distance)
        return np.asarray(self.starts), points[:total], distances[:total]

    def offer_all(
        self,
        distances: cython.const[cython.double][:, ::1],
        own_points: cython.const[cython.int][::1],
    ) -> None:
        """Search by brute force, in a table of distances from each query to each point."""
        query: cython.Py_ssize_t
        point: cython.int
        with cython.nogil:
            for query in range(distances.shape[0]):
                self.begin(own_points[query])
                for point in range(distances.shape[1]):
                    if distances[query, point] <= self.radius:
                        self.offer(point, distances[query, point])
                self.finish(query)

    def begin(self, own_point: cython.int) -> cython.void:
        """Start on a query. In leave-one-out it is a row of `own_point`; otherwise that is -1."""
        self.own_point, self.radius = own_point, FAR
        self.heap_size, self.heap_rows, self.offers = 0, 0, 0

    def offer(self, point: cython.int, distance: cython.double) -> cython.bint:
        """Take in a point that lies within the radius, and say whether the radius shrank."""
        if self._rows(point) == 0:
            return False
        self.offered_point[self.offers], self.offered_distance[self.offers] = point, distance
        self.offers += 1
        if distance == self.radius:
            return False
        self._push(point, distance)
        self.heap_rows += self._rows(point)
        while self.heap_rows - self._rows(self.heap_point[0]) >= self.k:
            self.heap_rows -= self._rows(self.heap_point[0])
            self._pop()
        if self.heap_rows < self.k or self.heap_distance[0] >= self.radius:
            return False
        self.radius = self.heap_distance[0]
        return True

    def finish(self, query: cython.Py_ssize_t) -> cython.int:
        """Store the points inside the radius, nearest first, and then all that lie on it."""
        start: cython.Py_ssize_t = self.starts[query]
        end: cython.Py_ssize_t
        i: cython.Py_ssize_t
        if start + self.offers > self.found_point.shape[0]:
            with cython.gil:
                self.found_point = np.resize(self.found_point, 2 * (start + self.offers))
                self.found_distance = np.resize(self.found_distance, self.found_point.shape[0])
        while self.heap_size and self.heap_distance[0] == self.radius:
            self._pop()
        end = start + self.heap_size
        while self.heap_size:
            self.found_point[start + self.heap_size - 1] = self.heap_point[0]
            self.found_distance[start + self.heap_size - 1] = self.heap_distance[0]
            self._pop()
        for i in range(self.offers):
            if self.offered_distance[i] == self.radius:
                self.found_point[end], self.found_distance[end] = self.offered_point[i], self.radius
                end += 1
        self.starts[query + 1] = end
        return 0

    def _rows(self, point: cython.int) -> cython.int:
        return self.rows_at[point] - (point == self.own_point)

    def _push(self, point: cython.int, distance: cython.double) -> cython.void:
        place: cython.int = self.heap_size
        parent: cython.int
        self.heap_size += 1
        while place:
            parent = (place - 1) >> 1
            if self.heap_distance[parent] >= distance:
                break
            self.heap_point[place] = self.heap_point[parent]
            self.heap_distance[place] = self.heap_distance[parent]
            place = parent
        self.heap_point[place], self.heap_distance[place] = point, distance

    def _pop(self) -> cython.void:
        """Drop the farthest point: the heap's last takes its place, and sinks."""
        self.heap_size -= 1
        point: cython.int = self.heap_point[self.heap_size]
        distance: cython.double = self.heap_distance[self.heap_size]
        place: cython.int = 0
        child: cython.int = 1
        while child < self.heap_size:
            child += self.heap_distance[child + 1] > self.heap_distance[child]
            if self.heap_distance[child] <= distance:
                break
            self.heap_point[place] = self.heap_point[child]
            self.heap_distance[place] = self.heap_distance[child]
            place, child = child, 2 * child + 1
        self.heap_point[place], self.heap_distance[place] = point, distance
