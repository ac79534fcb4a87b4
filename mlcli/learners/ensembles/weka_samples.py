"""The samples and seeds that WEKA's Bagging gives its members."""

from collections.abc import Iterator

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.random_kernel import Random


class WeightedDraws:
    """Draws rows in proportion to their weights, by Walker's (1977) alias method."""

    def __init__(self, weights: Floats) -> None:
        count = len(weights)
        scaled = count * (weights / weights.cumsum()[-1])
        light, heavy = np.flatnonzero(scaled < 1), np.flatnonzero(scaled >= 1)[::-1]
        self._alias = np.zeros(count, np.int32)
        if len(light) and len(heavy):
            listed, chances, donor = [*light.tolist(), *heavy.tolist()], scaled.tolist(), len(light)
            for row in listed[:-1]:
                self._alias[row] = listed[donor]
                chances[listed[donor]] += chances[row] - 1
                donor += chances[listed[donor]] < 1
                if donor == count:
                    break
            scaled = np.array(chances)
        self._limit = scaled + np.arange(count)

    def draw(self, random: Random, size: int) -> Ints:
        points = np.empty(size)
        random.fill_uniform(points)
        points *= len(self._limit)
        rows = points.astype(np.int32)
        return np.where(points < self._limit[rows], rows, self._alias[rows])


def member_seeds(seed: int, count: int) -> Iterator[int]:
    """The generator's next integers: 32 bits each, read as signed."""
    random = Random(seed)
    return (random.raw() for _ in range(count))
