"""A classifier as it was asked for, with those nested in it, and what its printer may look at."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset, Task
from mlcli.core.learner import Learner, Schema
from mlcli.learners.pipeline import Chain, Fitted, Pipeline
from mlcli.model.decision import Costs, Decision
from mlcli.model.recipe import Recipe
from mlcli.weka.filters import by_position, on_columns
from mlcli.weka.flags import Flags, join_words
from mlcli.weka.scheme import Options

if TYPE_CHECKING:
    from mlcli.weka.declaration import Classifier


@dataclass(frozen=True, eq=False)
class Setup:
    """A recipe that has yet to meet its data.

    `read` is what its `flags` were read as, and `held` has the classifiers that each flag names.
    """

    kind: "Classifier"
    pipeline: Pipeline
    seed: int = 1
    flags: Flags = field(default_factory=lambda: Flags(""))
    read: Options = field(default_factory=dict)
    held: Mapping[str, tuple["Setup", ...]] = field(default_factory=dict)
    costs: Floats | None = None
    reweight: bool = False
    reseeds: bool = False
    """A FilteredClassifier that derives seeds, and so is the native `filtered`."""

    @property
    def learner(self) -> Learner:
        return self.pipeline.learner

    @property
    def inner(self) -> "Setup":
        return self.held["-W"][0]

    @property
    def core(self) -> "Setup":
        """The classifier inside any wrappers."""
        return self if self.kind.recipe else self.inner.core

    @property
    def draws(self) -> bool:
        """Whether it has a use for its seed."""
        if not (self.kind.recipe or self.reseeds):
            return self.inner.draws
        return any("seed" in flag.controls for flag in self.kind.flags)

    @property
    def keeps_seed(self) -> bool:
        wraps = not (self.kind.recipe or self.reseeds)
        return self.kind.keeps_seed or (wraps and self.inner.keeps_seed)

    @property
    def tasks(self) -> set[Task]:
        """The kinds of class that WEKA's own checks allow, where the native ones allow more."""
        if self.kind.only_labels or self.kind.only_numbers:
            return {"classification" if self.kind.only_labels else "regression"}
        both: set[Task] = {"classification", "regression"}
        return both.intersection(*(each.tasks for held in self.held.values() for each in held))

    def recipe(self, data: Dataset) -> Recipe:
        decision = Decision()
        if self.costs is not None:
            from mlcli.weka.costs import costs_for

            decision = Decision(costs_for(self.costs, data.class_attribute), None, self.reweight)
        filters = tuple(on_columns(step, data.names) for step in self.pipeline.filters)
        ranges = {
            name: by_position(str(columns), data.names)
            for name, columns in self.learner.options().items()
            if columns and name.endswith(".columns")
        }
        return Recipe(self.learner.with_options(ranges), filters, decision, literal=True)

    def words(self) -> list[str]:
        """The flags as WEKA lists them, defaults and all."""
        options = {**self.read, **self.pipeline.options(), "seed": self.seed}
        words, nested = [], []
        for flag in self.kind.all_flags:
            words += flag.spell(options)
            for each in self.held.get(flag.name, ()):
                if flag.name == "-W":
                    nested = each.words()
                words += [flag.name, each.kind.name if flag.name == "-W" else each.command()]
        return [*words, "--", *nested] if nested else words

    def command(self) -> str:
        return f"{self.kind.name} {join_words(self.words())}"


@dataclass(frozen=True, eq=False)
class View:
    """A fitted classifier in its place. `given` are the columns that reach its filters.

    The `training` rows are there only for the outermost classifier, and not under `-l`.
    """

    setup: Setup
    fitted: Fitted
    given: Dataset
    relation: str
    training: Dataset | None = None
    costs: Costs | None = None

    @property
    def schema(self) -> Schema:
        """The columns as the predictor sees them, with the class last."""
        return self.fitted.chain.filtered(self.given).attributes

    @property
    def flags(self) -> Flags:
        return self.setup.flags

    @property
    def decimals(self) -> int:
        return self.flags.number("-num-decimal-places", self.setup.kind.decimals)

    def text(self) -> str:
        return self.setup.kind.printer(self.fitted.learner, self.fitted.predictor, self)

    def member(self, setup: Setup, fitted: Fitted, schema: Schema | None = None) -> str:
        """The text of a classifier that this one holds, which by default sees the same columns."""
        return self.into(setup, fitted, schema).text()

    def into(self, setup: Setup, fitted: Fitted, schema: Schema | None = None) -> "View":
        return View(setup, fitted, blank(schema or self.schema), self.relation)

    def members(self, flag: str, fitted: Sequence[Fitted], reseeded: bool = False) -> list[str]:
        """The texts of the classifiers of `flag`. A single one stands for every member."""
        from mlcli.learners.ensembles.weka_samples import member_seeds

        seeds = member_seeds(self.setup.seed, len(fitted))
        return [
            self.member(replace(own, seed=seed) if reseeded and not own.keeps_seed else own, each)
            for own, each, seed in zip(cycle(self.setup.held[flag]), fitted, seeds)
        ]

    def trained(self) -> Setup:
        listed = self.setup.kind.after_training
        return listed(self.fitted.predictor, self) if listed else self.setup

    def drawn(self) -> str:
        assert self.setup.kind.graph is not None
        return self.setup.kind.graph(self.fitted.learner, self.fitted.predictor, self)

    def unwrapped(self) -> "View":
        """What the classifier has inside a wrapper that leaves the model as it is."""
        return replace(self, setup=self.setup.inner)

    def past_filters(self, count: int) -> "View":
        """What the classifier behind the first `count` native filters has."""
        chain, given = self.fitted.chain, self.given
        fitted = replace(self.fitted, chain=Chain(chain.filters[count:], chain.transforms[count:]))
        for transform in chain.transforms[:count]:
            given = transform.apply(given)
        return View(self.setup.inner, fitted, given, self.relation)


def blank(schema: Schema) -> Dataset:
    return Dataset(schema, np.empty((len(schema), 0)), class_index=len(schema) - 1)
