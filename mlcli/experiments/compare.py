"""Learners against data sets, on the same folds, each tested against the first learner."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, MlcliError, UsageError, note
from mlcli.core.progress import tracked
from mlcli.core.threads import Executor
from mlcli.evaluate.crossval import Plan
from mlcli.evaluate.evaluation import LOSS_FIGURES, default_loss
from mlcli.evaluate.scoring import score
from mlcli.evaluate.significance import SIGNIFICANCE, corrected_margin, corrected_t_test
from mlcli.experiments.trials import Part, Sources, Trial, run_trial
from mlcli.model.recipe import Recipe

_ROW_MEANS = (*LOSS_FIGURES.values(), "accuracy", "coverage")
_LOWER_IS_BETTER = {*LOSS_FIGURES.values(), "rmse", "incorrect", "rejected", "total_cost"}


@dataclass(frozen=True)
class Standing:
    """One learner on one data set. `reason` says why it has no figures, if so.

    `margin` is half the mean's 95% interval.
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
    name: str
    figure: str
    standings: list[Standing]


def _fold_figure(sources: Sources, task: tuple[Trial, str]) -> float | str:
    """The figure, or why the learner cannot take the data."""
    trial, figure = task
    try:
        ((_, (predictions,)),) = run_trial(sources, trial)
        return score(predictions, trial.recipes[0].decision.costs).figure(figure)
    except MlcliError as error:
        return _reason(error)


def _reason(error: MlcliError) -> str:
    return (error.cause if isinstance(error, DataError) else str(error)).partition(";")[0]


def compare(
    name: str,
    data: Dataset,
    recipes: Sequence[Recipe],
    plan: Plan,
    figure: str | None,
    loss: str | None,
    executor: Executor,
) -> Contest:
    """By default, classes are compared by accuracy (or by cost) and numbers by RMSE."""
    costs, count = recipes[0].decision.costs, plan.fold_count(data)
    if count == replace(plan, folds="loo").fold_count(data):
        plan = replace(plan, repeats=1)
    single_rows = count == len(data)
    if single_rows and figure not in (None, *_ROW_MEANS):
        raise UsageError(f"a fold of one row has no {figure}; use fewer folds, or another figure")
    try:
        if figure is None:
            chosen = LOSS_FIGURES[default_loss(data.task, loss, costs)]
            numeric = "squared_loss" if single_rows else "rmse"
            plain = numeric if data.task == "regression" else "accuracy"
            figure = chosen if loss or costs else plain
        next(plan.divide(data))
    except (DataError, UsageError) as error:
        return Contest(name, figure or "", [Standing(_reason(error))] * len(recipes))
    for recipe in recipes:
        recipe.prepare(data)

    def tasks() -> Iterator[tuple[Trial, str]]:
        for train, test in plan.divide(data):
            for recipe in recipes:
                ranked = figure == "roc_area"
                yield Trial([recipe], Part(0, train), [Part(0, test)], plan.seed, ranked), figure

    folds = count * plan.repeats
    results = tracked(executor.map(_fold_figure, (data,), tasks()), folds * len(recipes), "fits")
    by_fold = [list(islice(results, len(recipes))) for _ in range(folds)]
    standings, first = [], None
    for position, figures in enumerate(zip(*by_fold, strict=True)):
        if reasons := [each for each in figures if isinstance(each, str)]:
            standings.append(Standing(reasons[0]))
            continue
        values = np.array(figures, np.float64)
        standings.append(_standing(values, first, figure, 1 / (count - 1)))
        first = values if position == 0 else first
    if standings[0].reason and not all(each.reason for each in standings):
        note(
            f"the first learner cannot take {name}, so the others are tested against nothing there"
        )
    return Contest(name, figure, standings)


def _standing(values: Floats, first: Floats | None, figure: str, test_to_train: float) -> Standing:
    defined = values[np.isfinite(values)]
    if len(defined) < 2:
        return Standing(f"{figure} is undefined in nearly every fold")
    mean, std = float(defined.mean()), float(defined.std(ddof=1))
    margin = corrected_margin(defined, test_to_train)
    if first is None:
        return Standing(None, mean, std, margin)
    both = np.isfinite(values) & np.isfinite(first)
    t, p = corrected_t_test(values[both] - first[both], test_to_train)
    better = (t < 0) == (figure in _LOWER_IS_BETTER)
    return Standing(
        None, mean, std, margin, t, p, ("win" if better else "loss") if p <= SIGNIFICANCE else "tie"
    )
