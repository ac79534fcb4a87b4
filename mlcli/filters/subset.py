"""The filters that drop columns: by name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

import numpy as np

from mlcli.core.arrays import Ints
from mlcli.core.attribute import AttributeType
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, require
from mlcli.core.filter import Filter, Transform
from mlcli.core.options import compat_option, option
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
    matching: str | None = option(
        None, "Or those whose whole name fits this regular expression, but never the class"
    )
    type: str = option(
        "none",
        "Or those of this type, but never the class",
        choices=("none", *get_args(AttributeType)),
    )

    def listed(self, data: Dataset) -> list[int]:
        """The columns to drop or, with `invert`, to keep."""
        ways = [self.columns is not None, self.matching is not None, self.type != "none"]
        if sum(ways) > 1:
            raise UsageError("remove takes only one of columns, matching and type")
        if not any(ways[1:]):
            return _listed(self, data)
        try:
            fits = re.compile(self.matching or "(?!)").fullmatch
        except (re.error, OverflowError, RecursionError) as problem:
            raise UsageError(f"{self.matching!r} is no regular expression: {problem}") from None
        return [
            index
            for index, each in enumerate(data.attributes)
            if (
                self.invert
                if index == data.class_index
                else each.type == self.type or fits(each.name)
            )
        ]

    def fit(self, data: Dataset) -> Subset:
        listed = self.listed(data)
        rest = sorted(set(range(len(data.attributes))).difference(listed))
        return _subset(listed if self.invert else rest)


@dataclass(frozen=True)
class Keep(Filter):
    name = "keep"
    purpose = "Keep the listed columns, in that order, and the class."
    transform = Subset

    columns: str | None = option(None, COLUMNS_HELP)
    compat: str = compat_option("does not add the class, and lets a range run backwards")

    def fit(self, data: Dataset) -> Subset:
        if self.compat == "weka":
            return _subset(self._reordered(data))
        kept = _listed(self, data)
        if data.class_index is not None and data.class_index not in kept:
            kept.append(data.class_index)
        return _subset(kept)

    def _reordered(self, data: Dataset) -> list[int]:
        kept: list[int] = []
        for item in filter(None, (self.columns or "").split(",")):
            try:
                kept += data.listed(item)
            except UsageError:
                kept += data.listed("-".join(item.split("-")[::-1]))[::-1]
        if len(set(kept)) < len(kept):
            raise UsageError(f"a column is listed twice in {self.columns}, which is not supported")
        return kept
