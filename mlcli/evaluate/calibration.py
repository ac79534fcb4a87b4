"""Calibration: whether what is given a probability of p happens in a share p of the rows."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Bools, Floats

BINS = 10


@dataclass(frozen=True, eq=False)
class Calibration:
    """For each tenth of the range that has rows: their mean probability, share and weight."""

    said: Floats
    happened: Floats
    weights: Floats

    @staticmethod
    def of(probabilities: Floats, is_positive: Bools, weights: Floats) -> "Calibration":
        bins = np.searchsorted(np.arange(1, BINS) / BINS, probabilities)
        totals = np.bincount(bins, weights, BINS)
        filled = totals > 0
        said, happened = (
            np.bincount(bins, weights * each, BINS)[filled] / totals[filled]
            for each in (probabilities, is_positive)
        )
        return Calibration(said, happened, np.asarray(totals[filled], np.float64))
