"""The ways in which WEKA tests a classifier: on given rows, on a split, or on folds."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.errors import note
from mlcli.core.folds import Fold, folds, shuffled
from mlcli.core.predictions import Predictions
from mlcli.core.progress import tracked
from mlcli.core.random_kernel import Random
from mlcli.core.threads import parallel_stream
from mlcli.learners.majority import Majority
from mlcli.model.model import Model
from mlcli.model.recipe import Recipe


@dataclass(frozen=True)
class Trial:
    """Test rows with the model's predictions, and ZeroR's if the training rows are at hand."""

    rows: Dataset
    predictions: Predictions
    prior: Predictions | None

    @staticmethod
    def of(model: Model, test: Dataset, training: Dataset | None) -> "Trial":
        test = model.preparation.aligned(test)
        predictions, decision = model.predictions(test), model.preparation.decision
        if decision.costs and not decision.reweight:
            # WEKA gives the cheapest label all the probability.
            certain = predictions.predicted[:, None] == np.arange(len(model.labels))
            predictions = replace(predictions, probabilities=certain.astype(np.float64))
        if training is None:
            return Trial(test, predictions, None)
        prior = (
            Recipe(Majority(), literal=True)
            .fit(_class_alone(training))
            .predictions(_class_alone(test))
        )
        return Trial(test, predictions, prior)


def _class_alone(data: Dataset) -> Dataset:
    return data.with_columns([data.class_attribute], data.target[None], 0)


def cross_validation(
    fit: Callable[[Dataset], Model], recipe: Recipe, data: Dataset, count: int, seed: int
) -> list[Trial]:
    def run(fold: Fold) -> Trial:
        training = data.take(fold[0])
        trial = Trial.of(fit(training), data.take(fold[1]), training)
        # A fresh view of the rows, which holds no copy of their cells.
        return replace(trial, rows=data.take(fold[1]))

    recipe.prepare(data)
    return list(tracked(parallel_stream(run, folds(data, count, seed)), count, "folds"))


def percentage_split(data: Dataset, percent: float, seed: int | None) -> tuple[Dataset, Dataset]:
    """Training and test rows, not stratified. With no seed the file's order is kept."""
    size = math.floor(len(data) * percent / 100 + 0.5)
    if not 0 < size < len(data):
        raise data.error(f"{percent:g}% of {len(data)} rows leaves none to train or to test on")
    if seed is not None:
        rows = shuffled(len(data), Random(seed))
    else:
        rows = np.arange(len(data), dtype=np.int32)
        if _sorted_by_class(data):
            note(
                f"{data.source or data.name} is sorted by class, so with -preserve-order the test "
                "rows are unlike the training rows"
            )
    return data.take(rows[:size]), data.take(rows[size:])


def _sorted_by_class(data: Dataset) -> bool:
    known = data.target[~np.isnan(data.target)]
    steps = np.diff(known)
    if data.task == "regression":
        return bool(steps.any() and ((steps >= 0).all() or (steps <= 0).all()))
    return bool(0 < np.count_nonzero(steps) < np.count_nonzero(data.class_weights()))
