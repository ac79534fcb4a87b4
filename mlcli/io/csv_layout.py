"""Where the table lies in a delimited file, judged by its first and last lines.

From top to bottom a file may have titles, a header, rows that describe the columns, the data and
closing remarks. Only the data is required. Whatever else is skipped gets a note.
"""

import re
from dataclasses import dataclass, replace
from itertools import islice

from mlcli.core.errors import note
from mlcli.io import numbers
from mlcli.io.csv_dialect import Dialect, Row, guess_dialect, stated_delimiter
from mlcli.io.csv_footer import end_of_data
from mlcli.io.csv_header import (
    count_descriptions,
    header_names,
    is_header,
    is_value,
    usual_width,
)
from mlcli.io.csv_headerless import invented_names
from mlcli.io.options import ReadOptions
from mlcli.io.source import Text

_SAMPLE_ROWS = 200
_SAMPLE_BYTES = 1 << 17
_MOST_TITLES = 50
_COMMENT_MARKS = ("#", "%", "//", "|", "```")


@dataclass(frozen=True)
class Layout:
    """The rows lie from `start` to `end`; `sample` holds the first. A name may be empty."""

    dialect: Dialect
    names: list[str]
    start: int
    end: int
    sample: list[Row]
    header: bytes = b""
    """The header's line as it stands in the file."""
    quotes_text: bool = False
    """All text is in quotes, as R writes it, so a bare NA is missing in any column."""


def guess_layout(text: Text, options: ReadOptions) -> Layout:
    delimiter, start = stated_delimiter(text, options.delimiter)
    head_end = _head_end(text.content, start)
    dialect = guess_dialect(text, text.content[start:head_end].decode(), delimiter)
    offsets, rows = _sample(text, dialect, start, head_end)
    end = end_of_data(text, dialect, offsets, rows)
    offsets = [offset for offset in offsets if offset < end]
    rows = rows[: len(offsets)]
    if not rows:
        raise text.error("there are no rows")
    if options.header is None and _only_first_is_quoted(text, dialect, offsets, rows):
        options = replace(options, header=True)
    if titles := _count_titles(rows, options):
        offsets, rows = offsets[titles:], rows[titles:]
        note(f"{text.file}: the text above line {text.line_at(offsets[0])} is taken for a title")
    if not (is_header(rows, options) if options.header is None else options.header):
        return Layout(dialect, invented_names(text, rows, options), offsets[0], end, rows)
    if len(rows) == 1:
        raise text.error("there is a header, but no rows")

    first = 1 + count_descriptions(rows, options)
    for offset, row in zip(offsets[1:first], rows[1:first], strict=True):
        _note_description(text, offset, row)
    header = text.content[offsets[0] : dialect.row_end(text.content, offsets[0], offsets[0])]
    start = offsets[first]
    if options.keep_empty_rows and first == 1:
        start = offsets[0] + len(header)
    if not header.startswith(b'"'):
        # numpy.savetxt puts "# " before the header.
        rows[0][0] = re.sub(r"^# (?=\S+$)", "", rows[0][0])
    body = text.content[offsets[first] : min(head_end, end)]
    names = header_names(rows[:first], rows[first:], body.startswith(b'"'), text.file)
    quotes_text = dialect.quoting and header.startswith(b'"') and _quotes_all_text(body, dialect)
    return Layout(dialect, names, start, end, rows[first:], header, quotes_text)


def without_row_quotes(text: Text, layout: Layout) -> Text | None:
    """The table inside, if each row is one quoted cell.

    A spreadsheet saves a file so after opening it with the wrong delimiter.
    """
    if len(layout.names) > 1 or not re.match(rb'".*"\n', text.content):
        return None
    inner = re.sub(rb'(?m)^"(.*)"$', lambda row: row[1].replace(b'""', b'"'), text.content)
    head = inner[: _head_end(inner, 0)].decode()
    delimiter = guess_dialect(Text(inner, text.file), head, None).delimiter
    lines = re.sub(r'"[^"\n]*+"', "q", head).splitlines()
    rows = [line.split(delimiter) for line in lines if line]
    if delimiter == " " or len(rows) < 3 or {len(row) for row in rows} != {max(len(rows[0]), 2)}:
        return None
    if any(map(is_value, rows[0])) or not any(map(is_value, rows[-1])):
        return None
    note(f"{text.file}: the quotes around each whole row are taken off")
    return Text(inner, text.file)


