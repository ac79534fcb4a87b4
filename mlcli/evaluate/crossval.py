"""Cross-validation, pooled over the folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mlcli.core.arrays import Ints, offsets
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, note
from mlcli.core.folds import Fold, folds, group_count, held_out_folds
from mlcli.core.limits import check_cells
from mlcli.core.predictions import Predictions
from mlcli.core.progress import tracked
from mlcli.core.random_kernel import Random
from mlcli.core.threads import Executor
from mlcli.evaluate.evaluation import Evaluation
from mlcli.evaluate.scoring import require_labelled, require_repeated_label, score
from mlcli.model.decision import Costs
from mlcli.model.recipe import Recipe


@dataclass(frozen=True)
class Plan:
    """How to divide the rows. `folds` is a number or `loo`, and each of `seeds` is one repeat."""

    folds: int | str
    seeds: tuple[int, ...]
    grouped: bool = False
    ordered: bool = False

    @staticmethod
    def of(data: Dataset, folds: int | str = 10, repeats: int = 1, seed: int = 1) -> "Plan":
        """Repeat r has the seed plus r. One with an earlier one's folds is no new evidence."""
        if folds != "loo" and not (isinstance(folds, int) and folds >= 2):
            raise UsageError(f"folds must be a whole number from 2, or loo, not {folds!r}")
        if repeats < 1:
            raise UsageError(f"repeats must be at least 1, not {repeats}")
        plan = Plan(folds, (seed,), data.groups is not None, data.order is not None)
        if plan.ordered and folds == "loo":
            raise UsageError("leave-one-out trains on later rows, so --order needs --folds K")
        if plan.ordered and repeats > 1:
            raise UsageError("--order gives the same folds every time, so leave out --repeats")
        if repeats == 1 or folds == "loo":
            return plan
        first_seeds: dict[int, int] = {}
        for each in range(seed, seed + repeats):
            tests = held_out_folds(data, int(folds), Random(each))
            first_seeds.setdefault(_division(tests, len(data)), each)
        if len(first_seeds) < repeats:
            note(
                f"{data.source or data.name}: only {len(first_seeds)} of the {repeats} repeats "
                "are run, as the others have the same folds"
            )
        return replace(plan, seeds=tuple(first_seeds.values()))

    @property
    def seed(self) -> int:
        return self.seeds[0]

    @property
    def repeats(self) -> int:
        return len(self.seeds)

    def fold_count(self, data: Dataset) -> int:
        return max(group_count(data), 2) if self.folds == "loo" else int(self.folds)

    def divide(self, data: Dataset) -> Iterator[Fold]:
        for seed in self.seeds:
            yield from folds(data, self.fold_count(data), seed)

    def test_to_train(self, data: Dataset) -> float:
        """The test rows of a fold over the training rows of the average fold."""
        count = self.fold_count(data)
        return 2 / (count + 1) if self.ordered else 1 / (count - 1)

    def describe(self) -> str:
        if self.ordered:
            return f"{self.folds}-fold forward"
        unit = "group" if self.grouped else "row"
        once = f"leave-one-{unit}-out" if self.folds == "loo" else f"{self.folds}-fold"
        return once if self.repeats == 1 else f"{self.repeats} times {once}"


def _division(tests: list[Ints], rows: int) -> int:
    """A hash of which rows share a fold, whatever the order of the rows and of the folds."""
    first_of_fold = np.empty(rows, np.int32)
    for test in tests:
        first_of_fold[test] = test.min()
    return hash(first_of_fold.tobytes())


def _predict_fold(shared: tuple[Recipe, Dataset, int], fold: Fold) -> tuple[Predictions, Ints]:
    recipe, data, seed = shared
    return recipe.fit(data.take(fold[0]), seed).predictions(data.take(fold[1])), fold[1]


def cross_validate(
    recipe: Recipe, data: Dataset, plan: Plan, executor: Executor | None = None
) -> Evaluation:
    require_repeated_label(data)
    data = data if recipe.filters else data.class_last()
    recipe.prepare(data)
    if plan.folds == "loo" and not plan.grouped:
        predictions = recipe.leave_one_out(data, plan.seed)
        if predictions is not None:
            return pooled(
                [predictions], plan, recipe.decision.costs, np.arange(len(data), dtype=np.int32)
            )
    columns = max(len(data.class_attribute.values), 4)
    check_cells(len(data) * plan.repeats, columns, "keeping every repeat's predictions")
    total = plan.fold_count(data) * plan.repeats
    running = (executor or Executor()).map(
        _predict_fold, (recipe, data, plan.seed), plan.divide(data)
    )
    parts, rows = zip(*tracked(running, total, "folds"), strict=True)
    evaluation = pooled(parts, plan, recipe.decision.costs, np.concatenate(rows))
    return require_labelled(evaluation, data.source)


def pooled(
    parts: Sequence[Predictions], plan: Plan, costs: Costs | None, rows: Ints | None = None
) -> Evaluation:
    """The predictions of all folds as one evaluation. `rows` are those that they are for."""
    evaluation = score(Predictions.join(parts), costs)
    evaluation.repeats, evaluation.tested_rows = plan.repeats, rows
    # The spread over folds of one row each says nothing that the pooled error does not.
    evaluation.one_row_folds = plan.folds == "loo" and not plan.grouped
    if not evaluation.one_row_folds:
        starts = offsets(np.array([len(part) for part in parts])).tolist()
        evaluation.folds = [slice(start, end) for start, end in pairwise(starts)]
    return evaluation
