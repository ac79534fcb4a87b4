"""The attributes that `select` chose."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.filters.subset import Subset


@dataclass(frozen=True, eq=False)
class Selection(Subset):
    """For a report: the `ranked` columns and their `scores`, or what a search found and tried."""

    ranked: Ints | None = None
    scores: Floats | None = None
    merit: float = 0.0
    evaluated: int = 0

    def apply(self, data: Dataset) -> Dataset:
        selected = super().apply(data)
        require(
            (self.ranked is None and self.scores is None)
            or (
                self.ranked is not None
                and self.scores is not None
                and self.scores.shape == self.ranked.shape == (len(self.columns) - 1,)
                and np.isin(self.ranked, self.columns).all()
                and np.isfinite(self.scores).all()
            ),
            "a filter's scores are damaged",
        )
        return selected
