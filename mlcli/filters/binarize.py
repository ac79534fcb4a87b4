"""Nominal attributes as columns of 0 and 1."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.attribute import Attribute, numeric_attributes
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.filter import Transform
from mlcli.core.options import option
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
    """`sizes` counts each column's values in training. One never seen sets no indicator."""

    columns: Ints
    sizes: Ints
    every_value: bool
    nominal: bool

    def apply(self, data: Dataset) -> Dataset:
        old = stored_columns(data, self.columns, Binarize.types)
        require(self.sizes.shape == (len(old),), "a filter does not fit the attributes")
        pairs = list(zip(old, self.sizes.tolist(), strict=True))
        require(all(0 <= size <= len(a.values) for a, size in pairs), "a filter lacks values")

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

        new = [self._columns(*pair) for pair in pairs]
        if not self.nominal and is_worth_sparse(1, sum(map(len, new)), len(new)):
            return replace_by_sparse(data, self.columns, new, ones)
        return replace_columns(data, self.columns, new, fill)

    def _columns(self, attribute: Attribute, size: int) -> list[Attribute]:
        names = [f"{attribute.name}={value}" for value in attribute.values[:size]]
        if size <= 2 and not self.every_value:
            names = names[1:] or [attribute.name] * size
        if self.nominal:
            return [Attribute(name, "nominal", TRUTH_LABELS) for name in names]
        return numeric_attributes(names)


@dataclass(frozen=True)
class Binarize(ColumnFilter):
    name = "binarize"
    purpose = "Turn each nominal attribute into a 0/1 column per value."
    transform = Indicators
    types = ("nominal",)
    keeps_sparse = True

    every_value: bool = option(False, "Give a two-valued attribute two columns, not one")
    nominal: bool = option(False, "Make the new columns nominal, f or t", advanced=True)

    def fit(self, data: Dataset) -> Indicators:
        sizes = {index: len(data.attributes[index].values) for index in self.chosen(data)}
        if self.nominal and not self.every_value:
            sizes = {index: size for index, size in sizes.items() if size > 2}
        columns, counts = np.array([list(sizes), list(sizes.values())], np.int32)
        return Indicators(columns, counts, self.every_value, self.nominal)
