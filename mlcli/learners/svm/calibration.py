"""Probabilities from the machines' outputs.

A class's `leads` are the outputs that favour it over each other class. Its probability is in
proportion to 1 / (1 + the sum of exp(-sharpness * lead)). For two classes that is Platt's sigmoid
with no shift, so the most probable class is the machine's own answer. For more it is the coupling
of Price, Knerr, Personnaz and Dreyfus, "Pairwise neural network classifiers with probabilistic
outputs" (1995). The one sharpness is fitted to the outputs for rows that were held out.
"""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints

_FEWEST_PARTS = 5
_ENOUGH_ROWS = 600
_LARGEST_PART = 2000
_SHARPNESS_RANGE = (0.05, 50.0)
_HALVINGS = 26
_PRIOR_MISTAKES = 0.5


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Some parts of the rows, each left out in turn: `shares` is `parts x rows`."""

    shares: Floats

    @classmethod
    def of(cls, classes: Ints, weights: Floats) -> "HeldOut":
        """Deal each class's rows into parts. A weight of 3 is dealt as three rows would be."""
        order = np.argsort(classes, kind="stable")
        copies = np.clip(np.round(weights[order]), 1, 2**20).astype(np.int64)
        ends = copies.cumsum()
        parts = max(_FEWEST_PARTS, min(int(ends[-1]), len(ends)) // _LARGEST_PART)
        used = np.arange(min(parts, -(-_ENOUGH_ROWS * parts // int(ends[-1]))))[:, None]
        shares = np.empty((len(used), len(order)))
        shares[:, order] = ((ends + used) // parts - (ends - copies + used) // parts) / copies
        return cls(shares)


def best_sharpness(leads: Floats, weights: Floats) -> float:
    """The one of greatest likelihood, given `rows x classes` leads of each row's true class.

    A lead is infinite over the class itself. As in Platt's method, an imagined mistake keeps the
    answer finite when the rows have none.
    """
    finite = np.where(np.isfinite(leads), leads, 0)
    typical = float(np.average(np.abs(finite).max(axis=1), weights=weights))
    low, high = np.log(_SHARPNESS_RANGE)
    for _ in range(_HALVINGS):
        sharpness = float(np.exp(middle := (low + high) / 2))
        odds = np.exp(np.minimum(-sharpness * leads, 300))
        slope = weights @ ((odds * finite).sum(axis=1) / (1 + odds.sum(axis=1)))
        slope -= _PRIOR_MISTAKES * typical / (1 + np.exp(-sharpness * typical))
        low, high = (middle, high) if slope > 0 else (low, middle)
    return sharpness
