"""Nominal attributes as columns of 0 and 1."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.filter import Transform
from mlcli.core.options import option
from mlcli.filters.columns import ColumnFilter, replace_columns, stored_columns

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

        return replace_columns(data, self.columns, [self._columns(*pair) for pair in pairs], fill)

    def _columns(self, attribute: Attribute, size: int) -> list[Attribute]:
        names = [f"{attribute.name}={value}" for value in attribute.values[:size]]
        if size <= 2 and not self.every_value:
            names = names[1:] or [attribute.name] * size
        if self.nominal:
            return [Attribute(name, "nominal", TRUTH_LABELS) for name in names]
        return [Attribute(name) for name in names]


@dataclass(frozen=True)
class Binarize(ColumnFilter):
    name = "binarize"
    purpose = "Turn each nominal attribute into a 0/1 column per value."
    transform = Indicators
    types = ("nominal",)

    every_value: bool = option(False, "Give a two-valued attribute two columns, not one")
    nominal: bool = option(False, "Make the new columns nominal, f or t", advanced=True)

    def fit(self, data: Dataset) -> Indicators:
        sizes = {index: len(data.attributes[index].values) for index in self.chosen(data)}
        if self.nominal and not self.every_value:
            sizes = {index: size for index, size in sizes.items() if size > 2}
        columns, counts = np.array([list(sizes), list(sizes.values())], np.int32)
        return Indicators(columns, counts, self.every_value, self.nominal)
