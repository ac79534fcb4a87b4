"""Making the classes equally frequent, among the training rows alone."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.filter import RowFilter
from mlcli.core.folds import shuffled
from mlcli.core.limits import check_cells
from mlcli.core.options import compat_option, option
from mlcli.core.random_kernel import Random
from mlcli.filters.columns import check_nominal_class
from mlcli.filters.sample import with_copies

_WEKA_OPTIONS = {
    "weights": ["bins"],
    "under": ["ratio", "most", "keep_weight"],
    "smote": ["label", "percent"],
}


@dataclass(frozen=True)
class Balance(RowFilter):
    name = "balance"
    purpose = "Give every class the same weight in training. Held-out rows stay as they are."

    method: str = option(
        "weights",
        "Reweight the rows, drop rows of the commoner classes, copy rows of the rarer ones, "
        "or make up rows between their neighbours",
        choices=("weights", "under", "over", "smote"),
    )
    k: int = option(5, "With smote, how many neighbours a new row may lie toward", low=1)
    compat: str = compat_option(
        "makes `weights` ClassBalancer and `under` SpreadSubsample, and has `smote` add rows to "
        "one class only. The options below then apply"
    )
    bins: int = option(
        10, "With weights, the bins of a numeric class", low=1, high=10_000, advanced=True
    )
    ratio: float = option(
        1.0, "With under, a class's most rows over the rarest's, or 0 for any", low=0, advanced=True
    )
    most: float = option(
        0.0, "With under, a class's most rows, or 0 for any", low=0, high=1e9, advanced=True
    )
    keep_weight: bool = option(False, "With under, keep each class's total weight", advanced=True)
    label: int = option(
        0, "With smote, the class's number from 1, or 0 for the rarest", low=0, advanced=True
    )
    percent: float = option(
        100.0, "With smote, the percentage of rows to add", low=0, high=1e6, advanced=True
    )

    @property
    def uses_class(self) -> bool:
        return True

    def idle_options(self) -> dict[str, str]:
        idle = {} if self.method == "smote" else {"k": "only method=smote has neighbours"}
        return idle | {
            name: f"it needs method={method} and compat=weka"
            for method, names in _WEKA_OPTIONS.items()
            for name in names
            if (self.method, self.compat) != (method, "weka")
        }

    def training_rows(self, data: Dataset, seed: int) -> Dataset:
        as_weka = self.method if self.compat == "weka" else None
        if as_weka in ("weights", "under"):
            from mlcli.filters.balance_weka import class_balanced, spread_out

            if as_weka == "weights":
                return class_balanced(data, self.bins)
            return spread_out(self, data, Random(seed))
        check_nominal_class(data, self.name)
        if as_weka == "smote":
            return self._one_class_grown(data, Random(seed))
        data, random = data.labelled(), Random(seed)
        order = shuffled(len(data), random)
        order = order[np.argsort(data.target[order], kind="stable")]
        classes = np.split(order, row_numbers(np.diff(data.target[order]) != 0) + 1)
        if self.method == "under":
            fewest = min(map(len, classes))
            data = data.take(np.sort(np.concatenate([rows[:fewest] for rows in classes])))
        elif self.method != "weights":
            data = self._filled_up(data, classes, random)
        return _equally_weighted(data)

    def _filled_up(self, data: Dataset, classes: list[Ints], random: Random) -> Dataset:
        """All rows, and then new ones, until each class has as many as the commonest."""
        most = max(map(len, classes))
        check_cells(
            most * len(classes), len(data.attributes) ** (self.method == "smote"), self.name
        )
        sources = [np.resize(rows, most - len(rows)) for rows in classes]
        rows = np.concatenate([np.arange(len(data), dtype=np.int32), *sources])
        filled = with_copies(data, rows)
        if self.method == "over" or len(rows) == len(data):
            return filled
        made = [
            _between_neighbours(data.take(own), len(wanted), self.k, data, random)
            for own, wanted in zip(classes, sources, strict=True)
            if len(wanted)
        ]
        return filled.with_columns(
            data.attributes, np.hstack([data.cells, *made]), data.class_index
        )

    def _one_class_grown(self, data: Dataset, random: Random) -> Dataset:
        """All rows, and then `percent` more of one class."""
        counts = data.reweighted(np.ones(len(data))).class_weights()
        if self.label > len(counts):
            raise data.error(f"there is no class {self.label}; the classes are 1 to {len(counts)}")
        label = self.label - 1 if self.label else np.where(counts > 0, counts, np.inf).argmin()
        own = row_numbers(data.target == label)
        own, count = own[shuffled(len(own), random)], int(len(own) * self.percent / 100)
        if not count:
            return data
        check_cells(len(data) + count, len(data.attributes), "smote", data.source)
        made = _between_neighbours(data.take(own), count, self.k, data, random)
        rows = np.concatenate([np.arange(len(data), dtype=np.int32), np.resize(own, count)])
        cells = np.hstack([data.cells, made])
        return with_copies(data, rows).with_columns(data.attributes, cells, data.class_index)


def _equally_weighted(data: Dataset) -> Dataset:
    """Scale each class's weights to the same sum, keeping the total."""
    totals = data.class_weights()
    factors = totals.sum() / np.count_nonzero(totals) / totals[data.target.astype(np.intp)]
    return data.reweighted(data.weights * factors)


def _between_neighbours(own: Dataset, count: int, k: int, data: Dataset, random: Random) -> Floats:
    """SMOTE (Chawla and others, 2002): the cells of `count` new rows, made from `own` in turn.

    A new row lies at a random point between a row and one of its `k` nearest in the same class.
    A label or a text is that of the nearer end.
    """
    from scipy.spatial import KDTree

    points, k = _points(own, data), min(k, len(own) - 1)
    sources = np.arange(count) % len(own)
    # The nearest point of all is the row itself, or an equal one.
    nearest = KDTree(points).query(points[:count], range(1 + (k > 0), k + 2))[1]
    chosen, gaps = np.empty(count, np.int32), np.empty(count)
    random.fill_below(chosen, max(k, 1))
    random.fill_uniform(gaps)
    start, end = own.cells[:, sources], own.cells[:, nearest[sources, chosen]]
    end = np.where(np.isnan(end), start, end)
    is_number = np.array([[each.is_number] for each in own.attributes])
    between = np.where(start == end, start, start * (1 - gaps) + end * gaps)
    return np.where(is_number, between, np.where(gaps < 0.5, start, end))


def _points(own: Dataset, data: Dataset) -> Floats:
    """Rows as points: a number over its range in `data`, and two unequal labels 1 apart."""
    columns = [np.zeros(len(own))]
    for index in own.feature_indices:
        column, attribute = own.column(index), own.attributes[index]
        known = ~np.isnan(column)
        if attribute.is_nominal:
            check_cells(len(own), len(attribute.values), "smote", data.source)
            columns += [(column == value) * 0.5**0.5 for value in np.unique(column[known])]
        elif attribute.is_number and known.any():
            halves = data.column(index) / 2
            low, high = np.nanmin(halves), np.nanmax(halves)
            scaled = (column / 2 - low) / ((high - low) or 1)
            columns.append(np.where(known, scaled, scaled[known].mean()))
    return np.column_stack(columns)
