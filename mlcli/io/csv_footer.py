"""What stands below the data: empty rows, closing remarks, and rows of totals or means."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import note
from mlcli.io import numbers
from mlcli.io.csv_dialect import Dialect, Row
from mlcli.io.csv_header import are_values, column_of, is_value, usual_width
from mlcli.io.source import Text

_MOST_REMARKS = 30
_MOST_SUMMARIES = 8
_MOST_COLUMNS = 200
_REMARK_MARK = re.compile(r"[#%(\[*|©]|```|//|--|==|[^\W\d][\w ]*:( |$)")
_SUMMARY = re.compile(
    r"(?i)(grand |overall |column |class |group |sub)?"
    r"(total|sum|summe|gesamt|mean|average|avg|mittelwert|durchschnitt|moyenne|media|promedio"
    r"|median|mode|min|minimum|max|maximum|range|count|n|var|variance|se|sem|s\.?d|std"
    r"|(std?\.? ?|standard )(dev|deviation|err|error))s?( score| value)?( \(.*\))?[.:]?"
)
_ALSO_A_NAME = re.compile(r"(?i)(min|max|n|se|sem|sd|var|mode|range)s?")


def end_of_data(text: Text, dialect: Dialect, offsets: list[int], rows: list[Row]) -> int:
    """Where the closing remarks and empty rows begin. `rows` are the first, at their `offsets`."""
    lines = list(islice(_lines_backwards(text.content, dialect), _MOST_REMARKS))
    end = lines[0][1] if lines else 0
    width = usual_width(rows) if rows else 0
    full = [
        (offset, row)
        for offset, row in zip(offsets, rows, strict=True)
        if len(row) >= width and (any(row[1:]) or width == 1)
    ][1:]
    for index, (start, stop) in enumerate(lines[:-1]):
        above = [row for offset, row in full if offset < start]
        if not above or dialect.ends_in_quotes(text.content, offsets[0], start):
            break
        row = next(dialect.records(text, start, stop), (start, [""]))[1]
        row = [cell.strip() for cell in row]
        apart = any(upper[1] < lower[0] for lower, upper in pairwise(lines[index : index + 6]))
        if not _is_remark(row, column_of(above, 0), width, apart):
            break
        end = lines[index + 1][1]
    if lines and end < lines[0][1]:
        line = text.line_at(min(start for start, _ in lines if start >= end))
        note(f"{text.file}: the text from line {line} on is taken for a closing remark")
    return end


def _lines_backwards(content: bytes, dialect: Dialect) -> Iterator[tuple[int, int]]:
    """The start and end of each line that is not an empty row, from the last line up."""
    empty = re.compile(rb'(?:[ \t%s]|""|\xc2\xa0)*+\n' % re.escape(dialect.delimiter).encode())
    end = len(content)
    while end:
        start = content.rfind(b"\n", 0, end - 1) + 1
        if not empty.fullmatch(content, start, end):
            yield start, end
        end = start


def _is_remark(row: Row, column: list[str], width: int, apart: bool) -> bool:
    """Is this a remark, and not a row that has gaps or was cut short?

    Its first cell must be out of place in the first `column`: by a mark such as `#` or `Source:`,
    as several words among single ones, or as a word among numbers. A line that has fewer cells than
    a row is also a remark if it stands `apart`, below an empty line.
    """
    first = row[0]
    if numbers.is_marker(first) or first in column or is_value(first):
        return False
    marked = bool(_REMARK_MARK.match(first)) and not any(map(_REMARK_MARK.match, column))
    filled, short = sum(map(bool, row)), len(row) < width
    if not short and (filled > 1 or width == 1):
        return " " in first and (marked or apart) and are_values(column)
    prose = " " in first and not any(" " in cell for cell in column)
    if filled > 1:
        return marked or bool(_SUMMARY.fullmatch(first)) or (prose and are_values(column))
    word = first[0].isalpha() and are_values(column)
    return marked or ((short or word or apart) and prose) or (short and (word or apart))


def count_summaries(found: Dataset, mark: str) -> int:
    """How many of the last rows hold totals, means or the like of the rows above them.

    Such a row begins with a word such as `Total` that no other row has there, or has no word at
    all. A name may be `Max`, so the figures must bear it out, unless the word stands among numbers.
    """
    if len(found) < 3:
        return 0
    words: list[tuple[int, str]] = []
    while len(words) < min(_MOST_SUMMARIES, len(found) - 2):
        if not (word := _summary_word(found, len(found) - 1 - len(words))):
            break
        words.append(word)
    while words and _may_be_a_name(found, words[-1][1], len(words), mark):
        words.pop()
    if not words:
        return int(_lacks_only_its_labels(found) and _sums_up(found, 1, mark, every=True))
    if are_values(found.attributes[words[0][0]].values[: -len(words)]):
        return len(words)
    for rows in range(len(words), 0, -1):
        if _sums_up(found, rows, mark, every=False):
            return rows
    if re.search("(?i)total|sum|mean|average", words[0][1]):
        note(
            f"{found.source}: the last row says {words[0][1]!r}, but is read as data like any other"
        )
    return 0


def _summary_word(found: Dataset, row: int) -> tuple[int, str] | None:
    """The row's first word with its column, if it names a summary and no other row has it."""
    for index, attribute in enumerate(found.attributes[:_MOST_COLUMNS]):
        cells = found.cells[index]
        if attribute.values and (word := attribute.text(cells[row]).strip()) not in numbers.BLANKS:
            is_summary = _SUMMARY.fullmatch(word) and np.count_nonzero(cells == cells[row]) == 1
            return (index, word) if is_summary else None
    return None


