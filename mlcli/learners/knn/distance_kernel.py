"""The distance between two rows."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import fabs


class Distances:
    """From `queries` to `points`, which are both `rows x attributes`, in a `Space`."""

    def __init__(self, space: Any, queries: Any, points: Any) -> None:
        self.queries, self.points = queries, points
        self.nominal, self.weights = space.nominal.view(np.uint8), space.weights
        self.low, self.high = space.low, space.high
        self.euclidean, self.chebyshev = space.metric == "euclidean", space.metric == "chebyshev"

    def between(self, query: cython.Py_ssize_t, point: cython.int) -> cython.double:
        """The sum of the weighted squared gaps (Euclidean), of the gaps (Manhattan), or the largest
        gap (Chebyshev). Euclidean distance stays squared, which keeps its order.
        """
        total: cython.double = 0
        j: cython.Py_ssize_t
        for j in range(self.points.shape[1]):
            total = self.with_column(total, j, self.queries[query, j], self.points[point, j])
        return total

    def with_column(
        self, total: cython.double, j: cython.Py_ssize_t, one: cython.double, other: cython.double
    ) -> cython.double:
        """The distance so far, with the gap between two cells of column j taken in.

        Two labels are 0 or 1 apart. A missing value is as far away as the training range allows.
        """
        known: cython.double
        gap: cython.double
        if self.nominal[j]:
            gap = cython.cast(cython.int, one != other)
        else:
            gap = fabs(one - other)
            if gap != gap:
                known = other if one != one else one
                gap = self.high[j] - self.low[j]
                if known == known:
                    gap = max(known - self.low[j], self.high[j] - known)
        if self.euclidean:
            return total + self.weights[j] * (gap * gap)
        if self.chebyshev:
            return max(total, self.weights[j] * gap)
        return total + self.weights[j] * gap
