"""How WEKA's Bagging, Vote and model selection sample, count and pool."""

from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints, row_numbers, sums_in_order
from mlcli.core.dataset import Dataset
from mlcli.core.folds import Fold, held_out_folds, shuffled
from mlcli.core.learner import Context
from mlcli.core.random_kernel import Random
from mlcli.learners.ensembles.ensemble import answers_of, as_shares
from mlcli.learners.ensembles.weka_samples import WeightedDraws, fit_on_weka_samples
from mlcli.learners.pipeline import Fitted

if TYPE_CHECKING:
    from mlcli.learners.ensembles.bag import Bag

EPSILON = 1e-6


def summed(numbers: Floats) -> float:
    return float(sums_in_order(numbers))


def copies(data: Dataset, rows: Ints) -> Dataset:
    """A row of weight 1 for each draw."""
    drawn = data.take(rows)
    own = drawn.with_columns(drawn.attributes, drawn.stored, drawn.class_index)
    return own.reweighted(np.ones(len(rows)))


def resampled(data: Dataset, random: Random) -> Dataset:
    """As many rows again, drawn in proportion to their weights."""
    return copies(data, WeightedDraws(data.weights).draw(random, len(data)))


def weka_answers(member: Fitted, output: Floats) -> Floats:
    """As `answers_of`, but in J48 and PART a later label must be clearly likelier."""
    if member.learner.name not in ("tree", "part") or member.chain.filters:
        return answers_of(output)
    answers, best = np.zeros(len(output)), output[:, 0]
    for label in range(1, output.shape[1]):
        wins = output[:, label] - best > EPSILON
        answers[wins], best = label, np.where(wins, output[:, label], best)
    return answers


def bagged(bag: "Bag", data: Dataset, seed: int) -> tuple[tuple[Fitted, ...], tuple[Bools, ...]]:
    """The members, and the rows that each never saw."""

    def fit(rows: Ints, counts: Floats, own_seed: int) -> Fitted:
        if bag.copies == "rows":
            sample = copies(data, rows)
        else:
            sample = data.reweighted(counts).take(row_numbers(counts > 0))
        return bag.base.fit(sample, Context(own_seed))

    return fit_on_weka_samples(fit, data, bag.members, seed, bag.sample)


def pooled(outputs: Floats, rule: str) -> Floats:
    """Vote's answers, from those of `members x rows (x labels)`."""
    mean = np.asarray(sum(outputs) / len(outputs))
    if rule == "majority":
        votes = (outputs == outputs.max(axis=2, keepdims=True)).sum(axis=0)
        tied = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) > 1
        winners = np.where(tied, as_shares(mean).argmax(axis=1), votes.argmax(axis=1))
        return np.asarray(winners[:, None] == np.arange(mean.shape[1]), np.float64)
    if rule == "median":
        answers = np.sort(outputs, axis=0)[max(len(outputs) // 2 - 1, 0)]
    else:
        by_rule: dict[str, np.ufunc] = {
            "product": np.multiply,
            "min": np.minimum,
            "max": np.maximum,
        }
        answers = reduce(by_rule[rule], outputs) if rule in by_rule else mean
    return np.asarray(answers) if mean.ndim == 1 else as_shares(as_shares(answers))


def selection_folds(data: Dataset, count: int, seed: int) -> list[Fold]:
    """The usual test rows, with each fold's training rows shuffled by a fresh generator."""
    tests = held_out_folds(data, count, Random(seed))
    trains = (np.concatenate(tests[:fold] + tests[fold + 1 :]) for fold in range(count))
    return [
        (train[shuffled(len(train), Random(1))], test)
        for train, test in zip(trains, tests, strict=True)
    ]
