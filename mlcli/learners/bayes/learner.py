"""Naive Bayes: normal distributions for numbers, smoothed frequencies for nominal values."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.learner import Context, Learner
from mlcli.core.limits import check_cells
from mlcli.core.options import compat_option, option
from mlcli.core.rounding import levelled
from mlcli.learners.bayes.gaussians import exact_gaussians
from mlcli.learners.bayes.predictor import NaiveBayes
from mlcli.learners.bayes.weka import rounded_gaussians, rows_with_a_class
from mlcli.learners.sums.slots import Slots


@dataclass(frozen=True)
class Bayes(Learner):
    name = "bayes"
    bias = "Within a class the attributes are independent, and numeric ones are normal."
    parameters = (
        "Class priors; per class, each attribute's mean and deviation or value frequencies."
    )
    predictor = NaiveBayes
    tasks = ("classification",)

    smoothing: float = option(
        1.0, "added to the count of each nominal value in each class", low=1e-100, high=1e100
    )
    prior: str = option(
        "laplace",
        "the class frequencies, with one added to each count or as they are",
        choices=("laplace", "frequency"),
        advanced=True,
    )
    compat: str = compat_option("rounds numeric values, and loses their upper tail")

    def complexity(self) -> float:
        return -self.smoothing

    def fit(self, data: Dataset, context: Context) -> NaiveBayes:
        as_weka = self.compat == "weka"
        data = rows_with_a_class(data) if as_weka else levelled(data.labelled())
        classes, count = data.target.astype(np.int32), len(data.class_attribute.values)
        check_cells(count, 8 * len(data.attributes), "naive Bayes", data.source)
        totals = np.bincount(classes, data.weights, count)
        # Only WEKA gives a chance to a class that has no rows.
        priors = totals + (self.prior == "laplace") * (as_weka | (totals > 0))
        with np.errstate(all="ignore"):
            gaussians = (rounded_gaussians if as_weka else exact_gaussians)(data, classes, count)
        if not np.isfinite([gaussians.means, gaussians.deviations]).all():
            raise data.error("the numbers are too large for naive Bayes; rescale them")
        slots = Slots.of(data.attributes)
        counts = slots.totals(data, data.weights, classes, count)
        return NaiveBayes(priors / priors.sum(), gaussians, slots, counts, self.smoothing)
