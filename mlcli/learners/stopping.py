"""Early stopping: rows held out of the training rows, and a watch on their loss."""

import math

import numpy as np

from mlcli.core.arrays import row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.folds import group_count, group_numbers, parts
from mlcli.core.learner import Context


def hold_out(data: Dataset, context: Context, share: float) -> tuple[Dataset, Dataset | None]:
    """The labelled rows to learn from, and those to judge by, or None if none can be spared.

    `context.validation` judges if it is given. Otherwise a stratified `share` of `data` does,
    which divides no group and leaves every class some rows to be learnt from.
    """
    data = data.labelled()
    if context.validation is not None and len(given := context.validation.labelled()):
        return data, given
    if min(share, 1 - share) * len(data) < 1 or group_count(data) < 2:
        return data, None
    held = np.zeros(len(data), np.bool_)
    held[parts(data, [1 - share, share], context.seed)[1]] = True
    if data.task == "classification":
        labels, groups = data.target.astype(np.intp), group_numbers(data)
        unlearnt = np.bincount(labels, ~held)[labels] == 0
        held &= ~np.isin(groups, groups[unlearnt], kind="table")
    if not held.any():
        return data, None
    return data.take(row_numbers(~held)), data.take(row_numbers(held))


class Watch:
    """The loss after each step, and whether `patience` steps have passed without progress.

    Progress is a loss more than `tolerance` below that of the last progress.
    """

    def __init__(self, patience: int, tolerance: float = 0.0) -> None:
        self.losses: list[float] = []
        self.best_step, self.best_loss = 0, math.inf
        self._patience, self._tolerance = patience, tolerance
        self._progress_step, self._progress_loss = 0, math.inf

    def record(self, loss: float) -> bool:
        """Add the next step's loss, and say whether it is the lowest yet. Steps count from 1."""
        self.losses.append(loss)
        if loss < self._progress_loss - self._tolerance:
            self._progress_step, self._progress_loss = len(self.losses), loss
        if lowest := loss < self.best_loss:
            self.best_step, self.best_loss = len(self.losses), loss
        return lowest

    @property
    def deadline(self) -> int:
        """The step after which patience runs out, unless there is progress by then."""
        return self._progress_step + self._patience

    @property
    def is_exhausted(self) -> bool:
        return len(self.losses) >= self.deadline
