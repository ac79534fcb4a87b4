"""Leaving columns out of a least-squares fit, by WEKA's rules."""

import numpy as np

from mlcli.core.arrays import Bools, Floats, Longs
from mlcli.learners.linear.solvers import Problem, by_singular_values

MAX_COLUMNS = 1_000
_STRONGEST = 1.5
_TIE = 1e-9


def select(problem: Problem, ridge: float, method: str, collinear: bool) -> tuple[Bools, Floats]:
    """The columns kept, and their coefficients. `collinear` drops those that cancel each other."""
    if problem.design.width > MAX_COLUMNS:
        raise problem.design.data.error(
            f"linear has {problem.design.width:,} terms to select from; the limit is "
            f"{MAX_COLUMNS:,}, so set selection=none and drop_collinear=false"
        )
    fits = _Fits(problem, ridge)
    columns = np.flatnonzero(problem.scales)
    solution = fits.solve(columns)
    while collinear and np.abs(solution).max(initial=0) > _STRONGEST:
        columns = np.delete(columns, _first_least(-np.abs(solution)))
        solution = fits.solve(columns)

    # Akaike's criterion, with the noise estimated from the full model.
    rows = len(problem.target)
    full_error, freedom = fits.errors(columns, solution[:, None])[0], rows - len(columns) - 1
    score = freedom + 2.0 * (len(columns) + 1)
    while method != "none" and len(columns) and full_error > 0:
        if method == "m5":
            dropped = _first_least(np.abs(solution))
        else:
            errors = fits.errors(columns, fits.without_each(columns, solution))
            dropped = _first_least(errors * np.sign(freedom))
        fewer = np.delete(columns, dropped)
        trial = fits.solve(fewer)
        error = fits.errors(fewer, trial[:, None])[0]
        trial_score = error / full_error * freedom + 2 * (len(fewer) + 1)
        if not trial_score < score:
            break
        columns, solution, score = fewer, trial, trial_score

    kept, coefficients = np.zeros(problem.design.width, bool), np.zeros(problem.design.width)
    kept[columns], coefficients[columns] = True, solution
    return kept, coefficients


def _first_least(values: Floats) -> int:
    """The first place of the least value. Identical columns tie, whatever their rounding."""
    least = values.min()
    return int((values <= least + _TIE * abs(least)).argmax())


class _Fits:
    """Fits to subsets of the columns, none of which reads the rows again."""

    def __init__(self, problem: Problem, ridge: float) -> None:
        self.ridge = ridge
        self.weighted = problem.triangle(problem.weighted)
        self.unweighted = problem.triangle(False) if problem.weighted else self.weighted

    def solve(self, columns: Longs) -> Floats:
        return by_singular_values(self.weighted[:, columns], self.weighted[:, -1], self.ridge)

    def errors(self, columns: Longs, solutions: Floats) -> Floats:
        """The unweighted squared error of each column of `solutions`."""
        residuals = self.unweighted[:, columns] @ solutions - self.unweighted[:, -1:]
        errors: Floats = (residuals**2).sum(axis=0)
        return errors

    def without_each(self, columns: Longs, solution: Floats) -> Floats:
        """Column j is the solution with coefficient j held at zero."""
        _, values, right = np.linalg.svd(self.weighted[:, columns])
        squares = np.pad(values, (0, len(columns) - len(values))) ** 2
        inverse = (right.T / (squares + self.ridge + 1e-24 * squares[0])) @ right
        solutions: Floats = solution[:, None] - inverse * (solution / inverse.diagonal())
        return solutions
