"""Choosing the columns that a filter works on, and building the table with them replaced."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.attribute import Attribute, AttributeType
from mlcli.core.dataset import Dataset
from mlcli.core.errors import listing, note, require
from mlcli.core.filter import Filter
from mlcli.core.limits import check_cells
from mlcli.core.options import option

NUMBERS: tuple[AttributeType, ...] = ("numeric", "date")
COLUMNS_HELP = "Names, numbers from 1 or ranges, such as 1,3-5,last"


@dataclass(frozen=True)
class ColumnFilter(Filter):
    """A filter that changes each chosen column of the right type, and leaves the class alone."""

    types: ClassVar[tuple[AttributeType, ...]]
    may_change_class: ClassVar[bool] = False

    columns: str | None = option(None, f"{COLUMNS_HELP}; by default, all that it suits")
    invert: bool = option(False, "Work on the columns that are not listed", advanced=True)

    def chosen(self, data: Dataset) -> list[int]:
        if self.columns is None:
            wanted = data.feature_indices
        else:
            listed = set(data.listed(self.columns))
            wanted = [i for i in range(len(data.attributes)) if (i in listed) != self.invert]
        suited = [
            index
            for index in wanted
            if data.attributes[index].type in self.types
            and (self.may_change_class or index != data.class_index)
        ]
        if wanted and not suited and self.columns is not None:
            names = listing(data.attributes[index].name for index in wanted)
            note(
                f"{self.name} leaves {names} unchanged: it works on {' or '.join(self.types)} "
                f"attributes{'' if self.may_change_class else ' other than the class'}"
            )
        return suited


def known_values(data: Dataset, index: int) -> tuple[Floats, Floats]:
    """A column's values and their weights, without the missing and the weightless."""
    column = data.column(index)
    known = ~np.isnan(column) & (data.weights > 0)
    return (column, data.weights) if known.all() else (column[known], data.weights[known])


def stored_columns(
    data: Dataset, columns: Ints, types: Sequence[AttributeType], *parallel: Sequence[object]
) -> list[Attribute]:
    """The attributes that a transform names, having checked what a model file could get wrong."""
    indices = columns.tolist()
    require(
        columns.ndim == 1
        and all(0 <= index < len(data.attributes) for index in indices)
        and all(data.attributes[index].type in types for index in indices)
        and len(set(indices)) == len(indices)
        and all(len(each) == len(indices) for each in parallel),
        "a filter does not fit the attributes",
    )
    return [data.attributes[index] for index in indices]


def replace_columns(
    data: Dataset,
    columns: Ints,
    replacements: Sequence[Sequence[Attribute]],
    fill: Callable[[int, Floats, Floats], None],
) -> Dataset:
    """Put `replacements[k]` in the place of column `columns[k]`.

    `fill(k, old column, new columns)` writes their cells.
    """
    if not len(columns):
        return data
    place_of = {index: k for k, index in enumerate(columns.tolist())}
    groups = [
        replacements[place_of[index]] if index in place_of else [attribute]
        for index, attribute in enumerate(data.attributes)
    ]
    attributes = [attribute for group in groups for attribute in group]
    if not attributes:
        raise data.error("the filter leaves no columns")
    check_cells(len(data), len(attributes), "the filtered table", data.source)
    repeated = [name for name, times in Counter(a.name for a in attributes).items() if times > 1]
    if repeated:
        raise data.error(f"the filter would make a second column called {repeated[0]!r}")
    cells = np.empty((len(attributes), len(data)))
    start, class_index = 0, None
    for index, group in enumerate(groups):
        if index in place_of:
            fill(place_of[index], data.column(index), cells[start : start + len(group)])
        else:
            cells[start] = data.column(index)
        if index == data.class_index and len(group) == 1:
            class_index = start
        start += len(group)
    return data.with_columns(attributes, cells, class_index)
