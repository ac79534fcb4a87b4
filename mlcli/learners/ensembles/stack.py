"""Stacked generalisation (Wolpert, 1992): a learner learns from the members' answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.folds import Fold, folds, most_folds
from mlcli.core.learner import Context, Schema
from mlcli.core.options import compat_option, option
from mlcli.core.progress import tracked
from mlcli.core.threads import parallel_stream
from mlcli.learners.composite import Composite, member, members
from mlcli.learners.ensembles.ensemble import Ensemble
from mlcli.learners.ensembles.vote import Pooled
from mlcli.learners.pipeline import Fitted, Pipeline


def _answer_schema(names: Sequence[str], target: Attribute) -> Schema:
    """An attribute per member and label, such as `2.knn=yes`, and then the class."""
    endings = [f"={label}" for label in target.values] or [""]
    answers = (f"{n}.{name}{ending}" for n, name in enumerate(names, 1) for ending in endings)
    return (*map(Attribute, answers), target)


def _answer_table(names: Sequence[str], answers: Floats, data: Dataset) -> Dataset:
    """The rows of `data`, described by the members' `answers` to them."""
    labels = (len(answers) // len(names)) * data.class_attribute.is_nominal
    known = Attribute("", "nominal", data.class_attribute.values[:labels])
    schema = (*_answer_schema(names, known)[:-1], data.class_attribute)
    return data.with_columns(schema, np.vstack([answers, data.target]), -1)


def _answers(fitted: Sequence[Fitted], data: Dataset) -> Floats:
    return np.vstack([each.predict(data).T for each in fitted])


@dataclass(frozen=True, eq=False)
class Stacked(Ensemble):
    """With too few rows to hold any out, there is no `combiner`, and the members are averaged."""

    combiner: Fitted | None

    def predict(self, data: Dataset) -> Floats:
        if self.combiner is None:
            return Pooled(self.members, "mean").predict(data)
        answers = _answer_table(self._names(), _answers(self.members, data), data)
        return self.combiner.predict(answers)

    def check(self, schema: Schema) -> None:
        super().check(schema)
        if self.combiner:
            self.combiner.check(_answer_schema(self._names(), schema[-1]))

    def describe(self, schema: Schema) -> Iterator[str]:
        if self.combiner:
            yield f"From the members' answers: {self.combiner.pipeline.spec()}"
            lines = self.combiner.describe(_answer_schema(self._names(), schema[-1]))
            yield from (f"    {line}".rstrip() for line in lines)
        yield from super().describe(schema)

    def summary(self, schema: Schema) -> str:
        combiner = self.combiner.learner.name if self.combiner else "the mean"
        return f"{combiner} over {super().summary(schema)}"

    def work_per_row(self) -> int:
        return super().work_per_row() + (self.combiner.work_per_row() if self.combiner else 0)

    def _names(self) -> list[str]:
        return [each.learner.name for each in self.members]


@dataclass(frozen=True)
class Stack(Composite):
    name = "stack"
    bias = "How far to trust each member can be learnt from its answers on rows that it never saw."
    parameters = "The members, and a model of the class given their answers."
    predictor = Stacked
    # The members' answers are nearly collinear, so an unpenalised model would chase their noise.
    member_defaults = {"logistic": "logistic:ridge=1"}  # noqa: RUF012

    of: tuple[Pipeline, ...] = members(
        "tree+bayes+knn", "The members; by default linear stands in for bayes on a numeric class"
    )
    base: Pipeline = member(
        "logistic", "Learns from the members' answers; by default linear for a numeric class"
    )
    folds: int = option(5, "The folds that give those answers", low=2, high=1000)
    compat: str = compat_option("fits the members to the rows in the order of the folds")

    def fits_per_member(self) -> int:
        return self.folds + 1

    def fit(self, data: Dataset, context: Context) -> Stacked:
        data, context = data.labelled(), Context(context.seed)
        self.prepare(data)
        combiner = None
        if (count := min(self.folds, most_folds(data))) > 1:
            divided = list(folds(data, count, context.seed))
            tested = data.take(np.concatenate([test for _, test in divided]))
            answers = self._out_of_fold(data, divided, context)
            names = [each.learner.name for each in self.of]
            combiner = self.base.fit(_answer_table(names, answers, tested), context)
            if self.compat == "weka":
                data = tested
        return Stacked(tuple(each.fit(data, context) for each in self.of), combiner)

    def _out_of_fold(self, data: Dataset, divided: list[Fold], context: Context) -> Floats:
        """Each row, as answered by members that were fitted without it and its group."""

        def answer(fold: Fold) -> Floats:
            train, test = map(data.take, fold)
            return _answers([each.fit(train, context) for each in self.of], test)

        return np.hstack(list(tracked(parallel_stream(answer, divided), len(divided), "folds")))
