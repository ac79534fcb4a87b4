"""Each row's least-squares prediction from all the other rows, without fitting once per row.

Both functions give predictions of `Problem.target`, with NaN for a row that needs a fit of its own,
or None where rounding would decide.
"""

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.threads import blocks
from mlcli.learners.linear.solvers import RANK_TOLERANCE, Problem
from mlcli.learners.sums.blocks import BLOCK_CELLS, row_blocks

_WORST_CONDITION = 1e8
_LEAST_SHARE = 1e-6


def by_leverages(problem: Problem) -> Floats | None:
    """A left-out row's residual is its residual in the full fit, divided by 1 - its leverage."""
    triangle, weights = problem.triangle(problem.weighted), problem.design.weights
    left, values, right = np.linalg.svd(triangle[:, :-1], full_matrices=False)
    kept = values > RANK_TOLERANCE * values.max(initial=0)
    if (values[kept] * _WORST_CONDITION < values.max(initial=0)).any():
        return None
    whitening, solution = right[kept] / values[kept, None], triangle[:, -1] @ left[:, kept]
    predictions = np.empty(len(weights))
    for rows in row_blocks(len(weights), problem.design.width):
        columns, target = whitening @ _columns(problem, rows), problem.target[rows]
        shares = 1 - weights[rows] * (1 / weights.sum() + (columns * columns).sum(axis=0))
        # With a leverage of 1, a row has something that no other shows, such as a label of its own.
        shares[shares < _LEAST_SHARE] = np.nan
        predictions[rows] = target - (target - solution @ columns) / shares
    return predictions


def by_downdating(problem: Problem, ridge: float) -> Floats | None:
    """Take each row out of the normal equations, and solve those. All weights must be 1.

    Leverages would not do: the penalty is on standardised columns, whose deviations change too.
    """
    triangle, count, width = problem.triangle(False), len(problem.target), problem.design.width
    products, each = triangle.T @ triangle, np.arange(width)
    if not width or np.linalg.cond(products[:-1, :-1] + ridge * np.eye(width)) > _WORST_CONDITION:
        return None
    # The means move as well, which makes a row count a little more than once.
    factor, predictions = count / (count - 1), np.empty(count)
    for rows in blocks(count, 1 + BLOCK_CELLS // width**2):
        x, y = _columns(problem, rows).T, problem.target[rows]
        lefts = products[:-1, :-1] - factor * x[:, :, None] * x[:, None, :]
        rights = products[:-1, -1] - factor * x * y[:, None]
        variances = lefts[:, each, each] / (count - 2)
        is_constant = variances < _LEAST_SHARE
        lefts[:, each, each] += ridge * np.where(is_constant, 1, variances)
        solutions = np.linalg.solve(lefts, rights[:, :, None])[:, :, 0]
        found = factor * (x * solutions).sum(axis=1) - y / (count - 1)
        predictions[rows] = np.where(is_constant.any(axis=1), np.nan, found)
    return predictions


def _columns(problem: Problem, rows: slice) -> Floats:
    design = problem.design
    return design.centred(design.block(rows))[:-1] * problem.scales[:, None]
