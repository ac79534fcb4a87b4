"""Greedy ensemble selection (Caruana and others, 2004), by the squared loss of held-out answers."""

import math

import numpy as np

from mlcli.core.arrays import Bools, Floats
from mlcli.core.dataset import Dataset
from mlcli.core.folds import group_count

_STEPS = 25
_FAR_BEHIND = 1.5
_SURE_DEVIATIONS = 3
_FEWEST_TO_JUDGE = 30


def errors_of(output: Floats, data: Dataset) -> Floats:
    """Answers less the truth, scaled so that their squares add up to the mean squared loss.

    The truth about a label is 1 for the row's own and 0 for the others, as in Brier's score.
    """
    if output.ndim == 1:
        errors = (output - data.target)[:, None]
    else:
        errors = np.array(output)
        errors[np.arange(len(data)), data.target.astype(np.intp)] -= 1
    return np.asarray(errors * np.sqrt(data.weights / data.weights.sum())[:, None]).ravel()


def far_behind(outputs: list[Floats], tested: Dataset) -> Bools:
    """Which candidates lose half as much again as the best, by more than chance explains."""
    errors = np.array([errors_of(output, tested) for output in outputs])
    losses = (errors.reshape(len(outputs), len(tested), -1) ** 2).sum(axis=2)
    excess = losses - _FAR_BEHIND * losses[losses.sum(axis=1).argmin()]
    chance = _SURE_DEVIATIONS * excess.std(axis=1) * math.sqrt(len(tested))
    return np.asarray((excess.sum(axis=1) > chance) & (group_count(tested) >= _FEWEST_TO_JUDGE))


def blend_weights(errors: Floats, rows: int) -> Floats:
    """A weight for each candidate's line of `errors`, summing to 1.

    Each step adds the candidate, perhaps again, that most lowers the loss of the plain mean.
    The fewer the `rows`, the more a penalty on large weights spreads them out.
    """
    products = errors @ errors.T
    products += np.eye(len(errors)) * products.diagonal().min() / (2 * math.sqrt(rows))
    counts = np.zeros(len(errors))
    for _ in range(_STEPS):
        # The loss of a mean is a quadratic form in the counts, so no step reads the rows.
        counts[(2 * products @ counts + products.diagonal()).argmin()] += 1
    return counts / _STEPS
