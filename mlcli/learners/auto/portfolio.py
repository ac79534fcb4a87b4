"""The candidates of `auto`: unlike learners, as far as each suits the data and its size."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.options import OptionValue
from mlcli.filters.words import holds_text
from mlcli.learners.pipeline import Pipeline
from mlcli.learners.texts import column_list, string_columns

_READABLE = ("tree", "bayes", "linear", "logistic")
_STOPPING_EARLY = ("boost", "mlp")
# The sizes up to which a candidate is worth its cost, at an effort of 1.
_ROWS_FOR_KERNELS = 6_000
# For a numeric class, a forest's nodes try every attribute.
_CELLS_FOR_FORESTS = {"classification": 400_000, "regression": 10_000}
_CELLS_FOR_CARE = 1_000_000
_ROWS_OF_TEXT_FOR_TREES = 20_000
_WIDE = 1000
_LONG_TAIL = 1.0
_QUICK_NETWORK = "mlp:hidden=128x64,epochs=30,patience=3"


@dataclass(frozen=True)
class Entry:
    pipeline: Pipeline

    @property
    def is_readable(self) -> bool:
        """Whether its model can be followed by hand."""
        return self.pipeline.learner.name in _READABLE

    @property
    def stops_early(self) -> bool:
        """Whether a fold's held-out rows say how long it is trained."""
        return self.pipeline.learner.name in _STOPPING_EARLY


def portfolio(data: Dataset, effort: float) -> list[Entry]:
    """The costliest come first, so that no thread is left with one at the end."""
    wordy = len(data.attributes) > _WIDE or any(holds_text(data, i) for i in string_columns(data))
    pipelines = list(map(Pipeline.parse, (_for_words if wordy else _for_tables)(data, effort)))
    if effort >= 0.5 and _has_long_tail(data):
        logged: dict[str, OptionValue] = {"filters": "log"}
        logged["log.columns"] = column_list(data, [data.class_position])
        for name in "boost", "linear":
            alike = [each for each in pipelines if each.learner.name == name]
            pipelines += [each.with_options(logged) for each in alike[:1]]
    return list(map(Entry, pipelines))


def _for_tables(data: Dataset, effort: float) -> Iterator[str]:
    rows, width = len(data), len(data.attributes) - 1
    classes = max(
        int(np.count_nonzero(data.class_weights())) if data.task != "regression" else 2, 2
    )
    careful = effort >= 0.5 and rows * width * (classes - 1) <= _CELLS_FOR_CARE * effort
    if effort >= 0.5:
        yield "mlp:hidden=128x64" if rows * width <= _CELLS_FOR_CARE * effort else _QUICK_NETWORK
    if effort >= 0.5 and rows * width <= _CELLS_FOR_FORESTS[data.task] * effort:
        yield f"forest:trees={min(round(60 * effort), 500)},extra=true"
    if careful:
        yield "boost:min_leaf=2,rows_per_cut=1000000"
    yield "boost:rate=0.08,patience=30" if careful else "boost:rate=0.15,patience=15"
    # A machine for each pair of classes sees only the rows of those two.
    if effort >= 0.5 and rows <= _ROWS_FOR_KERNELS * math.sqrt(effort * classes / 2):
        yield "svm:c=10"
        if rows * 3 <= _ROWS_FOR_KERNELS * effort:
            yield "svm"
        # A kernel drowns in useless attributes. ReliefF also finds those that only matter together.
        few = max(math.isqrt(width) + 1, 5)
        for top in few, 2 * few:
            if 2 * top <= width:
                yield f"svm:c=3,filters=select,select.by=relief,select.top={top}"
    if effort >= 2:
        yield from ("mlp:hidden=256,dropout=0.3", "boost:leaves=4", "knn:k=5,votes=inverse")
    yield "linear:ridge=1" if data.task == "regression" else "logistic:ridge=1"
    yield "tree"


def _for_words(data: Dataset, effort: float) -> Iterator[str]:
    """Among thousands of columns, linear models are hard to beat, and far cheaper."""
    if len(data) <= _ROWS_OF_TEXT_FOR_TREES * effort:
        yield "boost:rate=0.15,patience=15"
    if effort >= 2:
        yield "mlp"
    yield "svm:kernel=linear"
    yield from ["linear:ridge=1"] if data.task == "regression" else ["logistic", "bayes"]


def _has_long_tail(data: Dataset) -> bool:
    """Whether the class is a number that is never negative, with a high skewness."""
    if data.class_attribute.type != "numeric" or data.target.min() < 0 or not np.ptp(data.target):
        return False
    deviations = (data.target - data.target.mean()) / np.ptp(data.target)
    return bool(np.mean(deviations**3) > _LONG_TAIL * np.mean(deviations**2) ** 1.5)
