"""The description length, in bits, of a class's rules and of their mistakes (Quinlan, 1995)."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

_EPSILON = 1e-6


class Tally(NamedTuple):
    """The weight of some rows, and of those among them that belong to the class."""

    weight: float
    positive: float

    @property
    def is_mostly_wrong(self) -> bool:
        return not self.positive > (0.5 + _EPSILON) * self.weight


def _log2(number: float) -> float:
    return math.log(number) / math.log(2) if number > 0 else math.nan if number else -math.inf


def _subset_bits(size: float, chosen: float, expected: float) -> float:
    """To name `chosen` among `size` things, each of which is chosen with probability `expected`."""
    bits = -chosen * _log2(expected) if expected > _EPSILON else 0.0
    return bits - (size - chosen) * _log2(1 - expected)


@dataclass(frozen=True)
class Lengths:
    """For the rules of one class among the rows `everything`, with `possible_tests` to choose from.

    A share `rarity` of the mistakes is expected to be false positives. If `checks_errors`, a rule
    that is mostly wrong is dispensable, however short.
    """

    everything: Tally
    possible_tests: float
    rarity: float
    checks_errors: bool

    def of_rule(self, tests: int) -> float:
        """Halved, since many of the possible tests are redundant."""
        if not tests:
            return 0.0
        count = _log2(tests) + (2 * _log2(_log2(tests)) if tests > 1 else 0)
        return (count + _subset_bits(self.possible_tests, tests, tests / self.possible_tests)) / 2

    def of_mistakes(self, covered: Tally) -> float:
        """To name the false positives among the `covered` rows, and the positives in the rest."""
        inside, outside = covered.weight, self.everything.weight - covered.weight
        wrong, missed = inside - covered.positive, self.everything.positive - covered.positive
        if inside - outside > _EPSILON:
            wrong_weight, missed_weight = self.rarity * (wrong + missed), missed
        else:
            wrong_weight, missed_weight = wrong, (1 - self.rarity) * (wrong + missed)
        bits = _log2(inside + outside + 1)
        if inside > _EPSILON:
            bits += _subset_bits(inside, wrong, wrong_weight / inside)
        if outside > _EPSILON:
            bits += _subset_bits(outside, missed, missed_weight / outside)
        return bits

    def thinned(
        self, sizes: Sequence[int], tallies: Sequence[Tally], tested: Iterable[int]
    ) -> tuple[list[int], float]:
        """Which of the `tested` rules are dispensable, and the mistakes' length less the savings.

        Rule i has `sizes[i]` tests and takes `tallies[i]`, which no later rule gets if it goes.
        """
        covered = Tally(sum(t.weight for t in tallies), sum(t.positive for t in tallies))
        bits, savings, dispensable = self.of_mistakes(covered), 0.0, []
        for rule in tested:
            own = tallies[rule]
            others = Tally(covered.weight - own.weight, covered.positive - own.positive)
            bits_without = self.of_mistakes(others)
            saving = bits + self.of_rule(sizes[rule]) - bits_without
            if saving > -_EPSILON or (self.checks_errors and own.is_mostly_wrong):
                covered, bits = others, bits_without
                savings += 0.0 if math.isnan(saving) else saving
                dispensable.append(rule)
        return dispensable, bits - savings
