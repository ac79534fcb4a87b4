"""The one task that all grids are made of: fit some recipes on some rows, and predict others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from mlcli.core.arrays import Ints
from mlcli.core.dataset import Dataset
from mlcli.core.predictions import Predictions
from mlcli.core.threads import blocks
from mlcli.evaluate.classification import PROBABILITY_FIGURES, Classification
from mlcli.evaluate.evaluation import Evaluation
from mlcli.experiments.grid import Setting
from mlcli.model.recipe import Recipe, sweep

_FEW_SHARING, _SHARED_CELLS = 32, 2**20
_MOST_THRESHOLDS = 101

Sources = Sequence[Dataset]
Outcome = tuple[int, list[Predictions]]
"""A model's size, and its predictions for each test part."""


@dataclass(frozen=True, eq=False)
class Part:
    """Some rows of one of the data sets that all trials share; by default all its rows."""

    source: int
    rows: Ints | None = None

    def of(self, sources: Sources) -> Dataset:
        data = sources[self.source]
        return data if self.rows is None else data.take(self.rows)


@dataclass(frozen=True, eq=False)
class Trial:
    recipes: Sequence[Recipe]
    train: Part
    tests: Sequence[Part]
    seed: int
    keep_probabilities: bool = False


def run_trial(sources: Sources, trial: Trial) -> list[Outcome]:
    train = trial.train.of(sources)
    tests = [train if part is trial.train else part.of(sources) for part in trial.tests]
    return [
        (size, [p if trial.keep_probabilities else replace(p, probabilities=None) for p in parts])
        for size, parts in sweep(trial.recipes, train, tests, trial.seed)
    ]


def sharing_groups(settings: Sequence[Setting], data: Dataset) -> list[list[int]]:
    """The positions of the settings, in groups that can share work within one trial.

    A group's predictions are held together, so more data makes smaller groups.
    """
    sharing = max(
        _FEW_SHARING, _SHARED_CELLS // (len(data) * (len(data.class_attribute.values) + 1))
    )
    groups: dict[object, dict[object, list[int]]] = {}
    for position, setting in enumerate(settings):
        recipe = setting.recipe
        by_learner = groups.setdefault((recipe.filters, recipe.learner.sweep_key()), {})
        by_learner.setdefault(recipe.learner, []).append(position)
    found = []
    for by_learner in groups.values():
        group = list(chain.from_iterable(by_learner.values()))
        most = sharing if len(by_learner) > 1 else _MOST_THRESHOLDS
        found += [group[some] for some in blocks(len(group), most)]
    return found


@dataclass(frozen=True)
class Summary:
    """What is kept of an evaluation, so that a grid holds no setting's predictions for long.

    `loss` is the loss, or the figure that is chosen `by` in its place, and `spread` is its standard
    deviation over the folds, if there are any.
    """

    loss: float
    spread: float | None
    figures: dict[str, Any]

    @staticmethod
    def of(evaluation: Evaluation, loss: str | None, by: str | None = None) -> "Summary":
        figures = evaluation.figures()
        if isinstance(evaluation, Classification):
            figures["confusion"] = evaluation.confusion
            if evaluation.predictions.probabilities is None:
                figures = {k: v for k, v in figures.items() if k not in PROBABILITY_FIGURES}
        if by is None:
            value, by_fold = evaluation.loss(loss), evaluation.fold_losses(loss)
        else:
            value = evaluation.figure(by)
            by_fold = np.array([fold.figure(by) for fold in evaluation.by_fold])
            by_fold = by_fold[~np.isnan(by_fold)]
        spread = float(by_fold.std(ddof=1)) if len(by_fold) > 1 else None
        return Summary(value, spread, figures)
