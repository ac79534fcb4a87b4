"""Ridge least squares on standardised columns, by the cheapest method that is accurate."""

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.errors import note
from mlcli.core.random_kernel import Random
from mlcli.core.threads import blocks, parallel_stream
from mlcli.learners.linear.design import Block, Design
from mlcli.learners.sums.blocks import BLOCK_CELLS, row_blocks

_WORST_CONDITION = 1e6
"""Of the normal equations: below this they lose no more than about 1e-10."""
RANK_TOLERANCE = 1e-12
_MOST_DIRECT_COLUMNS = 10_000
_MOST_DIRECT_INDICATORS = 1_000
_FEW_CELLS = 2**23
_MOST_ITERATIONS = 5_000


class Problem:
    """Predict `target`, which is centred and scaled, from the design's standardised columns."""

    def __init__(self, design: Design, target: Floats) -> None:
        self.design, self.target = design, target
        varies = design.deviations > 0
        self.scales = np.divide(1, design.deviations, np.zeros(design.width), where=varies)
        # A term's own scale stands: words are left as they are.
        if design.terms.are_plain:
            self.scales[: len(design.terms)] = 1
        self.weighted = bool((design.weights != 1).any())

    @property
    def is_small(self) -> bool:
        return len(self.target) * self.design.width <= _FEW_CELLS

    def solve(self, ridge: float) -> Floats:
        design = self.design
        rows, indicators = len(self.target), len(design.indicators)
        if (
            min(rows, indicators) > _MOST_DIRECT_INDICATORS
            or min(rows, design.width) > _MOST_DIRECT_COLUMNS
            or (design.sparse and design.width > _MOST_DIRECT_INDICATORS and not self.is_small)
            or rows < design.width > _MOST_DIRECT_COLUMNS**2 / rows
        ):
            return self._by_conjugate_gradients(ridge)
        if rows <= design.width:
            return self._wide(ridge)

        def add(block: Block, sums: Floats) -> None:
            columns = self._columns(block, self.weighted)
            sums += columns @ columns.T

        size = design.width + 1
        row_count = max(BLOCK_CELLS // (2 * size), min(4 * size, 2048)) | 8
        products = design.total(add, (size, size), blocks(rows, row_count))
        products[:-1] *= self.scales[:, None]
        products[:, :-1] *= self.scales
        solution = _if_well_conditioned(products[:-1, :-1], products[:-1, -1], ridge)
        if solution is not None:
            return solution
        triangle = self.triangle(self.weighted)
        return by_singular_values(triangle[:, :-1], triangle[:, -1], ridge)

    def triangle(self, weighted: bool) -> Floats:
        """R of the QR factors of [columns, target]: few rows, with the same squared errors."""

        def reduce(rows: slice) -> Floats:
            return _triangle(self._columns(self.design.block(rows), weighted).T)

        size = self.design.width + 1
        row_count = max(BLOCK_CELLS // (2 * size), 4 * size) | 8
        parts = parallel_stream(reduce, blocks(len(self.target), row_count))
        triangle = next(parts)
        for part in parts:
            triangle = _triangle(np.vstack([triangle, part]))
        triangle[:, :-1] *= self.scales
        return triangle

    def _columns(self, block: Block, weighted: bool) -> Floats:
        columns = self.design.centred(block)
        columns[-1] = self.target[block.rows]
        if weighted:
            columns *= np.sqrt(self.design.weights[block.rows])
        return columns

    def _wide(self, ridge: float) -> Floats:
        """With fewer rows than columns, the solution is a combination of the rows."""
        columns = np.empty((self.design.width + 1, len(self.target)))
        for rows in row_blocks(len(self.target), self.design.width):
            columns[:, rows] = self._columns(self.design.block(rows), self.weighted)
        columns, target = columns[:-1], columns[-1]
        columns *= self.scales[:, None]
        # Centring leaves one direction empty; filling it changes nothing but the condition.
        empty = np.sqrt(self.design.weights / self.design.weights.sum())
        products = columns.T @ columns
        products += np.outer(empty, empty * products.diagonal().mean())
        shares = _if_well_conditioned(products, target, ridge)
        return by_singular_values(columns.T, target, ridge) if shares is None else columns @ shares

    def _by_conjugate_gradients(self, ridge: float) -> Floats:
        """Solve by products with the matrix alone, in which a nominal cell costs one step."""
        weights = self.design.weights

        def slope(solution: Floats, target: Floats | None) -> Floats:
            def respond(scores: Floats, rows: slice) -> tuple[float, Floats]:
                return 0, weights[rows] * (scores if target is None else scores - target[rows])

            parameters = np.append(solution * self.scales, 0)[None]
            gradient = self.design.gradient(parameters, respond)[1]
            return gradient[0, :-1] * self.scales + ridge * solution

        solution = np.zeros(self.design.width)
        residual = direction = -slope(solution, self.target)
        size = residual @ residual
        goal = 1e-24 * max(size, weights.sum() ** 2)
        for _ in range(_MOST_ITERATIONS):
            if size <= goal:
                return solution
            change = slope(direction, None)
            step = size / (direction @ change)
            solution = solution + step * direction
            residual = residual - step * change
            size, previous = residual @ residual, size
            direction = residual + size / previous * direction
        note(f"linear had not converged after {_MOST_ITERATIONS:,} steps; a ridge would help")
        return solution


def _triangle(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.qr(matrix, "r"))


def _if_well_conditioned(products: Floats, right: Floats, ridge: float) -> Floats | None:
    """Solve the normal equations. Random right-hand sides reveal a small eigenvalue."""
    diagonal = products.diagonal()
    np.fill_diagonal(products, np.where(diagonal > 0, diagonal, diagonal.max(initial=1)) + ridge)
    probes = np.empty(3 * len(right))
    Random(1).fill_uniform(probes)
    try:
        solved = np.linalg.solve(products, np.column_stack([right, probes.reshape(-1, 3) - 0.5]))
    except np.linalg.LinAlgError:
        return None
    with np.errstate(all="ignore"):
        largest = np.linalg.norm(products, axis=0).max(initial=0)
        condition = 2 * np.linalg.norm(solved[:, 1:] * largest)
    return solved[:, 0] if condition < _WORST_CONDITION else None


def by_singular_values(matrix: Floats, target: Floats, ridge: float) -> Floats:
    """Ridge least squares by the SVD. Of several best solutions, it gives the shortest."""
    if not ridge:
        return np.asarray(np.linalg.lstsq(matrix, target, RANK_TOLERANCE)[0], np.float64)
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    values[values < RANK_TOLERANCE * values.max(initial=0)] = 0
    solution: Floats = (target @ left * values / (values**2 + ridge)) @ right
    return solution