def _may_be_a_name(found: Dataset, word: str, rows: int, mark: str) -> bool:
    """Could the first of the last `rows` rows be data, as for a country SE or a student Max?

    A word that is also a name or a code opens a block of summaries only with a telling figure.
    """
    if not _ALSO_A_NAME.fullmatch(word):
        return False
    matches = []
    for index in range(min(len(found.attributes), _MOST_COLUMNS)):
        column = _numbers(found, index, mark)
        above = column[:-rows][np.isfinite(column[:-rows])]
        if len(above) and np.isfinite(column[-rows]):
            telling = {"min": above.min(), "max": above.max(), "n": len(above)}
            matches.append(column[-rows] == telling.get(word.lower()))
    return not (matches and all(matches))


def _lacks_only_its_labels(found: Dataset) -> bool:
    """Is the last row the only one that is empty in the columns of words?"""
    worded = [i for i, a in enumerate(found.attributes) if a.values and not are_values(a.values)]
    return bool(worded) and all(
        found.attributes[i].text(found.cells[i, -1]).strip() == ""
        and np.count_nonzero(found.cells[i] == found.cells[i, -1]) == 1
        for i in worded
    )


def _sums_up(found: Dataset, rows: int, mark: str, every: bool) -> bool:
    """Do the last `rows` rows hold the sum or mean of some column above them?

    With `every`, each number of the row must be that, and there must be more than one.
    """
    columns = [_numbers(found, i, mark) for i in range(min(len(found.attributes), _MOST_COLUMNS))]
    matches = [
        _is_sum_or_mean(figure, column[:-rows])
        for column in columns
        for figure in column[-rows:].tolist()
        if figure and np.isfinite(figure)
    ]
    return len(matches) > 1 and all(matches) if every else any(matches)


def _numbers(found: Dataset, index: int, mark: str) -> Floats:
    cells: Floats = found.cells[index]
    if not (texts := [text.strip() for text in found.attributes[index].values]):
        return cells
    values = np.append(numbers.parse_numbers(texts, mark), np.nan)
    return values[np.nan_to_num(cells, nan=-1).astype(np.intp)]


def _is_sum_or_mean(figure: float, column: Floats) -> bool:
    """To as many decimals as the figure has. A column of one value has no telling mean."""
    known = column[np.isfinite(column)]
    if len(known) < 2:
        return False
    decimals = len(f"{figure:.6f}".rstrip("0").partition(".")[2])
    slack = 0.51 * 10.0**-decimals if decimals or abs(figure) >= 20 else 0
    exact = [known.sum(), *([known.mean()] if np.ptp(known) else [])]
    return bool(np.isclose(exact, figure, rtol=1e-3, atol=slack).any())
