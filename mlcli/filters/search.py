"""Searching for the subset of attributes with the highest merit (Kohavi and John, 1997).

Both searches step from a subset to its neighbours, which have one attribute more or one fewer.
Their ties and their counts are those of WEKA's BestFirst and GreedyStepwise.
"""

import math
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Subset = frozenset[int]
DIRECTIONS = ("forward", "backward", "both")


class Merit(ABC):
    """How good a subset is. Higher is better."""

    @abstractmethod
    def of(self, subset: Subset) -> float: ...

    def of_neighbours(self, subset: Subset, changed: Sequence[int]) -> Sequence[float]:
        """The merit with each of `changed` in turn added or taken away. Override to share work."""
        return [self.of(subset ^ {attribute}) for attribute in changed]


class Scored(NamedTuple):
    subset: Subset
    merit: float


@dataclass(frozen=True)
class Found:
    """The best subset, ascending, and how many were `evaluated` to find it."""

    subset: tuple[int, ...]
    merit: float
    evaluated: int


def _start(start: Sequence[int] | None, attributes: Sequence[int], direction: str) -> Subset:
    if start is None:
        return frozenset(attributes if direction == "backward" else ())
    return frozenset(start).intersection(attributes)


def _changes(subset: Subset, attributes: Sequence[int], direction: str) -> list[int]:
    additions = [each for each in attributes if each not in subset and direction != "backward"]
    return additions + [each for each in attributes if each in subset and direction != "forward"]


@dataclass(frozen=True)
class BestFirst:
    """Expands the best subset in a queue, until `patience` expansions in a row find no better.

    An addition must raise the merit by more than `least_gain`, so give the merit a fixed scale.
    About `memory` merits are remembered at a time.
    """

    direction: str = "forward"
    patience: int = 5
    start: Sequence[int] | None = None
    least_gain: float = 1e-5
    memory: float = math.inf

    def search(self, merit: Merit, attributes: Sequence[int]) -> Found:
        start = _start(self.start, attributes, self.direction)
        best = Scored(start, merit.of(start))
        remembering = _Remembering(merit, best, self.memory)
        queue, stale = [best], 0
        while queue and stale < self.patience:
            head = queue.pop(0).subset
            stale += 1
            for new in remembering.neighbours(head, _changes(head, attributes, self.direction)):
                queue.insert(bisect_right(queue, -new.merit, key=lambda each: -each.merit), new)
                del queue[self.patience :]
                if self._beats(new, best, added=len(new.subset) > len(head)):
                    best, stale = new, 0
        counts_start = self.start is not None or self.direction == "backward"
        return Found(tuple(sorted(best.subset)), best.merit, remembering.evaluated + counts_start)

    def _beats(self, new: Scored, best: Scored, added: bool) -> bool:
        if added:
            return new.merit - best.merit > self.least_gain
        return (new.merit, -len(new.subset)) > (best.merit, -len(best.subset))


class _Remembering:
    """Merits that were worked out before. All are forgotten once there are more than `limit`."""

    def __init__(self, merit: Merit, start: Scored, limit: float) -> None:
        self._merit, self._limit = merit, limit
        self._known = {start.subset: start.merit}
        self._stored = self.evaluated = 0

    def neighbours(self, subset: Subset, changed: Sequence[int]) -> list[Scored]:
        merits: dict[int, float] = {}
        unknown = []
        for attribute in changed:
            neighbour = subset ^ {attribute}
            if neighbour in self._known:
                merits[attribute] = self._known[neighbour]
                continue
            if self._stored > self._limit:
                self._known, self._stored = {}, 0
            # Its place is kept until all the unknown merits have been worked out together.
            self._known[neighbour] = math.nan
            self._stored += 1
            unknown.append(attribute)
        self.evaluated += len(unknown)
        merits.update(zip(unknown, self._merit.of_neighbours(subset, unknown), strict=True))
        scored = [Scored(subset ^ {attribute}, merits[attribute]) for attribute in changed]
        self._known.update(each for each in scored if each.subset in self._known)
        return scored


@dataclass(frozen=True)
class GreedyStepwise:
    """Makes the best single change for as long as that raises the merit.

    Going backward, or if it `accepts_ties`, an equal merit is enough and the last of equals wins.
    """

    direction: str = "forward"
    start: Sequence[int] | None = None
    accepts_ties: bool = False

    def search(self, merit: Merit, attributes: Sequence[int]) -> Found:
        start = _start(self.start, attributes, self.direction)
        best, evaluated = Scored(start, merit.of(start)), 1
        for step in self.steps(merit, attributes):
            evaluated += len(_changes(best.subset, attributes, self.direction))
            if not self._beats(step.merit, best.merit):
                break
            best = step
        return Found(tuple(sorted(best.subset)), best.merit, evaluated)

    def steps(self, merit: Merit, attributes: Sequence[int]) -> Iterator[Scored]:
        """The subset after each best change, good or bad, until none is left: a ranking."""
        subset = _start(self.start, attributes, self.direction)
        while changed := _changes(subset, attributes, self.direction):
            merits, chosen = merit.of_neighbours(subset, changed), 0
            for place, each in enumerate(merits):
                chosen = place if self._beats(each, merits[chosen]) else chosen
            subset ^= {changed[chosen]}
            yield Scored(subset, merits[chosen])

    def _beats(self, new: float, old: float) -> bool:
        return new >= old if self.accepts_ties or self.direction == "backward" else new > old
