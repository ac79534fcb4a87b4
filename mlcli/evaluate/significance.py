"""Whether one learner really does better than another on the same folds."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mlcli.core.arrays import Floats, offsets
from mlcli.evaluate.classification import RANKED_FIGURES
from mlcli.evaluate.evaluation import Evaluation

SIGNIFICANCE = 0.05
_TOTALS = ("rows", "correct", "incorrect", "rejected", "total_cost")


def fold_values(evaluation: Evaluation, figure: str, sizes: Sequence[int]) -> Floats:
    """A value for each fold, of these `sizes`, whose mean is the figure of all folds together.

    A fold's own figure will not do: kappa or precision may be undefined on a few rows, and folds
    differ in weight. So these are Tukey's jackknife pseudo-values, from the figure without each
    fold in turn. For a mean over equal folds, such as accuracy, they are the folds' own figures.
    """
    spans = list(pairwise(offsets(np.array(sizes)).tolist()))
    if figure in (*_TOTALS, *RANKED_FIGURES):
        values = np.array([evaluation.of_rows(slice(*span)).figure(figure) for span in spans])
        # Whether a fold has an area depends on its classes alone, so all learners lose the same.
        values = values * len(spans) if figure in _TOTALS else values[~np.isnan(values)]
    else:
        count, by_repeat = len(spans) // evaluation.repeats, []
        for folds in (spans[at : at + count] for at in range(0, len(spans), count)):
            rows = np.arange(folds[0][0], folds[-1][1], dtype=np.int32)
            others = (rows[(rows < start) | (rows >= end)] for start, end in folds)
            without = np.array([evaluation.of_rows(each).figure(figure) for each in others])
            whole = evaluation.of_rows(rows).figure(figure)
            by_repeat.append(whole + (count - 1) * (without.mean() - without))
        values = np.concatenate(by_repeat)
    return np.asarray(values - values.mean() + evaluation.figure(figure))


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
