"""What `compat=weka` changes in a tree."""

from dataclasses import replace

import numpy as np

from mlcli.core.arrays import Ints
from mlcli.learners.tree.settings import Growth

LEAST_GAP = 1e-5


def j48_growth(growth: Growth) -> Growth:
    """J48 never cuts between numbers within `LEAST_GAP` of each other, whatever their unit."""
    return replace(growth, min_gap=LEAST_GAP) if growth.criterion == "gain_ratio" else growth


def j48_dealing_order(rows: int) -> Ints:
    """J48 does not shuffle the rows before it holds some out for pruning."""
    return np.arange(rows, dtype=np.int32)
