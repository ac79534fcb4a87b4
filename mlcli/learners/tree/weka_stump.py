"""WEKA's DecisionStump, bit for bit."""

import numpy as np

from mlcli.core.arrays import offsets, sums_in_order
from mlcli.core.dataset import Dataset
from mlcli.learners.tree.nodes import MISSING_BRANCH, Nodes
from mlcli.learners.tree.weka_stump_kernel import StumpSearch


def weka_stump(data: Dataset) -> Nodes | None:
    """For labelled rows. None if no attribute offers a test."""
    classes, tested = len(data.class_attribute.values), None
    search = StumpSearch(np.ascontiguousarray(data.target), np.array(data.weights), classes)
    for index, attribute in enumerate(data.attributes[:-1]):
        if search.improves(np.ascontiguousarray(data.column(index)), len(attribute.values)):
            tested = index
    cut, (left, right, missing, known, every) = search.winner()
    whole = every if every.any() and not classes else known + missing
    counts = np.array([whole, missing, left, right])
    weight = sums_in_order(counts) if classes else counts[:, 0]
    kept = weight > 0
    counts, weight, size = counts[kept], weight[kept], int(kept.sum())
    if tested is None or size < 2 or not kept[0]:
        return None
    tallied = counts != 0 if classes else np.zeros(counts.shape, bool)
    return Nodes(
        attribute=np.array([tested] + [-1] * (size - 1), np.int32),
        cut=np.array([cut] + [0.0] * (size - 1)),
        first=np.array([1] + [size] * size, np.int32),
        branch=np.array([0, MISSING_BRANCH, 0, 1], np.int32)[kept],
        weight=weight,
        answer=counts.argmax(axis=1).astype(np.float64) if classes else counts[:, 1] / weight,
        tally_start=offsets(tallied.sum(axis=1)),
        tally_label=tallied.nonzero()[1].astype(np.int32),
        tally_weight=counts[tallied],
        nominal=np.array([each.is_nominal for each in data.attributes[:-1]], np.bool_),
        binary=True,
        shares_missing=False,
    )
