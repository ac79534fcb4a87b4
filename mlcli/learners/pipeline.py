"""A learner with filters of its own. A whole model is one, and so is each member of an ensemble."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, require, suggestion
from mlcli.core.filter import Filter, Transform
from mlcli.core.learner import Context, Learner, Predictor, Schema
from mlcli.core.limits import MAX_FILTERS
from mlcli.core.options import (
    Configurable,
    OptionValue,
    join_spec,
    plus_list,
    prefixed,
    split_spec,
    under,
)
from mlcli.filters.catalogue import FILTERS
from mlcli.learners.catalogue import LEARNERS
from mlcli.learners.texts import steps_for_strings


@dataclass(frozen=True)
class Chain:
    """Filters, each with the transform that it learnt."""

    filters: tuple[Filter, ...]
    transforms: tuple[Transform, ...]

    def filtered(self, data: Dataset) -> Dataset:
        """The rows as the predictor sees them. Every row stays, whatever training did to rows."""
        for transform in self.transforms:
            data = transform.apply(data)
        return data.class_last()

    def restored(self, output: Floats) -> Floats:
        """A predictor's answers in the units that the class had before the filters."""
        for transform in reversed(self.transforms):
            output = transform.restore(output)
        return output

    def units(self, target: Attribute) -> str:
        """The end of any text with the predictor's own figures, if they are in other units."""
        formula = target.name
        for transform in self.transforms:
            formula = transform.class_formula(formula)
        return "" if formula == target.name else f", for {formula}"

    def schema_after(self, schema: Schema) -> Schema:
        if not self.transforms:
            return schema
        return self.filtered(Dataset(schema, np.empty((len(schema), 0)))).attributes

    def remarks(self) -> Iterator[str]:
        return (line for transform in self.transforms for line in transform.remarks())


@dataclass(frozen=True, eq=False)
class Fitted(Predictor):
    """What a pipeline has learnt. As a field of another predictor, it is saved and checked too."""

    chain: Chain
    learner: Learner
    predictor: Predictor

    def predict(self, data: Dataset) -> Floats:
        return self.chain.restored(self.predictor.predict(self.chain.filtered(data)))

    def check(self, schema: Schema) -> None:
        inner = self.chain.schema_after(schema)
        require(inner[-1] == schema[-1], "the filters change the class")
        self.predictor.check(inner)

    def describe(self, schema: Schema) -> Iterator[str]:
        yield from self.chain.remarks()
        yield from self.predictor.describe(self.chain.schema_after(schema))

    def summary(self, schema: Schema) -> str:
        inner = self.chain.schema_after(schema)
        return self.predictor.summary(inner) + self.chain.units(inner[-1])

    @property
    def size(self) -> int:
        return self.predictor.size

    @property
    def filtering_work(self) -> int:
        """A filter costs about a step for each number and name that it holds."""
        fields = (held for each in self.chain.transforms for held in vars(each).values())
        return sum(
            np.size(held) if isinstance(held, np.ndarray) else _length(held) for held in fields
        )

    @property
    def pipeline(self) -> "Pipeline":
        return Pipeline(self.learner, self.chain.filters)

    def work_per_row(self) -> int:
        return self.predictor.work_per_row() + self.filtering_work


def _length(held: object) -> int:
    return len(held) if isinstance(held, tuple) else 1


