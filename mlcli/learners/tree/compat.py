"""What `compat=weka` changes in a tree."""

from dataclasses import replace

import numpy as np

from mlcli.core.arrays import Ints
from mlcli.learners.tree.settings import Growth

LEAST_GAP = 1e-5

DECISION_STUMP = (
    "stump:criterion=info_gain,prune=none,min_leaf=0,binary=true,min_gain=0,collapse=false,"
    "missing=branch,midpoint=true,compat=weka"
)
"""The setting that is WEKA's DecisionStump, and so rounds as that does."""


def j48_growth(growth: Growth) -> Growth:
    """J48 never cuts between numbers within `LEAST_GAP` of each other, whatever their unit.

    Nor does it cut a node of few rows, however much they weigh.
    """
    if growth.criterion != "gain_ratio":
        return growth
    return replace(growth, min_gap=LEAST_GAP, counts_rows=True)


def j48_dealing_order(rows: int) -> Ints:
    """J48 does not shuffle the rows before it holds some out for pruning."""
    return np.arange(rows, dtype=np.int32)
