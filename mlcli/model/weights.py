"""Learners read a row's weight as so many rows. Some weights only say how rows compare."""

import numpy as np

from mlcli.core.dataset import Dataset

_LARGEST_SHARE = 0.34
_LEAST_SURVEY_WEIGHT = 4


def as_counts(data: Dataset) -> Dataset:
    """Weights that are evidently shares, or a survey's, are scaled to a mean of 1.

    As counts, shares would fill no leaf. A survey's would make each row's noise look like the
    evidence of thousands, which no pruning or penalty could resist.
    """
    weights = data.weights[data.weights > 0]
    mean = data.weights.sum() / len(weights)
    are_large = np.count_nonzero(weights >= _LEAST_SURVEY_WEIGHT) >= 0.75 * len(weights)
    if mean > _LARGEST_SHARE and (not are_large or _is_table_of_counts(data.labelled())):
        return data
    # Equal weights must become exactly 1, or a leaf of two rows would weigh just under 2.
    scaled = data.weights / mean
    return data.reweighted(
        np.where(np.abs(scaled - scaled.round()) < 1e-9 * scaled, scaled.round(), scaled)
    )


def _is_table_of_counts(data: Dataset) -> bool:
    """Whole weights, for most combinations of a few repeated values, with no row to spare."""
    if (data.weights % 1).any():
        return False
    combinations = 1
    for index in data.feature_indices:
        values = len(np.unique(data.column(index)))
        combinations *= values
        if 2 * values > len(data) or combinations > 2 * len(data):
            return False
    return len(data) <= combinations * len(np.unique(data.target))
