"""Choosing the columns that a filter works on, and building the table with them replaced."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints, offsets
from mlcli.core.attribute import Attribute, AttributeType
from mlcli.core.dataset import FEWER_COLUMNS, Dataset
from mlcli.core.errors import listing, note, require
from mlcli.core.filter import Filter
from mlcli.core.limits import check_cells
from mlcli.core.options import option

if TYPE_CHECKING:
    from mlcli.core.sparse import Sparse
    from mlcli.core.sparse_table import SparseTable

NUMBERS: tuple[AttributeType, ...] = ("numeric", "date")
COLUMNS_HELP = "Names, numbers from 1 or ranges, such as 1,3-5,last"


@dataclass(frozen=True)
class ColumnFilter(Filter):
    """A filter that changes each chosen column of the right type, and leaves the class alone."""

    types: ClassVar[tuple[AttributeType, ...]]
    may_change_class: ClassVar[bool] = False
    keeps_sparse: ClassVar[bool] = False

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
        if data.sparse and not self.keeps_sparse:
            what = f"{self.name} cannot keep the data sparse, and so"
            check_cells(len(data), len(suited), what, data.source, FEWER_COLUMNS)
        return suited


def known_values(data: Dataset, index: int) -> tuple[Floats, Floats]:
    """A column's values and their weights, without the missing and the weightless."""
    column = data.column(index)
    known = ~np.isnan(column) & (data.weights > 0)
    return (column, data.weights) if known.all() else (column[known], data.weights[known])


def in_block(data: Dataset, columns: Sequence[int] | Ints) -> Bools:
    """Which of these columns are held sparse."""
    return data.sparse.in_block[columns] if data.sparse else np.zeros(len(columns), np.bool_)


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


class _Layout:
    """The table in which `replacements[k]` has taken the place of column `columns[k]`."""

    def __init__(
        self, data: Dataset, columns: Ints, replacements: Sequence[Sequence[Attribute]]
    ) -> None:
        groups: list[Sequence[Attribute]] = [(attribute,) for attribute in data.attributes]
        for index, group in zip(columns.tolist(), replacements, strict=True):
            # A new column's own weight is its share of the old one's.
            if (weight := data.attributes[index].weight) != 1:
                group = [replace(each, weight=weight * each.weight) for each in group]
            groups[index] = group
        self.attributes = list(chain.from_iterable(groups))
        if not self.attributes:
            raise data.error("the filter leaves no columns")
        names = [attribute.name for attribute in self.attributes]
        if len(set(names)) < len(names):
            repeated = Counter(names).most_common(1)[0][0]
            raise data.error(f"the filter would make a second column called {repeated!r}")
        starts = offsets(np.fromiter(map(len, groups), np.int64, len(groups)))
        self.spans = [range(starts[index], starts[index + 1]) for index in columns.tolist()]
        self.place_of = starts[:-1].astype(np.int32)
        """Where each column that stays now stands, and -1 for the others."""
        self.place_of[columns] = -1
        at = data.class_index
        self.class_index = None if at is None or len(groups[at]) != 1 else int(starts[at])

    def staying(self, data: Dataset) -> "SparseTable":
        from mlcli.core.sparse_table import SparseTable

        return SparseTable.holding(data.stored).renumbered(self.place_of, len(self.attributes))


def replace_columns(
    data: Dataset,
    columns: Ints,
    replacements: Sequence[Sequence[Attribute]],
    fill: Callable[[int, Floats, Floats], None],
) -> Dataset:
    """Put `replacements[k]` in the place of column `columns[k]`.

    `fill(k, old column, new columns)` writes their cells. Sparse columns that stay, stay sparse.
    """
    if not len(columns):
        return data
    layout = _Layout(data, columns, replacements)
    only_new = data.sparse is not None
    width = sum(map(len, replacements)) if only_new else len(layout.attributes)
    check_cells(len(data), width, "the filtered table", data.source, FEWER_COLUMNS * only_new)
    cells, start = np.empty((width, len(data))), 0
    for k, (index, span) in enumerate(zip(columns.tolist(), layout.spans, strict=True)):
        start = start if only_new else span.start
        fill(k, data.column(index), cells[start : start + len(span)])
        start += len(span)
    if only_new:
        table = layout.staying(data).with_dense(list(chain.from_iterable(layout.spans)), cells)
        return data.with_columns(layout.attributes, table, layout.class_index)
    for index in np.flatnonzero(layout.place_of >= 0).tolist():
        cells[layout.place_of[index]] = data.column(index)
    return data.with_columns(layout.attributes, cells, layout.class_index)


def replace_by_sparse(
    data: Dataset,
    columns: Ints,
    replacements: Sequence[Sequence[Attribute]],
    cells: "Callable[[int], Sparse]",
) -> Dataset:
    """As `replace_columns`, but `cells(k)` returns the new columns, which are held sparse."""
    layout = _Layout(data, columns, replacements)
    table, width = layout.staying(data), len(layout.attributes)
    parts = [table.block] + [
        cells(k).renumbered(np.arange(span.start, span.stop, dtype=np.int32), width)
        for k, span in enumerate(layout.spans)
    ]
    while len(parts) > 1:
        # Merged in pairs, no cell is copied often.
        parts = [*parts[2:], parts[0].merged(parts[1])]
    return data.with_columns(layout.attributes, table.with_block(parts[0]), layout.class_index)


def missing_rows(matrix: "Sparse", data: Dataset, index: int) -> "Sparse":
    """The rows that miss column `index`, which are empty in `matrix`, miss all of its columns."""
    missing, width = np.isnan(data.column(index)), matrix.width
    count = int(missing.sum())
    check_cells(count, width, f"marking where {data.attributes[index].name!r} is missing")
    indices = np.tile(np.arange(width, dtype=np.int32), count)
    values = np.full(len(indices), np.nan)
    gaps = replace(matrix, starts=offsets(missing * width), indices=indices, values=values)
    return matrix.merged(gaps)


def with_block_values(data: Dataset, change: Callable[[Ints, Floats], Floats]) -> Dataset:
    """Sparse data whose stored cells are `change(their columns, their values)`."""
    table = data.stored
    assert not isinstance(table, np.ndarray)
    block = table.block.with_values(change(table.block.indices, table.block.values))
    return data.with_columns(data.attributes, table.with_block(block), data.class_index)


def check_nominal_class(data: Dataset, job: str, advice: str = "") -> None:
    target = data.class_attribute
    if not target.is_nominal:
        cause = f"{job} needs a nominal class, but {target.name!r} is {target.type}"
        raise data.error(f"{cause}; {advice}" if advice else cause)
