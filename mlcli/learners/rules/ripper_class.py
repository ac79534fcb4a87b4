"""RIPPER's rules for one class: build a list, improve each rule in turn, and drop needless ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mlcli.core.arrays import Ints
from mlcli.learners.rules.length_kernel import Lengths
from mlcli.learners.rules.ripper_kernel import RuleMaker

Tests = tuple[tuple[int, int, float], ...]
"""The attribute, sign and cut of each."""

_SURPLUS_BITS = 64
_EPSILON = 1e-6


class Tally(NamedTuple):
    """The weight of some rows, and of those among them that belong to the class."""

    weight: float
    positive: float


class Rule(NamedTuple):
    tests: Tests
    cover: Ints


@dataclass
class RuleList:
    """The `rules` that tell a class from the other `rows`. `deal` gives rows in random folds.

    Without `folds`, it leaves them as they are, and rules are grown on all rows and never pruned.
    """

    maker: RuleMaker
    grow: Callable[[Tests, Ints], Tests]
    lengths: Lengths
    rows: Ints
    deal: Callable[[Ints], Ints]
    folds: int | None
    rules: list[Rule]

    def learn(self, passes: int) -> Iterator[None]:
        """Yields after each rule that it has worked on."""
        dealt = self.deal(self.rows)
        yield from self._extend(dealt, dealt)
        if not passes and self.rules:
            self.rows = dealt
        for _ in range(passes if self.folds else 0):
            yield from self._optimise()
            sizes, tallies = _sizes(self.rules), self._tallies(self.rules)
            needless, _ = self.lengths.thinned(sizes, tallies, reversed(range(len(sizes))))
            self.rules = [rule for place, rule in enumerate(self.rules) if place not in needless]

    def _extend(self, uncovered: Ints, dealt: Ints) -> Iterator[None]:
        """Add rules until no positive row is left, or the description is 64 bits past its best.

        The first is made from the `uncovered` rows as they were `dealt`.
        """
        bits = least_bits = self.lengths.of_mistakes(0, 0)
        while True:
            growing, pruning = self._parts(dealt)
            rule = self._rule(self._pruned(self.grow((), growing), pruning, by_accuracy=False))
            bits += self._relative_length([*self.rules, rule], len(self.rules))
            least_bits = min(least_bits, bits)
            taken = Tally(*self._tallies([*self.rules, rule])[-1])
            if (
                bits - (least_bits + _SURPLUS_BITS) > _EPSILON
                or taken.positive <= _EPSILON
                or (self.lengths.checks_errors and taken.positive <= taken.weight / 2)
            ):
                return
            self.rules.append(rule)
            yield
            uncovered = self.maker.covered(rule.tests, uncovered, negated=True)
            if self._tally(uncovered).positive <= _EPSILON:
                return
            dealt = self.deal(uncovered)

    def _optimise(self) -> Iterator[None]:
        """Let each rule compete with a revision and a replacement, then cover what is left."""
        uncovered = in_order = self.rows
        for place, rule in enumerate(self.rules):
            dealt = self.deal(uncovered)
            if not len(self.maker.covered(rule.tests, dealt)):
                uncovered = dealt
                continue
            growing, pruning = self._parts(dealt)
            earlier, later = self.rules[:place], self.rules[place + 1 :]
            for other in later:
                pruning = self.maker.covered(other.tests, pruning, negated=True)
            rivals = (
                self._rule(self._pruned(self.grow(start, growing), pruning, by_accuracy=True))
                for start in (rule.tests, ())
            )
            self.rules[place] = min(
                (rule, *rivals), key=lambda r: self._relative_length([*earlier, r, *later], place)
            )
            yield
            chosen = self.rules[place].tests
            uncovered = in_order = self.maker.covered(chosen, in_order, negated=True)
            if self._tally(uncovered).positive <= _EPSILON:
                del self.rules[place + 1 :]
                return
        yield from self._extend(in_order, self.deal(uncovered))

    def _parts(self, dealt: Ints) -> tuple[Ints, Ints]:
        """The rows to grow on, and the last fold, to prune on."""
        size = len(dealt) * (self.folds - 1) // self.folds if self.folds else len(dealt)
        return dealt[:size], dealt[size:]

    def _pruned(self, tests: Tests, rows: Ints, by_accuracy: bool) -> Tests:
        """The first few tests that are the most precise, or most accurate, on these rows."""
        whole = self._tally(rows)
        if whole.weight <= _EPSILON:
            return tests
        worths = [(whole.positive + 1) / (whole.weight + 2)]
        for weight, positive, rejected in self.maker.prefixes(tests, rows):
            right = positive + rejected
            worths.append(right / whole.weight if by_accuracy else (positive + 1) / (weight + 2))
        return tests[: worths.index(max(worths))]

    def _relative_length(self, rules: Sequence[Rule], place: int) -> float:
        """The bits that the rule at `place` adds, if later rules that are not worth theirs go."""

        def length(kept: Sequence[Rule], first_later: int) -> float:
            later = range(first_later, len(kept))
            return self.lengths.thinned(_sizes(kept), self._tallies(kept), later)[1]

        own: float = self.lengths.of_rule(len(rules[place].tests))
        return length(rules, place + 1) + own - length([*rules[:place], *rules[place + 1 :]], place)

    def _rule(self, tests: Tests) -> Rule:
        return Rule(tests, self.maker.covered(tests, self.rows))

    def _tallies(self, rules: Sequence[Rule]) -> list[tuple[float, float]]:
        return self.maker.tallies([rule.cover for rule in rules])

    def _tally(self, rows: Ints) -> Tally:
        return Tally(*self.maker.tallies([rows])[0])


def _sizes(rules: Sequence[Rule]) -> list[int]:
    return [len(rule.tests) for rule in rules]
