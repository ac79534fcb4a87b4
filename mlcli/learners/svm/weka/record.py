"""What a model of WEKA's holds beyond its machines, and how it turns outputs into probabilities."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints, Longs
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.learners.linear.classifier import LinearClassifier
from mlcli.learners.svm.machines import Machines

RIDGE = 1e-8
"""Of the logistic regression that calibrates each machine."""

_SETTLED = 1e-3
_MOST_ROUNDS = 10_000


def calibration_schema(first: str = "first", second: str = "second") -> list[Attribute]:
    return [Attribute("pred"), Attribute("class", "nominal", (first, second))]


def calibration_rows(outputs: Floats, is_second: Floats, weights: Floats | None = None) -> Dataset:
    """The table that a calibrator reads. WEKA's outputs favour the later class, unlike ours."""
    return Dataset(calibration_schema(), np.array([-outputs, is_second]), weights)


@dataclass(frozen=True, eq=False)
class WekaRecord:
    """For each machine, the weight of its rows, and the counts and calibrator that WEKA prints.

    `places` says where each of the machines' coefficients stood among its rows.
    """

    weights: Floats
    evaluations: Longs
    hits: Longs
    places: Ints
    calibrators: tuple[LinearClassifier, ...]

    def check(self, machines: Machines) -> None:
        require(
            self.weights.shape == self.evaluations.shape == self.hits.shape == (len(machines),)
            and ((self.weights >= 0) & (self.weights < np.inf)).all()
            and (
                machines.vectors is None or self.places.shape == machines.coefficients.values.shape
            )
            and len(self.calibrators) in (0, np.count_nonzero(self.weights))
            and (self.weights.any() or not len(machines)),
            "WEKA's figures do not fit the machines",
        )
        for calibrator in self.calibrators:
            calibrator.check(calibration_schema())

    def shares(self, outputs: Floats, labels: int) -> Floats:
        """`rows x labels`: shares of the votes, or else the calibrated pairs' chances, coupled."""
        used = np.flatnonzero(self.weights)
        first, second = (side[used] for side in np.triu_indices(labels, 1))
        if not self.calibrators:
            wins = outputs[used] >= 0
            return _totals(wins, ~wins, first, second, labels).T / len(used)
        chances = np.array(
            [
                calibrator.predict(calibration_rows(own, 0 * own))
                for calibrator, own in zip(self.calibrators, outputs[used], strict=True)
            ]
        )
        if labels == 2:
            return np.asarray(chances[0])
        return _coupled(chances[:, :, 0], self.weights[used, None], first, second, labels).T


def _totals(
    of_first: np.ndarray, of_second: np.ndarray, first: Longs, second: Longs, labels: int
) -> Floats:
    """For each label and row, the sum over the pairs that the label is in."""
    totals = np.zeros((labels, of_first.shape[1]))
    for pair, (one, other) in enumerate(zip(first.tolist(), second.tolist(), strict=True)):
        totals[one] += of_first[pair]
        totals[other] += of_second[pair]
    return totals


def _coupled(chances: Floats, weights: Floats, first: Longs, second: Longs, labels: int) -> Floats:
    """Hastie and Tibshirani's iteration, in "Classification by pairwise coupling" (1998)."""
    observed = _totals(weights * chances, weights * (1 - chances), first, second, labels)
    found, moving = np.full(observed.shape, 1 / labels), np.arange(observed.shape[1])
    for _ in range(_MOST_ROUNDS):
        old = found[:, moving]
        implied = np.nan_to_num(old[first] / (old[first] + old[second]), nan=0.5)
        expected = _totals(weights * implied, weights * (1 - implied), first, second, labels)
        new = np.where(expected > 0, old * observed[:, moving] / expected, 0)
        found[:, moving] = new / new.cumsum(axis=0)[-1]
        if not len(moving := moving[(np.abs(new - old) > _SETTLED).any(axis=0)]):
            break
    return found
