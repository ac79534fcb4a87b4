"""Running a filter as WEKA does: on one file, or in batch mode on a second one too."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

import numpy as np

from mlcli.core.align import align
from mlcli.core.arrays import Ints
from mlcli.core.dataset import Dataset
from mlcli.core.folds import deal, shuffled
from mlcli.core.random_kernel import Random
from mlcli.weka.files import DECIMALS, read_data, read_like, write_arff
from mlcli.weka.filters import filter_named
from mlcli.weka.flags import Arguments, Flags
from mlcli.weka.job import STANDARD_OUTPUT, Job, Output, native
from mlcli.weka.text import in_full

GENERAL = {"-i": "FILE", "-o": "FILE", "-c": "COLUMN", "-decimal": "N"}
BATCH = {"-b": "", "-r": "FILE", "-s": "FILE"}


class _Filtering(Job):
    def __init__(self, name: str, words: Sequence[str], arguments: Arguments) -> None:
        self.name = name
        flags = self.flags = Flags.parse(name, words, {**GENERAL, **BATCH, **arguments})
        self.decimals = flags.number("-decimal", DECIMALS, 0, 17)
        self.sources = [flags.given.get("-i", "-")]
        self.targets = [flags.given.get("-o", STANDARD_OUTPUT)]
        if "-b" in flags:
            self.sources.append(flags.need("-r", "the second input"))
            self.targets.append(flags.given.get("-s", STANDARD_OUTPUT))
        elif "-r" in flags or "-s" in flags:
            raise flags.error("-r and -s need batch mode, -b")

    @property
    def inputs(self) -> list[str | None]:
        return [*self.sources]

    @property
    def outputs(self) -> list[str]:
        return self.targets

    def run(self) -> Output:
        first = read_data(self.sources[0], self.flags.get("-c"))
        others = [
            align(read_like(source, first.attributes), first.attributes, first.class_index)
            for source in self.sources[1:]
        ]
        words, results = self._apply(first, others)
        relation = f"{first.name}-{self.name}{''.join(words)}"
        writers = [
            partial(write_arff, each, relation=relation, decimals=self.decimals) for each in results
        ]
        return Output(list(zip(self.targets, writers, strict=True)))

    @abstractmethod
    def _apply(self, first: Dataset, others: list[Dataset]) -> tuple[list[str], list[Dataset]]:
        """The filter's flags as WEKA lists them, and each data set filtered."""

    def _class_option(self) -> list[str]:
        return ["-c", self.flags.given["-c"]] if "-c" in self.flags else []


class FilterColumns(_Filtering):
    def __init__(self, name: str, words: Sequence[str]) -> None:
        kind = filter_named(name)
        super().__init__(name, words, kind.arguments)
        self.setup = kind.setup(self.flags)
        if "supervised" in name.split(".") and not kind.finds_class:
            self.flags.need("-c", "the class")

    def _apply(self, first: Dataset, others: list[Dataset]) -> tuple[list[str], list[Dataset]]:
        return self.setup.words(), self.setup.filtered([first, *others])

    def explain(self) -> list[str]:
        steps = self.setup.steps
        options = [*(word for step in steps for word in ("-f", step.spec())), *self._class_option()]
        lines = []
        if "-c" not in self.flags and any(step.name not in ("remove", "nominal") for step in steps):
            lines.append("# convert takes the last column for the class, and leaves it unchanged")
        fitted = [[], ["--fit-on", self.sources[0]]]
        for source, target, fit_on in zip(self.sources, self.targets, fitted, strict=False):
            lines.append(native("convert", source, target, *options, *fit_on))
        return lines


class _FilterRows(_Filtering):
    """As in WEKA, the second file of a batch keeps its rows."""

    def _apply(self, first: Dataset, others: list[Dataset]) -> tuple[list[str], list[Dataset]]:
        return self._words(), [first.take(self._rows(first)), *others]

    @abstractmethod
    def _words(self) -> list[str]: ...

    @abstractmethod
    def _rows(self, data: Dataset) -> Ints: ...

    def _split(self, *options: object) -> list[str]:
        return [
            "# split writes every part at once, shuffled and stratified",
            native("split", self.sources[0], *options, *self._class_option(), "-o", "part"),
        ]


class Randomize(_FilterRows):
    def __init__(self, name: str, words: Sequence[str]) -> None:
        super().__init__(name, words, {"-S": "SEED"})
        self.seed = self.flags.number("-S", 42)

    def _words(self) -> list[str]:
        return ["-S", str(self.seed)]

    def _rows(self, data: Dataset) -> Ints:
        return shuffled(len(data), Random(self.seed))

    def explain(self) -> list[str]:
        return ["# no native command only shuffles: split and crossval shuffle by themselves"]


class RemovePercentage(_FilterRows):
    def __init__(self, name: str, words: Sequence[str]) -> None:
        super().__init__(name, words, {"-P": "X", "-V": ""})
        self.percent = self.flags.number("-P", 50.0, 0, 100)

    def _words(self) -> list[str]:
        return ["-P", in_full(self.percent), *["-V"] * ("-V" in self.flags)]

    def _rows(self, data: Dataset) -> Ints:
        rows, cut = (
            np.arange(len(data), dtype=np.int32),
            math.floor(len(data) * self.percent / 100 + 0.5),
        )
        return rows[:cut] if "-V" in self.flags else rows[cut:]

    def explain(self) -> list[str]:
        return self._split("--ratios", f"{100 - self.percent:g}/{self.percent:g}")


class StratifiedRemoveFolds(_FilterRows):
    def __init__(self, name: str, words: Sequence[str]) -> None:
        super().__init__(name, words, {"-S": "SEED", "-V": "", "-N": "FOLDS", "-F": "N"})
        self.flags.need("-c", "the class")
        self.seed, self.folds = self.flags.number("-S", 0), self.flags.number("-N", 10, low=2)
        self.fold = self.flags.number("-F", 1, 1, self.folds)

    def _words(self) -> list[str]:
        invert = ["-V"] * ("-V" in self.flags)
        return ["-S", str(self.seed), *invert, "-N", str(self.folds), "-F", str(self.fold)]

    def _rows(self, data: Dataset) -> Ints:
        if self.folds > len(data):
            raise data.error(f"{self.folds} folds need as many rows, but there are {len(data)}")
        rows = np.arange(len(data), dtype=np.int32)
        if self.seed > 0:
            Random(self.seed).shuffle(rows)
        parts = deal(data, rows, self.folds)
        chosen = parts.pop(self.fold - 1)
        return np.concatenate(parts) if "-V" in self.flags else chosen

    def explain(self) -> list[str]:
        return self._split("--folds", self.folds, "--seed", max(self.seed, 1))
