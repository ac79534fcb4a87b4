"""Naive Bayes: normal distributions for numbers, smoothed frequencies for labels and words."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Ints
from mlcli.core.dataset import Dataset
from mlcli.core.learner import Context, Learner
from mlcli.core.limits import check_cells
from mlcli.core.options import OptionValue, compat_option, option
from mlcli.core.rounding import levelled
from mlcli.learners.bayes.gaussians import exact_gaussians
from mlcli.learners.bayes.multinomial import Multinomial
from mlcli.learners.bayes.predictor import NaiveBayes
from mlcli.learners.bayes.weka import (
    attribute_powers,
    rounded_gaussians,
    running_counts,
)
from mlcli.learners.sums.moments import numeric_columns, word_flags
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
    takes_sparse = True

    smoothing: float = option(
        1.0, "added to each class's count of a nominal value or word", low=1e-100, high=1e100
    )
    numeric: str = option(
        "auto",
        "numbers are normal, or counts; auto takes words as counts and other numbers as normal",
        choices=("auto", "normal", "multinomial"),
    )
    prior: str = option(
        "laplace",
        "the class frequencies: with one added to each count, as they are, or with smoothing",
        choices=("laplace", "frequency", "smoothed"),
        advanced=True,
    )
    compat: str = compat_option("rounds numeric values, and loses their upper tail")

    def word_options(self) -> dict[str, OptionValue]:
        """Smoothing a count for each word of a single text would swamp the smaller classes."""
        return {"top": "repeated", "value": "count"}

    def complexity(self) -> float:
        return -self.smoothing

    @property
    def _rounds(self) -> bool:
        """WEKA's NaiveBayes rounds all numbers, even words; NaiveBayesMultinomial rounds none."""
        return self.compat == "weka" and self.numeric != "multinomial"

    def check(self, data: Dataset) -> None:
        super().check(data)
        if self._rounds:
            data.check_dense("bayes:compat=weka")

    def fit(self, data: Dataset, context: Context) -> NaiveBayes:
        as_weka = self.compat == "weka"
        # In WEKA a row without weight still counts towards an attribute's precision.
        data = data.with_known_class() if as_weka else levelled(data.labelled())
        classes, count = data.target.astype(np.int32), len(data.class_attribute.values)
        check_cells(count, 8 * len(data.attributes), "naive Bayes", data.source)
        totals = np.bincount(classes, data.weights, count)
        # Only WEKA gives a chance to a class that has no rows.
        added = self.smoothing if self.prior == "smoothed" else float(self.prior == "laplace")
        priors = totals + added * (as_weka | (totals > 0) | (self.prior == "smoothed"))
        normal, counted = self._normal_and_counted(data)
        words = None
        with np.errstate(all="ignore"):
            curves = rounded_gaussians if self._rounds else exact_gaussians
            gaussians = curves(data, normal, classes, count)
            if len(counted):
                words = Multinomial.of(data, counted, classes, count, self.smoothing)
        finite = np.isfinite([gaussians.means, gaussians.deviations]).all()
        if not finite or (words and not words.is_finite()):
            raise data.error("the numbers are too large for naive Bayes; rescale them")
        slots = Slots.of(data.attributes)
        counts, sums = slots.totals(data, data.weights, classes, count), None
        if self._rounds and (data.weights % 1).any():
            counts, sums = running_counts(data, slots, self.smoothing)
        powers = attribute_powers(data) if self._rounds else None
        return NaiveBayes(
            priors / priors.sum(), gaussians, slots, counts, self.smoothing, words, powers, sums
        )

    def _normal_and_counted(self, data: Dataset) -> tuple[Ints, Ints]:
        """The numeric attributes that get normal curves, and those of the multinomial."""
        columns = numeric_columns(data)
        if self.numeric == "auto" and not self._rounds:
            is_counted = word_flags(data.attributes, columns)
        else:
            is_counted = np.full(len(columns), self.numeric == "multinomial")
        return columns[~is_counted], columns[is_counted]
