"""From a table as it was found to the one asked for: its columns, their types and its class."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from mlcli.core.align import match_names
from mlcli.core.attribute import Attribute
from mlcli.core.columns import find_column, listed_columns
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.core.reading import Reading
from mlcli.io.column import Column, are_codes
from mlcli.io.column_types import guess_type, read_as_numbers, read_like
from mlcli.io.numbers import parse_number
from mlcli.io.options import ReadOptions


def likes_by_position(names: Sequence[str], options: ReadOptions) -> dict[int, Attribute]:
    """The model's attribute for each column that has one."""
    positions = match_names([like.name for like in options.like], names)
    return {i: like for i, like in zip(positions, options.like, strict=True) if i is not None}


def settle(
    found: Dataset,
    options: ReadOptions,
    *,
    declared: bool = False,
    dropped: Collection[int] = (),
    decimal: str | None = None,
    line_of: Callable[[int], int] | None = None,
) -> Dataset:
    """Unless the types were `declared`, string columns are untyped text. Reuses `found`'s cells.

    `dropped` columns are no attributes, but count in the numbers that the user gives.
    """
    names, cells = found.names, found.cells
    nominal, numeric, ignored = (
        set(listed_columns(names, *lists))
        for lists in (options.nominal, options.numeric, options.ignore)
    )
    named = tuple(names[index] for index in sorted(nominal | numeric))
    for both in nominal & numeric:
        raise UsageError(f"column {names[both]!r} is given to both --nominal and --numeric")
    kept = [i for i in range(len(names)) if i not in ignored and i not in dropped]
    if not kept:
        raise (
            UsageError("no column is left to read")
            if ignored
            else found.error("there is no column")
        )
    target = _class_position(names, kept, options.class_column)
    if target is not None and options.task:
        if target in (numeric if options.task == "classification" else nominal):
            raise UsageError(
                f"--task {options.task} does not fit the type given to {names[target]!r}"
            )
        (nominal if options.task == "classification" else numeric).add(target)
    likes = likes_by_position(names, options)
    attributes = []
    for position, index in enumerate(kept):
        column = Column(found.attributes[index], cells[index], found.source, line_of)
        untyped = not declared and column.attribute.type == "string"
        if untyped:
            _tidy(column, options)
        elif column.attribute.type == "numeric":
            for marker in options.missing:
                column.cells[column.cells == parse_number(marker, decimal or ".")] = np.nan
        if index in nominal:
            column.as_labels()
        elif index in numeric:
            read_as_numbers(column, options, decimal, "; correct it, or name it with --missing")
        elif like := likes.get(index):
            read_like(column, like, options, decimal, declared)
        elif options.like and untyped:
            column.as_labels()
        elif not declared:
            may_be_labels = index == target and not options.prefer_numeric_class
            if untyped:
                guess_type(column, options, decimal, may_be_labels)
            if may_be_labels and column.attribute.type == "numeric" and are_codes(column.cells):
                column.as_labels()
        in_unit = column.unit and column.attribute.type == "numeric"
        attributes.append(
            replace(column.attribute, unit=column.unit) if in_unit else column.attribute
        )
        if position != index:
            cells[position] = column.cells
    class_index = None if target is None else kept.index(target)
    data = found.with_columns(attributes, cells[: len(kept)], class_index)
    data.reading = Reading(
        columns=tuple(names),
        decimal=decimal or "",
        missing=options.missing,
        date_format=options.date_format or "",
        # Only delimited text has lines; the numbers of a data frame are typed already.
        declared=declared or line_of is None,
        named=named,
    )
    return data


def _class_position(names: list[str], kept: list[int], column: str | int | None) -> int | None:
    if column is None:
        return None
    if column in ("first", "last") and column not in names:
        return kept[0 if column == "first" else -1]
    position = find_column(names, column, "class")
    if position not in kept:
        raise UsageError(f"the class {names[position]!r} is a column that is left out")
    return position


def _tidy(column: Column, options: ReadOptions) -> None:
    blanks = {"", "?", *options.missing}
    column.relabel([None if text in blanks else text for text in map(str.strip, column.texts)])
