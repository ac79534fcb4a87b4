"""Cross-validation, pooled over the folds."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mlcli.core.arrays import Floats, offsets
from mlcli.core.columns import find_column
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.core.folds import Fold, folds, group_numbers
from mlcli.core.limits import check_cells
from mlcli.core.predictions import Predictions
from mlcli.core.progress import tracked
from mlcli.core.threads import Executor
from mlcli.evaluate.evaluation import Evaluation
from mlcli.evaluate.scoring import require_labelled, score
from mlcli.model.decision import Costs
from mlcli.model.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Plan:
    """How to divide the rows. `folds` is a number or `loo`; repeat r uses the seed plus r."""

    folds: int | str = 10
    repeats: int = 1
    seed: int = 1
    groups: Floats | None = None

    def __post_init__(self) -> None:
        if self.folds != "loo" and not (isinstance(self.folds, int) and self.folds >= 2):
            raise UsageError(f"folds must be a whole number from 2, or loo, not {self.folds!r}")
        if self.repeats < 1:
            raise UsageError(f"repeats must be at least 1, not {self.repeats}")
        # Every seed leaves out the same rows, and a repeat must not count as new evidence.
        if self.folds == "loo":
            object.__setattr__(self, "repeats", 1)

    def fold_count(self, data: Dataset) -> int:
        if self.folds != "loo":
            return int(self.folds)
        units = len(data) if self.groups is None else int(group_numbers(self.groups).max()) + 1
        return max(units, 2)

    def divide(self, data: Dataset) -> Iterator[Fold]:
        for repeat in range(self.repeats):
            yield from folds(data, self.fold_count(data), self.seed + repeat, self.groups)

    def describe(self) -> str:
        unit = "row" if self.groups is None else "group"
        once = f"leave-one-{unit}-out" if self.folds == "loo" else f"{self.folds}-fold"
        return once if self.repeats == 1 else f"{self.repeats} times {once}"


def without_group(data: Dataset, group: str | int | None) -> tuple[Dataset, Floats | None]:
    """Take the `--group` column out: it names rows, so it is not there to be learnt from."""
    if group is None:
        return data, None
    index = find_column(data.names, group, "group column")
    if index == data.class_index:
        raise UsageError("the class cannot be the group: each fold would test an unseen class")
    others = [each for each in range(len(data.attributes)) if each != index]
    return data.select(others), data.column(index)


def _predict_fold(shared: tuple[Recipe, Dataset, int], fold: Fold) -> Predictions:
    recipe, data, seed = shared
    return recipe.fit(data.take(fold[0]), seed).predictions(data.take(fold[1]))


def cross_validate(
    recipe: Recipe, data: Dataset, plan: Plan, executor: Executor | None = None
) -> Evaluation:
    recipe = recipe.for_data(data)
    data = data if recipe.filters else data.class_last()
    recipe.prepare(data)
    if plan.folds == "loo" and plan.groups is None:
        predictions = recipe.leave_one_out(data, plan.seed)
        if predictions is not None:
            return score(predictions, recipe.decision.costs)
    columns = max(len(data.class_attribute.values), 4)
    check_cells(len(data) * plan.repeats, columns, "keeping every repeat's predictions")
    total = plan.fold_count(data) * plan.repeats
    running = (executor or Executor()).map(
        _predict_fold, (recipe, data, plan.seed), plan.divide(data)
    )
    parts = list(tracked(running, total, "folds"))
    return require_labelled(pooled(parts, plan, recipe.decision.costs), data.source)


def pooled(parts: list[Predictions], plan: Plan, costs: Costs | None) -> Evaluation:
    evaluation = score(Predictions.join(parts), costs)
    evaluation.repeats = plan.repeats
    # The spread over folds of one row each says nothing that the pooled error does not.
    if plan.folds != "loo" or plan.groups is not None:
        starts = offsets(np.array([len(part) for part in parts])).tolist()
        evaluation.folds = [slice(start, end) for start, end in pairwise(starts)]
    return evaluation
