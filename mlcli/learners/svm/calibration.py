"""Probabilities from the machines' outputs.

A class's `leads` are the outputs that favour it over each other class. Its probability is in
proportion to 1 / (1 + the sum of exp(-sharpness * lead)). For two classes that is Platt's sigmoid
with no shift, so the most probable class is the machine's own answer. For more it is the coupling
of Price, Knerr, Personnaz and Dreyfus, "Pairwise neural network classifiers with probabilistic
outputs" (1995). Each machine's sharpness is fitted to its outputs for rows that were held out.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.learners.svm.machines import REST

_FEWEST_PARTS = 5
_ENOUGH_ROWS = 300
_LARGEST_PART = 2000
_USUAL_SHARPNESS = 2.0
_FIRST_FACTOR = 6.0
_HALVINGS = 9
_LARGEST_EXPONENT = 300
_PRIOR_VARIANCE = 0.25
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


def sharpnesses(
    scores: Floats, classes: Ints, weights: Floats, contests: list[tuple[int, int]]
) -> Floats:
    """One per machine, from the `rows x classes` scores of held-out rows of these `classes`."""
    true_class = classes, np.arange(len(classes))
    leads = np.ascontiguousarray(scores.T[true_class] - scores.T)
    leads[true_class] = np.inf
    common = _common_sharpness(leads, weights)
    own, rival = np.array(contests).T
    if len(contests) == 1 or rival[0] == REST:
        return np.full(len(contests), common)
    machine_of = np.zeros((len(leads), len(leads)), np.int32)
    machine_of[own, rival] = machine_of[rival, own] = np.arange(len(contests))
    rivals, rows = np.nonzero(np.isfinite(leads))
    machines = machine_of[rivals, classes[rows]]
    return _own_sharpnesses(leads[rivals, rows], weights[rows], machines, len(contests), common)


def _common_sharpness(leads: Floats, weights: Floats) -> float:
    """The one of greatest likelihood, given `classes x rows` leads of each row's true class.

    A lead is infinite over the class itself. As in Platt's method, an imagined mistake keeps the
    answer finite when the rows have none.
    """
    finite = np.where(np.isfinite(leads), leads, 0)
    typical = float(weights @ np.abs(finite).max(axis=0) / weights.sum())

    def slope(sharpness: Floats) -> Floats:
        odds = np.exp(np.minimum(-sharpness * leads, _LARGEST_EXPONENT))
        fit = weights @ ((odds * finite).sum(axis=0) / (1 + odds.sum(axis=0)))
        return np.asarray(fit - _PRIOR_MISTAKES * typical / (1 + np.exp(-sharpness * typical)))

    return float(_peaks(slope, 1)[0])


def _own_sharpnesses(
    leads: Floats, weights: Floats, machines: Ints, count: int, common: float
) -> Floats:
    """The most probable for each machine, given its leads and a prior around the `common` one."""

    def slope(sharpnesses: Floats) -> Floats:
        scores = sharpnesses[machines] * leads
        pulls = weights * scores / (1 + np.exp(np.minimum(scores, _LARGEST_EXPONENT)))
        prior = np.log(common / sharpnesses) / _PRIOR_VARIANCE
        return np.asarray(np.bincount(machines, pulls, count) + prior)

    return _peaks(slope, count)


def _peaks(slope: Callable[[Floats], Floats], count: int) -> Floats:
    """Where each of several functions stops rising, by bisection on a scale of logarithms."""
    found, factor = np.full(count, _USUAL_SHARPNESS), _FIRST_FACTOR
    for _ in range(_HALVINGS):
        found *= np.where(slope(found) > 0, factor, 1 / factor)
        factor **= 0.5
    return found
