"""Filling in missing values."""

from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.filter import Transform
from mlcli.core.rounding import safe_unit
from mlcli.filters.columns import (
    NUMBERS,
    ColumnFilter,
    in_block,
    known_values,
    replace_columns,
    stored_columns,
    with_block_values,
)


@dataclass(frozen=True, eq=False)
class Filling(Transform):
    columns: Ints
    fillers: Floats

    def apply(self, data: Dataset) -> Dataset:
        old = stored_columns(data, self.columns, Impute.types)
        require(
            self.fillers.shape == (len(old),)
            and np.isfinite(self.fillers).all()
            and all(
                attribute.is_number or (filler.is_integer() and 0 <= filler < len(attribute.values))
                for attribute, filler in zip(old, self.fillers.tolist(), strict=True)
            ),
            "a filter's replacement values are damaged",
        )

        def fill(k: int, column: Floats, out: Floats) -> None:
            out[0] = np.where(np.isnan(column), self.fillers[dense[k]], column)

        dense = np.flatnonzero(~in_block(data, self.columns))
        if data.sparse and data.sparse.block.has_missing:
            fillers = np.full(len(data.attributes), np.nan)
            fillers[self.columns] = self.fillers
            data = with_block_values(data, lambda at, x: np.where(np.isnan(x), fillers[at], x))
        return replace_columns(
            data, self.columns[dense], [[replace(old[k], weight=1.0)] for k in dense], fill
        )


def _typical(data: Dataset, index: int) -> float:
    """A column's weighted mean, or its most frequent value."""
    values, weights = known_values(data, index)
    if not len(values):
        return 0.0
    if data.attributes[index].is_nominal:
        return float(np.bincount(values.astype(np.intp), weights).argmax())
    unit = safe_unit(values)
    return float(np.average(values / unit, weights=weights) * unit)


@dataclass(frozen=True)
class Impute(ColumnFilter):
    name = "impute"
    purpose = "Replace missing values by the training rows' mean or most frequent value."
    transform = Filling
    types = (*NUMBERS, "nominal")
    keeps_sparse = True

    def fit(self, data: Dataset) -> Filling:
        attributes = data.attributes
        columns = [i for i in self.chosen(data) if attributes[i].is_number or attributes[i].values]
        fillers = np.full(len(columns), np.nan)
        if data.sparse:
            with np.errstate(all="ignore"):
                means = data.sparse.block.moments(data.weights, data.shared_rows).means[columns, 0]
            fillers = np.where(in_block(data, columns), means, np.nan)
        for k in np.flatnonzero(~np.isfinite(fillers)).tolist():
            fillers[k] = _typical(data, columns[k])
        return Filling(np.array(columns, np.int32), fillers)
