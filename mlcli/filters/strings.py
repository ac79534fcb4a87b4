"""Labels as texts."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Ints
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.filter import Transform
from mlcli.filters.columns import ColumnFilter, replace_columns, stored_columns


@dataclass(frozen=True, eq=False)
class AsStrings(Transform):
    columns: Ints

    def apply(self, data: Dataset) -> Dataset:
        old = stored_columns(data, self.columns, Strings.types)
        new = [[Attribute(each.name, "string", each.values)] for each in old]
        return replace_columns(data, self.columns, new, lambda _, cells, out: np.copyto(out, cells))


@dataclass(frozen=True)
class Strings(ColumnFilter):
    name = "strings"
    purpose = "Read labels as texts, so that a learner gets their words."
    transform = AsStrings
    types = ("nominal",)
    may_change_class = True

    def fit(self, data: Dataset) -> AsStrings:
        return AsStrings(np.array(self.chosen(data), np.int32))
