"""What all ensembles share: a list of fitted members, and ways to pool their answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, sums_in_order
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.digits import cell_text
from mlcli.core.errors import require
from mlcli.core.learner import Predictor, Schema
from mlcli.learners.pipeline import Fitted

_MOST_MEMBERS_QUOTED = 7

WEAK_STUMP = {
    "stump": "stump:criterion=gini,prune=none,min_leaf=0,min_gain=0,collapse=false,"
    "binary=true,midpoint=true"
}
"""Boosting needs the best single test, however weak, where a lone stump would be pruned."""


@dataclass(frozen=True, eq=False)
class Ensemble(Predictor):
    """A subclass says how the members' answers make one."""

    members: tuple[Fitted, ...]

    def member_schema(self, schema: Schema) -> Schema:
        return schema

    def heading(self, number: int, schema: Schema) -> str:
        """What a member stands for, such as its vote."""
        return f"Member {number + 1}"

    def check(self, schema: Schema) -> None:
        require(self.members, "the ensemble has no members")
        inner = self.member_schema(schema)
        for each in self.members:
            each.check(inner)

    def describe(self, schema: Schema) -> Iterator[str]:
        inner = self.member_schema(schema)
        for number, each in enumerate(self.members):
            name = each.learner.name if len(self.members) > _MOST_MEMBERS_QUOTED else None
            title = f"{self.heading(number, schema)}: {name or each.pipeline.spec()}"
            yield f"{title} ({each.summary(inner)})"
            yield from (f"    {line}".rstrip() for line in each.describe(inner))

    def summary(self, schema: Schema) -> str:
        names = ", ".join(dict.fromkeys(each.learner.name for each in self.members))
        return f"{len(self.members)} member{'s' * (len(self.members) > 1)} ({names})"

    @property
    def size(self) -> int:
        return sum(each.size for each in self.members)

    def work_per_row(self) -> int:
        return sum(each.work_per_row() + 1 for each in self.members)

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        """Each member's answer or, of many members, how far they agree."""
        target = schema[-1]
        said = np.array([answers_of(each.predict(data)) for each in self.members]).T
        if len(self.members) <= _MOST_MEMBERS_QUOTED:
            names = [each.learner.name for each in self.members]
            return [
                "; ".join(f"{n}: {cell_text(target, a)}" for n, a in zip(names, row, strict=True))
                for row in said.tolist()
            ]
        if target.is_number:
            ends = zip(said.min(axis=1).tolist(), said.max(axis=1).tolist(), strict=True)
            return [
                f"the members answer {cell_text(target, low)} to {cell_text(target, high)}"
                for low, high in ends
            ]
        return [_tally(row, target.values) for row in said]


@dataclass(frozen=True, eq=False)
class Single(Ensemble):
    """One member answers alone."""

    def predict(self, data: Dataset) -> Floats:
        return self.members[0].predict(data)


def _tally(answers: Floats, labels: Sequence[str]) -> str:
    counts = np.bincount(answers[~np.isnan(answers)].astype(np.intp), minlength=len(labels))
    order = np.argsort(-counts, kind="stable")
    told = ", ".join(f"{counts[label]} answer {labels[label]}" for label in order if counts[label])
    return f"of {len(answers)} members, {told or 'none answers'}"


def residual_of(target: Attribute) -> Attribute:
    """The numeric class that a member learns in place of `target`."""
    return Attribute(target.name)


def answers_of(output: Floats) -> Floats:
    """The number or the likeliest label of each row, and NaN where the row is rejected."""
    return output if output.ndim == 1 else np.where(output.any(axis=1), output.argmax(1), np.nan)


def as_shares(votes: Floats) -> Floats:
    """Each row of votes over its total. A row that every member rejects stays at zero."""
    totals = sums_in_order(votes)[:, None]
    return np.asarray(votes / np.where(totals > 0, totals, 1))
