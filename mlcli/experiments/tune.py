"""Model selection: score every setting on held-out rows, and choose one."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from mlcli.core.align import stack
from mlcli.core.arrays import Ints
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, UsageError
from mlcli.core.folds import Fold
from mlcli.core.predictions import Predictions
from mlcli.core.progress import tracked
from mlcli.core.threads import Executor
from mlcli.evaluate.classification import PROBABILITY_FIGURES
from mlcli.evaluate.crossval import Plan, pooled
from mlcli.evaluate.evaluation import LOWER_IS_BETTER, Evaluation, default_loss
from mlcli.evaluate.holdout import Scores, hold_out
from mlcli.evaluate.scoring import evaluate, require_labelled, require_repeated_label, score
from mlcli.experiments.grid import Setting
from mlcli.experiments.trials import Part, Summary, Trial, run_trial, sharing_groups
from mlcli.model.model import Model
from mlcli.model.origin import Origin


@dataclass(frozen=True)
class Candidate:
    """`size` is that of the model fitted on all training rows."""

    setting: Setting
    size: int
    results: dict[str, Summary]


def divide_for_tuning(
    data: Dataset,
    split: str | None,
    validation: Dataset | None,
    test: Dataset | None,
    folds: int | str | None,
    repeats: int,
    seed: int,
) -> tuple[dict[str, Dataset], Plan | None]:
    """The parts, and with `folds` the plan for cross-validating the training part."""
    second = "test"
    if folds is None and validation is None:
        split, second = split or ("50/25/25" if test is None else "50/25"), "validation"
    parts = hold_out(data, split, validation, test, seed, second)
    if folds is None:
        return parts, None
    if "validation" in parts:
        raise UsageError("--folds replaces the validation set; for test rows use --split 80/20")
    require_repeated_label(data)
    return parts, Plan.of(parts["train"], folds, repeats, seed)


class Selection:
    """Chooses by the `validation` part or, with a `plan`, by cross-validation on `train`.

    The rows that choose reach no learner, so they cannot also prune. The `test` part is scored
    only by models refitted on all the other rows, and plays no part in the choice.
    The choice is by the least `loss`, or the best of the figure named `by`.
    """

    def __init__(
        self,
        settings: Sequence[Setting],
        parts: dict[str, Dataset],
        plan: Plan | None,
        loss: str | None,
        seed: int,
        by: str | None = None,
    ) -> None:
        self.settings, self.parts, self.plan, self.seed = settings, parts, plan, seed
        self.judge = "validation" if plan is None else "crossval"
        recipe = settings[0].recipe
        self._costs = recipe.decision.costs
        self.loss = default_loss(parts["train"].task, loss, self._costs)
        self.by = by
        if by in PROBABILITY_FIGURES and "threshold" in settings[0].options:
            raise UsageError(f"no threshold changes {by}; choose by another figure, such as f1")
        recipe.prepare(parts["train"])
        held_out = [parts[name] for name in ("validation", "test") if name in parts]
        self.refit_data, self.overlap = parts["train"], Scores({})
        origins = {"training": Origin.of(parts["train"])}
        for name in ("validation", "test"):
            if name in parts:
                self.overlap.count_trained(name, parts[name], origins)
                origins[name] = Origin.of(parts[name])
        # Validation rows that are training or test rows too must stay out of the refit.
        if plan is None and not any(self.overlap.trained_rows.values()):
            self.refit_data = stack(parts["train"], parts["validation"])
        self._sources = (parts["train"], self.refit_data, *held_out)

    def candidates(
        self, executor: Executor, *, with_train: bool = True, with_test: bool = False
    ) -> list[Candidate]:
        found: dict[int, Candidate] = {}
        undefined = []
        for position, size, results in self._evaluate(
            self.settings, executor, with_train, with_test, self.by in PROBABILITY_FIGURES
        ):
            summaries = {name: self.summary(each) for name, each in results.items()}
            found[position] = Candidate(self.settings[position], size, summaries)
            if self.by and math.isnan(summaries[self.judge].loss):
                undefined.append(results[self.judge].why_undefined(self.by))
        if len(undefined) == len(found):
            raise DataError(f"{self.by} is undefined for every setting: {undefined[0]}")
        return [found[position] for position in range(len(found))]

    def summary(self, evaluation: Evaluation) -> Summary:
        return Summary.of(evaluation, self.loss, self.by)

    def badness(self, candidate: Candidate) -> tuple[float, int, float]:
        loss = candidate.results[self.judge].loss
        if self.by and self.by not in LOWER_IS_BETTER:
            loss = -loss
        rounded = float(f"{loss:.12g}") if loss == loss else math.inf
        return rounded, candidate.size, candidate.setting.recipe.learner.complexity()

    def choose(self, candidates: Sequence[Candidate]) -> Candidate:
        """The best; on a tie, the smallest model, the simplest setting, the first."""
        return min(candidates, key=self.badness)

    def refit(self, setting: Setting) -> Model:
        return setting.recipe.fit(self.refit_data, self.seed)

    def in_full(self, setting: Setting, executor: Executor) -> dict[str, Evaluation]:
        """One setting's training and held-out evaluations, with all their figures."""
        ((_, _, results),) = self._evaluate([setting], executor, True, False, probabilities=True)
        return results

    def _evaluate(
        self,
        settings: Sequence[Setting],
        executor: Executor,
        with_train: bool,
        with_test: bool,
        probabilities: bool = False,
    ) -> Iterator[tuple[int, int, dict[str, Evaluation]]]:
        groups, train = sharing_groups(settings, self.parts["train"]), Part(0)
        folds = self.plan.fold_count(self.parts["train"]) * self.plan.repeats if self.plan else 0
        whole = {"train": train} if with_train else {}
        if self.plan is None:
            whole["validation"] = Part(2)

        def trials() -> Iterator[Trial]:
            for group in groups:
                recipes = [settings[position].recipe for position in group]
                yield Trial(recipes, train, list(whole.values()), self.seed, probabilities)
                for rows, held in self.plan.divide(self.parts["train"]) if self.plan else ():
                    yield Trial(recipes, Part(0, rows), [Part(0, held)], self.seed, probabilities)
                if with_test:
                    test = Part(len(self._sources) - 1)
                    yield Trial(recipes, Part(1), [test], self.seed, probabilities)

        each = 1 + folds + with_test
        outcomes = tracked(
            executor.map(run_trial, self._sources, trials()), each * len(groups), "fits"
        )
        for group in groups:
            by_trial = list(islice(outcomes, each))
            for i, position in enumerate(group):
                (size, first), *rest = (trial[i] for trial in by_trial)
                results = {n: score(p, self._costs) for n, p in zip(whole, first, strict=True)}
                if self.plan:
                    by_fold = [predictions for _, (predictions,) in rest[:folds]]
                    results["crossval"] = pooled(by_fold, self.plan, self._costs)
                if with_test:
                    results["test"] = score(rest[-1][1][0], self._costs)
                for name, result in results.items():
                    require_labelled(result, self.parts.get(name, self.parts["train"]).source)
                yield position, size, results


