"""Holte's 1R: the best rule that looks at a single attribute."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mlcli.core.arrays import Floats, Ints, Longs
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.digits import Numbers, how_many
from mlcli.core.errors import require
from mlcli.core.learner import Context, Learner, Predictor, Schema
from mlcli.core.options import compat_option, option
from mlcli.core.rounding import levelled
from mlcli.core.rules import Rule as IfThen
from mlcli.core.rules import RuleSet
from mlcli.core.threads import parallel_stream
from mlcli.learners.oner_kernel import fill_buckets
from mlcli.learners.oner_weka import unseen_as_first

_THREADED_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class Rule(Predictor):
    """`labels` has a class for each nominal value, or for each interval between `cuts`.

    A value on a cut goes up. `missing` is None if no training row lacked the attribute, and then
    `default` applies, as it does to unseen values and when there is no `attribute` to look at.
    """

    attribute: int | None
    cuts: Floats | None
    labels: Ints
    missing: int | None
    default: int
    declared_labels: int
    correct: float
    total: float

    def predict(self, data: Dataset) -> Floats:
        missing = self.default if self.missing is None else self.missing
        answers = np.append(self.labels, [self.default, missing])[self._branches(data)]
        out = np.zeros((len(data), self.declared_labels))
        out[np.arange(len(data)), answers] = 1
        return out

    def check(self, schema: Schema) -> None:
        answers = [*self.labels.ravel().tolist(), self.default, self.missing or 0]
        require(
            schema[-1].is_nominal
            and self.declared_labels == len(schema[-1].values)
            and 0 <= min(answers) <= max(answers) < self.declared_labels,
            "the rule's answers do not fit the class",
        )
        if self.attribute is None:
            fits = self.cuts is None and self.labels.shape == (0,)
        elif not 0 <= self.attribute < len(schema) - 1:
            fits = False
        elif self.cuts is None:
            tested = schema[self.attribute]
            fits = tested.is_nominal and self.labels.shape == (len(tested.values),)
        else:
            fits = (
                schema[self.attribute].is_number
                and self.cuts.ndim == 1
                and self.labels.shape == (len(self.cuts) + 1,)
                and bool((self.cuts[1:] >= self.cuts[:-1]).all() and np.isfinite(self.cuts).all())
            )
        require(fits, "the rule does not fit its attribute")

    def rules(self, schema: Schema) -> RuleSet:
        """A rule per branch, one for missing values if there were any, and the default."""
        tests, labels = [], self.labels.tolist()
        if self.attribute is not None:
            tests = self._conditions(schema[self.attribute])
            if self.missing is not None:
                tests.append(f"{schema[self.attribute].name} is missing")
                labels.append(self.missing)
        names = schema[-1].values
        found = [IfThen((test,), names[k]) for test, k in zip(tests, labels, strict=True)]
        found.append(IfThen((), names[self.default]))
        return RuleSet(schema[-1].name, found, self.total, ordered=True)

    def describe(self, schema: Schema) -> Iterator[str]:
        *branches, default = self.rules(schema).rules
        for rule in branches:
            yield f"{rule.premise}: {rule.answer}"
        yield (
            f"otherwise: {default.answer}" if branches else f"{schema[-1].name} = {default.answer}"
        )

    def summary(self, schema: Schema) -> str:
        if self.attribute is None:
            return f"always {schema[-1].values[self.default]}"
        return f"{how_many(self.size, 'branch', 'branches')} on {schema[self.attribute].name}"

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        found, branches = self.rules(schema), self._branches(data)
        # Unseen values come before missing ones in `branches`, and have no rule but the default.
        numbers = np.append(np.arange(len(self.labels)), [len(found.rules) - 1, len(self.labels)])
        return found.reasons(numbers[branches].tolist())

    @property
    def size(self) -> int:
        return max(1, len(self.labels) + (self.missing is not None))

    def work_per_row(self) -> int:
        return self.size.bit_length()

    def _branches(self, data: Dataset) -> Longs:
        """Positions in `labels`; the two past its end are for unseen and missing values."""
        if self.attribute is None:
            return np.zeros(len(data), np.int64)
        values = data.column(self.attribute)
        if self.cuts is None:
            branches = np.minimum(values, len(self.labels))
        else:
            branches = np.searchsorted(self.cuts, values, side="right")
        return np.where(np.isnan(values), len(self.labels) + 1, branches).astype(np.int64)

    def _conditions(self, tested: Attribute) -> list[str]:
        """The test of each branch in `labels`."""
        name = tested.name
        if self.cuts is None:
            return [f"{name} = {value}" for value in tested.values]
        if not len(self.cuts):
            return [f"{name} is known"]
        cuts = list(map(Numbers(tested, self.cuts).cell, self.cuts.tolist()))
        between = (f"{low} <= {name} < {high}" for low, high in pairwise(cuts))
        return [f"{name} < {cuts[0]}", *between, f"{name} >= {cuts[-1]}"]


@dataclass(frozen=True)
class OneR(Learner):
    name = "oner"
    bias = "One attribute decides the class."
    parameters = "The attribute, and a class for each of its values or intervals."
    predictor = Rule
    tasks = ("classification",)

    min_bucket: int = option(
        6, "the fewest rows of its own class that an interval needs", low=1, high=10**9
    )
    compat: str = compat_option("gives unseen values the first class, not the most frequent")

    def complexity(self) -> float:
        return -self.min_bucket

    def fit(self, data: Dataset, context: Context) -> Rule:
        data = data.labelled()
        if self.compat != "weka":
            return self._best_rule(levelled(data))
        rule = self._best_rule(data)
        if rule.attribute is None:
            return rule
        return replace(rule, labels=unseen_as_first(rule.labels, data, rule.attribute), default=0)

    def _best_rule(self, data: Dataset) -> Rule:
        """Of each attribute's rule, the one that gets the most weight right."""
        classes, totals = data.target.astype(np.int32), data.class_weights()
        majority = int(totals.argmax())
        apply = parallel_stream if len(data) > _THREADED_ROWS else map
        rules = apply(lambda j: self._rule(data, classes, j, majority), data.feature_indices)
        correct, total = float(totals[majority]), float(data.weights.sum())
        constant = Rule(None, None, classes[:0].copy(), None, majority, len(totals), correct, total)
        return max(filter(None, rules), key=lambda rule: rule.correct, default=constant)

    def _rule(self, data: Dataset, classes: Ints, index: int, default: int) -> Rule | None:
        """The majority class for each of an attribute's values, or each of its intervals."""
        attribute, count = data.attributes[index], len(data.class_attribute.values)
        values, weights = data.column(index), data.weights
        absent = np.isnan(values)
        without = np.bincount(classes[absent], weights[absent], count)
        if absent.any():
            values, classes, weights = values[~absent], classes[~absent], weights[~absent]
        if attribute.is_number and not len(values):
            return None
        few = attribute.is_nominal and len(attribute.values) <= 2**16
        order = values.astype(np.uint16).argsort(kind="stable") if few else values.argsort()
        values = values[order]
        ends, labels = np.empty((2, len(values)), np.int32)
        rows, scratch = (values, classes[order], weights[order]), np.zeros((2, count))
        found, correct = fill_buckets(
            *rows, attribute.is_number, self.min_bucket, scratch, ends, labels
        )
        ends, labels, cuts = ends[:found], labels[:found].copy(), None
        if attribute.is_number:
            below, above = values[ends[:-1] - 1], values[ends[:-1]]
            middles = below / 2 + above / 2
            cuts = np.where(middles > below, middles, above)
        else:
            by_value = np.full(len(attribute.values), default, np.int32)
            by_value[values[ends - 1].astype(np.intp)] = labels
            labels = by_value
        missing = int(without.argmax()) if absent.any() else None
        correct, total = float(correct + without.max()), float(data.weights.sum())
        return Rule(index, cuts, labels, missing, default, count, correct, total)
