"""Learning curves: training and held-out error against the number of training rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from mlcli.core.arrays import Ints, offsets
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.core.predictions import Predictions
from mlcli.core.progress import tracked
from mlcli.core.random_kernel import Random
from mlcli.core.threads import Executor
from mlcli.evaluate.crossval import Plan, pooled
from mlcli.evaluate.evaluation import default_loss
from mlcli.experiments.grid import Setting
from mlcli.experiments.trials import Part, Summary, Trial, run_trial, sharing_groups

DEFAULT_SIZES = 10


@dataclass(frozen=True)
class Point:
    """`bias` is the squared bias plus the noise, which data alone cannot tell apart."""

    setting: Setting
    rows: int
    results: dict[str, Summary]
    bias: float | None = None
    variance: float | None = None


@dataclass(frozen=True)
class Curves:
    """`points` runs through the sizes for one setting, then for the next."""

    points: list[Point]
    loss: str
    plan: Plan
    resamples: int


def learning_curves(
    settings: Sequence[Setting],
    data: Dataset,
    plan: Plan,
    sizes: Sequence[int],
    loss: str | None,
    resamples: int,
    executor: Executor,
) -> Curves:
    """Each fold trains on ever more of its rows or, with `resamples`, on bootstrap samples."""
    costs = settings[0].recipe.decision.costs
    loss = default_loss(data.task, loss, costs)
    if resamples and loss != "squared":
        raise UsageError("--bias-variance splits the squared loss, so it needs a numeric class")
    settings[0].recipe.prepare(data)
    folds = [(_evenly_mixed(data, train), test) for train, test in plan.divide(data)]
    sizes = _checked_sizes(sizes, min(len(train) for train, _ in folds), data)
    groups, draws = sharing_groups(settings, data), resamples or 1

    def trials() -> Iterator[Trial]:
        for group in groups:
            recipes = [settings[position].recipe for position in group]
            for size in sizes:
                random = Random(plan.seed)
                for train, test in folds * draws:
                    part = Part(0, _bootstrap(train, size, random) if resamples else train[:size])
                    yield Trial(recipes, part, [part, Part(0, test)], plan.seed)

    each = len(folds) * draws
    total = len(groups) * len(sizes) * each
    outcomes = tracked(executor.map(run_trial, (data,), trials()), total, "fits")
    points: dict[tuple[int, int], Point] = {}
    for group in groups:
        for size in sizes:
            by_trial = list(islice(outcomes, each))
            for i, position in enumerate(group):
                seen, held = ([trial[i][1][part] for trial in by_trial] for part in (0, 1))
                results = {
                    name: Summary.of(pooled(parts, plan, costs), loss)
                    for name, parts in (("train", seen), ("crossval", held))
                }
                point = Point(settings[position], size, results)
                points[position, size] = _with_bias(point, held, draws) if resamples else point
    return Curves([points[key] for key in sorted(points)], loss, plan, resamples)


def _evenly_mixed(data: Dataset, shuffled_rows: Ints) -> Ints:
    """The labelled rows, ordered so that every prefix has the classes in proportion.

    With an order, every prefix is the latest rows instead.
    """
    rows = shuffled_rows[data.is_labelled()[shuffled_rows]]
    if data.order is not None:
        return rows[::-1]
    if data.task == "regression":
        return rows
    labels = data.target[rows].astype(np.intp)
    counts, by_label = np.bincount(labels), np.argsort(labels, kind="stable")
    place = np.empty(len(rows))
    place[by_label] = np.arange(len(rows)) - np.repeat(offsets(counts)[:-1], counts)
    return rows[np.argsort((place + 0.5) / counts[labels], kind="stable")]


def _checked_sizes(sizes: Sequence[int], most: int, data: Dataset) -> list[int]:
    if not most:
        raise data.error("a fold has no labelled row to learn from")
    if not sizes:
        sizes = [max(1, round(most * (i + 1) / DEFAULT_SIZES)) for i in range(DEFAULT_SIZES)]
    if max(sizes) > most:
        raise data.error(f"a fold has only {most} labelled training rows, not {max(sizes)}")
    return sorted(set(sizes))


def _bootstrap(rows: Ints, size: int, random: Random) -> Ints:
    drawn = np.empty(size, np.int32)
    random.fill_below(drawn, len(rows))
    return rows[drawn]


def _with_bias(point: Point, held: list[Predictions], draws: int) -> Point:
    """Split the squared loss into that of the average prediction and the scatter around it."""
    joined = Predictions.join(held)
    predicted = joined.predicted.reshape(draws, -1)
    actual, weights = joined.actual[: predicted.shape[1]], joined.weights[: predicted.shape[1]]
    known = ~np.isnan(actual)
    with np.errstate(over="ignore", invalid="ignore"):
        bias, variance = (
            float(np.average(by_row[known], weights=weights[known]))
            for by_row in ((predicted.mean(axis=0) - actual) ** 2, predicted.var(axis=0))
        )
    return replace(point, bias=bias, variance=variance)
