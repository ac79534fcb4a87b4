"""From probabilities to an answer: the likeliest or cheapest label, a threshold's, or none."""

import os
from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.align import match_names
from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, UsageError, listing, require
from mlcli.model.decision_kernel import likeliest
from mlcli.model.positive import choose_positive, label_number


@dataclass(frozen=True, eq=False)
class Costs:
    """`matrix[i, j]` is the cost of answering `labels[j]` when the class is `labels[i]`."""

    labels: tuple[str, ...]
    matrix: Floats

    def __post_init__(self) -> None:
        require(self.matrix.shape == (len(self.labels),) * 2, "the cost matrix is not square")
        require(np.isfinite(self.matrix).all(), "every cost must be a finite number")

    @staticmethod
    def read(path: str | os.PathLike[str]) -> "Costs":
        from mlcli.io.labelled import read_cost_matrix

        return Costs(*read_cost_matrix(path))

    def for_labels(self, labels: tuple[str, ...]) -> Floats:
        """The matrix with its rows and columns in the order of `labels`."""
        found = match_names(labels, self.labels)
        absent = [repr(label) for label, at in zip(labels, found, strict=True) if at is None]
        if absent:
            raise DataError(f"the cost matrix has no row and column for {listing(absent)}")
        order = np.array(found, np.intp)
        return self.matrix[np.ix_(order, order)]


@dataclass(frozen=True)
class Decision:
    """With `reweight`, the costs act on the training rows, and the likeliest label is answered.

    `positive` is the label that precision, recall and F1 are about. With a `threshold`, it is
    answered when its probability is at least that, and otherwise the likeliest other label is.
    """

    costs: Costs | None = None
    reject_below: float | None = None
    reweight: bool = False
    positive: str | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        if self.reweight and not self.costs:
            raise UsageError("--reweight needs a matrix: --costs FILE")
        for flag, bound in ("--reject-below", self.reject_below), ("--threshold", self.threshold):
            if bound is not None and not 0 <= bound <= 1:
                raise UsageError(f"{flag} is a probability, 0 to 1, not {bound}")
        if self.costs and self.threshold is not None:
            raise UsageError("give --threshold or --costs, not both: each says what to answer")

    def check(self, target: Attribute) -> None:
        self.positive_number(target)
        if target.is_number and self != Decision():
            flags = (
                "--costs and --reject-below need" if self.threshold is None else "--threshold needs"
            )
            raise UsageError(f"{flags} a nominal class, but {target.name!r} is numeric")
        if self.threshold is not None and self.positive is None:
            raise UsageError(
                f"--threshold needs a class to be about; name it with --positive, "
                f"from {listing(map(repr, target.values), 4)}"
            )
        if self.costs:
            self.costs.for_labels(target.values)

    def positive_number(self, target: Attribute) -> int | None:
        return None if self.positive is None else label_number(target, self.positive)

    def for_data(self, data: Dataset) -> "Decision":
        """With the positive class chosen from `data`, unless it was given."""
        chosen = choose_positive(data, self.positive)
        return (
            self if chosen is None else replace(self, positive=data.class_attribute.values[chosen])
        )

    def overridden_by(self, given: "Decision") -> "Decision":
        """With the parts of `given` that are set. Costs and a threshold replace each other."""
        changes = {name: value for name, value in vars(given).items() if value is not None}
        if given.costs or given.threshold is not None:
            changes = {"costs": None, "threshold": None} | changes
        else:
            changes["reweight"] = self.reweight
        return replace(self, **changes)

    def training_rows(self, data: Dataset) -> Dataset:
        """Weigh each class by what its mistakes cost, keeping the total weight."""
        if not (self.reweight and self.costs):
            return data
        matrix, totals = self.costs.for_labels(data.class_attribute.values), data.class_weights()
        stakes = (matrix - matrix.diagonal()).sum(axis=1)
        at_stake = (stakes * totals).cumsum()[-1]
        if (stakes < 0).any() or not 0 < at_stake < np.inf:
            raise DataError("to reweight rows, mistakes must cost more than right answers")
        factors, data = stakes * totals.cumsum()[-1] / at_stake, data.labelled()
        return data.reweighted(data.weights * factors[data.target.astype(np.intp)])

    def overrulings(self, probabilities: Floats, target: Attribute) -> list[str]:
        """For each row, a clause that says why the answer is not the likeliest label, or none."""
        cause = "the costs make" if self.costs else "the threshold makes"
        clauses = [f"; but {cause} the answer {label}" for label in target.values]
        chosen = self.choose(probabilities, target)
        plain = Decision().choose(probabilities, target)
        clauses += ["; but that is too unsure, so there is no answer", ""]
        picks = np.where(np.isnan(chosen), -2, chosen)
        picks[(chosen == plain) | np.isnan(plain)] = -1
        return [clauses[pick] for pick in picks.astype(np.intp).tolist()]

    def choose(self, probabilities: Floats, target: Attribute) -> Floats:
        """A label number per row, or NaN to reject it. The first label wins a tie."""
        chosen = np.empty(len(probabilities))
        likeliest(np.ascontiguousarray(probabilities), self.reject_below or 0, chosen)
        if self.costs and not self.reweight:
            matrix = self.costs.for_labels(target.values[: probabilities.shape[1]])
            # Unlike a BLAS product, einsum rounds the same way however many rows there are.
            cheapest = np.einsum("ra,ap->rp", probabilities, matrix).argmin(axis=1)
            np.copyto(chosen, cheapest, where=~np.isnan(chosen))
        if self.threshold is not None:
            positive = self.positive_number(target)
            deciding = probabilities.copy()
            deciding[:, positive] = np.where(probabilities[:, positive] >= self.threshold, 2, -1)
            np.copyto(chosen, deciding.argmax(axis=1), where=~np.isnan(chosen))
        return chosen
