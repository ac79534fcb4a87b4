"""The samples and seeds that WEKA's Bagging gives its members."""

from collections.abc import Callable, Iterator

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints, sums_in_order
from mlcli.core.dataset import Dataset
from mlcli.core.folds import group_numbers
from mlcli.core.progress import tracked
from mlcli.core.random_kernel import Random
from mlcli.core.threads import parallel_stream
from mlcli.learners.ensembles.bootstrap import Member


class WeightedDraws:
    """Draws rows in proportion to their weights, by Walker's (1977) alias method."""

    def __init__(self, weights: Floats) -> None:
        count = len(weights)
        scaled = count * (weights / sums_in_order(weights))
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


def fit_on_weka_samples(
    fit: Callable[[Ints, Floats, int], Member], data: Dataset, count: int, seed: int, share: float
) -> tuple[tuple[Member, ...], tuple[Bools, ...]]:
    """`fit(rows drawn, each row's number of draws, seed)` for each of `count` samples.

    Returns the members, and the rows that each never saw. Rows without a class are drawn too.
    """
    draws, labelled, groups = WeightedDraws(data.weights), data.is_labelled(), group_numbers(data)
    size, seeds = max(int(len(data) * share), 1), list(member_seeds(seed, count))

    def fit_one(number: int) -> tuple[Member, Bools]:
        random = Random(seed + number)
        while not labelled[rows := draws.draw(random, size)].any():
            pass
        counts = np.bincount(rows, minlength=len(data)).astype(np.float64)
        return fit(rows, counts, seeds[number]), np.bincount(groups, counts)[groups] == 0

    fitted = tracked(parallel_stream(fit_one, range(count)), count, "members")
    members, unseen = zip(*fitted, strict=True)
    return members, unseen
