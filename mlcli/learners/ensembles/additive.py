"""Forward stagewise additive models: residual fitting for numbers, LogitBoost for classes.

Both are in Friedman, Hastie and Tibshirani, Additive logistic regression (2000).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset, Task
from mlcli.core.digits import cell_text
from mlcli.core.errors import require
from mlcli.core.learner import Context, Schema
from mlcli.core.limits import MAX_FITS
from mlcli.core.options import compat_option, option, preset
from mlcli.core.progress import tracked
from mlcli.learners.composite import Composite, member
from mlcli.learners.ensembles.adaboost import AdaBoost
from mlcli.learners.ensembles.ensemble import WEAK_STUMP, Ensemble, residual_of
from mlcli.learners.ensembles.weka_boosting import additive_regression, logit_boost
from mlcli.learners.pipeline import Pipeline
from mlcli.learners.sums.blocks import softmax

_NEGLIGIBLE = 1e-9
_ABSENT_CLASS_SHARE = 1e-12


def _width(classes: int) -> int:
    """The members per round. The second of two classes gets the opposite of the first's step."""
    return classes if classes > 2 else 1


def _step(answers: list[Floats], classes: int) -> Floats:
    """What a round adds to the `rows x scores` table, before the rate."""
    step = np.column_stack([answers[0], -answers[0]] if classes == 2 else answers)
    return (step - step.mean(1, keepdims=True)) * (classes - 1) / classes if classes else step


@dataclass(frozen=True, eq=False)
class Stages(Ensemble):
    """A score is its `start` plus `rate` times the members' answers. No `classes` for a number."""

    start: Floats
    rate: float
    classes: int

    def predict(self, data: Dataset) -> Floats:
        scores = self._scores(data)
        return softmax(scores) if self.classes else scores[:, 0]

    def _scores(self, data: Dataset) -> Floats:
        data = data.retargeted(residual_of(data.class_attribute), np.full(len(data), np.nan))
        scores, width = np.tile(self.start, (len(data), 1)), _width(self.classes)
        for first in range(0, len(self.members), width):
            answers = [each.predict(data) for each in self.members[first : first + width]]
            scores += self.rate * _step(answers, self.classes)
        return scores

    def member_schema(self, schema: Schema) -> Schema:
        return (*schema[:-1], residual_of(schema[-1]))

    def check(self, schema: Schema) -> None:
        require(
            self.classes == len(schema[-1].values)
            and self.start.shape == (self.classes or 1,)
            and np.isfinite([*self.start, self.rate]).all()
            and len(self.members) % _width(self.classes) == 0,
            "the rounds do not fit the class",
        )
        super().check(schema)

    def heading(self, number: int, schema: Schema) -> str:
        turn, label = divmod(number, _width(self.classes))
        return f"Round {turn + 1}" + (f", for {schema[-1].values[label]}" if self.classes else "")

    def describe(self, schema: Schema) -> Iterator[str]:
        start = "the log of its share" if self.classes else cell_text(schema[-1], self.start[0])
        subject = "A class's score" if self.classes else "The answer"
        yield f"{subject} starts at {start}; each round adds {self.rate:g} times its answer."
        yield from super().describe(schema)

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        gains = (self._scores(data) - self.start).tolist()
        names = schema[-1].values or [f"the mean of {cell_text(schema[-1], self.start[0])}"]
        return [
            "the rounds add "
            + ", ".join(f"{g:.4g} to {n}" for g, n in zip(row, names, strict=True))
            for row in gains
        ]


@dataclass(frozen=True)
class Additive(Composite):
    name = "additive"
    bias = "A sum of simple models, each fitted to what those before it left unexplained."
    parameters = "A starting score, and the members that are added to it."
    predictor = Stages
    member_defaults = WEAK_STUMP

    base: Pipeline = member("stump", "The learner that is fitted in each round, always to numbers")
    members: int = option(100, "The most rounds", low=1, high=MAX_FITS)
    rate: float = option(0.3, "The share of each member's answer that is added", above=0, high=2)
    max_response: float = option(
        3.0, "For classes, the largest working response", low=1, high=1e6, advanced=True
    )
    resample: bool = preset(AdaBoost, "resample", False)
    mass: float = preset(AdaBoost, "mass", 1.0)
    start: str = option(
        "priors", "Where classes' scores start", choices=("priors", "zero"), advanced=True
    )
    tolerance: float | None = option(
        None, "For classes, stop when the log loss changes by less", advanced=True
    )
    absolute: bool = option(False, "Start at the median, and stop by absolute error", advanced=True)
    compat: str = compat_option(
        "is LogitBoost, or AdditiveRegression, whose stop depends on the class's unit"
    )

    def idle_options(self) -> dict[str, str]:
        return super().idle_options() | self.weka_only(
            "resample", "mass", "start", "tolerance", "absolute"
        )

    def fits_per_member(self) -> int:
        return self.members

    def member_task(self, task: Task) -> Task:
        return "regression"

    def fit(self, data: Dataset, context: Context) -> Stages:
        data = data.labelled()
        classes, residual = len(data.class_attribute.values), residual_of(data.class_attribute)
        if self.compat == "weka":
            rounds = (
                logit_boost(self, data, context.seed)
                if classes
                else additive_regression(self, data)
            )
            return Stages(*rounds, self.rate, classes)
        start = self._start(data)
        scores, members, first_move = np.tile(start, (len(data), 1)), [], 0.0
        for turn in tracked(range(self.members), self.members, "rounds"):
            answers, current = [], softmax(scores) if classes else scores
            for column in range(_width(classes)):
                response, weights = self._response(data, current, column)
                lesson = data.retargeted(residual, response).reweighted(weights)
                members.append(self.base.fit(lesson, Context(context.seed + turn)))
                answers.append(members[-1].predict(lesson))
            step = _step(answers, classes)
            scores += self.rate * step
            # Judged against the first round, so that the unit of the class does not matter.
            first_move = first_move or np.abs(step).max()
            if np.abs(step).max() <= _NEGLIGIBLE * first_move:
                break
        return Stages(tuple(members), start, self.rate, classes)

    def _start(self, data: Dataset) -> Floats:
        """The mean, or the log of each class's share."""
        if data.task == "regression":
            return np.array([np.average(data.target, weights=data.weights)])
        shares = data.class_weights() / data.weights.sum()
        return np.asarray(np.log(np.maximum(shares, _ABSENT_CLASS_SHARE)))

    def _response(self, data: Dataset, current: Floats, column: int) -> tuple[Floats, Floats]:
        """What the next member is to predict, and the row weights.

        For a number, the residual. For a class, the Newton step z = (y - p) / (p (1 - p)), cut
        off at `max_response`, with the weight (y - p) / z.
        """
        if data.task == "regression":
            return data.target - current[:, 0], data.weights
        is_own, probability = data.target == column, current[:, column]
        right = np.where(is_own, probability, 1 - probability)
        size = 1 / np.maximum(right, 1 / self.max_response)
        weights = data.weights * np.maximum(1 - right, _ABSENT_CLASS_SHARE) / size
        return np.where(is_own, size, -size), weights * (data.weights.sum() / weights.sum())
