"""The training rows on which consistent boxes rest. Leaving out any other changes no answer."""

import numpy as np

from mlcli.core.arrays import Ints, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.learners.rectangle.box import half_ranges, tightest, widest


def deciding_rows(data: Dataset) -> Ints:
    """For rows that are all labelled and have no missing cell. A few more may be listed."""
    points, sizes = data.features, data.class_weights()
    units, decides = half_ranges(points), np.zeros(len(data), np.bool_)
    for label in np.flatnonzero(sizes):
        own = data.target == label
        specific = tightest(points.compress(own, axis=1))
        for ends in specific.low, specific.high:
            on_face = (points == ends[:, None]) & own
            decides |= on_face[on_face.sum(axis=1) == 1].any(axis=0)
        intruders = specific.contains(points) & ~own
        if not intruders.any():
            met: list[int] = []
            widest(specific, points.compress(~own, axis=1), units, met)
            decides[np.flatnonzero(~own)[met]] = True
        elif intruders.sum() == 1:
            decides |= intruders
        # The order of the classes' sizes breaks ties, and an empty class drops out.
        smaller = [size for size in np.delete(sizes, label) if size <= sizes[label]]
        decides |= own & (data.weights * (1 + 1e-9) >= sizes[label] - max(smaller, default=0))
    return row_numbers(decides)
