"""What logistic regression and the perceptron learn: a linear score for each class."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints, are_ascending_places, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.digits import VISIBLE_SHARE, how_many, number_text
from mlcli.core.errors import require
from mlcli.core.learner import Predictor, Schema
from mlcli.learners.linear.design import Design
from mlcli.learners.linear.equations import Equations
from mlcli.learners.linear.explanation import Explainer
from mlcli.learners.sums.blocks import each_block, write_probabilities
from mlcli.learners.sums.reasons import joined, signed

MAX_COEFFICIENTS = 5_000_000
_MOST_CLASSES_WITH_BOUNDARIES = 6


def classes(design: Design) -> tuple[Ints, Ints]:
    """The labels that occur, and each row's position among them."""
    target = design.target.astype(np.int32)
    occurs = np.bincount(target) > 0
    labels = row_numbers(occurs)
    if len(labels) * design.width > MAX_COEFFICIENTS:
        raise design.data.error(
            f"{len(labels):,} classes and {design.width:,} columns need "
            f"{len(labels) * design.width:,} coefficients; the limit is {MAX_COEFFICIENTS:,}, "
            "so leave out attributes with many values"
        )
    return labels, target if occurs.all() else (occurs.cumsum(dtype=np.int32) - 1)[target]


@dataclass(frozen=True, eq=False)
class LinearClassifier(Predictor):
    """An equation for each of `labels`; if there is one fewer, the last label scores zero.

    The highest score wins outright, or with `soft` the scores are log-odds.
    """

    equations: Equations
    labels: Ints
    declared_labels: int
    soft: bool

    def predict(self, data: Dataset) -> Floats:
        scorer = self.equations.scorer(data)
        out = np.zeros((len(data), self.declared_labels))

        def work(rows: slice) -> None:
            found = scorer.scores(rows)
            scores = found
            if len(found) < len(self.labels):
                scores = np.vstack([found, np.zeros(found.shape[1])])
            if not self.soft:
                best = scores[0] < scores[1] if len(scores) == 2 else scores.argmax(axis=0)
                out[np.arange(rows.start, rows.stop), self.labels.take(best)] = 1
                return
            if len(self.labels) < self.declared_labels or self._is_reversed:
                found, scores = scores, np.full((self.declared_labels, found.shape[1]), -np.inf)
                scores[self.labels] = found
            write_probabilities(scores, out[rows])

        each_block(work, len(data), self.equations.compact_width)
        return out

    def check(self, schema: Schema) -> None:
        labels = self.labels
        require(
            schema[-1].is_nominal
            and self.declared_labels == len(schema[-1].values)
            and are_ascending_places(labels, self.declared_labels)
            and len(labels),
            "the labels do not fit the class",
        )
        self.equations.check(schema, len(labels) - (self.equations.intercepts.size < len(labels)))

    def stated_for(self, positive: int | None) -> Self:
        """The log-odds of two classes are those of the positive one, whichever came first."""
        equations = self.equations
        is_pair = self.soft and len(self.labels) == 2 and len(equations.intercepts) == 1
        if not is_pair or self.labels[1] != positive:
            return self
        negated = replace(
            equations, coefficients=0 - equations.coefficients, intercepts=0 - equations.intercepts
        )
        return replace(self, equations=negated, labels=self.labels[::-1])

    @property
    def _is_reversed(self) -> bool:
        return bool(self.labels[0] > self.labels[-1])

    def describe(self, schema: Schema) -> Iterator[str]:
        names = self._names(schema)
        if len(names) == 1:
            yield f"{schema[-1].name} = {names[0]}"
            return
        count = len(self.equations.intercepts)
        # A lasso leaves columns out by making their coefficients zero.
        shown = np.count_nonzero(self.equations.coefficients, axis=0) >= self.soft
        if count == 1:
            yield from self.equations.lines(schema, ["score"], shown)
            # A tie goes to the label that is declared first.
            side = "above" if self._is_reversed else "at least"
            rule = f"{names[0]} if the score is {side} 0, otherwise {names[1]}"
            yield rule + f"; P({names[0]}) = 1 / (1 + exp(-score))" * self.soft
            yield from self._odds_ratios(schema, shown) if self.soft else ()
        else:
            yield from self.equations.lines(
                schema, [f"score({name})" for name in names[:count]], shown
            )
            yield from (f"score({name}) = 0" for name in names[count:])
            yield "the highest score wins" + "; P is proportional to exp(score)" * self.soft
        for place, name in enumerate(names if count == 1 else names[:count]):
            equation, sign = (place, 1) if place < count else (0, -1)
            head = f"Most telling for {name} (coefficients):"
            yield from self.equations.telling_words(schema, equation, head, sign)
        yield from self._boundaries(schema)

    def parameters(self, schema: Schema) -> dict[str, Any]:
        """An equation for each label that has a score; a label without one scores 0."""
        scored = zip(self._names(schema), self.equations.in_full(schema), strict=False)
        return {"equations": [{"label": label} | equation for label, equation in scored]}

    def summary(self, schema: Schema) -> str:
        if len(self.labels) == 1:
            return f"always {self._names(schema)[0]}"
        count = self.equations.coefficients.size + len(self.equations.intercepts)
        return how_many(count, "coefficient")

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        names, count = self._names(schema), len(self.equations.intercepts)
        if len(names) == 1:
            return ["the only class of the training rows"] * len(data)
        best = self.predict(data)[:, self.labels].argmax(axis=1)
        sums = Explainer(self.equations, data, schema).lines(np.minimum(best, count - 1))
        if count == 1:
            return [f"score for {names[0]} against {names[1]}: {each}" for each in sums]
        return [
            f"score({names[label]}): {each if label < count else '0; no other is above 0'}"
            for label, each in zip(best.tolist(), sums, strict=True)
        ]

    @property
    def size(self) -> int:
        return max(1, self.equations.coefficients.size + len(self.equations.intercepts))

    def work_per_row(self) -> int:
        return self.declared_labels * max(1, self.equations.compact_width - len(self.labels) + 1)

    def _names(self, schema: Schema) -> list[str]:
        return [schema[-1].values[label] for label in self.labels]

    def _odds_ratios(self, schema: Schema, shown: Bools) -> Iterator[str]:
        """exp(coefficient) for each column but the words, which have a list of their own."""
        order, names = self.equations.order(), self.equations.names(schema)
        columns = order[(shown & ~self.equations.word_columns(schema))[order]]
        if len(columns):
            yield f"odds ratios for {self._names(schema)[0]}, per unit of each column:"
        with np.errstate(over="ignore"):
            ratios = np.exp(self.equations.tidied()[1][0]).tolist()
        for column in columns:
            ratio = ratios[column]
            yield f"{number_text(ratio, abs(ratio - 1) / 10):>13}  {names[column]}"

    def _boundaries(self, schema: Schema) -> Iterator[str]:
        """In the plane, the line along which two classes score the same."""
        names = self._names(schema)
        if self.equations.coefficients.shape[1] != 2 or len(names) > _MOST_CLASSES_WITH_BOUNDARIES:
            return
        x, y = self.equations.names(schema)
        intercepts, slopes = self.equations.tidied()
        scores = np.vstack([np.column_stack([slopes, intercepts]), np.zeros(3)])
        x_size = float(self.equations.sizes()[0])
        x_detail, y_detail = (VISIBLE_SHARE / np.append(self.equations.terms.scales, [1, 1]))[:2]
        for first, second in zip(*np.triu_indices(len(names), 1), strict=True):
            a, b, c = (scores[first] - scores[second]).tolist()
            if b:
                detail = y_detail + abs(a / b) * x_detail
                slope = f"{signed(-a / b, detail, x_size)} * {x}"
                line = f"{y} = {joined([slope, signed(-c / b, detail)])}"
                side = "above" if b > 0 else "below"
            elif a:
                line = f"{x} = {joined([signed(-c / a, x_detail)])}"
                side = "to the right" if a > 0 else "to the left"
            else:
                continue
            pair = f"{names[first]} and {names[second]}"
            yield f"boundary between {pair}: {line} ({names[first]} {side})"
