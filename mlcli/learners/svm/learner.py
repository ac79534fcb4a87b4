"""Support vector machines: Cortes and Vapnik, "Support-vector networks" (1995)."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, note
from mlcli.core.learner import Context, Learner, tfidf_words
from mlcli.core.options import OptionValue, compat_option, option
from mlcli.core.sparse import Sparse
from mlcli.learners.inputs import TargetScale
from mlcli.learners.svm.kernels import Kernel, KernelName
from mlcli.learners.svm.machines import Machines, contests
from mlcli.learners.svm.points import Points, squared_norms, weighted_sum
from mlcli.learners.svm.predictor import MAX_CLASSES, FittedSvm
from mlcli.learners.svm.space import Space
from mlcli.learners.svm.training import Trainer

_MANY_ROWS = 100_000
_LARGEST_KERNEL_VALUE = 1e100


@dataclass(frozen=True)
class Svm(Learner):
    name = "svm"
    bias = (
        "The best boundary keeps the widest margin from the rows, and the best curve is the "
        "flattest; the kernel says which rows are alike."
    )
    parameters = "The support vectors and their coefficients; if linear, a weight per attribute."
    predictor = FittedSvm
    takes_sparse = True

    kernel: str | None = option(
        None,
        "How rows are compared; by default rbf, or linear on text",
        choices=("rbf", "linear", "poly"),
    )
    c: float = option(1.0, "The cost of a row inside the margin", above=0, high=1e12)
    gamma: float | str | None = option(
        None,
        "In rbf, exp(-gamma |x - z|^2), and in poly; by default it suits the rows' spread, and "
        "`columns` is 1 / their number",
        choices=("columns",),
        above=0,
        high=1e12,
    )
    degree: float = option(3.0, "In poly, (gamma x.z + offset)^degree", above=0, high=100)
    epsilon: float = option(
        0.1, "For a numeric class, the error that costs nothing, once it is scaled", low=0
    )
    offset: float = option(1.0, "The constant in poly", low=0, high=1e12, advanced=True)
    normalise: bool = option(False, "Divide poly by sqrt(K(x,x) K(z,z))", advanced=True)
    scale: str = option(
        "standard",
        "Scale numbers, and a numeric class, to deviation 1, to the range 0..1, or not at all",
        choices=("standard", "range", "none"),
        advanced=True,
    )
    calibrate: bool = option(
        True, "Fit probabilities; otherwise they are shares of the machines' votes", advanced=True
    )
    tolerance: float | None = option(
        None,
        "How nearly the optimum is found; by default 0.001, less on few rows, more if linear",
        low=1e-12,
        high=1,
        advanced=True,
    )
    folds: int | None = option(
        None, "With compat=weka, calibrate by cross-validation", low=2, advanced=True
    )
    cache: int = option(
        250007,
        "With compat=weka, the size of the cache whose hits are printed; 0 is all, -1 none",
        low=-1,
        high=2**24,
        advanced=True,
    )
    compat: str = compat_option(
        "scales every column, follows SMO's path, and calibrates on the rows that it trained on"
    )

    def word_options(self) -> dict[str, OptionValue]:
        return tfidf_words()

    def complexity(self) -> float:
        return self.c

    def idle_options(self) -> dict[str, str]:
        unused = ["degree", "offset", "normalise"] * (self.kernel != "poly")
        idle = dict.fromkeys(unused, "only kernel=poly uses it")
        idle |= self.weka_only("folds", "cache")
        return idle | ({"gamma": "kernel=linear has none"} if self.kernel == "linear" else {})

    def check(self, data: Dataset) -> None:
        super().check(data)
        if self.kernel == "poly" and not self.degree.is_integer() and self.compat != "weka":
            raise UsageError(f"svm: degree must be a whole number, not {self.degree:g}")
        if self.compat == "weka":
            data.check_dense("svm:compat=weka")
        if data.task == "classification":
            classes = np.count_nonzero(data.class_weights() + (self.compat == "weka"))
            if classes > MAX_CLASSES:
                raise data.error(
                    f"{data.class_attribute.name!r} has {classes:,} classes, and svm trains a "
                    f"machine for each pair; the limit is {MAX_CLASSES}, so check -c, or use knn"
                )

    def fit(self, data: Dataset, context: Context) -> FittedSvm:
        data = data.labelled()
        if self.compat == "weka":
            from mlcli.learners.svm.weka.training import WekaTrainer

            weka = WekaTrainer(self, data, context.seed)
            return weka.regress() if data.task == "regression" else weka.classify()
        space = Space.of(data, self.scale, keep_origin=self.kernel == "poly")
        if self.kernel in (None, "rbf") and self.scale == "standard":
            space = space.evened()
        points = space.points(data)
        kernel = self.kernel_for(points, data)
        trainer = Trainer(kernel, points, self.c * data.weights, self.tolerance, context.seed)
        if data.task == "regression":
            target, no_labels = self._target_scale(data), np.empty(0, np.int32)
            machine = trainer.regress(target.scaled(data.target), self.epsilon)
            machines = Machines.of(kernel, points, [machine])
            return FittedSvm(
                space, machines, len(data), no_labels, target=target, epsilon=self.epsilon
            )
        labels, classes = np.unique(data.target.astype(np.int32), return_inverse=True)
        against_rest = isinstance(points, Sparse) and kernel.name == "linear" and len(labels) > 2
        trained, sharpness = trainer.classify(
            classes.astype(np.int32),
            data.weights,
            contests(len(labels), against_rest=against_rest),
            calibrate=self.calibrate,
        )
        machines, declared = Machines.of(kernel, points, trained), len(data.class_attribute.values)
        return FittedSvm(space, machines, len(data), labels, declared, against_rest, sharpness)

    def kernel_for(self, points: Points, data: Dataset) -> Kernel:
        """The kernel, with what the options leave open settled by the training points."""
        name = cast(KernelName, self.kernel or ("linear" if isinstance(points, Sparse) else "rbf"))
        reach = float(squared_norms(points).max())
        kernel = Kernel("linear")
        is_plain = name == "poly" and (self.gamma, self.degree, self.offset) == (1, 1, 0)
        if name != "linear" and (self.normalise or not is_plain) and reach < _LARGEST_KERNEL_VALUE:
            gamma = self._gamma(name, points, data)
            kernel = Kernel(name, gamma, self.degree, self.offset, self.normalise)
        if name == "poly" and not self.normalise:
            with np.errstate(over="ignore"):
                reach = max(reach, np.power(kernel.gamma * reach + self.offset, self.degree))
        if not reach < _LARGEST_KERNEL_VALUE:
            raise data.error("the kernel's values are too large; lower degree, or rescale the data")
        if kernel.name != "linear" and len(data) > _MANY_ROWS:
            note(
                f"svm with kernel={name} takes time in proportion to the square of the rows, so "
                f"over {_MANY_ROWS:,} may take minutes to hours; kernel=linear or boost is quicker"
            )
        return kernel

    def _gamma(self, kernel: KernelName, points: Points, data: Dataset) -> float:
        if self.gamma == "columns":
            columns = (len(a.values) if len(a.values) > 2 else 1 for a in data.feature_attributes)
            return 1 / max(sum(columns), 1)
        shares = data.weights / data.weights.sum()
        spread = float((squared_norms(points) * shares).sum())
        # The variance leaves out the mean of 0/1 columns. For a numeric class the wider kernel does
        # better, since a row that is near no other gets only the intercept.
        if kernel == "rbf" and data.task == "classification":
            spread -= float((weighted_sum(points, shares) ** 2).sum())
        return float(self.gamma or 1 / max(spread, 1e-12))

    def _target_scale(self, data: Dataset) -> TargetScale:
        standard = TargetScale.of(data)
        if self.scale == "standard":
            return standard
        return TargetScale(
            standard.mean, float(np.ptp(data.target)) if self.scale == "range" else 1
        )
