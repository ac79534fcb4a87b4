"""The log densities of numeric cells under each class's normal curves."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.learners.bayes.gaussians import Gaussians
from mlcli.learners.sums.sparse import FAR_FROM_ZERO, dense_columns, sparse_columns
from mlcli.learners.sums.sums_kernel import add_log_densities


@dataclass(frozen=True, eq=False)
class Densities:
    """But for a constant, a log density is log(scale) - ((x - mean) * scale)^2.

    `means`, `scales` and `log_scales` are `labels x attributes`. A missing cell adds nothing.
    """

    attributes: Ints
    means: Floats
    scales: Floats
    log_scales: Floats

    @staticmethod
    def of(gaussians: Gaussians) -> "Densities":
        scales = np.sqrt(0.5) / gaussians.deviations
        return Densities(gaussians.attributes, gaussians.means, scales, np.log(scales))

    def useful(self, possible: Bools) -> "Densities":
        """Without the attributes that are alike in all `possible` classes: they add only noise."""
        means, scales = np.ptp([self.means[possible], self.scales[possible]], axis=1)
        return self.only((means > 0) | (scales > 0))

    def only(self, kept: Bools) -> "Densities":
        tables = (
            each.compress(kept, axis=1) for each in (self.means, self.scales, self.log_scales)
        )
        return Densities(self.attributes[kept], *tables)

    def at(self, label: int | slice, places: Ints, values: Floats) -> Floats:
        """The log density of each value, for the attribute at its place."""
        gaps = (values - self.means[label, places]) * self.scales[label, places]
        return np.where(np.isnan(gaps), 0, self.log_scales[label, places] - gaps * gaps)

    def add(self, cells: Floats, start: int, scores: Floats, lines: Ints | None = None) -> None:
        """To `labels x rows` scores. `lines` are the attributes' places in `cells`, if not all."""
        lines = self.attributes if lines is None else lines
        add_log_densities(cells, start, lines, self.means, self.scales, self.log_scales, scores)

    def sums(self, data: Dataset) -> Floats:
        """`labels x rows`, for sparse data: a row of zeros, corrected for each stored cell."""
        is_far = np.abs(self.means * self.scales).max(axis=0) > FAR_FROM_ZERO
        near, far = self.only(~is_far), self.only(is_far)
        matrix, scores = (
            sparse_columns(data, near.attributes),
            np.empty((len(near.means), len(data))),
        )
        rows, places = matrix.row_of_cells(), matrix.indices
        for label, at_zero in enumerate(near.log_scales - (near.means * near.scales) ** 2):
            changes = near.at(label, places, matrix.values) - at_zero[places]
            scores[label] = at_zero.sum() + np.bincount(rows, changes, len(data))
        lines = np.arange(len(far.attributes), dtype=np.int32)
        far.add(dense_columns(data, far.attributes), 0, scores, lines)
        return scores
