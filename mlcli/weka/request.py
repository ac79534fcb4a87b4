"""What a classifier's command line asks for, whether it is to be run or explained."""

from collections.abc import Sequence
from functools import cached_property

from mlcli.core.dataset import Dataset
from mlcli.core.errors import note
from mlcli.model.recipe import Recipe
from mlcli.weka.classifiers import classifier_named
from mlcli.weka.files import read_data
from mlcli.weka.flags import Flags

GENERAL = {
    **{"-t": "FILE", "-T": "FILE", "-c": "COLUMN", "-x": "FOLDS", "-s": "SEED", "-no-cv": ""},
    **{"-split-percentage": "X", "-preserve-order": "", "-d": "MODEL", "-l": "MODEL", "-o": ""},
    **{"-v": "", "-i": "", "-do-not-output-per-class-statistics": "", "-m": "FILE"},
    **{"-p": "COLUMNS", "-distribution": "", "-classifications": '"FORMAT FLAGS"', "-g": ""},
    **{"-k": "", "-threshold-file": "FILE", "-threshold-label": "LABEL"},
    **{"-force-batch-training": "", "-clean-up": "", "-no-predictions": ""},
}


class Request:
    def __init__(self, name: str, words: Sequence[str]) -> None:
        kind = classifier_named(name)
        self.kind = kind
        flags = self.flags = Flags.parse(name, words, GENERAL | kind.arguments)
        self.own_words = [
            word
            for flag, value in flags.pairs
            if flag not in GENERAL
            for word in ([flag, value] if kind.arguments[flag] else [flag])
        ] + ([] if flags.nested is None else ["--", *flags.nested])
        self.folds, self.seed = flags.number("-x", 10, low=2), flags.number("-s", 1)
        self.percent = flags.number("-split-percentage", 0.0, 0, 100)
        self._check_flags()
        self.setup = None if "-l" in flags else kind.setup(flags)
        self.listing = None
        if {"-p", "-classifications", "-distribution"} & flags.given.keys():
            from mlcli.weka.listing import Listing

            self.listing = Listing.of(flags)

    def _check_flags(self) -> None:
        flags = self.flags
        flags.exclusive("-t", "-l")
        flags.exclusive("-T", "-split-percentage")
        for listing in "-p", "-classifications":
            flags.exclusive("-g", listing)
        for other in "-g", "-p", "-classifications", "-no-predictions":
            flags.exclusive("-threshold-file", other)
        if "-threshold-label" in flags:
            flags.need("-threshold-file", "the file for -threshold-label")
        if not flags.given.get("-threshold-file", ".csv").lower().endswith((".arff", ".csv")):
            raise flags.error("-threshold-file must end in .arff or .csv")
        if "-l" in flags:
            flags.need("-T", "the test file")
            if self.own_words:
                raise flags.error(f"{self.own_words[0]} cannot change the model that -l loads")
        else:
            flags.need("-t", "a model with -l, or the training file")
        if "-preserve-order" in flags and "-split-percentage" not in flags:
            raise flags.error("-preserve-order needs -split-percentage")
        if "-x" in flags and self.method != "folds":
            note("-x has no effect with -T, -split-percentage or -no-cv")

    @property
    def method(self) -> str:
        """What the model is tested on: `test`, `split`, `folds` or just its `training` data."""
        methods = {"-T": "test", "-split-percentage": "split", "-no-cv": "training"}
        return next((method for flag, method in methods.items() if flag in self.flags), "folds")

    @cached_property
    def training(self) -> Dataset:
        return read_data(self.flags.given["-t"], self.flags.given.get("-c", "last"))

    @cached_property
    def recipe(self) -> Recipe:
        assert self.setup is not None
        return self.setup.recipe(self.training)
