"""How a WEKA filter is declared, and one that was asked for with its flags."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from mlcli.core.dataset import Dataset
from mlcli.core.filter import Filter
from mlcli.filters.catalogue import FILTERS
from mlcli.weka.filters import filter_named, on_columns
from mlcli.weka.flags import Flags, join_words, split_words
from mlcli.weka.scheme import Flag, Inert, Options, applied, arguments_of

Batch = list[Dataset]
"""The rows that a filter learns from, and then any that it is only applied to."""

_COMMON = Inert("-output-debug-info"), Inert("-do-not-check-capabilities")


@dataclass(frozen=True)
class WekaFilter:
    """`recipe` is the native filter with no flags, and `flags` are in the order that WEKA lists.

    `finish` does what no single flag can. `alone` runs the filter outside a classifier, where
    that takes more than its native steps.
    """

    name: str
    recipe: str
    flags: Sequence[Flag] = ()
    check: Callable[[Flags], None] | None = None
    finish: Callable[["FilterSetup"], "FilterSetup"] | None = None
    alone: Callable[["FilterSetup", Batch], Batch] | None = None
    finds_class: bool = False
    """It is supervised, yet runs without -c."""
    suffix: str = ""
    """What it adds to the relation's name, before its own name."""

    @cached_property
    def all_flags(self) -> list[Flag]:
        return [*self.flags, *_COMMON]

    @cached_property
    def arguments(self) -> dict[str, str]:
        return arguments_of(self.all_flags)

    def setup(self, flags: Flags) -> "FilterSetup":
        if self.check:
            self.check(flags)
        step, read = applied(FILTERS.parse(self.recipe), self.all_flags, flags)
        setup = FilterSetup(self, (step,), flags, {**read, **step.options()})
        return self.finish(setup) if self.finish else setup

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
    """The native `steps` that a filter's `flags` stand for, and the `options` read from them."""

    kind: WekaFilter
    steps: tuple[Filter, ...]
    flags: Flags
    options: Options = field(default_factory=dict)

    @staticmethod
    def parse(command: str) -> "FilterSetup":
        name, *words = split_words(command)
        kind = filter_named(name)
        return kind.setup(Flags.parse(kind.name, words, kind.arguments))

    def words(self) -> list[str]:
        """The flags as WEKA lists them, defaults and all."""
        return [word for flag in self.kind.all_flags for word in flag.spell(self.options)]

    def command(self) -> str:
        return f"{self.kind.name} {join_words(self.words())}"

    def relation_after(self, relation: str) -> str:
        """WEKA records each filter in the relation's name."""
        return (
            f"{relation}{self.kind.suffix}-{self.kind.name}{''.join(map(str.strip, self.words()))}"
        )

    def filtered(self, batch: Batch) -> Batch:
        return (self.kind.alone or through_steps)(self, batch)


def through_steps(setup: FilterSetup, batch: Batch) -> Batch:
    for step in setup.steps:
        step = on_columns(step, batch[0].names)
        training = step.training_rows(batch[0], seed=1)
        batch = list(map(step.fit(training).apply, [training, *batch[1:]]))
    return batch
