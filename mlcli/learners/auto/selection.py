"""Greedy ensemble selection (Caruana and others, 2004), by the squared loss of held-out answers."""

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset

_STEPS = 25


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


def blend_weights(errors: Floats) -> Floats:
    """A weight for each candidate's row of `errors`, summing to 1.

    Each step adds the candidate, perhaps again, that most lowers the loss of the plain mean.
    """
    products = errors @ errors.T
    counts, best, least = np.zeros(len(errors)), np.zeros(len(errors)), np.inf
    for step in range(1, _STEPS + 1):
        # The loss of a mean is a quadratic form in the counts, so no step reads the rows.
        losses = (
            counts @ products @ counts + 2 * products @ counts + products.diagonal()
        ) / step**2
        counts[losses.argmin()] += 1
        if losses.min() < least * (1 - 1e-9):
            best, least = counts / step, losses.min()
    return best
