"""The filters that drop columns: by name."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

import numpy as np

from mlcli.core.arrays import Ints
from mlcli.core.attribute import AttributeType
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, require
from mlcli.core.filter import Filter, Transform
from mlcli.core.options import option
from mlcli.filters.columns import COLUMNS_HELP, stored_columns


@dataclass(frozen=True, eq=False)
class Subset(Transform):
    columns: Ints

    def apply(self, data: Dataset) -> Dataset:
        kept = stored_columns(data, self.columns, get_args(AttributeType))
        require(kept, "a filter keeps no columns")
        return data.select(self.columns.tolist())


def _subset(columns: Iterable[int]) -> Subset:
    kept = np.fromiter(columns, np.int32)
    if not len(kept):
        raise UsageError("the filter would leave no columns")
    return Subset(kept)


def _listed(filter: "Remove | Keep", data: Dataset) -> list[int]:
    if filter.columns is None:
        raise UsageError(f"say which columns to {filter.name}, as in {filter.name}:columns=1,3-5")
    return data.listed(filter.columns)


@dataclass(frozen=True)
class Remove(Filter):
    name = "remove"
    purpose = "Drop the listed columns."
    transform = Subset

    columns: str | None = option(None, COLUMNS_HELP)
    invert: bool = option(False, "Keep exactly these, in the order listed", advanced=True)

    def fit(self, data: Dataset) -> Subset:
        listed = _listed(self, data)
        rest = sorted(set(range(len(data.attributes))).difference(listed))
        return _subset(listed if self.invert else rest)


@dataclass(frozen=True)
class Keep(Filter):
    name = "keep"
    purpose = "Keep the listed columns, in that order, and the class."
    transform = Subset

    columns: str | None = option(None, COLUMNS_HELP)

    def fit(self, data: Dataset) -> Subset:
        kept = _listed(self, data)
        if data.class_index is not None and data.class_index not in kept:
            kept.append(data.class_index)
        return _subset(kept)
