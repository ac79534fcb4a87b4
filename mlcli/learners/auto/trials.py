"""Fitting the candidates on folds, on whichever executor is given."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, collected_notes
from mlcli.core.folds import Fold
from mlcli.core.learner import Context
from mlcli.core.progress import tracked
from mlcli.learners.auto.portfolio import Entry
from mlcli.learners.pipeline import Fitted


@dataclass(eq=False)
class Record:
    """A candidate's model of each fold so far, and its answers for that fold's held-out rows."""

    entry: Entry
    models: list[Fitted] = field(default_factory=list)
    outputs: list[Floats] = field(default_factory=list)
    refusal: DataError | None = None


def run_trials(
    records: list[Record], divided: Sequence[Fold], data: Dataset, context: Context
) -> list[Record]:
    """Add these folds to each record. Returns those whose candidate could take the data."""
    owners = [each for each in records for _ in divided]
    tasks = [(each.entry, fold) for each in records for fold in divided]
    running = context.executor.map(_trial, (data, context.seed), tasks)
    for outcome, owner in zip(tracked(running, len(tasks), "trials"), owners, strict=True):
        if isinstance(outcome, DataError):
            owner.refusal = outcome
        else:
            owner.models.append(outcome[0])
            owner.outputs.append(outcome[1])
    refusals = [each.refusal for each in records if each.refusal]
    if records and len(refusals) == len(records):
        raise refusals[-1]
    return [each for each in records if not each.refusal]


def _trial(
    shared: tuple[Dataset, int], task: tuple[Entry, Fold]
) -> tuple[Fitted, Floats] | DataError:
    (data, seed), (entry, (train, test)) = shared, task
    held_out = data.take(test)
    # Each fold's model draws differently, which makes their mean better.
    context = Context(
        seed + int(test[:1].sum()), held_out if entry.stops_early and len(test) else None
    )
    # What a candidate remarks on is not the user's concern: its loss speaks for it.
    with collected_notes():
        try:
            fitted = entry.pipeline.fit(data.take(train), context)
            return fitted, fitted.predict(held_out)
        except DataError as refusal:
            return refusal
