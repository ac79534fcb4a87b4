"""Running a filter as WEKA does: on one file, or in batch mode on a second one too."""

from collections.abc import Iterator, Sequence
from functools import partial

from mlcli.core.align import align
from mlcli.core.errors import UsageError
from mlcli.core.filter import RowFilter
from mlcli.weka.files import DECIMALS, read_data, read_like, write_arff
from mlcli.weka.filters import filter_named
from mlcli.weka.flags import Flags
from mlcli.weka.job import STANDARD_OUTPUT, Job, Output, native

GENERAL = {"-i": "FILE", "-o": "FILE", "-c": "COLUMN", "-decimal": "N"}
BATCH = {"-b": "", "-r": "FILE", "-s": "FILE"}
_IGNORE_CLASS = ("remove", "nominal", "strings", "keep", "drop")


class Filtering(Job):
    def __init__(self, name: str, words: Sequence[str]) -> None:
        kind = filter_named(name)
        flags = self.flags = Flags.parse(name, words, {**GENERAL, **BATCH, **kind.arguments})
        self.decimals = flags.number("-decimal", DECIMALS, 0, 17)
        self.sources = [flags.given.get("-i", "-")]
        self.targets = [flags.given.get("-o", STANDARD_OUTPUT)]
        if "-b" in flags:
            self.sources.append(flags.need("-r", "the second input"))
            self.targets.append(flags.given.get("-s", STANDARD_OUTPUT))
        elif "-r" in flags or "-s" in flags:
            raise flags.error("-r and -s need batch mode, -b")
        self.setup = kind.setup(flags)
        if "supervised" in name.split(".") and not kind.finds_class:
            flags.need("-c", "the class")

    @property
    def inputs(self) -> list[str | None]:
        setups = [self.setup, *self.setup.held]
        files = [path for step in self.setup.steps for path in step.files().values()]
        return [*self.sources, *files, *(each.flags.get("-serialized") for each in setups)]

    @property
    def outputs(self) -> list[str]:
        return self.targets

    def run(self) -> Output:
        first = read_data(self.sources[0], self.flags.get("-c"))
        others = [
            align(read_like(source, first.attributes), first.attributes, first.class_index)
            for source in self.sources[1:]
        ]
        setup, results = self.setup.run([first, *others])
        relation = setup.relation_after(first.name)
        writers = [
            partial(write_arff, each, relation=relation, decimals=self.decimals) for each in results
        ]
        return Output(list(zip(self.targets, writers, strict=True)))

    def explain(self) -> list[str]:
        return [*self._remarks(), *self._commands()]

    def _remarks(self) -> Iterator[str]:
        steps = self.setup.steps
        try:
            _ = self.setup.steps_in_classifier
        except UsageError:
            yield f"# no native filter does all that {self.flags.owner} does here"
        if "-c" not in self.flags and any(step.name not in _IGNORE_CLASS for step in steps):
            yield "# convert takes the last column for the class, and leaves it unchanged"
        if self.setup.seed != 1 and any(isinstance(step, RowFilter) for step in steps):
            yield "# convert draws rows with the seed 1"

    def _commands(self) -> Iterator[str]:
        options = [word for step in self.setup.steps for word in ("-f", step.spec())]
        options += ["-c", self.flags.given["-c"]] if "-c" in self.flags else []
        if self.flags.owner == "StratifiedRemoveFolds":
            folds = "--folds", self.flags.number("-N", 10)
            yield native("split", self.sources[0], *folds, *options, "-o", "part")
        if self.setup.kind.only_alone is True:
            return
        options += ["--to", "sparse-arff"] * (self.flags.owner == "NonSparseToSparse")
        fitted = [[], ["--fit-on", self.sources[0]]]
        for source, target, fit_on in zip(self.sources, self.targets, fitted, strict=False):
            yield native("convert", source, target, *options, *fit_on)