class Tuning:
    """A finished selection. The winner is refitted, and tested, only if that is asked for."""

    def __init__(self, selection: Selection, executor: Executor, *, show_test: bool) -> None:
        self.selection = selection
        self.candidates = selection.candidates(executor, with_test=show_test)
        self.best = selection.choose(self.candidates)

    @cached_property
    def model(self) -> Model:
        return self.selection.refit(self.best.setting)

    @cached_property
    def test(self) -> Evaluation | None:
        data = self.selection.parts.get("test")
        return None if data is None else evaluate(self.model, data)


@dataclass(frozen=True)
class _Nesting:
    settings: Sequence[Setting]
    data: Dataset
    inner: Plan
    loss: str | None
    by: str | None


def _tune_and_predict(nesting: _Nesting, fold: Fold) -> tuple[str, Predictions, Ints]:
    train, test = map(nesting.data.take, fold)
    inner = nesting.inner
    selection = Selection(
        nesting.settings, {"train": train}, inner, nesting.loss, inner.seed, nesting.by
    )
    best = selection.choose(selection.candidates(Executor(), with_train=False)).setting
    return str(best), selection.refit(best).predictions(test), fold[1]


def nested_cross_validate(
    settings: Sequence[Setting],
    data: Dataset,
    plan: Plan,
    inner_folds: int,
    loss: str | None,
    executor: Executor,
    by: str | None = None,
) -> tuple[Evaluation, Counter[str]]:
    """Choose inside each fold, from its training rows alone. Also counts the choices."""
    recipe = settings[0].recipe
    require_repeated_label(data)
    recipe.prepare(data)
    nesting = _Nesting(settings, data, Plan.of(data, inner_folds, 1, plan.seed), loss, by)
    outcomes = executor.map(_tune_and_predict, nesting, plan.divide(data))
    choices, parts, rows = zip(
        *tracked(outcomes, plan.fold_count(data) * plan.repeats, "folds"), strict=True
    )
    evaluation = pooled(parts, plan, recipe.decision.costs, np.concatenate(rows))
    return require_labelled(evaluation, data.source), Counter(choices)
