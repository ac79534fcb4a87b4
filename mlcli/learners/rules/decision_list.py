"""An ordered list of rules that predict a class."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Predictor, Schema
from mlcli.core.rules import Conjunction, Rule, RuleSet
from mlcli.core.threads import blocks, parallel_map
from mlcli.learners.rules.match_kernel import Matcher
from mlcli.learners.rules.premises import Premises

_ROWS_PER_TASK = 4096


@dataclass(frozen=True, eq=False)
class DecisionList(Predictor):
    """The first rule that covers a row gives the class frequencies of the training rows it took.

    `counts` is `rules x classes`. Each rule names one of the `answers`, and took rows of some
    `weights`, of which `errors` had another label.
    """

    premises: Premises
    counts: Floats
    answers: Ints
    weights: Floats
    errors: Floats

    def predict(self, data: Dataset) -> Floats:
        data = data.densified()
        counts = self.counts.copy()
        took_none = ~counts.any(axis=1)
        counts[took_none, self.answers[took_none]] = 1
        frequencies, rows = counts / counts.sum(axis=1, keepdims=True), data.cell_rows()
        out = np.empty((len(data), counts.shape[1]))

        def answer(block: slice) -> None:
            matcher = Matcher(self.premises, data.shared_features)
            out[block] = matcher.blend(rows[block], frequencies)

        parallel_map(answer, blocks(len(data), _ROWS_PER_TASK))
        return out

    def check(self, schema: Schema) -> None:
        self.premises.check(schema[:-1])
        labels = len(schema[-1].values)
        require(
            schema[-1].is_nominal
            and self.counts.shape == (self.size, labels)
            and self.answers.shape == self.weights.shape == self.errors.shape == (self.size,)
            and np.isfinite([self.weights, self.errors]).all()
            and ((self.answers >= 0) & (self.answers < labels)).all()
            and ((self.counts >= 0) & (self.counts < 1e100)).all(),
            "the rules do not fit the class",
        )
        require(self.premises.starts[-2] == self.premises.starts[-1], "there is no default rule")

    def tallies(self) -> Iterator[tuple[int, float, float]]:
        """Each rule's label, the weight that it took, and the weight that it got wrong."""
        return zip(self.answers.tolist(), self.weights.tolist(), self.errors.tolist(), strict=True)

    def rules(self, schema: Schema) -> RuleSet:
        found = zip(self.premises.conditions(schema), self.tallies(), strict=True)
        rules = [
            Rule(Conjunction(conditions).phrases(), schema[-1].values[answer], weight, errors)
            for conditions, (answer, weight, errors) in found
        ]
        return RuleSet(schema[-1].name, rules, float(self.weights.sum()), ordered=True)

    def describe(self, schema: Schema) -> Iterator[str]:
        return self.rules(schema).lines()

    def summary(self, schema: Schema) -> str:
        tests = len(self.premises.sign)
        return f"{self.size} rule{'s' * (self.size > 1)}, {tests} test{'s' * (tests != 1)}"

    @property
    def size(self) -> int:
        return len(self.premises)

    def work_per_row(self) -> int:
        return len(self.premises.sign) + self.counts.size

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        data = data.densified()
        fired, shares = Matcher(self.premises, data.shared_features).first(data.cell_rows())
        reasons = self.rules(schema).reasons(fired.tolist())
        return [
            reason
            if share == 1
            else f"a missing value shares the row out; {share:.0%}: {reason}; the rest: later rules"
            for reason, share in zip(reasons, shares.tolist(), strict=True)
        ]
