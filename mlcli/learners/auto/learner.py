"""`auto`: try a portfolio on folds of the training rows, and blend the best."""

import math
from dataclasses import dataclass
from itertools import islice

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.folds import Fold, folds, group_count, most_folds
from mlcli.core.learner import Context, Learner
from mlcli.core.options import option
from mlcli.learners.auto.portfolio import portfolio
from mlcli.learners.auto.predictor import Blend, Candidate
from mlcli.learners.auto.selection import blend_weights, errors_of, far_behind
from mlcli.learners.auto.trials import Record, run_trials
from mlcli.learners.pipeline import Fitted, Pipeline
from mlcli.learners.texts import steps_for_strings

_ENOUGH_HELD_OUT = 10_000
_MOST_FOLDS = 20
_NEARLY_ALL = 0.89


@dataclass(frozen=True)
class Auto(Learner):
    name = "auto"
    bias = "Unlike learners that do well on held-out rows do better still on average."
    parameters = "The models of the chosen candidates, and a weight for each."
    predictor = Blend
    takes_sparse = True

    effort: float = option(
        1.0, "Scales the work: how many candidates, folds and trees", low=0.1, high=100
    )

    @property
    def takes_strings(self) -> bool:
        return True

    def nesting(self) -> int:
        return 1

    def fits(self) -> int:
        return 10 * self._usual_folds()

    def complexity(self) -> float:
        return self.effort

    def fit(self, data: Dataset, context: Context) -> Blend:
        data = data.labelled()
        # The candidates are silent, so this says once what becomes of the strings.
        steps_for_strings(data, self)
        if group_count(data) < 2:
            only = Pipeline.parse("majority").fit(data, Context(context.seed))
            return Blend((only,), np.ones(1), (), "")
        divided = self._folds(data, context.seed)
        tried = list(map(Record, portfolio(data, self.effort)))
        for each in tried:
            each.entry.pipeline.prepare(data)

        tried = run_trials(tried, divided[:1], data, context)
        behind = far_behind([each.outputs[0] for each in tried], data.take(divided[0][1]))
        kept = [e for e, far in zip(tried, behind, strict=True) if e.entry.is_readable or not far]
        kept = run_trials(kept, divided[1:], data, context)

        tested = data.take(np.concatenate([test for _, test in divided]))
        errors = np.array([errors_of(np.concatenate(each.outputs), tested) for each in kept])
        weights = dict(zip(kept, blend_weights(errors, len(tested)).tolist(), strict=True))
        listed = [_candidate(each, tested, weights.get(each)) for each in tried]
        chosen = sorted(filter(weights.get, kept), key=lambda each: -weights[each])
        models = _final_models(chosen, len(divided[0][0]), data, context)
        return Blend(
            tuple(model for each in chosen for model in models[each]),
            np.array([weights[e] / len(models[e]) for e in chosen for _ in models[e]]),
            tuple(sorted(listed, key=lambda each: (not each.complete, each.loss))),
            f"{len(tested):,} of the training rows, held out in turn",
        )

    def _usual_folds(self) -> int:
        return min(max(round(5 * math.sqrt(self.effort)), 2), _MOST_FOLDS)

    def _folds(self, data: Dataset, seed: int) -> list[Fold]:
        """As many of the folds as it takes to hold out enough rows to judge by."""
        enough = _ENOUGH_HELD_OUT * self.effort
        count = max(self._usual_folds(), min(int(len(data) / enough), _MOST_FOLDS))
        count = min(count, most_folds(data))
        divided = folds(data, count, seed)
        if data.order is not None:
            divided = reversed(list(divided))
        return list(islice(divided, math.ceil(count * enough / len(data))))


def _final_models(
    chosen: list[Record], fold_rows: int, data: Dataset, context: Context
) -> dict[Record, list[Fitted]]:
    """A candidate is fitted again on all rows, unless its folds' models are as good.

    They are if they saw nearly all rows, or if they stopped early: the mean of several then makes
    up for the rows that each lacks. With an order, none has seen the latest rows.
    """
    again = {
        each: Record(each.entry)
        for each in chosen
        if data.order is not None
        or not (each.entry.stops_early or fold_rows > _NEARLY_ALL * len(data))
    }
    everything = np.arange(len(data), dtype=np.int32)
    run_trials(list(again.values()), [(everything, everything[:0])], data, context)
    return {each: again.get(each, each).models or each.models for each in chosen}


def _candidate(record: Record, tested: Dataset, weight: float | None) -> Candidate:
    output = np.concatenate(record.outputs[: None if weight is not None else 1])
    tested = tested.take(np.arange(len(output), dtype=np.int32))
    error = None
    if output.ndim == 2:
        error = float(np.average(output.argmax(axis=1) != tested.target, weights=tested.weights))
    loss, entry = float((errors_of(output, tested) ** 2).sum()), record.entry
    return Candidate(
        entry.pipeline.one_spec(), loss, error, weight or 0.0, weight is not None, entry.is_readable
    )
