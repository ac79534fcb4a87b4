"""Learners against data sets, on the same folds, each tested against the first learner."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, MlcliError, UsageError, note
from mlcli.core.limits import check_cells
from mlcli.core.predictions import Predictions
from mlcli.core.progress import tracked
from mlcli.core.threads import Executor
from mlcli.evaluate.classification import OF_POSITIVE, PROBABILITY_FIGURES
from mlcli.evaluate.crossval import Plan, pooled
from mlcli.evaluate.evaluation import LOSS_FIGURES, LOWER_IS_BETTER, default_loss
from mlcli.evaluate.scoring import require_labelled, require_repeated_label
from mlcli.evaluate.significance import (
    SIGNIFICANCE,
    corrected_margin,
    corrected_t_test,
    fold_values,
)
from mlcli.experiments.trials import Part, Sources, Trial, run_trial
from mlcli.model.recipe import Recipe


@dataclass(frozen=True)
class Standing:
    """One learner on one data set. `reason` says why it has no figures, if so.

    `mean` is the figure that `crossval` gives, and `margin` is half its 95% interval.
    `t` is positive when its figure is higher than the first learner's. `outcome` is `win`, `tie`
    or `loss`, and empty where there is nothing to compare.
    """

    reason: str | None = None
    mean: float = math.nan
    std: float = math.nan
    margin: float = math.nan
    t: float = math.nan
    p: float = math.nan
    outcome: str = ""


@dataclass(frozen=True)
class Contest:
    """`positive` is the class that the figure is about, if it is about one."""

    name: str
    figure: str
    standings: list[Standing]
    repeats: int = 0
    positive: str | None = None


def _predict_fold(sources: Sources, trial: Trial) -> Predictions | str:
    """The predictions, or why the learner cannot take the data."""
    try:
        ((_, (predictions,)),) = run_trial(sources, trial)
        return predictions
    except MlcliError as error:
        return _reason(error)


def _reason(error: MlcliError) -> str:
    return (error.cause if isinstance(error, DataError) else str(error)).partition(";")[0]


def compare(
    name: str,
    data: Dataset,
    recipes: Sequence[Recipe],
    wanted: Plan,
    figure: str | None,
    loss: str | None,
    executor: Executor,
) -> Contest:
    """By default, classes are compared by accuracy (or by cost) and numbers by RMSE."""
    costs = recipes[0].decision.costs
    try:
        if figure is None:
            chosen = LOSS_FIGURES[default_loss(data.task, loss, costs)]
            numeric = "squared_loss" if wanted.fold_count(data) == len(data) else "rmse"
            plain = numeric if data.task == "regression" else "accuracy"
            figure = chosen if loss or costs else plain
        recipes = [recipe.for_data(data) for recipe in recipes]
        require_repeated_label(data)
        plan = Plan.of(data, wanted.folds, wanted.repeats, wanted.seed)
        next(plan.divide(data))
    except (DataError, UsageError) as error:
        return Contest(name, figure or "", [Standing(_reason(error))] * len(recipes))
    with_probabilities, count = figure in PROBABILITY_FIGURES, plan.fold_count(data)
    columns = 4 + len(data.class_attribute.values) * with_probabilities
    check_cells(len(data) * plan.repeats, columns, "keeping every repeat's predictions")
    for recipe in recipes:
        recipe.prepare(data)

    def trials() -> Iterator[Trial]:
        for recipe in recipes:
            for train, test in plan.divide(data):
                yield Trial(
                    [recipe], Part(0, train), [Part(0, test)], plan.seed, with_probabilities
                )

    folds = count * plan.repeats
    results = tracked(executor.map(_predict_fold, (data,), trials()), folds * len(recipes), "fits")
    standings: list[Standing] = []
    first = None
    for _ in recipes:
        standing, values = _scored(list(islice(results, folds)), plan, figure, recipes[0])
        if values is not None:
            standing = _tested(standing, values, first, figure, plan.test_to_train(data))
        first = first if standings else values
        standings.append(standing)
    if standings[0].reason and not all(each.reason for each in standings):
        note(f"the first learner has no figure on {name}, so the others are tested against nothing")
    positive = recipes[0].decision.positive if figure in OF_POSITIVE else None
    return Contest(name, figure, standings, plan.repeats, positive)


def _scored(
    by_fold: list[Predictions | str], plan: Plan, figure: str, recipe: Recipe
) -> tuple[Standing, Floats | None]:
    """The figure of all folds together, and what each fold says of it."""
    parts = [each for each in by_fold if isinstance(each, Predictions)]
    if len(parts) < len(by_fold):
        return Standing(next(each for each in by_fold if isinstance(each, str))), None
    try:
        evaluation = require_labelled(pooled(parts, plan, recipe.decision.costs), None)
        mean = evaluation.figure(figure)
    except MlcliError as error:
        return Standing(_reason(error)), None
    if mean != mean:
        return Standing(f"{figure} is undefined: {evaluation.why_undefined(figure)}"), None
    return Standing(mean=mean), fold_values(evaluation, figure, [len(part) for part in parts])


def _tested(
    standing: Standing, values: Floats, first: Floats | None, figure: str, test_to_train: float
) -> Standing:
    if len(values) < 2 or not np.isfinite(values).all():
        return standing
    margin = corrected_margin(values, test_to_train)
    standing = replace(standing, std=float(values.std(ddof=1)), margin=margin)
    if first is None or not np.isfinite(first).all():
        return standing
    t, p = corrected_t_test(values - first, test_to_train)
    better = (t < 0) == (figure in LOWER_IS_BETTER)
    outcome = ("win" if better else "loss") if p <= SIGNIFICANCE else "tie"
    return replace(standing, t=t, p=p, outcome=outcome)
