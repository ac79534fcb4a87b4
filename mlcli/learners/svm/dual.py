"""The problem that every machine solves, for classes and for numbers.

A machine's output is f(x) = sum of beta_i K(x_i, x) + intercept. Its coefficients beta minimise

    1/2 sum of beta_i beta_j K_ij  -  sum of target_i beta_i  +  epsilon * sum of |beta_i|

and sum to zero. For a numeric class, |beta_i| <= cap_i, which is c times the row's weight. For two
classes the targets are -1 and 1, epsilon is 0, and beta_i, the textbook's alpha_i y_i, also has
the sign of its target.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import count

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.progress import tracked


@dataclass(frozen=True)
class Dual:
    targets: Floats
    caps: Floats
    epsilon: float | None = None
    """None for two classes."""


class Solver(ABC):
    """Improves `betas` round by round. Between rounds Python runs, so Ctrl-C is heard."""

    betas: Floats
    intercept: float

    def __init__(self, dual: Dual) -> None:
        self.dual, self.epsilon = dual, dual.epsilon or 0.0
        signs = np.array([[-1.0], [1.0]])
        allowed = signs if dual.epsilon is not None else signs * (signs == dual.targets)
        self._bounds = allowed * dual.caps
        self.reset()

    def reset(self) -> None:
        """Start again from zero."""
        self.betas, self.intercept = np.zeros(len(self.dual.targets)), 0.0

    def solve(self, tolerance: float, shares: Floats | float = 1.0) -> bool:
        """Go on from the present `betas`, with this share of each cap. False if it gave up."""
        self.lows, self.highs = self._bounds * shares
        self._begin()
        if self._improve(tolerance):
            return True
        for _ in tracked(count(), 0, "rounds"):
            if self._improve(tolerance):
                return True
            if self._is_exhausted():
                break
        return False

    @abstractmethod
    def outputs(self, rows: Ints) -> Floats:
        """f(x) for some of the training points."""

    @abstractmethod
    def _begin(self) -> None: ...

    @abstractmethod
    def _improve(self, tolerance: float) -> bool:
        """Do one round; True if the conditions for a minimum now hold within `tolerance`."""

    @abstractmethod
    def _is_exhausted(self) -> bool: ...
