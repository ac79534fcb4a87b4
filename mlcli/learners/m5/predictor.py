"""A fitted model tree, or list of model rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.digits import how_many
from mlcli.core.errors import require
from mlcli.core.learner import Predictor, Schema
from mlcli.core.rules import Condition, Conjunction, Rule, RuleSet
from mlcli.core.threads import blocks, parallel_map
from mlcli.learners.linear.equations import Equations
from mlcli.learners.m5.inputs import column_attributes, columns_of, scaled, values_of
from mlcli.learners.rules.match_kernel import Matcher
from mlcli.learners.rules.premises import ABOVE, Premise, Premises, Test
from mlcli.learners.sums.reasons import joined, signed
from mlcli.learners.tree.outline import MOST_INDENTS

_CELLS_PER_TASK = 500_000


@dataclass(frozen=True, eq=False)
class FittedM5(Predictor):
    """A rule for each leaf, from left to right, or an `ordered` list. The first that holds decides.

    The `premises` test the columns of the `equations`. Each rule took rows of some `weights`, on
    which its unsmoothed RMSE was `errors` times the class's deviation (-1 if there was none).
    """

    premises: Premises
    equations: Equations
    weights: Floats
    errors: Floats
    ordered: bool

    def _answers(self, data: Dataset) -> tuple[Ints, Floats]:
        """Each row's rule and prediction."""
        fired, out = np.empty(len(data), np.int32), np.empty(len(data))
        coefficients = self.equations.coefficients

        def answer(block: slice) -> None:
            rows = np.arange(block.start, block.stop, dtype=np.int32)
            cells = columns_of(self.equations, data.take(rows))
            found, _ = Matcher(self.premises, cells).first(rows - block.start)
            fired[block] = found = np.minimum(found, self.size - 1)
            out[block] = self.equations.intercepts[found]
            with np.errstate(all="ignore"):
                for column, values in enumerate(scaled(self.equations, cells)):
                    own = coefficients[found, column]
                    out[block] += np.where(own, own * values, 0)

        width = coefficients.shape[1] + len(data.attributes)
        parallel_map(answer, blocks(len(data), 1 + _CELLS_PER_TASK // width))
        return fired, out

    def predict(self, data: Dataset) -> Floats:
        return self._answers(data)[1]

    def check(self, schema: Schema) -> None:
        require(schema[-1].is_number, "a model tree needs a numeric class")
        require(self.weights.ndim == 1, "the rules do not fit their equations")
        self.equations.check(schema, len(self.weights))
        self.premises.check(column_attributes(self.equations, schema))
        require(
            self.equations.terms.are_plain
            and self.equations.indicators.ordered
            and self.weights.shape == self.errors.shape == (self.size,)
            and np.isfinite([self.weights, self.errors]).all()
            and (self.premises.sign <= ABOVE).all(),
            "the rules do not fit their equations",
        )

    def branches(self) -> Iterator[tuple[int, int, Test, bool]]:
        """A tree's branches, depth first: a rule below it, its depth and test, and if it ends."""
        earlier: Premise = []
        for rule, premise in enumerate(self.premises):
            pairs = zip(premise, earlier, strict=False)
            for depth in range(
                len([*takewhile(lambda two: two[0] == two[1], pairs)]), len(premise)
            ):
                yield rule, depth, premise[depth], depth == len(premise) - 1
            earlier = premise

    def _phrases(self, premise: Premise, conditions: list[Condition], schema: Schema) -> list[str]:
        """Tests on indicators become the values that pass them."""
        numbers, allowed = len(self.equations.terms), dict[int, set[int]]()
        for test in premise:
            if test.attribute >= numbers:
                index, ones = values_of(self.equations.indicators, test.attribute - numbers)
                values = allowed.get(index, set(range(len(schema[index].values))))
                allowed[index] = values & ones if test.sign == ABOVE else values - ones
        both = zip(premise, conditions, strict=True)
        phrases = [*Conjunction(each for test, each in both if test.attribute < numbers).phrases()]
        for index, values in allowed.items():
            labels = ", ".join(schema[index].values[value] for value in sorted(values))
            outcome = f"= {labels}" if len(values) == 1 else f"in {{{labels}}}"
            phrases.append(f"{schema[index].name} {outcome}")
        return phrases

    def _sums(self, schema: Schema) -> Iterator[str]:
        """The right side of each equation."""
        equations = self.equations
        names, order = equations.factor_names(schema), equations.order()
        sizes, details = equations.sizes().tolist(), equations.resolutions().tolist()
        for intercept, row, detail in zip(*equations.tidied(), details, strict=True):
            used = order[row[order] != 0].tolist()
            parts = [f"{signed(row[j], detail, sizes[j])} * {names[j]}" for j in used]
            yield joined([*parts, signed(intercept, detail)])

    def _conditions(self, schema: Schema) -> Iterator[list[Condition]]:
        return self.premises.conditions(column_attributes(self.equations, schema))

    def rules(self, schema: Schema) -> RuleSet:
        parts = self.premises, self._conditions(schema), self._sums(schema), self.weights.tolist()
        rules = [
            Rule(tuple(self._phrases(premise, conditions, schema)), equation, weight)
            for premise, conditions, equation, weight in zip(*parts, strict=True)
        ]
        return RuleSet(schema[-1].name, rules, float(self.weights.sum()), self.ordered)

    def describe(self, schema: Schema) -> Iterator[str]:
        rules = self.rules(schema)
        if self.ordered or self.size == 1:
            yield from RuleSet(rules.target, rules.rules, rules.total, ordered=True).lines()
            return
        conditions = list(self._conditions(schema))
        for rule, depth, test, ends in self.branches():
            (phrase,) = self._phrases([test], [conditions[rule][depth]], schema)
            end = f": equation {rule + 1} ({rules.rules[rule].support()})" * ends
            yield f"{'|   ' * min(depth, MOST_INDENTS)}{phrase}{end}"
        yield ""
        for number, each in enumerate(rules.rules, 1):
            yield f"{number}: {rules.target} = {each.answer}"

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        return self.rules(schema).reasons(self._answers(data)[0].tolist())

    def summary(self, schema: Schema) -> str:
        count = int(np.count_nonzero(self.equations.coefficients)) + self.size
        ends = (
            how_many(self.size, "rule") if self.ordered else how_many(self.size, "leaf", "leaves")
        )
        return f"{ends}, {how_many(count, 'coefficient')}"

    @property
    def size(self) -> int:
        return len(self.premises)

    def work_per_row(self) -> int:
        return len(self.premises.sign) + int(self.equations.coefficients.shape[1])
