"""`auto`: try a portfolio on folds of the training rows, and blend the best."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, collected_notes
from mlcli.core.folds import Fold, folds, group_count, most_folds
from mlcli.core.learner import Context, Learner
from mlcli.core.options import option
from mlcli.core.progress import tracked
from mlcli.learners.auto.portfolio import Entry, portfolio
from mlcli.learners.auto.predictor import Blend, Candidate
from mlcli.learners.auto.selection import blend_weights, errors_of
from mlcli.learners.pipeline import Fitted, Pipeline

FOLDS = 5
_ENOUGH_HELD_OUT = 10_000
_FAR_BEHIND = 1.5
_SURE_DEVIATIONS = 3


@dataclass
class _Trials:
    """A candidate's model of each fold so far, and its answers for that fold's held-out rows."""

    entry: Entry
    models: list[Fitted] = field(default_factory=list)
    outputs: list[Floats] = field(default_factory=list)
    refusal: DataError | None = None


def _trial(
    shared: tuple[Dataset, int], task: tuple[Pipeline, Fold]
) -> tuple[Fitted, Floats] | DataError:
    (data, seed), (pipeline, (train, test)) = shared, task
    # What a candidate remarks on is not the user's concern: its loss speaks for it.
    with collected_notes():
        try:
            fitted = pipeline.fit(data.take(train), Context(seed))
            return fitted, fitted.predict(data.take(test))
        except DataError as refusal:
            return refusal


@dataclass(frozen=True)
class Auto(Learner):
    name = "auto"
    bias = "Unlike learners that do well on held-out rows do better still on average."
    parameters = "The models of the chosen candidates, and a weight for each."
    predictor = Blend
    takes_sparse = True

    effort: float = option(
        1.0, "Scales the work: how many candidates, folds and steps", low=0.1, high=100
    )

    @property
    def takes_strings(self) -> bool:
        return True

    def nesting(self) -> int:
        return 1

    def fits(self) -> int:
        return 10 * FOLDS

    def complexity(self) -> float:
        return self.effort

    def fit(self, data: Dataset, context: Context) -> Blend:
        data = data.labelled()
        if group_count(data) < 2:
            only = Pipeline.parse("majority").fit(data, Context(context.seed))
            return Blend((only,), np.ones(1), (), "")
        divided = self._folds(data, context.seed)
        tried = [_Trials(entry) for entry in portfolio(data, self.effort)]
        for each in tried:
            each.entry.pipeline.prepare(data)
        tried = _run(tried, divided[:1], data, context)
        kept = _within_reach(tried, data.take(divided[0][1]))
        kept = _run(kept, divided[1:], data, context)

        tested = data.take(np.concatenate([test for _, test in divided]))
        errors = np.array([errors_of(np.concatenate(each.outputs), tested) for each in kept])
        weights = dict(zip(map(id, kept), blend_weights(errors).tolist(), strict=True))
        chosen = sorted((e for e in kept if weights[id(e)]), key=lambda each: -weights[id(each)])
        listed = [_candidate(each, tested, weights.get(id(each))) for each in tried]
        if data.order is not None:
            # No fold's model has seen the latest rows, which say most about what comes next.
            for each in chosen:
                each.models.clear()
            everything = np.arange(len(data), dtype=np.int32)
            chosen = _run(chosen, [(everything, everything[:1])], data, context)
        copies = len(chosen[0].models)
        return Blend(
            tuple(model for each in chosen for model in each.models),
            np.repeat([weights[id(each)] / copies for each in chosen], copies),
            tuple(sorted(listed, key=lambda each: (not each.complete, each.loss))),
            f"{len(divided)} folds of the training rows"
            if divided[1:]
            else f"{len(tested):,} held-out training rows",
        )

    def _folds(self, data: Dataset, seed: int) -> list[Fold]:
        """As many of the folds as it takes to hold out enough rows to judge by."""
        enough = _ENOUGH_HELD_OUT * self.effort
        count = min(max(FOLDS, min(int(len(data) / enough), 4 * FOLDS)), most_folds(data))
        wanted = int(np.ceil(count * enough / len(data)))
        if data.order is not None:
            return list(folds(data, count, seed))[::-1][:wanted]
        return [fold for _, fold in zip(range(wanted), folds(data, count, seed), strict=False)]


def _run(
    tried: list[_Trials], divided: Sequence[Fold], data: Dataset, context: Context
) -> list[_Trials]:
    """Fit each candidate on each of these folds. Returns those that took the data."""
    owners = [each for each in tried for _ in divided]
    tasks = [(each.entry.pipeline, fold) for each in tried for fold in divided]
    running = context.executor.map(_trial, (data, context.seed), tasks)
    for outcome, owner in zip(tracked(running, len(tasks), "trials"), owners, strict=True):
        if isinstance(outcome, DataError):
            owner.refusal = outcome
        else:
            owner.models.append(outcome[0])
            owner.outputs.append(outcome[1])
    if all(each.refusal for each in tried):
        raise tried[0].refusal  # type: ignore[misc]
    return [each for each in tried if not each.refusal]


def _within_reach(tried: list[_Trials], tested: Dataset) -> list[_Trials]:
    """Without those whose first fold is far behind the best, by more than chance explains."""
    errors = np.array([errors_of(each.outputs[0], tested) for each in tried])
    losses = (errors.reshape(len(tried), len(tested), -1) ** 2).sum(axis=2)
    excess = losses - _FAR_BEHIND * losses[losses.sum(axis=1).argmin()]
    behind = excess.sum(axis=1) > _SURE_DEVIATIONS * excess.std(axis=1) * np.sqrt(len(tested))
    return [each for each, far in zip(tried, behind, strict=True) if each.entry.readable or not far]


def _candidate(trials: _Trials, tested: Dataset, weight: float | None) -> Candidate:
    output = np.concatenate(trials.outputs[: None if weight is not None else 1])
    tested = tested.take(np.arange(len(output), dtype=np.int32))
    error = None
    if output.ndim == 2:
        error = float(np.average(output.argmax(axis=1) != tested.target, weights=tested.weights))
    loss, entry = float((errors_of(output, tested) ** 2).sum()), trials.entry
    return Candidate(
        entry.pipeline.one_spec(), loss, error, weight or 0.0, weight is not None, entry.readable
    )
