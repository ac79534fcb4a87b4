"""The conditions of a list of rules, as flat arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np

from mlcli.core.arrays import Floats, Ints, Longs, are_offsets, offsets
from mlcli.core.digits import Numbers
from mlcli.core.errors import require
from mlcli.core.learner import Schema
from mlcli.core.rules import Condition, Sign
from mlcli.learners.rules.match_kernel import SIGNS

AT_MOST, ABOVE, AT_LEAST, EQUAL, UNEQUAL = range(len(SIGNS))


class Test(NamedTuple):
    """Compares an attribute with `cut`. A row whose value is missing passes by this `share`."""

    attribute: int
    sign: int
    cut: float
    share: float = 0.0


Premise = Sequence[Test]


@dataclass(frozen=True, eq=False)
class Premises:
    """Rule i holds if all its tests do: those from `starts[i]` up to `starts[i + 1]`."""

    starts: Longs
    attribute: Ints
    sign: Ints
    cut: Floats
    share: Floats

    @staticmethod
    def of(premises: Sequence[Premise]) -> "Premises":
        tests = np.array([test for premise in premises for test in premise], np.float64)
        attribute, sign, cut, share = tests.reshape(-1, len(Test._fields)).T.copy()
        starts = offsets(np.array([len(premise) for premise in premises], np.int64))
        return Premises(starts, attribute.astype(np.int32), sign.astype(np.int32), cut, share)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[Premise]:
        fields = (each.tolist() for each in (self.attribute, self.sign, self.cut, self.share))
        tests = list(map(Test, *fields))
        return (tests[start:end] for start, end in pairwise(self.starts.tolist()))

    def conditions(self, schema: Schema) -> Iterator[list[Condition]]:
        """Each rule's tests, as people read them."""
        tested = set(self.attribute.tolist())
        cuts = {a: Numbers(schema[a], self.cut[self.attribute == a]) for a in tested}
        for premise in self:
            yield [
                Condition(schema[a], cast(Sign, SIGNS[sign]), cut, cuts[a])
                for a, sign, cut, _ in premise
            ]

    def check(self, columns: Schema) -> None:
        by_test = self.attribute, self.sign, self.cut, self.share
        require(
            are_offsets(self.starts, self.sign.size)
            and len(self.starts) > 1
            and all(each.shape == (self.starts[-1],) for each in by_test),
            "the rules' arrays have the wrong shapes",
        )
        require(
            ((self.attribute >= 0) & (self.attribute < len(columns))).all()
            and all(each.type != "string" for each in columns)
            and np.isfinite(self.cut).all()
            and ((self.share >= 0) & (self.share <= 1)).all(),
            "a rule tests an attribute that is not there, or holds impossible numbers",
        )
        values = np.array([len(each.values) for each in columns], np.int64)[self.attribute]
        nominal = np.array([each.is_nominal for each in columns], np.bool_)[self.attribute]
        require(
            ((self.sign >= 0) & (self.sign < len(SIGNS))).all()
            and (nominal == (self.sign >= EQUAL)).all()
            and ((self.cut >= 0) & (self.cut < values))[nominal].all(),
            "a rule's test does not suit its attribute",
        )
