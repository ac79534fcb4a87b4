"""Which attributes to draw. No matplotlib is imported, so a wrong name is refused at once."""

from collections.abc import Sequence

import numpy as np

from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.filters.scores import attribute_scores, best_first
from mlcli.report.pictures.sampling import sample

_CELLS_TO_SCORE = 2_000_000
_TARGET_BINS = 8


def axis_columns(data: Dataset, named: Sequence[str]) -> list[int]:
    columns = [data.find(name) for name in named]
    if len(set(columns)) < len(columns):
        raise UsageError("--axes names the same attribute twice")
    for index in columns:
        if index == data.class_index or data.attributes[index].type == "string":
            kind = "the class" if index == data.class_index else "a string attribute"
            raise UsageError(f"{data.names[index]!r} is {kind}, so it cannot be one of the --axes")
    return columns


def most_informative(labelled: Dataset, count: int) -> list[int]:
    """By information gain, on a sample if the table is large."""
    usable = [i for i in labelled.feature_indices if labelled.attributes[i].type != "string"]
    if len(usable) <= count:
        return usable
    rows = np.sort(sample(len(labelled), max(_CELLS_TO_SCORE // len(labelled.attributes), 1000)))
    data = _with_nominal_class(labelled.take(rows).select([*usable, labelled.class_position]))
    scores = attribute_scores(data, "info_gain"), attribute_scores(data, "info_gain", "best")
    return [usable[place] for place in best_first(*scores)[:count]]


def _with_nominal_class(data: Dataset) -> Dataset:
    """Gain needs labels, so a numeric class, which is last, is cut at its quantiles."""
    if data.task == "classification":
        return data
    cuts = np.quantile(data.target, np.arange(1, _TARGET_BINS) / _TARGET_BINS, method="lower")
    binned = Attribute("bin", "nominal", tuple(map(str, range(_TARGET_BINS))))
    cells = np.vstack([data.features, np.searchsorted(cuts, data.target)])
    return data.with_columns([*data.feature_attributes, binned], cells, -1)
