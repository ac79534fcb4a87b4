"""From the neighbours' votes to a prediction."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.learners.knn.examples import Examples
from mlcli.learners.knn.vote_kernel import Poll
from mlcli.learners.knn.voters import Neighbours, Voters

VoteRule = Literal["equal", "inverse", "similarity", "signed_similarity"]


@dataclass(frozen=True)
class Election:
    """How many neighbours vote, and how their distance weighs a vote."""

    k: int
    rule: VoteRule


class Tally(ABC):
    """The votes for each of some queries, from `electorate` training rows."""

    poll: ClassVar[type[Poll]] = Poll

    def __init__(self, examples: Examples, queries: int, electorate: int) -> None:
        self.examples, self.electorate = examples, electorate
        self.totals = np.tile(self.before_voting(), (queries, 1))

    def open(self, queries: slice, voters: Voters, found: Neighbours, rule: VoteRule) -> Poll:
        """A poll whose counts go to these queries' totals."""
        return self.poll(found, voters, rule, self.totals[queries])

    def can_go_on(self) -> bool:
        """Whether counting on to a larger k gives the very totals of counting anew."""
        return True

    @abstractmethod
    def before_voting(self) -> Floats:
        """One query's totals at the start."""

    @abstractmethod
    def all_votes(self) -> Floats:
        """What one query's totals gain if every training row votes with a strength of 1."""

    @abstractmethod
    def answers(self) -> Floats: ...


class ClassTally(Tally):
    """A label's probability is its share of the votes, after each gets 1 / `electorate` more."""

    def before_voting(self) -> Floats:
        return np.zeros(self.examples.classes)

    def all_votes(self) -> Floats:
        labels = self.examples.target.astype(np.intp)
        return np.asarray(np.bincount(labels, self.examples.weights, self.examples.classes), float)

    def answers(self) -> Floats:
        # The votes are summed first: that is exact for counts, so equal shares stay equal.
        everything = np.einsum("ij->i", self.totals) + self.examples.classes / self.electorate
        shares = self.totals + 1 / self.electorate
        shares /= everything[:, None]
        return shares


class MeanTally(Tally):
    """The weighted mean of the neighbours' targets, from a total weight and a weighted sum."""

    def before_voting(self) -> Floats:
        return np.zeros(2)

    def all_votes(self) -> Floats:
        weights = self.examples.weights
        return np.array([weights.sum(), (weights * self.examples.target).sum()])

    def answers(self) -> Floats:
        weights, sums = self.totals.T
        return np.asarray(sums / weights)
