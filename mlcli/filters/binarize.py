"""Nominal attributes as columns of 0 and 1."""

from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.attribute import Attribute, numeric_attributes
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.filter import Transform
from mlcli.core.limits import check_cells
from mlcli.core.options import option
from mlcli.core.order_kernel import weka_order
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import is_worth_sparse
from mlcli.filters.columns import (
    ColumnFilter,
    missing_rows,
    replace_by_sparse,
    replace_columns,
    stored_columns,
)

TRUTH_LABELS = ("f", "t")


@dataclass(frozen=True, eq=False)
class Indicators(Transform):
    """`sizes` counts each column's values in training. One never seen sets no indicator.

    With `orders` of the values, there is a column for each cut in the order.
    """

    columns: Ints
    sizes: Ints
    every_value: bool
    nominal: bool
    orders: tuple[Ints, ...] = ()
    spread: bool = False

    def apply(self, data: Dataset) -> Dataset:
        old = stored_columns(data, self.columns, Binarize.types)
        require(self.sizes.shape == (len(old),), "a filter does not fit the attributes")
        pairs = list(zip(old, self.sizes.tolist(), strict=True))
        require(all(0 <= size <= len(a.values) for a, size in pairs), "a filter lacks values")
        if self.orders:
            return self._cuts(data, old)

        def fill(k: int, column: Floats, out: Floats) -> None:
            size = pairs[k][1]
            if size == 1 and not self.every_value:
                out[0] = column != 0
            else:
                np.equal(column, np.arange(size - len(out), size)[:, None], out=out)
            out[:, np.isnan(column)] = np.nan

        def ones(k: int) -> Sparse:
            index, size, width = int(self.columns[k]), pairs[k][1], len(new[k])
            places = data.column(index) - (size - width)
            if size == 1 and not self.every_value:
                places = np.where(places > 0, 0, -1)
            rows = np.flatnonzero((places >= 0) & (places < width))
            matrix = Sparse.of_cells(rows, places[rows], np.ones(len(rows)), (len(data), width))
            return missing_rows(matrix, data, index)

        new = [self._columns(self._names(each, size)) for each, size in pairs]
        if not self.nominal and is_worth_sparse(1, sum(map(len, new)), len(new)):
            return replace_by_sparse(data, self.columns, new, ones)
        return replace_columns(data, self.columns, new, fill)

    def _cuts(self, data: Dataset, old: list[Attribute]) -> Dataset:
        sorts = [sorted(order.ravel().tolist()) for order in self.orders]
        require(sorts == [[*range(size)] for size in self.sizes.tolist()], "a filter lacks values")

        def fill(k: int, column: Floats, out: Floats) -> None:
            ranks = np.append(self.orders[k].ravel().argsort(), 0)
            rank = ranks[np.fmin(column, len(ranks) - 1).astype(np.intp)]
            np.greater(rank, np.arange(len(out))[:, None], out=out)
            out[:, np.isnan(column)] = np.nan

        new = []
        for each, order in zip(old, self.orders, strict=True):
            check_cells(order.size, order.size, f"naming the cuts of {each.name!r}")
            labels = [each.values[code] for code in order.ravel().tolist()]
            names = [f"{each.name}={','.join(labels[cut:])}" for cut in range(1, len(labels))]
            new.append(self._columns(names))
        return replace_columns(data, self.columns, new, fill)

    def _names(self, attribute: Attribute, size: int) -> list[str]:
        names = [f"{attribute.name}={value}" for value in attribute.values[:size]]
        if size <= 2 and not self.every_value:
            return names[1:] or [attribute.name] * size
        return names

    def _columns(self, names: list[str]) -> list[Attribute]:
        if self.nominal:
            new = [Attribute(name, "nominal", TRUTH_LABELS) for name in names]
        else:
            new = numeric_attributes(names)
        return [replace(each, weight=1 / len(new)) for each in new] if self.spread else new


@dataclass(frozen=True)
class Binarize(ColumnFilter):
    name = "binarize"
    purpose = "Turn each nominal attribute into a 0/1 column per value."
    transform = Indicators
    types = ("nominal",)
    keeps_sparse = True

    every_value: bool = option(False, "Give a two-valued attribute two columns, not one")
    nominal: bool = option(False, "Make the new columns nominal, f or t", advanced=True)
    ordered: bool = option(
        False,
        "With a numeric class, sort the values by its mean, and make a column of each cut",
        advanced=True,
    )
    spread: bool = option(False, "Share an attribute's weight among its columns", advanced=True)

    @property
    def uses_class(self) -> bool:
        return self.ordered

    def fit(self, data: Dataset) -> Indicators:
        sizes = {index: len(data.attributes[index].values) for index in self.chosen(data)}
        ordered = self.ordered and data.task == "regression"
        if self.nominal and not (self.every_value or ordered):
            sizes = {index: size for index, size in sizes.items() if size > 2}
        columns, counts = np.array([list(sizes), list(sizes.values())], np.int32)
        orders = tuple(_by_mean_class(data, index) for index in sizes) if ordered else ()
        return Indicators(columns, counts, self.every_value, self.nominal, orders, self.spread)


def _by_mean_class(data: Dataset, index: int) -> Ints:
    """An attribute's values in the order of their mean class. One without rows has that of all."""
    known = ~np.isnan(data.column(index) + data.target)
    codes, size = data.column(index)[known].astype(np.intp), len(data.attributes[index].values)
    weights = np.bincount(codes, data.weights[known], size)
    sums = np.bincount(codes, (data.weights * data.target)[known], size)
    overall = sum(sums.tolist()) / (sum(weights.tolist()) or 1)
    means = np.divide(sums, weights, np.full(size, overall), where=weights > 0)
    return np.asarray(weka_order(means), np.int32)
