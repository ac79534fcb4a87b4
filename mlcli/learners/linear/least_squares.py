"""Linear and polynomial regression."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcli.core.arrays import Bools, Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Context, Learner, Predictor, Schema
from mlcli.core.options import option
from mlcli.core.rounding import levelled
from mlcli.learners.linear import selection
from mlcli.learners.linear.codings import Coding, ReferenceCoding
from mlcli.learners.linear.design import checked_moments, design
from mlcli.learners.linear.equations import Equations
from mlcli.learners.linear.explanation import Explainer
from mlcli.learners.linear.linear_weka import OrderedCoding
from mlcli.learners.linear.solvers import Problem
from mlcli.learners.linear.terms import MAX_DEGREE, sample_weight
from mlcli.learners.sums.blocks import each_block


@dataclass(frozen=True, eq=False)
class Regression(Predictor):
    """One equation. A column that is not `kept` was constant or left out, and has a zero."""

    equations: Equations
    kept: Bools

    def predict(self, data: Dataset) -> Floats:
        scorer, out = self.equations.scorer(data), np.empty(len(data))

        def work(rows: slice) -> None:
            out[rows] = scorer.scores(rows)[0]

        each_block(work, len(data), self.equations.compact_width)
        return out

    def check(self, schema: Schema) -> None:
        require(schema[-1].is_number, "a regression needs a numeric class")
        self.equations.check(schema, 1)
        require(
            self.kept.shape == self.equations.coefficients.shape[1:],
            "the columns kept do not fit the coefficients",
        )

    def describe(self, schema: Schema) -> Iterator[str]:
        yield from self.equations.lines(schema, [schema[-1].name], self.kept)
        for verb, sign in ("raise", 1), ("lower", -1):
            head = f"Words that {verb} {schema[-1].name} most (coefficients):"
            yield from self.equations.telling_words(schema, 0, head, sign)

    def parameters(self, schema: Schema) -> dict[str, Any]:
        (equation,) = self.equations.in_full(schema)
        return equation

    def summary(self, schema: Schema) -> str:
        return f"{self.size:,} coefficient{'s' * (self.size > 1)}"

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        return Explainer(self.equations, data, schema).lines(np.zeros(len(data), np.int64))

    @property
    def size(self) -> int:
        return int(self.kept.sum()) + 1

    def work_per_row(self) -> int:
        return self.equations.compact_width


@dataclass(frozen=True)
class Linear(Learner):
    name = "linear"
    bias = "The class is a weighted sum of the attributes, or of their products, plus noise."
    parameters = "A coefficient for each term, and an intercept."
    predictor = Regression
    tasks = ("regression",)
    takes_sparse = True

    degree: int = option(
        1, "the most numeric attributes multiplied in a term", low=1, high=MAX_DEGREE
    )
    ridge: float = option(0.0, "penalty on the squared coefficients of standardised terms", low=0)
    selection: str = option(
        "none",
        "drop terms while Akaike's criterion improves: the weakest (m5) or the best to lose",
        choices=("none", "m5", "greedy"),
        advanced=True,
    )
    drop_collinear: bool = option(
        False, "drop terms whose standardised coefficient is above 1.5", advanced=True
    )
    coding: str = option(
        "indicator",
        "a binary column per nominal value, or per cut in the values ordered by mean class",
        choices=("indicator", "ordered"),
        advanced=True,
    )

    def complexity(self) -> float:
        return self.degree + 1 / (1 + self.ridge)

    def _coding(self) -> type[Coding]:
        if self.coding == "ordered":
            return OrderedCoding
        # A penalty must treat all values alike; without one, a column for each is one too many.
        return Coding if self.ridge else ReferenceCoding

    def fit(self, data: Dataset, context: Context) -> Regression:
        data = levelled(data.labelled())
        only_class = data.with_columns([data.class_attribute], data.target[None], 0)
        target = checked_moments(only_class, np.zeros(1, np.int32))
        selecting = self.selection != "none" or self.drop_collinear
        # Selection compares standardised coefficients, and so does WEKA, whose coding is `ordered`.
        raw_words = self.coding == "indicator" and self.degree == 1 and not selecting
        centred = selecting or self.ridge > 0
        columns = design(data, self._coding(), self.degree, centred=centred, raw_words=raw_words)
        if selecting and columns.width > selection.MAX_COLUMNS:
            raise data.error(
                f"linear has {columns.width:,} terms to select from; the limit is "
                f"{selection.MAX_COLUMNS:,}, so set selection=none and drop_collinear=false"
            )
        mean = target.means[0]
        unit = target.deviations[0] * np.sqrt(target.weights[0] / sample_weight(data))
        scaled = (columns.target - mean - target.remainders[0]) / (unit[0] or 1)
        problem = Problem(columns, scaled)
        if selecting:
            kept, solution = selection.select(
                problem, self.ridge, self.selection, self.drop_collinear
            )
        else:
            kept, solution = problem.scales > 0, problem.solve(self.ridge)
        with np.errstate(all="ignore"):
            equations = columns.equations((solution * problem.scales * unit)[None], mean)
        return Regression(equations, kept)