def _head_end(content: bytes, start: int) -> int:
    """The end of the lines that the guesses are made from: fewer of them if they are long."""
    end = start
    for line in range(_SAMPLE_ROWS):
        if end < len(content) and (line < 8 or end - start < _SAMPLE_BYTES):
            end = content.index(b"\n", end) + 1
    return end


def _sample(text: Text, dialect: Dialect, start: int, end: int) -> tuple[list[int], list[Row]]:
    """Where each of the first rows begins, and its trimmed cells."""
    offsets, rows = [], []
    for offset, row in islice(dialect.records(text, start, len(text.content)), _SAMPLE_ROWS):
        offsets.append(offset)
        rows.append([cell.strip() for cell in row])
        if offset >= end:
            break
    return offsets, rows


def _only_first_is_quoted(
    text: Text, dialect: Dialect, offsets: list[int], rows: list[Row]
) -> bool:
    """Only a header has quotes around every cell when no other row has."""
    gap = re.escape(dialect.delimiter)
    all_quoted = re.compile(rf'(?:"[^"]*+")++(?:{gap}(?:"[^"]*+")++)*+\n'.encode())
    first, *others = (all_quoted.match(text.content, offset) is not None for offset in offsets)
    return first and bool(others) and not any(others) and len(rows[0]) == len(rows[-1])


def _count_titles(rows: list[Row], options: ReadOptions) -> int:
    """How many rows are titles or comments above the table.

    A short row is one if it has a comment mark, or only one cell. A full row is not. A row in
    between may as well be a faulty header or data with gaps, so it is one only if a header follows.
    """
    filled = [sum(map(bool, row)) for row in rows]
    width, most = usual_width(rows[len(rows) // 2 :]), max(filled[len(rows) // 2 :])

    def header_follows(index: int) -> bool:
        fuller = min(max(filled[index] + 1, most - 1), most)
        below = next((i for i in range(index + 1, len(rows) - 1) if filled[i] >= fuller), None)
        ends_in_value = is_value(rows[index][-1])
        if options.header is False or below is None:
            return False
        if ends_in_value and (len(rows[index]) >= width or is_value(rows[index][0])):
            return False
        sparse = 2 * filled[index] <= most and not ends_in_value
        if not sparse and any(map(is_value, rows[below])):
            return False
        return is_header(rows[below:], options, unsure=sparse and not options.header)

    for index, row in enumerate(rows[: min(_MOST_TITLES, len(rows) - 1)]):
        comment = row[0].startswith(_COMMENT_MARKS)
        if len(row) < width and (comment or (filled[index] == 1 and width > 2)):
            continue
        full = len(row) >= width and filled[index] >= most and (options.header or not comment)
        if full or not header_follows(index):
            return index
    return 0


def _note_description(text: Text, offset: int, row: Row) -> None:
    line = f"{text.file}: line {text.line_at(offset)}"
    note(f"{line} is taken for types, units or more names of the columns, not for data")
    if "class" in row[:-1]:
        column = row.index("class") + 1
        note(f"{line} calls column {column} the class; to learn that one, give -c {column}")


def _quotes_all_text(rows: bytes, dialect: Dialect) -> bool:
    bare = re.sub(r'"[^"]*+"', "", rows.decode()).replace(dialect.delimiter, "\n").split("\n")
    words = {cell for cell in bare if cell[:1].isalpha()}
    return b'"' in rows and words <= {"TRUE", "FALSE", "True", "False", *numbers.MARKERS}
