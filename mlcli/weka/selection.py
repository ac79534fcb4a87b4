"""Running one of WEKA's attribute evaluators, with a search, on a file."""

import math
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.core.folds import folds
from mlcli.core.order_kernel import weka_order
from mlcli.core.threads import parallel_map
from mlcli.filters.selected import Selection
from mlcli.weka.files import read_data
from mlcli.weka.flags import Flags, HelpWanted, join_words, short_name
from mlcli.weka.job import Job, Output, native
from mlcli.weka.scheme import arguments_of
from mlcli.weka.selection_text import selection_text
from mlcli.weka.selector import Selector, evaluator_named
from mlcli.weka.text import aligned

_GENERAL = {"-i": "FILE", "-c": "COLUMN", "-s": '"SEARCH FLAGS"', "-x": "FOLDS", "-n": "SEED"}


class SelectAttributes(Job):
    def __init__(self, name: str, words: Sequence[str]) -> None:
        if short_name(name) == "AttributeSelection":
            if words and words[0] in ("-h", "-help", "--help"):
                raise HelpWanted(f"{name} EVALUATOR [ITS FLAGS]")
            if not words or words[0].startswith("-"):
                raise UsageError("AttributeSelection: the name of an evaluator must come first")
            name, words = words[0], words[1:]
        evaluator = evaluator_named(name)
        flags = Flags.parse(evaluator.name, words, _GENERAL | arguments_of(evaluator.flags))
        own = (word for pair in flags.pairs if pair[0] not in _GENERAL for word in pair if word)
        self.selector = Selector.of(flags, join_words([evaluator.name, *own]), flags.get("-s"))
        self.flags, self.source = flags, flags.need("-i", "the input")
        self.folds, self.seed = flags.number("-x", 0, low=2), flags.number("-n", 1)
        self.transforms = self.selector.step.name == "pca"
        if self.folds and self.transforms:
            raise flags.error("-x is not supported: each fold would have other components")

    def run(self) -> Output:
        data = read_data(self.source, self.flags.get("-c") or (None if self.transforms else "last"))
        options, found = self.selector.options, self.selector.step.fit(data)
        detailed = options["by"] == "correlation" and "-D" in self.flags
        text = selection_text(options, found, data, _details(data) if detailed else "")
        if self.folds:
            text += "".join(f"{line}\n" for line in self._cross_validation(data))
        return Output.of(f"{text}\n")

    def _cross_validation(self, data: Dataset) -> Iterator[str]:
        step = self.selector.step.with_options({"top": "auto", "threshold": None})
        trainings = (train for train, _ in folds(data, self.folds, self.seed))
        results = parallel_map(lambda rows: cast(Selection, step.fit(data.take(rows))), trainings)
        merits, ranks = np.zeros((2, self.folds, len(data.attributes)))
        for fold, found in enumerate(results):
            if found.ranked is not None:
                merits[fold, found.ranked] = found.scores
                ranks[fold, found.ranked] = np.arange(len(found.ranked)) + 1
        stratified = "(stratified), " * data.class_attribute.is_nominal
        title = f"{self.folds} fold cross-validation {stratified}seed: {self.seed}"
        yield f"\n\n=== Attribute selection {title} ===\n"
        digits = int(math.log(len(data.attributes))) + 1
        names = [f"  {k + 1:>{digits}} {name}" for k, name in enumerate(data.names)]
        if results[0].ranked is None:
            yield "number of folds (%)  attribute"
            counts = np.bincount(
                np.concatenate([found.columns for found in results]), None, len(names)
            )
            for k in data.feature_indices:
                yield f"{counts[k]:>12}({aligned(100 * counts[k] / self.folds, 3, 0)} %){names[k]}"
            return
        yield "average merit      average rank  attribute"
        for k in weka_order(ranks.mean(axis=0)).tolist():
            merit, rank = merits[:, k], ranks[:, k]
            if rank.any():
                yield (
                    f"{aligned(merit.mean(), 6, 3)} +-{aligned(merit.std(), 6, 3)}   "
                    f"{aligned(rank.mean(), digits + 2, 1)} +-{aligned(rank.std(), 5, 2)}{names[k]}"
                )

    def explain(self) -> list[str]:
        options, step = self.selector.options, self.selector.step
        target = ["-c", self.flags.given["-c"]] if "-c" in self.flags else []
        lines = ["# no native command cross-validates the selection alone"] * bool(self.folds)
        plain = not (options["start"] or options.get("presence") or options["threshold"])
        counted = options["by"] not in ("cfs", "pca", "relief", "correlation")
        if not (plain and counted and options["missing"] == "spread"):
            fitted = ["-f", step.spec(), "--fit-on", self.source]
            return [*lines, native("convert", self.source, "-", *fitted, *target)]
        top = ["--top", options["top"]] * (options["top"] not in ("auto", 0))
        by = ["--by", options["by"], "--cuts", "mdl"]
        return [*lines, native("rank", self.source, *by, *top, *target)]


def _details(data: Dataset) -> str:
    """Each nominal value's correlation with the class."""
    from mlcli.filters.selection_weka import Averages

    averages, text = Averages.for_ranking(data.labelled()), ""
    scores = averages.columns_with_class()
    for k, attribute in enumerate(data.feature_attributes):
        if attribute.is_nominal:
            pairs = zip(attribute.values, scores[averages.span(k)].tolist(), strict=True)
            lines = (f"\n\t{value}: {aligned(score, 0, 6)}" for value, score in pairs)
            text += f"\n\n{attribute.name}{''.join(lines)}"
    return text and f"\n\tDetailed output for nominal attributes{text}\n"
