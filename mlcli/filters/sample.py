"""The filters that choose training rows: at random, or by their values."""

import math
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Bools, Ints, row_numbers
from mlcli.core.columns import listed_columns
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, listing
from mlcli.core.filter import RowFilter
from mlcli.core.folds import group_numbers
from mlcli.core.limits import check_cells
from mlcli.core.options import compat_option, option
from mlcli.core.random_kernel import Random
from mlcli.filters.columns import check_nominal_class


def rows_by_class(data: Dataset, name: str) -> list[Ints]:
    """The rows of each class that has any, in order. Rows without a class count as the first's."""
    check_nominal_class(data, name)
    labels = np.nan_to_num(data.target)
    order = np.argsort(labels, kind="stable").astype(np.int32)
    return np.split(order, row_numbers(np.diff(labels[order]) != 0) + 1) if len(data) else []


def with_copies(data: Dataset, rows: Ints) -> Dataset:
    """These rows, of which some may be listed twice.

    The copies of a row form a group, so that no learner tests on one after training on another.
    """
    taken = data.take(rows)
    taken.groups = group_numbers(data)[rows].astype(np.float64)
    return taken


@dataclass(frozen=True)
class Sample(RowFilter):
    name = "sample"
    purpose = "Train on a random sample of the rows. Held-out rows stay as they are."

    percent: float = option(50.0, "The sample's size, as a percentage of the rows", low=0, high=1e6)
    replace: bool = option(False, "Put each row back, so that it may be drawn again")
    by_class: bool = option(False, "Sample each class by itself")
    bias: float = option(
        0.0, "With by_class, 0 keeps the classes' shares, and 1 makes them equal", low=0, high=1
    )
    invert: bool = option(False, "Without replace, keep the rows not drawn", advanced=True)
    compat: str = compat_option("lets a learner hold out a copy of a row that it trains on")

    @property
    def uses_class(self) -> bool:
        return self.by_class

    def idle_options(self) -> dict[str, str]:
        idle = {} if self.by_class else {"bias": "only by_class=true looks at the classes"}
        return idle | ({"invert": "replace=true does not set rows aside"} if self.replace else {})

    def training_rows(self, data: Dataset, seed: int) -> Dataset:
        random, count = Random(seed), len(data)
        check_cells(
            int(count * self.percent / 100), 1 if data.sparse else len(data.attributes), self.name
        )
        drawn = [np.empty(0, np.int32)]
        if self.by_class:
            classes = rows_by_class(data, self.name)
            for rows in classes:
                share = (1 - self.bias) * len(rows) + self.bias * count / len(classes)
                drawn.append(self._draw(rows, int(self.percent / 100 * share), random))
        elif count:
            rows = np.arange(count, dtype=np.int32)
            drawn.append(self._draw(rows, int(count * self.percent / 100), random))
        rows = np.concatenate(drawn)
        return (
            with_copies(data, rows) if self.replace and self.compat != "weka" else data.take(rows)
        )

    def _draw(self, rows: Ints, size: int, random: Random) -> Ints:
        if self.replace:
            places = np.empty(size, np.int32)
            random.fill_below(places, len(rows))
            return rows[places]
        left = max(len(rows) - size, 0)
        random.shuffle(rows, left)
        return rows[:left] if self.invert else rows[left:]


@dataclass(frozen=True)
class Drop(RowFilter):
    name = "drop"
    purpose = "Leave rows out of training, by one column's values. Held-out rows stay as they are."

    column: str | None = option(None, "The column to look at: a name or a number from 1")
    below: float = option(0.0, "Of numbers, drop those less than this")
    labels: str = option("first-last", "Of labels, drop these: names, numbers from 1 or ranges")
    missing: bool = option(False, "Also drop the rows that miss the value")
    first: float = option(
        0.0, "With no column, drop this percentage of the rows", low=0, high=100, advanced=True
    )
    invert: bool = option(False, "Drop the other values, or the other rows")

    def training_rows(self, data: Dataset, seed: int) -> Dataset:
        return data.take(row_numbers(~self._dropped(data)))

    def position(self, data: Dataset) -> int:
        listed = data.listed(self.column or "")
        if len(listed) != 1:
            raise UsageError(f"drop looks at one column, not at {self.column!r}")
        return listed[0]

    def dropped_labels(self, data: Dataset) -> Bools:
        attribute = data.attributes[self.position(data)]
        values = attribute.values
        try:
            listed = listed_columns(values, self.labels, counted=data.reading.counted)
        except UsageError:
            problem = f"{self.labels!r} is not among the {len(values)} labels of {attribute.name!r}"
            raise UsageError(f"{problem}: {listing(values)}") from None
        return np.asarray(np.isin(np.arange(len(values)), listed) != self.invert)

    def _dropped(self, data: Dataset) -> Bools:
        if self.column is None:
            cut = math.floor(len(data) * self.first / 100 + 0.5)
            return np.asarray((np.arange(len(data)) < cut) != self.invert)
        index = self.position(data)
        attribute, cells = data.attributes[index], data.column(index)
        if attribute.is_nominal:
            matches = np.isin(cells, np.flatnonzero(self.dropped_labels(data)))
        elif attribute.is_number:
            matches = (cells < self.below) != self.invert
        else:
            raise data.error(f"drop needs numbers or labels, but {attribute.name!r} is a string")
        return np.where(np.isnan(cells), self.missing, matches)
