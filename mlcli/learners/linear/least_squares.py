"""Linear and polynomial regression."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcli.core.arrays import Bools, Floats, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.digits import how_many
from mlcli.core.errors import UsageError, require
from mlcli.core.learner import Context, Learner, Predictor, Schema, tfidf_words
from mlcli.core.options import OptionValue, option
from mlcli.core.rounding import levelled
from mlcli.learners.linear import selection
from mlcli.learners.linear.codings import Coding, ReferenceCoding
from mlcli.learners.linear.design import checked_moments, design
from mlcli.learners.linear.equations import Equations
from mlcli.learners.linear.explanation import Explainer
from mlcli.learners.linear.linear_weka import OrderedCoding
from mlcli.learners.linear.solvers import Problem
from mlcli.learners.linear.terms import MAX_DEGREE, sample_weight
from mlcli.learners.refits import with_refits
from mlcli.learners.sums.blocks import each_block

_MOST_CLOSED_COLUMNS = 2_000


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
        return how_many(self.size, "coefficient")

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
    ridge: float | str = option(
        "auto",
        "penalty on the squared coefficients of standardised terms; auto is 0, or 1 with words",
        low=0,
        choices=("auto",),
    )
    lasso: float = option(
        0.0, "penalty on the coefficients' sizes, which makes some of them zero", low=0, high=1e100
    )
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

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lasso and self._selects:
            raise UsageError(
                "lasso chooses terms itself, so it takes no selection or drop_collinear"
            )

    def word_options(self) -> dict[str, OptionValue]:
        return tfidf_words()

    def complexity(self) -> float:
        return self.degree + 1 / (
            1 + self.lasso + (0 if self.ridge == "auto" else float(self.ridge))
        )

    @property
    def _selects(self) -> bool:
        return self.selection != "none" or self.drop_collinear

    def _ridge_for(self, data: Dataset) -> float:
        """`ridge`, where auto is 1 for words: without a penalty a fit would memorise the texts."""
        if self.ridge != "auto":
            return float(self.ridge)
        return float(not self.lasso and any(each.is_word for each in data.attributes))

    def _problem(self, data: Dataset, ridge: float) -> tuple[Problem, float, float]:
        """Least squares for the standardised class, with the mean and deviation that restore it."""
        data, is_penalised = levelled(data.labelled()), bool(ridge or self.lasso)
        only_class = data.with_columns([data.class_attribute], data.target[None], 0)
        target = checked_moments(only_class, np.zeros(1, np.int32))
        # A penalty must treat all values alike; without one, a column for each is one too many.
        coding = Coding if is_penalised else ReferenceCoding
        columns = design(
            data,
            OrderedCoding if self.coding == "ordered" else coding,
            self.degree,
            centred=self._selects or is_penalised,
            # Selection compares standardised coefficients. So does WEKA, whose coding is `ordered`.
            raw_words=self.coding == "indicator" and self.degree == 1 and not self._selects,
        )
        mean = target.means.item()
        unit = target.deviations.item() * math.sqrt(target.weights.item() / sample_weight(data))
        scaled = (columns.target - mean - target.remainders.item()) / (unit or 1)
        return Problem(columns, scaled), mean, unit

    def fit(self, data: Dataset, context: Context) -> Regression:
        ridge = self._ridge_for(data)
        problem, mean, unit = self._problem(data, ridge)
        if self._selects:
            kept, solution = selection.select(problem, ridge, self.selection, self.drop_collinear)
        elif self.lasso:
            from mlcli.learners.linear.lasso import least_squares_lasso

            solution = least_squares_lasso(problem, self.lasso / (unit or 1), ridge)
            kept = solution != 0
        else:
            kept, solution = problem.scales > 0, problem.solve(ridge)
        with np.errstate(all="ignore"):
            coefficients = (solution * problem.scales * unit)[None]
            return Regression(problem.design.equations(coefficients, np.array([mean])), kept)

    def leave_one_out(self, data: Dataset, context: Context) -> Floats | None:
        """In closed form, where the row that is left out has no say in what the columns are."""
        from mlcli.learners.linear.left_out import by_downdating, by_leverages

        ridge, labelled = self._ridge_for(data), data.labelled()
        if not self._has_fixed_columns(labelled, ridge):
            return None
        problem, mean, unit = self._problem(labelled, ridge)
        if problem.design.width > min(len(labelled) - 3, _MOST_CLOSED_COLUMNS):
            return None
        scaled = by_downdating(problem, ridge) if ridge else by_leverages(problem)
        if scaled is None:
            return None
        is_labelled, output = data.is_labelled(), np.empty(len(data))
        output[is_labelled] = mean + unit * scaled
        if not is_labelled.all():
            others = data.take(row_numbers(~is_labelled))
            output[~is_labelled] = self.fit(labelled, context).predict(others)
        return with_refits(output, row_numbers(np.isnan(output)), self, data, context)

    def _has_fixed_columns(self, data: Dataset, ridge: float) -> bool:
        """Whether leaving out a row leaves the columns as they are.

        Not so if columns are chosen, or if a mean stands in for a missing cell.
        """
        if self._selects or self.lasso or len(data.attributes) > _MOST_CLOSED_COLUMNS:
            return False
        is_plain = self.degree == 1 and self.coding == "indicator" and (data.weights == 1).all()
        if ridge and (not is_plain or any(each.is_word for each in data.attributes)):
            return False
        return not any(np.isnan(data.column(index)).any() for index in data.feature_indices)
