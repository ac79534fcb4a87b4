"""The filter that keeps the attributes which say most about the class."""

import math
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, cast

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.core.filter import Filter
from mlcli.core.options import compat_option, option
from mlcli.filters.columns import in_block, with_block_values
from mlcli.filters.scores import MEASURES, Measure, attribute_scores, best_first, scorable
from mlcli.filters.search import DIRECTIONS, BestFirst, Found, GreedyStepwise
from mlcli.filters.selected import Selection

if TYPE_CHECKING:
    from mlcli.filters.cfs import Cfs

CRITERIA = ("auto", *MEASURES, "correlation", "relief", "cfs")
_USUAL_TOP = 10
_USED_ONLY_BY = {
    "relief": ("neighbours", "rows", "sigma", "row_seed"),
    "cfs": ("search", "direction", "patience", "start", "accepts_ties", "memory", "local"),
}


def criterion_for(by: str, data: Dataset) -> str:
    if by != "auto":
        return by
    return "correlation" if data.task == "regression" else "info_gain"


def _presence(data: Dataset) -> Dataset:
    """With 1 for every number that is not 0."""
    numbers = np.array([i for i in data.feature_indices if data.attributes[i].is_number], np.int32)
    if dense := numbers[~in_block(data, numbers)].tolist():
        data = data.replacing(dense, np.abs(np.sign([data.column(index) for index in dense])))
    return with_block_values(data, lambda _, x: np.abs(np.sign(x))) if data.sparse else data


