"""Bootstrap aggregation (Breiman, 1996): sampling, voting and the out-of-bag loss."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from mlcli.core.arrays import Bools, Floats, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.folds import group_numbers
from mlcli.core.learner import Predictor, Schema
from mlcli.core.progress import tracked
from mlcli.core.random_kernel import Random
from mlcli.core.threads import parallel_stream
from mlcli.learners.ensembles.ensemble import as_shares

Member = TypeVar("Member")


def fit_on_samples(
    fit: Callable[[Dataset, int], Member], data: Dataset, count: int, seed: int, share: float = 1
) -> tuple[tuple[Member, ...], tuple[Bools, ...]]:
    """`fit(sample, seed)` for `count` samples drawn with replacement, and the rows each never saw.

    A row that is drawn twice weighs twice. Where rows are in groups, whole groups are drawn.
    """
    groups = group_numbers(data)
    units = int(groups.max()) + 1

    def fit_one(own_seed: int) -> tuple[Member, Bools]:
        drawn = np.empty(max(int(share * units), 1), np.int32)
        Random(own_seed).fill_below(drawn, units)
        draws = np.bincount(drawn, minlength=units)[groups]
        sample = data.reweighted(draws * data.weights).take(row_numbers(draws > 0))
        return fit(sample, own_seed), draws == 0

    members, unseen = zip(*fit_with_seeds(fit_one, count, seed), strict=True)
    return members, unseen


def fit_with_seeds(fit: Callable[[int], Member], count: int, seed: int) -> tuple[Member, ...]:
    """`fit(seed)` for `count` seeds, on threads."""
    random = Random(seed)
    seeds = [random.below(2**31 - 1) for _ in range(count)]
    return tuple(tracked(parallel_stream(fit, seeds), count, "members"))


@dataclass(frozen=True, eq=False)
class OutOfBag:
    """The training rows' classes and weights, and the answers of the members that never saw them.

    A row that every member saw has all-zero probabilities, or NaN for a number.
    """

    target: Floats
    weights: Floats
    answers: Floats

    def check(self, classes: int) -> None:
        rows = self.target.size
        require(
            self.target.shape == self.weights.shape == (rows,)
            and self.answers.shape == ((rows, classes) if classes else (rows,))
            and not (classes and ((self.target < 0) | (self.target >= classes)).any()),
            "the out-of-bag answers do not fit the class",
        )


class Bagged(Predictor):
    """`out_of_bag` is the zero-one or squared loss of rows under members that never saw them."""

    out_of_bag: float | None

    @property
    @abstractmethod
    def voters(self) -> int: ...

    @abstractmethod
    def votes(self, data: Dataset, asked: Sequence[Bools] | None = None) -> Floats:
        """The sum of the members' answers. `asked` says which rows each member answers for."""

    def predict(self, data: Dataset) -> Floats:
        return self.votes(data) / self.voters

    def scored(
        self, data: Dataset, unseen: Sequence[Bools], keep: bool
    ) -> tuple[float | None, OutOfBag | None]:
        """The out-of-bag loss and, to `keep`, each row's out-of-bag answer."""
        labelled = data.is_labelled()
        asked = unseen if labelled.all() else [each[labelled] for each in unseen]
        loss = self.out_of_bag_loss(data.labelled(), asked)
        if not keep:
            return loss, None
        votes, voters = self.votes(data, unseen), np.sum(unseen, axis=0)
        answers = as_shares(votes) if votes.ndim == 2 else votes / np.where(voters, voters, np.nan)
        return loss, OutOfBag(data.target, data.weights, answers)

    def out_of_bag_loss(self, data: Dataset, unseen: Sequence[Bools]) -> float | None:
        voters = np.array(unseen).sum(axis=0, dtype=np.float64)
        if not (voted := voters > 0).any():
            return None
        votes, target = self.votes(data, unseen)[voted], data.target[voted]
        if votes.ndim == 2:
            losses = votes.argmax(axis=1) != target
        else:
            losses = (votes / voters[voted] - target) ** 2
        return float(np.average(losses, weights=data.weights[voted]))

    def out_of_bag_text(self, schema: Schema) -> str:
        """The end of a summary."""
        if self.out_of_bag is None:
            return ""
        if schema[-1].is_number:
            return f", out-of-bag squared loss {self.out_of_bag:.6g}"
        return f", out-of-bag error {self.out_of_bag:.2%}"

    def details(self) -> dict[str, float | None]:
        return {"out_of_bag_loss": self.out_of_bag}
