"""Random numbers that do not change with NumPy's version."""

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.random_kernel import Random


class Draws:
    def __init__(self, seed: int) -> None:
        self._random = Random(seed)
        # Neighbouring seeds begin with nearly the same number.
        self.uniform(2)

    def uniform(self, count: int) -> Floats:
        out = np.empty(count)
        self._random.fill_uniform(out)
        return out

    def normal(self, count: int) -> Floats:
        """By the Box-Muller transform."""
        radius = np.sqrt(-2 * np.log1p(-self.uniform(count)))
        return np.asarray(radius * np.cos(2 * np.pi * self.uniform(count)))

    def below(self, bound: int, count: int) -> Floats:
        return np.floor(self.uniform(count) * bound)