@dataclass(frozen=True)
class Select(Filter):
    name = "select"
    purpose = "Keep the attributes that say most about the class."
    transform = Selection
    takes_strings = False

    top: int | str = option(
        "auto",
        f"How many attributes to keep; auto is {_USUAL_TOP}, unless cfs or `threshold` decides",
        low=0,
        choices=("auto",),
    )
    by: str = option("auto", "The score, as in `mlcli rank`", choices=CRITERIA)
    threshold: float | None = option(None, "Keep only attributes that score above this")
    missing: str = option(
        "spread",
        "Share a missing value among the others, or count it as a value",
        choices=("spread", "value"),
        advanced=True,
    )
    presence: bool = option(
        False, "Do not cut numbers, but score whether each is 0 or not", advanced=True
    )
    neighbours: int = option(10, "For relief: the neighbours per class", low=1, advanced=True)
    rows: int | str = option(
        1000, "For relief: the most rows to visit", low=1, choices=("all",), advanced=True
    )
    sigma: float | None = option(
        None, "For relief: the rank at which a neighbour counts 1/e", low=1e-3, advanced=True
    )
    row_seed: int = option(1, "For relief: the seed that picks the rows", advanced=True)
    search: str = option(
        "best_first",
        "For cfs: the search; ranking goes on greedily, and `top` then says where to stop",
        choices=("best_first", "greedy", "ranking"),
        advanced=True,
    )
    direction: str = option("forward", "For cfs: add or remove", choices=DIRECTIONS, advanced=True)
    patience: int = option(5, "For cfs: the steps allowed without a gain", low=1, advanced=True)
    start: str | None = option(None, "For cfs: the columns to start with", advanced=True)
    accepts_ties: bool = option(
        False, "For cfs: the greedy search also takes a step that changes nothing", advanced=True
    )
    memory: int | None = option(
        None, "For cfs: the merits that are remembered, per attribute", low=0, advanced=True
    )
    local: bool = option(
        True, "For cfs: then add attributes that overlap little with those chosen", advanced=True
    )
    order: str = option(
        "file",
        "The columns' order: as they were, by rank, or by rank if some are dropped",
        choices=("file", "rank", "rank_if_fewer"),
        advanced=True,
    )
    compat: str = compat_option(
        "keeps all by default, leaves `start` out of a ranking, signs correlations, "
        "and lets cfs depend on units and take independent attributes for duplicates"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.top == 0 and self.compat != "weka":
            raise UsageError("top must be a whole number from 1, not '0'")

    @property
    def uses_class(self) -> bool:
        return True

    def idle_options(self) -> dict[str, str]:
        others = {by: names for by, names in _USED_ONLY_BY.items() if by != self.by}
        idle = {name: f"it needs by={by}" for by, names in others.items() for name in names}
        if self.by not in MEASURES:
            idle["presence"] = f"it needs by={' or '.join(MEASURES)}"
        if self.by == "relief":
            idle["missing"] = "relief has a distance for missing values"
        return idle

    def fit(self, data: Dataset) -> Selection:
        if self.compat == "weka":
            from mlcli.filters.selection_weka import select_as_weka

            return select_as_weka(self, data)
        for name, reason in self.idle_options().items():
            if getattr(self, name) != getattr(Select, name):
                raise UsageError(f"select: {name} has no effect; {reason}")
        data = scorable(data)
        chosen = self._by_cfs(data) if self.by == "cfs" else self._by_score(data)
        return Selection(self.arranged(chosen, data))

    def arranged(self, chosen: list[int], data: Dataset) -> Ints:
        """The chosen columns and the class."""
        columns = np.array([*chosen, data.class_position], np.int32)
        fewer = len(columns) < len(data.attributes)
        by_rank = self.order == "rank" or (self.order == "rank_if_fewer" and fewer)
        return columns if by_rank else np.sort(columns)

    def scores(self, data: Dataset) -> Floats:
        """One for each of `data.feature_indices`."""
        by, apart = criterion_for(self.by, data), self.missing == "value"
        if by == "correlation":
            from mlcli.filters.correlation import Correlations

            return Correlations(data, apart).with_class()
        if by == "relief":
            from mlcli.filters.relief import Relief

            rows = self.rows if isinstance(self.rows, int) else len(data)
            as_weka = self.compat == "weka"
            return Relief(self.neighbours, rows, self.sigma, self.row_seed, as_weka).scores(data)
        if self.presence:
            return attribute_scores(_presence(data), cast(Measure, by), "best", apart)
        return attribute_scores(data, cast(Measure, by), missing_is_value=apart)

    def best_subset(self, cfs: "Cfs", data: Dataset, candidates: list[int]) -> Found:
        start = self._start(cfs, data)
        if self.search == "best_first":
            memory = math.inf if self.memory is None else self.memory * len(data.attributes)
            best = BestFirst(self.direction, self.patience, start, memory=memory)
            found = best.search(cfs, candidates)
        else:
            found = GreedyStepwise(self.direction, start, self.accepts_ties).search(cfs, candidates)
        subset = cfs.with_locally_predictive(found.subset) if self.local else found.subset
        return Found(tuple(cfs.columns[k] for k in subset), found.merit, found.evaluated)

    def stepwise(self, cfs: "Cfs", data: Dataset, count: int | None) -> dict[int, float]:
        """The columns in the order that a greedy search changes them, with the merit after each."""
        start, candidates = self._start(cfs, data), range(len(cfs.columns))
        before = frozenset(candidates if start is None and self.direction == "backward" else ())
        before, merits = before.union(start or ()), {}
        steps = GreedyStepwise(self.direction, start, self.accepts_ties).steps(cfs, candidates)
        for after, merit in islice(steps, len(candidates) if count is None else count):
            (changed,) = after ^ before
            merits[cfs.columns[changed]], before = merit, after
        return merits

    def _start(self, cfs: "Cfs", data: Dataset) -> list[int] | None:
        if self.start is None:
            return None
        listed = set(data.listed(self.start))
        return [k for k, column in enumerate(cfs.columns) if column in listed]

    def _by_cfs(self, data: Dataset) -> list[int]:
        from mlcli.filters.cfs import cfs_of

        if self.threshold is not None:
            raise UsageError("select: cfs scores whole subsets, so it takes no threshold")
        ranks = self.search == "ranking" or self.top != "auto"
        if self.direction != "forward" and ranks:
            raise UsageError("select: cfs ranks only with direction=forward")
        if self.direction == "both" and self.search == "greedy":
            raise UsageError("select: direction=both needs search=best_first")
        cfs = cfs_of(data, self.missing == "value")
        if not ranks:
            return list(self.best_subset(cfs, data, list(range(len(cfs.columns)))).subset)
        top = self.top if isinstance(self.top, int) else _USUAL_TOP
        first = [cfs.columns[k] for k in self._start(cfs, data) or ()]
        return [*first, *self.stepwise(cfs, data, max(top - len(first), 0))]

    def _by_score(self, data: Dataset) -> list[int]:
        scores, by = self.scores(data), criterion_for(self.by, data)
        usual = _USUAL_TOP if self.threshold is None else len(scores)
        top, order = self.top if isinstance(self.top, int) else usual, best_first(scores)
        tied = top < len(order) and scores[order[top - 1]] == scores[order[top]]
        if tied and by in MEASURES and not self.presence:
            # MDL gives every weak number the same score; the file's order should not decide.
            hopes = attribute_scores(data, cast(Measure, by), "best", self.missing == "value")
            order = best_first(scores, hopes)
        features, least = data.feature_indices, self.threshold
        return [features[k] for k in order[:top] if least is None or scores[k] > least]
