"""Everything that says how to train: filters, a learner, and the rule that picks an answer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from mlcli.core.align import align
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.core.filter import Filter
from mlcli.core.learner import Context, Learner
from mlcli.core.limits import MAX_LONE_LABELS, MAX_TARGET, MAX_WEIGHT, check_cells
from mlcli.core.options import Configurable, OptionValue
from mlcli.core.predictions import Predictions
from mlcli.core.threads import Executor
from mlcli.filters.catalogue import FILTERS
from mlcli.learners.catalogue import LEARNERS
from mlcli.learners.pipeline import Pipeline
from mlcli.model.decision import Decision
from mlcli.model.model import Model, Preparation
from mlcli.model.origin import Origin

_LARGEST_SHARE = 0.34


@dataclass(frozen=True)
class Recipe:
    """With no `chosen` learner, the kind of class decides.

    A `literal` recipe takes the data just as it is, as WEKA does.
    """

    chosen: Learner | None = None
    filters: tuple[Filter, ...] = ()
    decision: Decision = field(default_factory=Decision)
    literal: bool = False

    @staticmethod
    def parse(
        learner: str | Learner | None = None,
        filters: Iterable[str | Filter] | str = (),
        decision: Decision | None = None,
    ) -> "Recipe":
        steps = tuple(map(FILTERS.parse, [filters] if isinstance(filters, str) else filters))
        decision = decision or Decision()
        if learner is None:
            return Recipe(None, steps, decision)
        own = Pipeline.parse(learner)
        if decision.positive is not None and own.learner.options().get("positive", "") is None:
            own = own.with_options({"positive": decision.positive})
        return Recipe(own.learner, steps + own.filters, decision)

    def for_data(self, data: Dataset) -> "Recipe":
        """Fill in the default learner and the positive class, from all rows before any split."""
        learner = self.chosen or LEARNERS["linear" if data.task == "regression" else "tree"]()
        decision = self.decision.for_data(data)
        return replace(self, chosen=learner.for_task(data.task), decision=decision)

    @cached_property
    def pipeline(self) -> Pipeline:
        return Pipeline(self.learner, self.filters)

    @property
    def learner(self) -> Learner:
        assert self.chosen is not None
        return self.chosen

    @property
    def only_regression(self) -> bool:
        return self.chosen is not None and not self.chosen.can_do("classification")

    def files(self) -> list[str]:
        return [path for step in self._steps() for path in step.files().values()]

    def column_lists(self) -> list[str]:
        return [listed for step in self._steps() for listed in step.column_lists()]

    def _steps(self) -> list[Configurable]:
        return [*self.filters, *filter(None, [self.chosen])]

    def spec(self) -> str:
        return self.pipeline.spec()

    def option(self, name: str) -> OptionValue:
        if name == "threshold" and self.decision.threshold is not None:
            return self.decision.threshold
        return self.pipeline.options().get(self.pipeline.full_name(name), "none")

    def why_idle(self, name: str) -> str | None:
        """Why this option has no effect in this setting, if it has none."""
        if name == "threshold":
            return None
        return self.pipeline.idle_options().get(self.pipeline.full_name(name))

    def with_options(self, changes: Mapping[str, OptionValue]) -> "Recipe":
        """Set options of the learner or the filters, named as `k`, `base.k` or `select.top`.

        `threshold` is the decision's.
        """
        if "threshold" in changes:
            others = dict(changes)
            decision = replace(self.decision, threshold=_probability(others.pop("threshold")))
            return replace(self.with_options(others), decision=decision)
        for name in changes.keys() & self.learner.options().keys():
            if any(name in step.options() for step in self.filters):
                raise self.pipeline.ambiguous(name, f"{self.learner.name}.{name}")
        changed = self.pipeline.with_options(changes)
        return replace(self, chosen=changed.learner, filters=changed.filters)

    def prepare(self, data: Dataset) -> None:
        self.pipeline.prepare(data)

    def fit(
        self,
        data: Dataset,
        seed: int = 1,
        validation: Dataset | None = None,
        executor: Executor | None = None,
    ) -> Model:
        learner = self.learner
        preparation, ready = self._prepare(data, [learner], seed)
        if validation is not None and learner.uses_validation(data.task):
            held_out = preparation.apply(validation)
        else:
            held_out = None
        predictor = learner.fit(ready, Context(seed, held_out, executor or Executor()))
        return Model(learner, predictor, preparation, Origin.of(data, seed))

    def leave_one_out(self, data: Dataset, seed: int) -> Predictions | None:
        """All folds of leave-one-out in a single pass, where the learner can do that."""
        if self.decision.reweight or len(data.labelled()) < 2:
            return None
        preparation, ready = self._prepare(data, [self.learner], seed)
        # Filters, and the words of a text, must be fitted without the row that is left out.
        output = None if preparation.filters else self.learner.leave_one_out(ready, Context(seed))
        if output is None:
            return None
        answered = preparation.answer(ready, output)
        return replace(answered, weights=data.weights, baseline=_baselines_without_own(data))

    def _prepare(
        self, data: Dataset, learners: Sequence[Learner], seed: int
    ) -> tuple[Preparation, Dataset]:
        """Fit the filters. Returns them, and the training data, checked by each of `learners`."""
        target = data.class_attribute
        if target.type == "string":
            raise data.error(f"the class {target.name!r} is a string; use --nominal or -c")
        if not len(data.labelled()):
            raise data.error(f"there is no row with a known {target.name!r} to learn from")
        _check_class_is_no_id(data)
        check_cells(len(data), len(target.values), "a probability per row and label", data.source)
        _check_magnitudes(data)
        self.decision.check(target)
        as_weka = self.literal or learners[0].options().get("compat") == "weka"
        counted = data if as_weka else _shares_as_counts(data)
        rows = self.decision.training_rows(counted)
        chain, ready = self.pipeline.fit_filters(rows, seed, self.literal)
        preparation = Preparation(
            chain.filters,
            chain.transforms,
            tuple(attribute.declaration() for attribute in data.attributes),
            data.class_position,
            self.decision,
            _baseline(data),
            data.reading,
        )
        for learner in learners:
            learner.check(ready)
        return preparation, ready


def sweep(
    recipes: Sequence[Recipe], data: Dataset, tests: Sequence[Dataset], seed: int
) -> Iterator[tuple[int, list[Predictions]]]:
    """For each recipe, the size of its model and its predictions for each of `tests`.

    The recipes differ only in options that leave their learner's `sweep_key` the same. Neighbours
    that differ only in their threshold share one fit.
    """
    tests = [align(test, data.attributes, data.class_index) for test in tests]
    runs = [list(run) for _, run in groupby(recipes, lambda recipe: recipe.learner)]
    learners = [run[0].learner for run in runs]
    preparation, ready = recipes[0]._prepare(data, learners, seed)
    as_trained = data if ready.weights is data.weights else None
    queries = [ready if test is as_trained else preparation.filtered(test) for test in tests]
    fits = learners[0].sweep(learners, ready, queries, Context(seed))
    for run, (size, outputs) in zip(runs, fits, strict=True):
        for recipe in run:
            deciding = replace(preparation, decision=recipe.decision)
            yield size, list(map(deciding.answer, tests, outputs))


def _probability(value: OptionValue) -> float:
    try:
        return float(str(value))
    except ValueError:
        raise UsageError(f"threshold is a probability, 0 to 1, not {value!r}") from None


def _check_class_is_no_id(data: Dataset) -> None:
    """With a label for nearly every row, the probabilities alone would take rows squared."""
    target = data.class_attribute
    if len(target.values) > MAX_LONE_LABELS:
        known = data.labelled().column(data.class_position)
        labels = np.count_nonzero(np.bincount(known.astype(np.intp)))
        if labels > max(MAX_LONE_LABELS, 0.9 * len(known)):
            raise data.error(
                f"the class {target.name!r} has another label in nearly every row, like an ID; "
                "choose the class with -c"
            )


def _check_magnitudes(data: Dataset) -> None:
    """Within these limits, weighted sums of squares cannot overflow."""
    if data.task == "regression" and np.nanmax(np.abs(data.target)) > MAX_TARGET:
        raise data.error(f"the class holds a number past the limit of {MAX_TARGET:g}; rescale it")
    weights = data.weights
    if weights.max() > MAX_WEIGHT or weights.min(where=weights > 0, initial=1) < 1 / MAX_WEIGHT:
        raise data.error(f"a row weight is past the limits of {1 / MAX_WEIGHT:g} to {MAX_WEIGHT:g}")


def _shares_as_counts(data: Dataset) -> Dataset:
    """A weight counts rows, so weights that are evidently shares are scaled to a mean of 1."""
    mean = data.weights.sum() / np.count_nonzero(data.weights)
    if mean > _LARGEST_SHARE:
        return data
    # Equal shares must become exactly 1, or a leaf of two rows would weigh just under 2.
    scaled = data.weights / mean
    return data.reweighted(
        np.where(np.abs(scaled - scaled.round()) < 1e-9 * scaled, scaled.round(), scaled)
    )


def _baseline(data: Dataset) -> float:
    """The most frequent class, or the mean."""
    if data.task == "classification":
        return float(data.class_weights().argmax())
    data = data.labelled()
    return float(np.average(data.target, weights=data.weights))


def _baselines_without_own(data: Dataset) -> np.ndarray:
    target = np.nan_to_num(data.target)
    weights = np.where(np.isnan(data.target), 0, data.weights)
    if data.task == "regression":
        return np.asarray(((weights * target).sum() - weights * target) / (weights.sum() - weights))
    totals = np.append(data.class_weights(), 0)
    first, second = np.argsort(-totals, kind="stable")[:2]
    lead = totals[first] - weights * (target == first) - totals[second]
    stays = (lead > 0) | ((lead == 0) & (first < second))
    return np.where(stays, float(first), float(second))
