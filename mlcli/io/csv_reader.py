"""Reading a CSV file: its layout, then its cells, then what they mean."""

import re
from dataclasses import replace

import numpy as np

from mlcli.core.attribute import Attribute
from mlcli.core.columns import listed_columns
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, listing, note
from mlcli.io import numbers
from mlcli.io.column import Column
from mlcli.io.column_types import are_digit_dates
from mlcli.io.csv_layout import Layout, default_name, guess_layout
from mlcli.io.csv_parser import Parser
from mlcli.io.options import ReadOptions
from mlcli.io.settle import likes_by_position, settle
from mlcli.io.source import Text


def read_csv(text: Text, options: ReadOptions, name: str) -> Dataset:
    layout = guess_layout(text, options)
    names = _complete(layout.names)
    mark = options.decimal or numbers.evident_mark(c for row in layout.sample for c in row[:200])
    numeric = _number_columns(layout, names, options, mark or ".")
    if mark is None and not options.as_typed and layout.dialect.delimiter == ";":
        _check_thousands(text, layout, names, numeric, options)
    parser = Parser(text, layout, mark or ".", numeric, options)
    found = _table(parser, names, name)
    _check_stray_rows(found, parser)
    dropped = [
        i for i, name in enumerate(layout.names) if not name and _is_filler(found, i, layout)
    ]
    if options.as_typed:
        verbatim = Parser(text, replace(layout, quotes_text=False), ".", set(), options)
        return _as_typed(_table(verbatim, names, name), options, dropped, mark)
    data = settle(found, options, dropped=dropped, decimal=mark, line_of=parser.line_of)
    if not layout.quotes_text and not options.like:
        _note_marker_labels(data)
    return data


def _table(parser: Parser, names: list[str], name: str) -> Dataset:
    cells, texts = parser.table()
    attributes = [
        Attribute(name, "string", texts[index]) if index in texts else Attribute(name)
        for index, name in enumerate(names)
    ]
    return Dataset(attributes, cells, name=name, source=parser.text.file)


def _as_typed(
    found: Dataset, options: ReadOptions, dropped: list[int], mark: str | None
) -> Dataset:
    """The columns that `options` asks for, each cell being its text, or missing if empty."""
    columns = [
        Column(*each, None, None) for each in zip(found.attributes, found.cells, strict=True)
    ]
    for column in columns:
        column.relabel([text.strip() or None for text in column.texts])
    found = found.with_columns([column.attribute for column in columns], found.cells, None)
    chosen = ReadOptions(class_column=options.class_column, ignore=options.ignore)
    data = settle(found, chosen, declared=True, dropped=dropped, decimal=mark)
    data.reading = replace(data.reading, declared=False)
    return data


def _check_thousands(
    text: Text, layout: Layout, names: list[str], numeric: set[int], options: ReadOptions
) -> None:
    """Where spreadsheets separate by semicolons, they also write 1500 as `1.500`."""
    wanted = numeric.difference(listed_columns(names, *options.ignore))
    if options.like:
        wanted &= likes_by_position(names, options).keys()
    for cell in (row[i] for row in layout.sample for i in sorted(wanted) if i < len(row)):
        if numbers.could_be_thousands(cell):
            raise text.error(
                f"{cell!r} can be read in two ways; give --decimal . or --decimal ,",
                text.content.find(cell.encode(), layout.start),
            )


def _note_marker_labels(data: Dataset) -> None:
    for marker in numbers.MARKERS:
        if names := [repr(each.name) for each in data.attributes if marker in each.values]:
            note(
                f"{data.source}: {marker} is read as a label in {listing(names, 4)}; "
                f"if it means a missing value, give --missing '{marker}'"
            )


def _complete(names: list[str]) -> list[str]:
    taken = set(names)
    completed = []
    for index, name in enumerate(names):
        if not name:
            name = default_name(index)
            while name in taken:
                name += "_"
        completed.append(name)
    return completed


def _number_columns(layout: Layout, names: list[str], options: ReadOptions, mark: str) -> set[int]:
    """The columns that begin with plain numbers, which pyarrow can convert by itself."""
    likes = likes_by_position(names, options)
    worded = {index for index, like in likes.items() if like.type != "numeric"}
    worded |= set(listed_columns(names, *options.nominal))

    def is_plain(cell: str) -> bool:
        odd = numbers.has_leading_zero(cell) or numbers.is_long_code(cell)
        return not odd and numbers.PLAIN[mark].fullmatch(cell) is not None

    rows = [row for row in layout.sample if len(row) >= len(names)]
    numeric = set()
    for index in set(range(len(names))) - worded:
        cells = list(
            {row[index] for row in rows}.difference(
                numbers.BLANKS, numbers.MARKERS, options.missing
            )
        )
        if all(map(is_plain, cells)) and not are_digit_dates(cells, options):
            numeric.add(index)
    return numeric


def _is_filler(found: Dataset, index: int, layout: Layout) -> bool:
    """Is this nameless column empty, or the row numbers that pandas and R write first?"""
    attribute, cells = found.attributes[index], found.cells[index]
    if np.isnan(cells).all() or attribute.values == ("",):
        return True
    cells = cells[~np.isnan(cells)]
    if any(layout.names[:index]) or attribute.values or (cells != np.rint(cells)).any():
        return False
    if (np.diff(cells) == 1).all():
        return True
    if 2 * len(np.unique(cells, return_counts=True)[0]) < len(cells):
        return False
    note(f"{found.source}: the nameless first column is taken for row numbers, and left out")
    return True


def _check_stray_rows(found: Dataset, parser: Parser) -> None:
    """Point out a header that is repeated, as when files are joined, or a last row of totals."""
    worded = [i for i, a in enumerate(found.attributes) if a.values]
    text, layout = parser.text, parser.layout
    named = [each for each, name in zip(found.attributes, layout.names, strict=True) if name]
    if layout.header and len(named) > 1 and all(each.name in each.values for each in named):
        again = text.content.find(b"\n" + layout.header, layout.start - 1)
        if again >= 0:
            raise text.error("the header is repeated here; delete this line", again + 1)
    for attribute, cells in ((found.attributes[i], found.cells[i]) for i in worded[:2]):
        word = attribute.text(cells[-1]).strip()
        if re.fullmatch("(?i)(grand )?totals?:?|sum", word) and (cells == cells[-1]).sum() == 1:
            if _last_row_is_the_sum(found):
                cause = "this row holds the totals of those above; delete it"
                raise DataError(cause, found.source, parser.line_of(len(found) - 1))
            note(f"{found.source}: the last row says {word!r}, but is read as data like any other")


def _last_row_is_the_sum(found: Dataset) -> bool:
    columns = (
        cells for a, cells in zip(found.attributes, found.cells, strict=True) if not a.values
    )
    return any(c[-1] and np.isclose(np.nansum(c[:-1]), c[-1], rtol=1e-3, atol=0) for c in columns)
