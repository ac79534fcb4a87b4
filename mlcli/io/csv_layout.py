"""Guessing from its first lines how a CSV file is laid out."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from mlcli.core.errors import UsageError, note
from mlcli.io import numbers
from mlcli.io.limits import MAX_LINE_BYTES, check_attributes
from mlcli.io.options import ReadOptions
from mlcli.io.settle import likes_by_position
from mlcli.io.source import Text, excerpt

Row = list[str]

_DELIMITERS = "\t;|,"
"""In order of preference, since a comma is the likeliest to occur inside a cell."""
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLE_ROWS = 200
_SAMPLE_BYTES = 1 << 17
_MOST_TITLES = 50


def is_filled(row: Row) -> bool:
    return any(map(str.strip, row))


@dataclass(frozen=True)
class Dialect:
    """`loose` files have blanks around quotes or between cells, which pyarrow cannot skip."""

    delimiter: str
    loose: bool = False

    def records(
        self, text: Text, start: int, end: int, keep: Callable[[Row], bool] = is_filled
    ) -> Iterator[tuple[int, Row]]:
        """The rows to `keep`, each with the offset at which it begins."""
        position = start

        def lines() -> Iterator[str]:
            nonlocal position
            while position < end:
                begin, position = position, text.content.index(b"\n", position) + 1
                line = text.content[begin:position].decode()
                yield line.replace("\t", " ").strip() + "\n" if self.delimiter == " " else line

        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
        reader = csv.reader(
            lines(), delimiter=self.delimiter, skipinitialspace=self.loose, strict=not self.loose
        )
        try:
            for row in reader:
                if position == end and row and self._is_open(text.content[start:end], row):
                    raise csv.Error
                if keep(row):
                    yield start, row
                start = position
        except csv.Error:
            raise text.error("a quote is not closed where its cell ends", start) from None

    def _is_open(self, record: bytes, row: Row) -> bool:
        return row[-1].endswith("\n") and not record.rstrip().endswith(b'"')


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


def default_name(index: int) -> str:
    return f"column{index + 1}"


def guess_layout(text: Text, options: ReadOptions) -> Layout:
    start, delimiter = 0, _given_delimiter(options.delimiter)
    if stated := re.match(rb'(?i)"?sep=([ -~\t])"?[,;\t]*\n', text.content):
        start, delimiter = stated.end(), delimiter or stated[1].decode()
    end = _sample_end(text.content, start)
    head = text.content[start:end].decode()
    delimiter = delimiter or _guess_delimiter(head)
    check_attributes(max(line.count(delimiter) for line in head.split("\n")) + 1, text.file)
    gap = re.escape(delimiter)
    loose = delimiter == " " or re.search(rf'(?m)(^|{gap}) ++"|" ++({gap}|$)', head) is not None
    dialect = Dialect(delimiter, loose)
    offsets, rows = [], []
    for offset, row in islice(dialect.records(text, start, len(text.content)), _SAMPLE_ROWS):
        offsets.append(offset)
        rows.append([cell.strip() for cell in row])
        if offset >= end:
            break
    if not rows:
        raise text.error("there are no rows")
    # Only a header has quotes around every cell when no other line has.
    quoted = re.compile(rf'(?:"[^"]*+")++(?:{gap}(?:"[^"]*+")++)*+\n'.encode())
    marked = [quoted.match(text.content, offset) is not None for offset in offsets]
    if options.header is None and marked[0] and len(rows) > 1 and not any(marked[1:]):
        options = replace(options, header=True if len(rows[0]) == len(rows[-1]) else None)
    first = _first_row(rows, options)
    if first:
        note(
            f"{text.file}: the text above line {text.line_at(offsets[first])} is taken for a title"
        )
    offsets, rows = offsets[first:], rows[first:]
    last = _end_of_rows(text.content, delimiter)
    if not (_is_header(rows, options) if options.header is None else options.header):
        return Layout(dialect, _invented_names(text, rows, options), offsets[0], last, rows)
    if len(rows) == 1:
        raise text.error("there is a header, but no rows")
    names = _header_names(text, offsets[0], rows)
    header = text.content[offsets[0] : text.content.index(b"\n", offsets[0]) + 1]
    quotes_text = header.startswith(b'"') and _quotes_text(
        text.content[offsets[1] : end], delimiter
    )
    below = islice(dialect.records(text, offsets[0], last, lambda _: True), 1, None)
    start = next(below)[0] if options.keep_empty_rows else offsets[1]
    return Layout(dialect, names, start, last, rows[1:], header, quotes_text)


def _end_of_rows(content: bytes, delimiter: str) -> int:
    """Where the empty rows at the end of the file begin."""
    empty = re.compile(rb'(?:[ \t%s]|""|\xc2\xa0)*+\n' % re.escape(delimiter).encode())
    end = len(content)
    while end and empty.fullmatch(content, start := content.rfind(b"\n", 0, end - 1) + 1, end):
        end = start
    return end


def _given_delimiter(given: str | None) -> str | None:
    given = _DELIMITER_NAMES.get(given or "", given)
    if given is not None and (len(given) != 1 or not given.isascii() or given in '"\r\n\0'):
        raise UsageError(f"the delimiter must be one ASCII character, tab or space, not {given!r}")
    return given


def _sample_end(content: bytes, start: int) -> int:
    end = start
    for line in range(_SAMPLE_ROWS):
        if end < len(content) and (line < 8 or end - start < _SAMPLE_BYTES):
            end = content.index(b"\n", end) + 1
    return end


def _guess_delimiter(head: str) -> str:
    """The one that cuts the most lines into the same number of cells."""
    unquoted = re.sub(r'(?<![^\s,;|])"(?:[^"]++|"")*+"', "q", head)
    lines = [line for line in unquoted.split("\n") if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines

    def agreement(counts: Iterator[int]) -> int:
        return max(Counter(filter(None, counts)).values(), default=0)

    scores = {each: agreement(line.count(each) for line in lines) for each in _DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    if 2 * scores[best] < len(lines):
        gaps = [len(line.split()) - 1 for line in lines]
        # With R's row names, the header is one cell short.
        if (
            gaps[0]
            and gaps[1:].count(gaps[-1]) >= 0.8 * len(gaps[1:])
            and gaps[-1] - gaps[0] in (0, 1)
        ):
            return " "
    return best if scores[best] else ","


def _usual_width(rows: list[Row]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0]


def _first_row(rows: list[Row], options: ReadOptions) -> int:
    """Where the table begins, below any titles and comments."""
    filled = [sum(map(bool, row)) for row in rows]
    width, most = _usual_width(rows[len(rows) // 2 :]), max(filled[len(rows) // 2 :])
    for first, row in enumerate(rows[: min(_MOST_TITLES, len(rows) - 1)]):
        remark = row[0].startswith(("#", "%", "//"))
        if len(row) < width and (remark or (filled[first] == 1 and width > 2)):
            continue
        if len(row) >= width and filled[first] >= most and (options.header or not remark):
            return first
        # What is left may as well be a faulty header or a row with gaps, unless a header follows.
        wanted = min(max(filled[first] + 1, most - 1), most)
        below = next((i for i in range(first + 1, len(rows) - 1) if filled[i] >= wanted), None)
        if options.header is False or below is None or _is_value(row[-1]):
            return first
        sparse = 2 * filled[first] <= most
        if not sparse and any(map(_is_value, rows[below])):
            return first
        if not _is_header(rows[below:], options, unsure=sparse and not options.header):
            return first
    return 0


def _is_value(cell: str) -> bool:
    if numbers.is_number(cell):
        return True
    if not any(map(str.isdigit, cell[:30])):
        return False
    from mlcli.io.date_guess import looks_like_date

    return looks_like_date(cell)


def _is_header(rows: list[Row], options: ReadOptions, unsure: bool = True) -> bool:
    """Does the first row differ in kind from those below? `unsure` is the answer without a sign."""
    first = rows[0]
    if 2 * len(likes_by_position(first, options)) > min(len(options.like), len(first)):
        return True
    below = [row for row in rows[1:] if row != first]
    # With R's row names, the header is one cell short.
    shift = int(bool(below) and _usual_width(below) == len(first) + 1 and bool(below[0][-1]))
    values, repeats, news = [], 0, 0
    for index, cell in islice(enumerate(first), 1000):
        column = [row[index + shift] for row in below if index + shift < len(row)]
        column = [each for each in column if not numbers.is_marker(each)]
        if numbers.is_marker(cell) or cell in options.missing:
            continue
        if _is_value(cell):
            values.append((cell, column))
        elif any(cell in like.values for like in options.like[index : index + 1]):
            repeats += 1
        elif column.count(cell) < 2 and 2 * sum(map(_is_value, column[:10])) > len(column[:10]):
            if cell.lower() not in numbers.LOOSE_MARKERS:
                return True
        elif cell in column:
            repeats += 1
        elif 2 * len(set(column)) <= len(column):
            news += 1
    if values and not repeats and _count_up(values, news):
        return True
    if values and all(not column or any(map(_is_value, column[:10])) for _, column in values):
        return False
    return unsure and repeats <= news and 2 * repeats < len(first)


def _count_up(values: list[tuple[str, list[str]]], new_words: int) -> bool:
    """Are these numbers names, such as years or the 0, 1, 2 of pandas?"""
    cells = [cell for cell, _ in values]
    if not all(cell.isdecimal() and len(cell) < 9 for cell in cells):
        return False
    if any(int(b) - int(a) != 1 for a, b in pairwise(cells)):
        return False
    fractions = all(not all(each.isdecimal() for each in column) for _, column in values)
    if len(cells) == 1:
        return cells == ["0"] and fractions and new_words > 0
    return new_words > 0 or (cells[0] == "0" and (len(cells) > 3 or fractions))


def _invented_names(text: Text, rows: list[Row], options: ReadOptions) -> list[str]:
    width = len(rows[0])
    while width > 1 and not any(cell for row in rows for cell in row[width - 1 : width]):
        width -= 1
    names = [default_name(index) for index in range(len(rows[0]))]
    known = [attribute.name for attribute in options.like]
    if known and not all(re.fullmatch(r"column\d+", name) for name in known):
        if len(names) != len(known) and width not in (len(known), len(known) - 1):
            raise text.error(
                f"there is no header, and {width} columns for the model's {len(known)}"
            )
        width = len(known) if len(names) == len(known) else width
        names, what = known, "taken to be the model's, in its order"
    else:
        what = "named column1, column2 and so on"
    if options.header is None:
        note(f"{text.file} seems to have no header, so its columns are {what}")
    return names[:width] + [""] * (len(rows[0]) - width)


def _header_names(text: Text, offset: int, rows: list[Row]) -> list[str]:
    # numpy.savetxt puts "# " before the header; pandas gives "Unnamed: 0" to a nameless column.
    names = ["" if re.fullmatch(r"Unnamed: \d+", name) else name for name in rows[0]]
    if not text.content.startswith(b'"', offset):
        names[0] = re.sub(r"^# (?=\S+$)", "", names[0])
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise text.error(f"two columns are named {excerpt(name)}", offset)
    width = _usual_width(rows[1:])
    if not any(cell for row in rows for cell in row[min(width, len(names)) :]):
        return (names + [""] * width)[:width]
    row_names = [row[0] for row in rows[1:]]
    if width == len(names) + 1 and len(set(row_names)) == len(row_names):
        quoted = text.content.startswith(b'"', text.content.index(b"\n", offset) + 1)
        if quoted or row_names == [str(number + 1) for number in range(len(row_names))]:
            return ["", *names]
    return names


def _quotes_text(rows: bytes, delimiter: str) -> bool:
    bare = re.sub(r'"[^"]*+"', "", rows.decode()).replace(delimiter, "\n").split("\n")
    words = {cell for cell in bare if cell[:1].isalpha()}
    return b'"' in rows and words <= {"TRUE", "FALSE", "True", "False", *numbers.MARKERS}
