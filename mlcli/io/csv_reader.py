"""Reading a CSV file: its layout, then its cells, then what they mean."""

from dataclasses import replace

import numpy as np

from mlcli.core.attribute import Attribute
from mlcli.core.columns import listed_columns
from mlcli.core.dataset import Dataset
from mlcli.core.errors import listing, note
from mlcli.io import numbers
from mlcli.io.column import Column
from mlcli.io.column_types import are_digit_dates
from mlcli.io.csv_decimal import may_group_thousands, sample_mark, table_mark
from mlcli.io.csv_footer import count_summaries
from mlcli.io.csv_header import default_name
from mlcli.io.csv_layout import Layout, guess_layout, without_row_quotes
from mlcli.io.csv_parser import Parser
from mlcli.io.options import ReadOptions
from mlcli.io.settle import likes_by_position, settle, with_remembered_words
from mlcli.io.source import Text


def read_csv(text: Text, options: ReadOptions, name: str) -> Dataset:
    options = with_remembered_words(options)
    layout = guess_layout(text, options)
    if options.delimiter is None and (inner := without_row_quotes(text, layout)):
        return read_csv(inner, options, name)
    names = _complete(layout.names)
    mark = sample_mark(layout, names, options)
    numeric = _number_columns(layout, names, options, mark or ".")
    if in_doubt := mark is None and not options.as_typed and may_group_thousands(text, layout):
        numeric = {index for index in numeric if not layout.names[index]}
    parser = Parser(text, layout, mark or ".", numeric, options)
    found = _table(parser, names, name)
    _check_header_is_not_repeated(found, text, layout)
    if in_doubt:
        mark = table_mark(found, parser, options)
    if summaries := count_summaries(found, mark or "."):
        end = parser.offset_of(len(found) - summaries)
        note(f"{text.file}: the totals or means from line {text.line_at(end)} on are left out")
        return read_csv(Text(text.content[:end], text.file), options, name)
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


def _check_header_is_not_repeated(found: Dataset, text: Text, layout: Layout) -> None:
    """As it is when files are joined."""
    named = [each for each, name in zip(found.attributes, layout.names, strict=True) if name]
    if layout.header and len(named) > 1 and all(each.values for each in named):
        again = text.content.find(b"\n" + layout.header, layout.start - 1, layout.end)
        if again >= 0:
            raise text.error("the header is repeated here; delete this line", again + 1)
