"""What `compat=weka` changes in a decision table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.random_kernel import Random
from mlcli.filters.search import Merit, Subset
from mlcli.learners.rules.table_merit import Setting, TableMerit


def merit(binned: Dataset, given: Dataset, setting: Setting) -> TableMerit:
    """WEKA's merit of a subset.

    Counts start at 1, and the prior has the `given` rows without a class in the first class.
    """
    if binned.task == "classification":
        prior = given.class_weights() + 1
        prior[0] += given.weights[np.isnan(given.target)].sum()
        setting = replace(setting, smoothing=np.ones(len(prior)), prior=prior)
    kind = _Reshuffling if setting.folds else TableMerit
    return kind(binned, replace(setting, as_weka=True), Random(1))


class _Reshuffling(TableMerit):
    """Each subset gets new folds, after its cells were filled in the order that the last left."""

    def of(self, subset: Subset) -> float:
        self.arrivals = self.rows.argsort().astype(np.int32)
        self.deal(self.setting.folds or 0)
        return super().of(subset)

    def of_neighbours(self, subset: Subset, changed: Sequence[int]) -> Sequence[float]:
        return Merit.of_neighbours(self, subset, changed)


def drop_first_rows(counts: Floats, first_labels: Floats) -> None:
    """In each cell, the class of the first row starts at 0 instead of 1."""
    counts[np.arange(len(first_labels)), first_labels.astype(np.intp)] -= 1
