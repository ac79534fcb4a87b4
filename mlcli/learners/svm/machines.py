"""Trained machines, which share their support vectors, and their outputs for new points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from mlcli.core.arrays import Floats, Ints, offsets, row_numbers
from mlcli.core.errors import note, require
from mlcli.core.sparse import Sparse
from mlcli.learners.svm.kernels import Kernel
from mlcli.learners.svm.points import Points, as_sparse, taken

REST = -1
"""In place of a rival class: all the others."""

_SAFE_COEFFICIENT = 100.0
_LARGEST_OUTPUT = 1e100


@dataclass(frozen=True, eq=False)
class Machine:
    """The `support` rows and their `betas`."""

    support: Ints
    betas: Floats
    intercept: float
    converged: bool = True
    known_weights: Floats | None = None

    def weights(self, points: Sparse) -> Sparse:
        """The sum of beta * point, as one row: the whole of a linear machine."""
        if self.known_weights is not None:
            return as_sparse(self.known_weights[None])
        return as_sparse(points.transposed_times(self.betas, self.support)[None])


@dataclass(frozen=True, eq=False)
class Machines:
    """`coefficients` is `machines x vectors`, and `support` counts the distinct support vectors.

    With the linear kernel no `vectors` are kept, and the coefficients are the weights.
    """

    kernel: Kernel
    vectors: Sparse | None
    coefficients: Sparse
    intercepts: Floats
    support: int
    precise: bool = False

    @classmethod
    def of(cls, kernel: Kernel, points: Points, trained: Sequence[Machine]) -> "Machines":
        rows = np.concatenate([np.empty(0, np.int32), *(each.support for each in trained)])
        is_support = np.bincount(rows, minlength=len(points)) > 0
        shared = row_numbers(is_support)
        intercepts = np.array([each.intercept for each in trained])
        if not all(machine.converged for machine in trained):
            note("svm reached its limit of steps before the optimum; lower c, or raise tolerance")
        place_of = is_support.cumsum(dtype=np.int32) - 1
        vectors = as_sparse(taken(points, shared))
        if kernel.name == "linear" and trained:
            weights = [replace(m, support=place_of[m.support]).weights(vectors) for m in trained]
            return cls(kernel, None, Sparse.stacked(*weights), intercepts, len(shared))
        coefficients = Sparse(
            offsets(np.array([len(each.support) for each in trained], np.int64)),
            place_of[rows],
            np.concatenate([np.empty(0), *(each.betas for each in trained)]),
            len(shared),
        )
        return cls(kernel, vectors, coefficients, intercepts, len(shared))

    def __len__(self) -> int:
        return len(self.intercepts)

    @property
    def stored_cells(self) -> int:
        return len(self.coefficients.values) + (len(self.vectors.values) if self.vectors else 0)

    def check(self, width: int, count: int) -> None:
        self.kernel.check()
        for matrix in self.coefficients, self.vectors:
            if matrix is not None:
                matrix.check()
                require(np.isfinite(matrix.values).all(), "the machines' numbers are not finite")
        require(
            self.intercepts.shape == (count,) == (len(self.coefficients),)
            and np.isfinite(self.intercepts).all()
            and self.coefficients.width == (width if self.vectors is None else len(self.vectors))
            and (
                self.kernel.name == "linear"
                if self.vectors is None
                else self.vectors.width == width
            ),
            "the machines do not fit the attributes",
        )

    def outputs(self, points: Points) -> Floats:
        """`machines x points`. Each sum has one order, whatever points come with it."""
        if self.vectors is None:
            sums = self._products(points)
        else:
            products = self._products(self.kernel.right(points))
            values = self.kernel.finish(products.astype(self._precision, copy=False))
            sums = self.coefficients.times(values)
        sums += self.intercepts[:, None]
        return np.nan_to_num(sums, copy=False).clip(-_LARGEST_OUTPUT, _LARGEST_OUTPUT)

    def _products(self, right: Points) -> Floats:
        if isinstance(right, Sparse):
            return right.times_sparse(self._left_by_column).T
        return self._left.times(right.T)

    @cached_property
    def _left(self) -> Sparse:
        if self.vectors is None:
            return self.coefficients
        return as_sparse(self.kernel.left(self.vectors))

    @cached_property
    def _left_by_column(self) -> Sparse:
        return self._left.transposed()

    @cached_property
    def _precision(self) -> type[np.floating]:
        """exp is several times quicker in single precision, whose error only large sums feel."""
        small = np.abs(self.coefficients.values).max(initial=0) <= _SAFE_COEFFICIENT
        return (
            np.float32 if small and self.kernel.name == "rbf" and not self.precise else np.float64
        )


def contests(classes: int, *, against_rest: bool) -> list[tuple[int, int]]:
    """Each machine's own class, for which its output is positive, and its rival."""
    if against_rest:
        return [(own, REST) for own in range(classes)]
    return list(combinations(range(classes), 2))
