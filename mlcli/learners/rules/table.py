"""The decision table (Kohavi, 1995): a look-up table on the attributes that cross-validate best."""

import math
from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset, Task
from mlcli.core.errors import UsageError
from mlcli.core.learner import Context, Learner
from mlcli.core.limits import check_cells
from mlcli.core.options import compat_option, option
from mlcli.core.random_kernel import Random
from mlcli.filters.discretize import MAX_BINS, Binning, Discretize
from mlcli.filters.search import DIRECTIONS, BestFirst, Found, GreedyStepwise
from mlcli.learners.pipeline import Pipeline
from mlcli.learners.rules import table_weka
from mlcli.learners.rules.table_kernel import MEASURES
from mlcli.learners.rules.table_merit import Cells, Setting, TableMerit, sums_by
from mlcli.learners.rules.table_predictor import FittedTable


@dataclass(frozen=True)
class Table(Learner):
    name = "table"
    bias = "A few attributes decide the class, and rows that agree on those have the same class."
    parameters = "A subset of the attributes, and an answer for each combination of their values."
    predictor = FittedTable

    measure: str = option(
        "auto",
        "What the search optimises; auto is accuracy for classes and rmse for numbers",
        choices=("auto", *MEASURES),
    )
    search: str = option(
        "best_first",
        "Go back to earlier subsets when stuck, or stop there",
        choices=("best_first", "greedy"),
    )
    direction: str = option(
        "forward", "Add attributes to none, remove them from all, or do both", choices=DIRECTIONS
    )
    patience: int = option(5, "Stop after expanding so many subsets in vain", low=1, high=10_000)
    unmatched: str = option(
        "prior",
        "A row without a cell gets the answer of all training rows, or of the nearest",
        choices=("prior", "nearest"),
    )
    bins: int = option(5, "For a numeric class: the intervals per number", low=1, high=MAX_BINS)
    folds: int | None = option(
        None, "The folds that judge a subset; none leaves one row out", low=2, advanced=True
    )
    start: str | None = option(None, "The columns that the search starts with", advanced=True)
    accepts_ties: bool = option(
        False, "The greedy search also takes a step that changes nothing", advanced=True
    )
    memory: int | None = option(
        None, "The merits that are remembered, per attribute", low=0, advanced=True
    )
    compat: str = compat_option(
        "drops the first row of each cell, cuts numbers into bins of equal width, "
        "and ignores a gain under 1e-5, whatever the unit"
    )

    def idle_options(self) -> dict[str, str]:
        if self.search == "greedy":
            return dict.fromkeys(["patience", "memory"], "it is for search=best_first")
        return {"accepts_ties": "it is for search=greedy"}

    def check(self, data: Dataset) -> None:
        super().check(data)
        if data.task == "regression" and self.measure in ("accuracy", "roc_area"):
            raise UsageError(f"measure={self.measure} needs a nominal class; use rmse or mae")
        if self.search == "greedy" and self.direction == "both":
            raise UsageError("direction=both needs search=best_first")

    def fit(self, data: Dataset, context: Context) -> FittedTable:
        labelled = data.labelled().densified()
        binning = self._discretize(data.task).fit(labelled)
        binned = binning.apply(labelled)
        if self.compat == "weka":
            merit = table_weka.merit(binned, data, self._setting(binned))
        else:
            standard = _standardised(binned)
            merit = TableMerit(standard, self._setting(standard), Random(context.seed))
        found = self._search(merit, data)
        cell_of_row, firsts = _cells(merit, found.subset)
        check_cells(len(firsts), len(merit.setting.prior), "the table", data.source)
        sums = sums_by(cell_of_row, binned)
        counts, weights = sums[:, :-1], sums[:, -1].copy()
        if data.task == "regression":
            outputs = np.vstack([counts / weights[:, None], counts.sum() / weights.sum()])
            errors = np.zeros(len(weights))
        else:
            outputs = np.vstack([counts + merit.setting.smoothing, merit.setting.prior])
            if self.compat == "weka":
                table_weka.drop_first_rows(outputs, binned.target[firsts])
            outputs /= outputs.sum(axis=1, keepdims=True)
            errors = weights - counts[np.arange(len(counts)), outputs[:-1].argmax(axis=1)]
        nearest = None
        if self.unmatched == "nearest" and found.subset:
            chosen = binned.select([*found.subset, binned.class_position])
            nearest = Pipeline.parse(f"knn:k=1,compat={self.compat}").fit(chosen, Context())
        return FittedTable(
            np.array(found.subset, np.int32),
            _narrowed(binning, found.subset),
            merit.codes[list(found.subset)].take(firsts, axis=1),
            outputs,
            weights,
            errors,
            nearest,
            found.merit,
            found.evaluated,
            len(binned),
        )

    def _discretize(self, task: Task) -> Discretize:
        if task == "classification":
            return Discretize(method="mdl", criterion="candidates", compat=self.compat)
        method = "width" if self.compat == "weka" else "frequency"
        return Discretize(method=method, bins=self.bins, compat=self.compat)

    def _setting(self, data: Dataset) -> Setting:
        if data.task == "regression":
            measure = "rmse" if self.measure == "auto" else self.measure
            total = (data.weights * data.target).sum(keepdims=True)
            return Setting(measure, np.zeros(1), total, self.folds)
        # Each cell starts with one row, shared among the classes as all rows are.
        totals = data.class_weights()
        smoothing = totals / totals.sum() * min(1, data.weights.mean())
        measure = "accuracy" if self.measure == "auto" else self.measure
        return Setting(measure, smoothing, totals + smoothing, self.folds)

    def _search(self, merit: TableMerit, data: Dataset) -> Found:
        start = None if self.start is None else data.listed(self.start)
        candidates = [
            attribute
            for attribute, codes in enumerate(merit.codes)
            if self.compat == "weka" or codes.min() < codes.max()
        ]
        if self.search == "greedy":
            greedy = GreedyStepwise(self.direction, start, self.accepts_ties)
            return greedy.search(merit, candidates)
        memory = math.inf if self.memory is None else self.memory * len(data.attributes)
        best_first = BestFirst(self.direction, self.patience, start, memory=memory)
        return best_first.search(merit, candidates)


def _standardised(data: Dataset) -> Dataset:
    """A numeric class gets mean 0 and deviation 1, so that no merit depends on its unit."""
    if data.task == "classification":
        return data
    centred: Floats = data.target - data.target[0]
    centred -= np.average(centred, weights=data.weights)
    centred /= np.abs(centred).max() or 1
    deviation = np.sqrt(np.average(centred**2, weights=data.weights))
    return data.retargeted(data.class_attribute, centred / (deviation or 1))


def _cells(merit: TableMerit, subset: tuple[int, ...]) -> tuple[Ints, Ints]:
    """The cell of each row and the first row of each cell. Cells are numbered as they arise."""
    cells = Cells.single(merit.rows).divided(merit.codes, subset)
    firsts = cells.rows[np.flatnonzero(np.diff(cells.numbers, prepend=-1))]
    order = np.argsort(merit.rows.argsort()[firsts])
    cell_of_row = np.empty_like(cells.rows)
    cell_of_row[cells.rows] = order.argsort()[cells.numbers]
    return cell_of_row, firsts[order]


def _narrowed(binning: Binning, subset: tuple[int, ...]) -> Binning:
    """For data that has only these attributes."""
    cuts = dict(zip(binning.columns.tolist(), binning.cuts, strict=True))
    places = [place for place, attribute in enumerate(subset) if attribute in cuts]
    kept = tuple(cuts[subset[place]] for place in places)
    return replace(binning, columns=np.array(places, np.int32), cuts=kept)
