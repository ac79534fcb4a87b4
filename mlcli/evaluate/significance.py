"""Whether one learner really does better than another on the same folds."""

import math

import numpy as np

from mlcli.core.arrays import Floats

SIGNIFICANCE = 0.05


def corrected_t_test(differences: Floats, test_to_train: float) -> tuple[float, float]:
    """Nadeau and Bengio's t and its two-sided p, which allow for training sets that overlap."""
    from scipy.special import stdtr

    count = len(differences)
    if count < 2 or not np.isfinite(differences).all():
        return math.nan, math.nan
    mean, variance = float(differences.mean()), float(differences.var(ddof=1))
    if variance == 0:
        return (math.copysign(math.inf, mean), 0.0) if mean else (0.0, 1.0)
    t = mean / math.sqrt((1 / count + test_to_train) * variance)
    return t, float(2 * stdtr(count - 1, -abs(t)))


def corrected_margin(values: Floats, test_to_train: float) -> float:
    """Half the 95% interval of their mean, with the same allowance."""
    from scipy.special import stdtrit

    t = float(stdtrit(len(values) - 1, 1 - SIGNIFICANCE / 2))
    return t * float(values.std(ddof=1)) * math.sqrt(1 / len(values) + test_to_train)