@dataclass(frozen=True)
class Pipeline:
    """Its options are the learner's, `filters=a+b`, and each filter's after its name and a dot.

    A member with a `seed` of its own keeps it, whichever its ensemble offers.
    """

    learner: Learner
    filters: tuple[Filter, ...] = ()
    seed: int | None = None

    def __post_init__(self) -> None:
        if len(self.filters) > MAX_FILTERS:
            raise UsageError(f"that is too many filters; the limit is {MAX_FILTERS}")

    @staticmethod
    def parse(spec: "str | Learner | Pipeline") -> "Pipeline":
        """Read a text such as `bayes:filters=discretize+select,select.top=5`."""
        if not isinstance(spec, str):
            return spec if isinstance(spec, Pipeline) else Pipeline(spec)
        name, changes = split_spec(spec)
        return Pipeline(LEARNERS[name]()).with_options(changes)

    def fit(self, data: Dataset, context: Context) -> Fitted:
        """Learn from data whose class is last."""
        if self.seed is not None:
            context = replace(context, seed=self.seed)
        chain, ready = self.fit_filters(data, context.seed)
        learner = self.learner.for_task(ready.task)
        learner.check(ready)
        if context.validation is not None:
            context = replace(context, validation=chain.filtered(context.validation))
        return Fitted(chain, learner, learner.fit(ready, context))

    def fit_filters(self, data: Dataset, seed: int, literal: bool = False) -> tuple[Chain, Dataset]:
        """The fitted filters, and the training rows as they leave them.

        Unless `literal`, a step that takes no strings is given their words.
        """
        target, filters, transforms = data.class_attribute, [], []

        def steps() -> Iterator[Filter]:
            given: list[Filter | Learner] = [*self.filters, self.learner]
            for step in given:
                if not (literal or step.takes_strings):
                    yield from steps_for_strings(data, self.learner)
                if isinstance(step, Filter):
                    yield step.suiting(self.learner.word_options())

        for step in steps():
            filters.append(step)
            if (rows := step.training_rows(data, seed)) is not data and not len(rows.labelled()):
                raise data.error(f"{step.spec()} leaves no rows to learn from")
            data = rows
            transforms.append(step.fit(data))
            data = transforms[-1].apply(data)
            if data.class_index is None or data.class_attribute != target:
                raise UsageError(
                    f"{step.spec()} removes or changes the class {target.name!r}; "
                    "choose the class with -c and its type with --task"
                )
        return Chain(tuple(filters), tuple(transforms)), data.class_last()

    def prepare(self, data: Dataset) -> None:
        """Do once, for data about to be divided, the work that involves no learning."""
        filters = list(self.filters)
        if not filters and not self.learner.takes_strings:
            filters = steps_for_strings(data, self.learner, quietly=True)
        if filters:
            filters[0].prepare(data)
        elif data.class_index == len(data.attributes) - 1 and len(data):
            self.learner.prepare(data)

    def steps(self) -> dict[str, Configurable]:
        """The learner and the filters, each under the prefix of its options."""
        names = [step.name for step in self.filters]
        return {"": self.learner} | {
            f"{step.name}." if names.count(step.name) == 1 else f"filters.{number}.": step
            for number, step in enumerate(self.filters, 1)
        }

    def options(self) -> dict[str, OptionValue]:
        return self._filters_option() | prefixed(self.steps(), lambda step: step.options())

    def changes(self, start: "Pipeline") -> dict[str, OptionValue]:
        """The fewest options that make `start`, a bare learner of the same name, into this."""
        steps = {prefix: step for prefix, step in self.steps().items() if prefix}
        own = self.learner.changes(start.learner)
        return own | self._filters_option() | prefixed(steps, lambda step: step.changes())

    def files(self) -> dict[str, str]:
        return prefixed(self.steps(), lambda step: step.files())

    def idle_options(self) -> dict[str, str]:
        return prefixed(self.steps(), lambda step: step.idle_options())

    def column_lists(self) -> list[str]:
        return [listed for step in self.steps().values() for listed in step.column_lists()]

    def spec(self) -> str:
        return " -> ".join(step.spec() for step in (*self.filters, self.learner))

    def one_spec(self) -> str:
        """The text that `parse` reads back, with the filters as options."""
        return join_spec(self.learner.name, self.changes(Pipeline(type(self.learner)())))

    def with_options(self, changes: Mapping[str, OptionValue]) -> "Pipeline":
        changes = dict(changes)
        if "filters" in changes:
            listed = [name for name in plus_list(changes.pop("filters")) if name != "none"]
            filters = tuple(FILTERS[name]() for name in listed[: MAX_FILTERS + 1])
            return replace(self, filters=filters).with_options(changes)
        changes = {self.full_name(name): value for name, value in changes.items()}
        filters = tuple(
            step.with_options(under(prefix, changes))
            for prefix, step in zip([*self.steps()][1:], self.filters, strict=True)
        )
        own = {name: value for name, value in changes.items() if self._is_learners(name)}
        return replace(self, learner=self.learner.with_options(own), filters=filters)

    def full_name(self, name: str) -> str:
        """An option's name in `options`, from a spelling such as `knn.k`, or `top` for select's."""
        name = name.removeprefix(f"{self.learner.name}.")
        if name == "filters" or not self.filters or self._is_learners(name):
            return name
        owners = [
            prefix + short
            for number, (prefix, step) in enumerate(self.steps().items())
            for short in (step.options() if number else ())
            if name in (short, f"{step.name}.{short}", f"filters.{number}.{short}")
        ]
        if not owners:
            known = suggestion(name, self.options())
            raise UsageError(f"{self.spec()} has no option {name!r}; {known}")
        if len(owners) > 1:
            raise self.ambiguous(name, owners[0])
        return owners[0]

    def ambiguous(self, name: str, full_name: str) -> UsageError:
        return UsageError(
            f"{name!r} is an option of more than one step of {self.spec()}; write it as {full_name}"
        )

    def _is_learners(self, name: str) -> bool:
        first, dot, _ = name.partition(".")
        if dot and first in ("filters", *(step.name for step in self.filters)):
            return not self.filters
        return not self.filters or first in self.learner.__dataclass_fields__

    def _filters_option(self) -> dict[str, OptionValue]:
        return {"filters": "+".join(step.name for step in self.filters)} if self.filters else {}
