"""Trying the PAC bound: draw samples, fit S, and measure its true error."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.errors import UsageError
from mlcli.learners.rectangle.box import Box, tightest
from mlcli.theory.classes import Shapes
from mlcli.theory.draws import Draws
from mlcli.theory.pac import Bound

TARGET_VOLUME = 0.5
MAX_TRIALS = 100_000
MAX_SAMPLE_NUMBERS = 10_000_000
MAX_NUMBERS = 1_000_000_000


@dataclass(frozen=True, eq=False)
class Simulation:
    """`errors` has each trial's true error. `sample` is the first trial's, `dimensions x rows`."""

    epsilon: float
    target: Box
    sample: Floats
    errors: Floats

    @property
    def failures(self) -> int:
        return int((self.errors > self.epsilon).sum())


def simulate(bound: Bound, trials: int = 1000, seed: int = 1) -> Simulation:
    """Points are uniform in the unit cube and S lies within the target, so error is a volume."""
    if not isinstance(bound.hypotheses, Shapes):
        raise UsageError("--simulate fits a box, so it cannot try a finite class")
    shape = bound.hypotheses.dimensions, bound.examples
    numbers = shape[0] * shape[1]
    if not 1 <= trials <= MAX_TRIALS:
        raise UsageError(f"--trials must be from 1 to the limit of {MAX_TRIALS:,}")
    if numbers > MAX_SAMPLE_NUMBERS or numbers * trials > MAX_NUMBERS:
        raise UsageError(
            f"that would draw {trials:,} samples of {numbers:,} numbers; the limits are "
            f"{MAX_SAMPLE_NUMBERS:,} numbers a sample and {MAX_NUMBERS:,} in all"
        )
    half_side = np.full(shape[0], TARGET_VOLUME ** (1 / shape[0]) / 2)
    target = Box(0.5 - half_side, 0.5 + half_side)
    draws = Draws(seed)
    errors = np.full(trials, TARGET_VOLUME)
    for trial in range(trials):
        points = draws.uniform(numbers).reshape(shape)
        if trial == 0:
            first = points
        positives = points.compress(target.contains(points), axis=1)
        if positives.size:
            specific = tightest(positives)
            errors[trial] -= np.prod(specific.high - specific.low)
    return Simulation(bound.epsilon, target, first, errors)
