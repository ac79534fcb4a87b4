"""From a table as it was found to the one asked for: its columns, their types and its class."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from mlcli.core.align import match_names
from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.columns import find_column, listed_columns
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.core.prose import are_paths, are_sentences
from mlcli.core.reading import Reading
from mlcli.core.sparse_table import SparseTable
from mlcli.io.column import Column, are_codes
from mlcli.io.column_like import read_like
from mlcli.io.column_types import first_year, guess_type, read_as_numbers
from mlcli.io.numbers import parse_number
from mlcli.io.options import ReadOptions

_MOST_POSSIBLE_CODES = 200


def likes_by_position(names: Sequence[str], options: ReadOptions) -> dict[int, Attribute]:
    """The model's attribute for each column that has one."""
    positions = match_names([like.name for like in options.like], names)
    return {i: like for i, like in zip(positions, options.like, strict=True) if i is not None}


def with_remembered_words(options: ReadOptions) -> ReadOptions:
    """What meant a missing value in training still does."""
    missing = tuple(dict.fromkeys((*options.missing, *options.trained.missing)))
    return replace(options, missing=missing)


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
    options = with_remembered_words(options)
    names = found.names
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
    trained_kinds = options.trained.kind_by_name()
    left_out = sorted({*ignored, *dropped})
    table = found.sparse
    if table:
        # Sparse columns stay as they are, except those that may become something but numbers.
        retyped = {*nominal, *(i for i, like in likes.items() if like.type != "numeric"), target}
        table = _blanked(table, options).with_dense([i for i in retyped if i is not None])
    cells = table.dense if table else found.cells
    lines = table.dense_place.tolist() if table else range(len(names))
    kinds = [] if table else _kinds([found.attributes[i] for i in left_out], cells[left_out])
    attributes, shown = [], decimal
    for position, index in enumerate(kept):
        if lines[index] < 0:
            attributes.append(found.attributes[index])
            continue
        column = Column(found.attributes[index], cells[lines[index]], found.source, line_of)
        untyped = not declared and column.attribute.type == "string"
        _blank_missing_words(column, options, untyped, decimal)
        if index in nominal:
            column.as_labels()
        elif index in numeric:
            read_as_numbers(column, options, decimal, "; correct it, or name it with --missing")
        elif like := likes.get(index):
            read_like(column, like, trained_kinds.get(like.name), options, decimal, declared)
        elif options.like and untyped:
            column.as_labels()
        elif not declared:
            may_be_labels = index == target and not options.prefer_numeric_class
            if untyped and (index == target or not _stays_text(column, options)):
                guess_type(column, options, decimal, may_be_labels)
            if may_be_labels and column.attribute.type == "numeric":
                _read_codes_as_labels(column, options)
        if column.attribute.type == "numeric" and (column.unit or column.mark):
            column.attribute = replace(column.attribute, unit=column.unit)
            shown = shown or column.mark
        attributes.append(column.attribute)
        if position != index and not table:
            cells[position] = column.cells
    class_index = None if target is None else kept.index(target)
    data = found.with_columns(
        attributes, table.select(kept) if table else cells[: len(kept)], class_index
    )
    kind_of = {}
    if not table:
        kind_of = dict(zip(left_out + kept, kinds + _kinds(attributes, data.cells), strict=True))
    data.reading = Reading(
        columns=tuple(names),
        decimal=shown or "",
        missing=options.missing,
        date_format=options.date_format or "",
        # Only delimited text has lines; the numbers of a data frame are typed already.
        declared=declared or line_of is None,
        named=named,
        sparse_rows=found.reading.sparse_rows,
        kinds=tuple(kind_of[index] for index in range(len(kind_of))),
        first_year=Reading.first_year if declared else first_year(options),
    )
    return data


def _blanked(table: SparseTable, options: ReadOptions) -> SparseTable:
    """The numbers that mean a missing value become one. If 0 does, the columns must be dense."""
    markers = [parse_number(marker, ".") for marker in options.missing]
    if 0 in markers:
        return table.with_dense(range(table.block.width))
    values = table.block.values
    if markers:
        values = np.where(np.isin(values, np.array(markers, np.float64)), np.nan, values)
    return table.with_block(table.block.with_values(values))


def _stays_text(column: Column, options: ReadOptions) -> bool:
    """Sentences and file names are no labels: each is met once."""
    rows = int(column.counts().sum())
    return not options.plain_labels and (
        are_sentences(column.texts, rows) or are_paths(column.texts, rows)
    )


def _read_codes_as_labels(column: Column, options: ReadOptions) -> None:
    """A class of a few whole numbers is labels. With more of them, it may be either."""
    if are_codes(column.cells):
        column.as_labels()
    elif not options.like and are_codes(column.cells, most=_MOST_POSSIBLE_CODES):
        column.note("is read as numbers to predict; if they are codes, give --task classification")


def _kinds(attributes: Sequence[Attribute], cells: Floats) -> list[str]:
    """What each column holds. Its first rows say whether its numbers are whole."""
    largest = np.fmax.reduce(cells, axis=1, initial=-np.inf).tolist()
    first = np.nan_to_num(cells[:, :16])
    whole = (first == np.rint(first)).all(axis=1).tolist()

    def kind(attribute: Attribute, largest: float, whole: bool) -> str:
        if largest == -np.inf:
            return "empty"
        if attribute.type != "numeric":
            return "" if any(each[:1].isdigit() for each in attribute.values[:3]) else "words"
        return "shares" if largest <= 1 else "whole" if whole else "numbers"

    return list(map(kind, attributes, largest, whole))


def _class_position(names: list[str], kept: list[int], column: str | int | None) -> int | None:
    if column is None:
        return None
    if column in ("first", "last") and column not in names:
        return kept[0 if column == "first" else -1]
    position = find_column(names, column, "class")
    if position not in kept:
        raise UsageError(f"the class {names[position]!r} is a column that is left out")
    return position


def _blank_missing_words(
    column: Column, options: ReadOptions, untyped: bool, decimal: str | None
) -> None:
    if untyped:
        blanks = {"", "?", *options.missing}
        column.relabel([None if text in blanks else text for text in map(str.strip, column.texts)])
    elif column.attribute.type == "numeric":
        for marker in options.missing:
            column.cells[column.cells == parse_number(marker, decimal or ".")] = np.nan
