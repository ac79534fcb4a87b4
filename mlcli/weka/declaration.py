"""How a WEKA classifier is declared: its flags, its native recipe and its printer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.core.limits import MAX_NESTING
from mlcli.learners.pipeline import Pipeline
from mlcli.weka.classifiers import classifier_named
from mlcli.weka.flags import Flags, split_words
from mlcli.weka.scheme import Flag, Inert, Options, applied, arguments_of
from mlcli.weka.setup import Setup, View

Printer = Callable[[Any, Any, View], str]
"""WEKA's text, from the native learner and its predictor."""


@dataclass(frozen=True)
class Holds(Flag):
    """A flag that names the classifier, or with `several` each classifier, of a native `place`.

    `-W` takes its classifier's flags after `--`. With `reseeds`, the holder deals out the seeds.
    """

    place: str
    default: str
    several: bool = False
    reseeds: bool = False

    @property
    def argument(self) -> str:
        return "CLASSIFIER" if self.name == "-W" else '"CLASSIFIER FLAGS"' + "..." * self.several

    def read(self, text: str, flags: Flags) -> Options:
        return {}

    def spell(self, options: Options) -> list[str]:
        return []

    def setups(self, flags: Flags, depth: int) -> tuple[Setup, ...]:
        after = (flags.nested or []) if self.name == "-W" else []
        texts = flags.every(self.name) or [self.default]
        return tuple(held_setup([*split_words(text), *after], flags, depth) for text in texts)

    def member(self, setup: Setup) -> Pipeline:
        kept = setup.draws and (setup.keeps_seed or not self.reseeds)
        return replace(setup.pipeline, seed=setup.seed if kept else None)


def held_setup(words: Sequence[str], holder: Flags, depth: int) -> Setup:
    if depth >= 4 * MAX_NESTING:
        raise UsageError("classifiers are nested too deeply")
    kind = classifier_named(words[0])
    if kind.outermost:
        name = kind.name.rpartition(".")[2]
        raise holder.error(f"{name} is supported only as the outermost classifier")
    return kind.setup(Flags.parse(kind.name, words[1:], kind.arguments), depth + 1)


@dataclass(frozen=True)
class Classifier:
    """`recipe` is the native setting with no flags, and `flags` are in the order that WEKA lists.

    A wrapper has no recipe. It gets that of the classifier that it holds, and changes it in
    `finish`, which may also do what no single flag can.
    """

    name: str
    recipe: str
    printer: Printer
    flags: Sequence[Flag] = ()
    check: Callable[[Flags], None] | None = None
    finish: Callable[[Setup], Setup] | None = None
    graph: Printer | None = None
    after_training: Callable[[Any, View], Setup] | None = None
    """From the predictor, the flags that WEKA lists once training has changed some."""
    decimals: int = 2
    """The default of `-num-decimal-places`."""
    only_labels: bool = False
    """WEKA refuses a numeric class, although the native learner takes one."""
    default_seed: int = 1
    keeps_seed: bool = False
    """It has a seed that Bagging, AdaBoostM1 and FilteredClassifier do not replace."""
    takes_weights: bool = True
    only_numbers: bool = False
    outermost: bool = False
    preamble: Callable[[Flags, Dataset, str, int], str] | None = None
    """What comes before the report, given the training rows, the method and the folds."""
    test_reader: Callable[[Flags, Dataset], Dataset] | None = None
    """Reads `-T` for a model of such training rows, in place of the usual match by name."""
    unprinted: Callable[[Any], Options] | None = None
    """From the learner, options that give the same answers sooner where no model is printed."""

    @cached_property
    def all_flags(self) -> list[Flag]:
        """With those that every classifier has."""
        decimals = Inert("-num-decimal-places", str(self.decimals), always=self.decimals != 2)
        common = [Inert("-output-debug-info"), Inert("-do-not-check-capabilities"), decimals]
        common.append(Inert("-batch-size", "100", always=False))
        own = arguments_of(self.flags)
        return [*self.flags, *(flag for flag in common if flag.name not in own)]

    @cached_property
    def holders(self) -> list[Holds]:
        return [flag for flag in self.flags if isinstance(flag, Holds)]

    @cached_property
    def arguments(self) -> dict[str, str]:
        nests = any(flag.name == "-W" for flag in self.holders)
        return arguments_of(self.all_flags) | ({"--": "ITS FLAGS"} if nests else {})

    def setup(self, flags: Flags, depth: int = 0) -> Setup:
        if self.check:
            self.check(flags)
        flags.number("-num-decimal-places", 0, 0, 100)
        held = {flag.name: flag.setups(flags, depth) for flag in self.holders}
        start = Pipeline.parse(self.recipe) if self.recipe else held["-W"][0].pipeline
        pipeline, read = applied(start, self.all_flags, flags)
        places: dict[str, Any] = {}
        for flag in self.holders if self.recipe else ():
            members = tuple(map(flag.member, held[flag.name]))
            places[flag.place] = members if flag.several else members[0]
        pipeline = replace(pipeline, learner=replace(pipeline.learner, **places))
        seeded = [flag.name for flag in self.flags if "seed" in flag.controls]
        seed = flags.number(seeded[0], self.default_seed) if seeded else 1
        setup = Setup(self, pipeline, seed, flags, read, held)
        return self.finish(setup) if self.finish else setup

    def covers(self, pipeline: Pipeline) -> bool:
        """Whether some flags of this class give `pipeline`, whatever learners that holds."""
        free = {option for flag in self.flags for option in flag.controls}
        places = {flag.place for flag in self.holders}
        base, given = Pipeline.parse(self.recipe).options(), pipeline.options()
        return all(
            name in free or name.partition(".")[0] in places or base.get(name) == given.get(name)
            for name in base | given
        )
