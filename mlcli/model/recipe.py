"""Everything that says how to train: filters, a learner, and the rule that picks an answer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mlcli.core.align import align
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, suggestion
from mlcli.core.filter import Filter
from mlcli.core.learner import Context, Learner
from mlcli.core.limits import MAX_FILTERS, MAX_TARGET, MAX_WEIGHT, check_cells
from mlcli.core.options import Configurable, OptionValue
from mlcli.core.predictions import Predictions
from mlcli.filters.catalogue import FILTERS
from mlcli.learners.catalogue import LEARNERS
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

    def __post_init__(self) -> None:
        if len(self.filters) > MAX_FILTERS:
            raise UsageError(f"that is too many filters; the limit is {MAX_FILTERS}")

    @staticmethod
    def parse(
        learner: str | Learner | None = None,
        filters: Iterable[str | Filter] | str = (),
        decision: Decision | None = None,
    ) -> "Recipe":
        chosen, decision = (
            None if learner is None else LEARNERS.parse(learner),
            decision or Decision(),
        )
        if (
            chosen
            and decision.positive is not None
            and chosen.options().get("positive", "") is None
        ):
            chosen = chosen.with_options({"positive": decision.positive})
        steps = map(FILTERS.parse, [filters] if isinstance(filters, str) else filters)
        return Recipe(chosen, tuple(steps), decision)

    def for_data(self, data: Dataset) -> "Recipe":
        """Fill in the default learner and the positive class, from all rows before any split."""
        learner = self.chosen or LEARNERS["linear" if data.task == "regression" else "tree"]()
        return replace(self, chosen=learner, decision=self.decision.for_data(data))

    @property
    def learner(self) -> Learner:
        assert self.chosen is not None
        return self.chosen

    @property
    def only_regression(self) -> bool:
        return self.chosen is not None and "classification" not in self.chosen.tasks

    def files(self) -> list[str]:
        return list(self.chosen.files().values()) if self.chosen else []

    def column_lists(self) -> list[str]:
        steps = [*self.filters, *filter(None, [self.chosen])]
        return [listed for step in steps for listed in step.column_lists()]

    def spec(self) -> str:
        return " -> ".join(step.spec() for step in (*self.filters, self.learner))

    def option(self, name: str) -> OptionValue:
        step, short = self._owner(name)
        return (self.learner, *self.filters)[step].options()[short]

    def why_idle(self, name: str) -> str | None:
        """Why this option has no effect in this setting, if it has none."""
        step, short = self._owner(name)
        return (self.learner, *self.filters)[step].idle_options().get(short)

    def with_options(self, changes: Mapping[str, OptionValue]) -> "Recipe":
        """Set options of the learner or the filters, named as `k` or as `select.top`."""
        grouped: list[dict[str, OptionValue]] = [{} for _ in range(len(self.filters) + 1)]
        for name, value in changes.items():
            step, short = self._owner(name)
            grouped[step][short] = value
        filters = zip(self.filters, grouped[1:], strict=True)
        return replace(
            self,
            chosen=self.learner.with_options(grouped[0]),
            filters=tuple(each.with_options(options) for each, options in filters),
        )

    def _owner(self, name: str) -> tuple[int, str]:
        """Which step has this option (0 is the learner), and its name there."""
        steps: list[Configurable] = [self.learner, *self.filters]
        owner, _, short = name.rpartition(".")
        owners = [i for i, s in enumerate(steps) if short in s.options() and owner in ("", s.name)]
        if not owners:
            known = [f"{s.name}.{o}" if owner else o for s in steps for o in s.options()]
            raise UsageError(f"{self.spec()} has no option {name!r}; {suggestion(name, known)}")
        if len(owners) > 1:
            raise UsageError(
                f"{name!r} is an option of more than one step of {self.spec()}; "
                f"write it as {steps[owners[0]].name}.{short}"
            )
        return owners[0], short

    def prepare(self, data: Dataset) -> None:
        """Do once, for data about to be divided, the work that involves no learning."""
        if not self.filters and data.class_index == len(data.attributes) - 1 and len(data):
            self.learner.prepare(data)

    def fit(self, data: Dataset, seed: int = 1, validation: Dataset | None = None) -> Model:
        learner = self.learner
        preparation, ready = self._prepare(data, [learner])
        if validation is not None and learner.uses_validation(data.task):
            held_out = preparation.apply(validation)
        else:
            held_out = None
        predictor = learner.fit(ready, Context(seed, held_out))
        return Model(learner, predictor, preparation, Origin.of(data, seed))

    def leave_one_out(self, data: Dataset, seed: int) -> Predictions | None:
        """All folds of leave-one-out in a single pass, where the learner can do that."""
        if self.filters or self.decision.reweight or len(data.labelled()) < 2:
            return None
        preparation, ready = self._prepare(data, [self.learner])
        output = self.learner.leave_one_out(ready, Context(seed))
        if output is None:
            return None
        answered = preparation.answer(ready, output)
        return replace(answered, weights=data.weights, baseline=_baselines_without_own(data))

    def _prepare(self, data: Dataset, learners: Sequence[Learner]) -> tuple[Preparation, Dataset]:
        """Fit the filters. Returns them, and the training data, checked by each of `learners`."""
        target = data.class_attribute
        if target.type == "string":
            raise data.error(f"the class {target.name!r} is a string; use --nominal or -c")
        if not len(data.labelled()):
            raise data.error(f"there is no row with a known {target.name!r} to learn from")
        check_cells(len(data), len(target.values), "a probability per row and label", data.source)
        _check_magnitudes(data)
        self.decision.check(target)
        as_weka = self.literal or learners[0].options().get("compat") == "weka"
        counted = data if as_weka else _shares_as_counts(data)
        transforms, filtered = [], self.decision.training_rows(counted)
        for step in self.filters:
            transforms.append(step.fit(filtered))
            filtered = transforms[-1].apply(filtered)
            if filtered.class_index is None or filtered.class_attribute != target:
                raise UsageError(
                    f"{step.spec()} removes or changes the class {target.name!r}; "
                    "choose the class with -c and its type with --task"
                )
        preparation = Preparation(
            tuple(attribute.declaration() for attribute in data.attributes),
            data.class_position,
            self.filters,
            tuple(transforms),
            self.decision,
            _baseline(data),
            data.reading,
        )
        ready = filtered.class_last()
        for learner in learners:
            learner.check(ready)
        return preparation, ready


def sweep(
    recipes: Sequence[Recipe], data: Dataset, tests: Sequence[Dataset], seed: int
) -> Iterator[tuple[int, list[Predictions]]]:
    """For each recipe, the size of its model and its predictions for each of `tests`.

    The recipes differ only in options that leave their learner's `sweep_key` the same.
    """
    tests = [align(test, data.attributes, data.class_index) for test in tests]
    learners = [recipe.learner for recipe in recipes]
    preparation, ready = recipes[0]._prepare(data, learners)
    as_trained = data if ready.weights is data.weights else None
    queries = [ready if test is as_trained else preparation.filtered(test) for test in tests]
    for size, outputs in learners[0].sweep(learners, ready, queries, Context(seed)):
        yield size, list(map(preparation.answer, queries, outputs))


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
