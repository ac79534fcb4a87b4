"""How a WEKA filter is declared, and one that was asked for with its flags."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.core.filter import Filter, Transform
from mlcli.filters.catalogue import FILTERS
from mlcli.weka.filters import filter_named
from mlcli.weka.flags import Flags, join_words, short_name, split_words
from mlcli.weka.scheme import Flag, Inert, Options, applied, arguments_of

Batch = list[Dataset]
"""The rows that a filter learns from, and then any that it is only applied to."""

_COMMON = Inert("-output-debug-info"), Inert("-do-not-check-capabilities")


@dataclass(frozen=True)
class WekaFilter:
    """`recipe` is the native filter with no flags, and `flags` are in the order that WEKA lists.

    `finish` does what no single flag can. `alone` runs the filter outside a classifier, where
    that takes more than its native steps, of which a filter without a recipe has none.
    """

    name: str
    recipe: str
    flags: Sequence[Flag] = ()
    check: Callable[[Flags], object] | None = None
    finish: Callable[["FilterSetup"], "FilterSetup"] | None = None
    alone: Callable[["FilterSetup", Batch], Batch] | None = None
    finds_class: bool = False
    """It is supervised, yet runs without -c."""
    suffix: str = ""
    """What it adds to the relation's name, before its own name."""
    seen: Callable[["FilterSetup", Dataset], "FilterSetup"] | None = None
    """How WEKA lists the filter once that has seen the columns."""
    only_alone: bool | Sequence[str] = ()
    """No classifier can hold it, or none with one of these flags."""
    needs_in_classifier: str = ""
    default_seed: int = 1
    takes_weights: bool = True

    @cached_property
    def all_flags(self) -> list[Flag]:
        return [*self.flags, *_COMMON]

    @cached_property
    def arguments(self) -> dict[str, str]:
        return arguments_of(self.all_flags)

    @property
    def draws(self) -> bool:
        """Whether it has a seed that FilteredClassifier and MultiFilter replace."""
        return any("seed" in flag.controls for flag in self.flags)

    def setup(self, flags: Flags) -> "FilterSetup":
        if self.check:
            self.check(flags)
        if self.recipe:
            step, read = applied(FILTERS.parse(self.recipe), self.all_flags, flags)
            setup = FilterSetup(self, (step,), flags, {**read, **step.options()})
        else:
            given = [flag for flag in self.all_flags if flag.name in flags]
            reads = [flag.read(flags.given[flag.name], flags) for flag in given]
            setup = FilterSetup(self, (), flags, {k: v for each in reads for k, v in each.items()})
        setup = self.finish(setup) if self.finish else setup
        return setup.seeded(flags.number("-S", self.default_seed)) if self.draws else setup

    def covers(self, step: Filter) -> bool:
        """Whether some flags of this class give `step`."""
        if step.name != self.recipe.partition(":")[0]:
            return False
        free = {option for flag in self.flags for option in flag.controls}
        base = FILTERS.parse(self.recipe).options()
        return all(name in free or base[name] == value for name, value in step.options().items())

    def command_for(self, step: Filter) -> str:
        return FilterSetup(self, (step,), Flags(""), step.options()).command()


@dataclass(frozen=True, eq=False)
class FilterSetup:
    """The native `steps` that a filter's `flags` stand for, and the `options` read from them.

    It works through the filters that are `held`, if there are any.
    """

    kind: WekaFilter
    steps: tuple[Filter, ...]
    flags: Flags
    options: Options = field(default_factory=dict)
    seed: int = 1
    held: tuple["FilterSetup", ...] = ()

    @staticmethod
    def parse(command: str) -> "FilterSetup":
        name, *words = split_words(command)
        kind = filter_named(name)
        return kind.setup(Flags.parse(kind.name, words, kind.arguments))

    @property
    def draws(self) -> bool:
        return self.kind.draws

    def seeded(self, seed: int) -> "FilterSetup":
        held = tuple(each.seeded(seed) for each in self.held)
        return replace(self, seed=seed, held=held) if self.draws else self

    @property
    def steps_in_classifier(self) -> tuple[Filter, ...]:
        limit, name = self.kind.only_alone, short_name(self.kind.name)
        if isinstance(limit, bool):
            if limit:
                raise UsageError(f"{name} is not supported inside a classifier; run it first")
        elif given := [flag for flag in limit if flag in self.flags]:
            raise self.flags.error(f"{given[0]} is not supported inside a classifier")
        if (needed := self.kind.needs_in_classifier) and needed not in self.flags:
            raise self.flags.error(f"inside a classifier it is supported only with {needed}")
        held = [step for each in self.held for step in each.steps_in_classifier]
        return tuple(held) or self.steps

    def words(self) -> list[str]:
        """The flags as WEKA lists them, defaults and all."""
        options = {**self.options, "seed": self.seed}
        own, common = (
            [word for flag in flags for word in flag.spell(options)]
            for flags in (self.kind.flags, _COMMON)
        )
        if self.held and "-F" in self.kind.arguments:
            return common + [word for each in self.held for word in ("-F", each.command())] + own
        return own + common

    def command(self) -> str:
        return f"{self.kind.name} {join_words(self.words())}"

    def relation_after(self, relation: str) -> str:
        """WEKA records each filter in the relation's name."""
        for each in self.held:
            relation = each.relation_after(relation)
        words = "".join(map(str.strip, self.words()))
        return f"{relation}{self.kind.suffix}-{self.kind.name}{words}"

    def having_seen(self, given: Dataset, transforms: Sequence[Transform] = ()) -> "FilterSetup":
        """As WEKA lists it once its steps have learnt `transforms` from `given`."""
        held, rest, data = [], list(transforms), given
        for each in self.held:
            held.append(each.having_seen(data, rest))
            for _ in each.steps:
                data = rest.pop(0).apply(data)
        return self.kind.seen(self, given) if self.kind.seen else replace(self, held=tuple(held))

    def run(self, batch: Batch) -> tuple["FilterSetup", Batch]:
        """Outside a classifier: the filter as WEKA then lists it, and each data set filtered."""
        if not self.held:
            filtered = (self.kind.alone or through_steps)(self, batch)
            return self.having_seen(batch[0]), filtered
        held = []
        for each in self.held:
            each, batch = each.run(batch)
            held.append(each)
        return replace(self, held=tuple(held)), batch


def through_steps(setup: FilterSetup, batch: Batch) -> Batch:
    for step in setup.steps:
        training = step.training_rows(batch[0], setup.seed)
        batch = list(map(step.fit(training).apply, [training, *batch[1:]]))
    return batch
