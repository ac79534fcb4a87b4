"""A normal distribution for each class and numeric attribute."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Schema
from mlcli.core.rounding import is_rounding, varies
from mlcli.learners.sums.moments import moments
from mlcli.learners.sums.slots import Slots

GAP_IN_DEVIATIONS = 6
SMALLEST_DEVIATION = 1e-300


@dataclass(frozen=True, eq=False)
class Gaussians:
    """`means`, `deviations` and `weights` (of the known cells) are `labels x attributes`.

    With `precisions`, each attribute's values are rounded to multiples of its own, as in WEKA.
    """

    attributes: Ints
    means: Floats
    deviations: Floats
    weights: Floats
    precisions: Floats | None

    def places(self, slots: Slots) -> dict[int, tuple[bool, int]]:
        """For each attribute in turn: whether it is numeric, and its place here or in `slots`."""
        places = {
            index: (is_number, position)
            for is_number, indices in ((True, self.attributes), (False, slots.attributes))
            for position, index in enumerate(indices.tolist())
        }
        return dict(sorted(places.items()))

    def check(self, schema: Schema, numbers: list[int]) -> None:
        """`numbers` are the attributes that should have curves."""
        shape = (len(schema[-1].values), len(numbers))
        precisions = np.ones(len(numbers)) if self.precisions is None else self.precisions
        tables = (self.means, self.deviations, self.weights)
        require(
            self.attributes.tolist() == numbers
            and all(each.shape == shape and np.isfinite(each).all() for each in tables)
            and (self.deviations >= SMALLEST_DEVIATION).all()
            and precisions.shape == shape[1:]
            and (precisions > 0).all(),
            "the means and deviations do not fit the attributes",
        )


def exact_gaussians(data: Dataset, columns: Ints, classes: Ints, count: int) -> Gaussians:
    """Each class's mean and deviation, by maximum likelihood wherever that gives a curve."""
    found = moments(data, columns, classes, count)
    known = found.weights > 0
    means, deviations = found.means, found.deviations
    # A class that never shows the attribute gets the distribution of all rows.
    partial = np.flatnonzero(~known[known.any(axis=1)].all(axis=0))
    if len(partial):
        pooled, own = moments(data, columns[partial]), known[:, partial]
        means[:, partial] = np.where(own, means[:, partial], pooled.means)
        deviations[:, partial] = np.where(own, deviations[:, partial], pooled.deviations)
    deviations[is_rounding(2 * deviations, means)] = 0
    # A deviation of zero would let one cell overrule all others. Such a class borrows the
    # narrowest deviation of the rest, or if none varies, a sixth of the gap between their values.
    borrowed = deviations.min(axis=0, where=known & (deviations > 0), initial=np.inf)
    flat = np.flatnonzero(borrowed == np.inf)
    values = np.sort(np.where(known[:, flat], means[:, flat], np.nan), axis=0)
    gaps = np.diff(values, axis=0).min(0, where=varies(values[:-1], values[1:]), initial=np.inf)
    borrowed[flat] = gaps / GAP_IN_DEVIATIONS
    deviations = np.where(deviations > 0, deviations, np.where(borrowed < np.inf, borrowed, 1))
    deviations = np.maximum(deviations, SMALLEST_DEVIATION)
    return Gaussians(columns, means, deviations, found.weights, None)
