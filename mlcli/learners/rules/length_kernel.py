"""The description length, in bits, of a class's rules and of their mistakes (Quinlan, 1995).

A tally is the weight of some rows, and that of the positive ones among them.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import log

EPSILON = cython.declare(cython.double, 1e-6)
ENDLESS = cython.declare(cython.double, np.inf)


@cython.cfunc
@cython.exceptval(check=False)
def _log2(number: cython.double) -> cython.double:
    if number > 0:
        return log(number) / log(2)
    return -ENDLESS if number == 0 else ENDLESS - ENDLESS


@cython.cfunc
@cython.exceptval(check=False)
def _subset_bits(size: cython.double, chosen: cython.double, rate: cython.double) -> cython.double:
    """To name `chosen` among `size` things, each of which is chosen with probability `rate`."""
    bits: cython.double = -chosen * _log2(rate) if rate > EPSILON else 0
    return bits - (size - chosen) * _log2(1 - rate)


@cython.final
@cython.cclass
class Lengths:
    """For the rules of one class, on rows with this `tally`, with `possible_tests` to choose from.

    A share `rarity` of the mistakes is expected to be false positives. If it `checks_errors`, a
    rule that is wrong on half its rows is dispensable, however short.
    """

    weight: cython.double
    positive: cython.double
    possible_tests: cython.double
    rarity: cython.double
    checks_errors = cython.declare(cython.bint, visibility="readonly")

    def __init__(self, tally: Any, possible_tests: int, rarity: float, checks_errors: bool) -> None:
        self.weight, self.positive = tally
        self.possible_tests, self.rarity, self.checks_errors = possible_tests, rarity, checks_errors

    @cython.ccall
    def of_rule(self, tests: cython.double) -> cython.double:
        """Halved, since many of the possible tests are redundant."""
        if tests == 0:
            return 0
        count: cython.double = _log2(tests) + (2 * _log2(_log2(tests)) if tests > 1 else 0)
        return (count + _subset_bits(self.possible_tests, tests, tests / self.possible_tests)) / 2

    @cython.ccall
    def of_mistakes(self, covered: cython.double, positive: cython.double) -> cython.double:
        """To name the false positives among the covered rows, and the positives among the rest."""
        rest: cython.double = self.weight - covered
        wrong: cython.double = covered - positive
        missed: cython.double = self.positive - positive
        expected_wrong: cython.double = wrong
        expected_missed: cython.double = missed
        if covered - rest > EPSILON:
            expected_wrong = self.rarity * (wrong + missed)
        else:
            expected_missed = (1 - self.rarity) * (wrong + missed)
        bits: cython.double = _log2(covered + rest + 1)
        if covered > EPSILON:
            bits += _subset_bits(covered, wrong, expected_wrong / covered)
        if rest > EPSILON:
            bits += _subset_bits(rest, missed, expected_missed / rest)
        return bits

    def thinned(self, sizes: Any, tallies: Any, tested: Any) -> tuple[list[int], float]:
        """Which of the `tested` rules are dispensable, and the mistakes' length less the savings.

        Rule i has `sizes[i]` tests and takes `tallies[i]`, which no later rule gets if it goes.
        """
        covered: cython.double = 0
        positive: cython.double = 0
        own: cython.double
        own_positive: cython.double
        for own, own_positive in tallies:
            covered, positive = covered + own, positive + own_positive
        bits: cython.double = self.of_mistakes(covered, positive)
        bits_without: cython.double
        saving: cython.double
        savings: cython.double = 0
        dispensable = []
        for rule in tested:
            own, own_positive = tallies[rule]
            bits_without = self.of_mistakes(covered - own, positive - own_positive)
            saving = bits + self.of_rule(sizes[rule]) - bits_without
            if saving > -EPSILON or (self.checks_errors and own_positive <= (0.5 + EPSILON) * own):
                covered, positive, bits = covered - own, positive - own_positive, bits_without
                savings += saving if saving == saving else 0
                dispensable.append(rule)
        return dispensable, bits - savings
