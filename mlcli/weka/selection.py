"""WEKA's attribute evaluators, with its Ranker."""

import math
from collections.abc import Sequence

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.order_kernel import weka_order
from mlcli.filters.scores import DECIMALS, Measure, attribute_scores
from mlcli.weka.files import read_data
from mlcli.weka.flags import Flags, resolve, short_name, split_words
from mlcli.weka.job import Job, Output, native
from mlcli.weka.text import aligned

_RANKER = "weka.attributeSelection.Ranker"
_EVALUATORS: dict[str, tuple[Measure, str]] = {
    "InfoGainAttributeEval": ("info_gain", "Information Gain Ranking Filter"),
    "GainRatioAttributeEval": ("gain_ratio", "Gain Ratio feature evaluator"),
}
_NO_THRESHOLD = -1.7976931348623157e308


def _score_format(scores: Floats) -> tuple[int, int]:
    """A width and decimals that give the smallest fraction three digits."""
    fractions = (scores % 1)[scores % 1 > 0]
    decimals = int(np.abs(np.log(fractions) / math.log(10)).max(initial=-3) + 3)
    return decimals + 2 + bool(((scores < 1) | (scores >= 10)).any()), decimals


class RankAttributes(Job):
    def __init__(self, name: str, words: Sequence[str]) -> None:
        self.measure, self.title = _EVALUATORS[short_name(name)]
        arguments = {"-i": "FILE", "-c": "COLUMN", "-s": '"Ranker [-N N] [-T X]"'}
        flags = self.flags = Flags.parse(name, words, arguments)
        self.source = flags.need("-i", "the input")
        search, *rest = split_words(flags.given.get("-s", _RANKER))
        ranker = Flags.parse(resolve(search, [_RANKER], "search"), rest, {"-N": "N", "-T": "X"})
        self.top, self.threshold = (
            ranker.number("-N", -1),
            ranker.number("-T", _NO_THRESHOLD, -math.inf),
        )

    def run(self) -> Output:
        data = read_data(self.source, self.flags.given.get("-c", "last"))
        scores = attribute_scores(data, self.measure).round(DECIMALS)
        features = data.feature_indices
        order = weka_order(scores)[::-1]
        order = order[: self.top] if self.top >= 0 else order[scores[order] > self.threshold]
        width, decimals = _score_format(scores[order])
        digits = int(math.log(len(data.attributes))) + 2
        lines = ["", "", "=== Attribute Selection on all input data ===", ""]
        lines += ["Search Method:", "\tAttribute ranking."]
        if self.threshold != _NO_THRESHOLD:
            lines.append(f"\tThreshold for discarding attributes: {aligned(self.threshold, 8, 4)}")
        target = f"{data.class_position + 1} {data.class_attribute.name}"
        lines += ["", f"Attribute Evaluator (supervised, Class (nominal): {target}):"]
        lines += [f"\t{self.title}", "", "Ranked attributes:"]
        for at in order.tolist():
            score, name = aligned(scores[at], width, decimals), data.attributes[features[at]].name
            lines.append(f"{score}{features[at] + 1:>{digits}} {name}")
        chosen = ",".join(str(features[at] + 1) for at in order.tolist())
        lines += ["", f"Selected attributes: {chosen}" + f" : {len(order)}" * bool(chosen), "", ""]
        return Output.of("\n".join(lines))

    def explain(self) -> list[str]:
        options = ["--top", str(self.top)] * (self.top > 0)
        options += ["-c", self.flags.given["-c"]] if "-c" in self.flags else []
        return [native("rank", self.source, "--by", self.measure, "--cuts", "mdl", *options)]
