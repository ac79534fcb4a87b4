"""Which of a table's first rows name or describe its columns, and what the columns are called.

A row is judged by comparing each of its cells with the column below it.
"""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from itertools import count, pairwise

import numpy as np

from mlcli.core.errors import note
from mlcli.io import numbers
from mlcli.io.csv_dialect import Row
from mlcli.io.options import ReadOptions
from mlcli.io.settle import likes_by_position
from mlcli.io.source import excerpt

_MOST_COLUMNS = 1000
_TYPE_OR_UNIT = re.compile(
    r"(?i)[cdimstw]|continuous|discrete|class|meta|ignore|weight|feature|target|input|output"
    r"|(u?int|float|datetime)\d*(\[ns\])?|integer|double|real|numeric(al)?|number|decimal"
    r"|nominal|ordinal|categor(y|ical)|factor|binary|bool(ean)?|logical|date|time"
    r"|str(ing)?|text|object|character|(var)?char(\(\d+\))?|\[.*\]|\(.*\)|<\w+>|--+"
)


class Fit(Enum):
    """How a cell compares with the column below it."""

    MISSING = auto()
    VALUE = auto()
    """A number or a date."""
    KNOWN_LABEL = auto()
    """A word that the column, or the model's attribute, has too."""
    WORD_OVER_VALUES = auto()
    NEW_LABEL = auto()
    """A word that the column lacks, although its labels repeat."""
    TEXT = auto()
    """A word above words that seldom repeat, which shows nothing."""


def is_value(cell: str) -> bool:
    """Is this a number or a date?"""
    if numbers.is_number(cell):
        return True
    if not any(map(str.isdigit, cell[:30])):
        return False
    from mlcli.io.date_guess import looks_like_date

    return looks_like_date(cell)


def are_values(column: Sequence[str]) -> bool:
    return 2 * sum(map(is_value, column[:10])) > len(column[:10])


def usual_width(rows: Sequence[Row]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0]


def column_of(rows: Sequence[Row], index: int) -> list[str]:
    """The column's cells that are not missing."""
    return [row[index] for row in rows if index < len(row) and not numbers.is_marker(row[index])]


def _compare(row: Row, below: list[Row], options: ReadOptions) -> list[tuple[Fit, str, list[str]]]:
    """For each cell of `row`: how it fits, the cell, and the column below it."""
    # With R's row names, the header is one cell short.
    shift = int(bool(below) and usual_width(below) == len(row) + 1 and bool(below[0][-1]))
    compared = []
    for index, cell in enumerate(row[:_MOST_COLUMNS]):
        column = column_of(below, index + shift)
        if numbers.is_marker(cell) or cell in options.missing:
            fit = Fit.MISSING
        elif is_value(cell):
            fit = Fit.VALUE
        elif any(cell in like.values for like in options.like[index : index + 1]):
            fit = Fit.KNOWN_LABEL
        elif column.count(cell) < 2 and are_values(column):
            fit = Fit.MISSING if cell.lower() in numbers.LOOSE_MARKERS else Fit.WORD_OVER_VALUES
        elif cell in column:
            fit = Fit.KNOWN_LABEL
        else:
            fit = Fit.NEW_LABEL if 2 * len(set(column)) <= len(column) else Fit.TEXT
        compared.append((fit, cell, column))
    return compared


def is_header(rows: list[Row], options: ReadOptions, unsure: bool = True) -> bool:
    """Does the first row hold names? `unsure` is the answer where nothing shows it.

    It does if it has the model's names, a word above numbers, or numbers that count the columns.
    It does not if it has other numbers above numbers, or mostly labels that recur below.
    """
    first = rows[0]
    if 2 * len(likes_by_position(first, options)) > min(len(options.like), len(first)):
        return True
    compared = _compare(first, [row for row in rows[1:] if row != first], options)
    fits = Counter(fit for fit, _, _ in compared)
    known, new = fits[Fit.KNOWN_LABEL], fits[Fit.NEW_LABEL]
    values = [(cell, column) for fit, cell, column in compared if fit is Fit.VALUE]
    if fits[Fit.WORD_OVER_VALUES]:
        return True
    if values and not known and (_count_columns(values, new > 0) or _is_scale(values, new > 0)):
        return True
    if values and all(not column or any(map(is_value, column[:10])) for _, column in values):
        return False
    return unsure and known <= new and 2 * known < len(first)


def _count_columns(values: list[tuple[str, list[str]]], beside_name: bool) -> bool:
    """Are these numbers names, such as years or the 0, 1, 2 of pandas?

    They must count up, and something else must set them apart from data: a name beside them, or
    columns that hold no such numbers. From 0, a count past 2 is sign enough.
    """
    if not all(cell.isdecimal() and len(cell) < 9 for cell, _ in values):
        return False
    names = [int(cell) for cell, _ in values]
    steps = {after - before for before, after in pairwise(names)}
    unlike = [not all(map(str.isdecimal, column)) for _, column in values]
    if not steps:
        return names == [0] and all(unlike) and beside_name
    if len(names) > 2 and min(steps) > 0 and names[0] >= 1900 and names[-1] <= 2100:
        below = (cell for _, column in values for cell in column)
        if len(steps) == 1 and not any(re.fullmatch(r"(19|20)\d\d", cell) for cell in below):
            return True
    if steps != {1}:
        return False
    if beside_name or (names[0] == 0 and (len(names) > 3 or all(unlike))):
        return True
    fractions = (column and not any(map(str.isdecimal, column)) for _, column in values)
    return len(names) > 2 and any(fractions)


def _is_scale(values: list[tuple[str, list[str]]], beside_name: bool) -> bool:
    """Are these names such as wavelengths, which rise or fall far beyond the numbers below?"""
    if len(values) < (2 if beside_name else 5):
        return False
    names = numbers.parse_numbers([cell for cell, _ in values], ".")
    steps = np.diff(names)
    return bool((steps > 0).all() or (steps < 0).all()) and all(
        len(column) > 2 and (3 * abs(numbers.parse_numbers(column, ".")) < name).all()
        for name, (_, column) in zip(names, values, strict=True)
    )


def count_descriptions(rows: list[Row], options: ReadOptions) -> int:
    """How many rows under the header give types, units or more names. There are three at most."""
    found = 0
    while found < 3 and _describes(rows[found + 1], rows[found + 2 :], options):
        found += 1
    return found


def _describes(row: Row, below: list[Row], options: ReadOptions) -> bool:
    """Is this row no data, although it is under the header?

    It must have no number, date or known label. It then takes one type or bracketed unit above
    numbers, or a word above numbers and a second misfit, since one alone may be a typing error.
    Above labels alone, it takes a row of types, or four labels that never occur again. Dashes alone
    are a rule, or the units of columns that have none.
    """
    if not below or any(map(is_value, row[:_MOST_COLUMNS])):
        return False
    compared = _compare(row, below, options)
    fits = Counter(fit for fit, _, _ in compared)
    known, new = fits[Fit.KNOWN_LABEL], fits[Fit.NEW_LABEL]
    if not known and re.fullmatch(r"-*+|(?=.*(---|===))[-=+: ]++", "".join(row)):
        return True
    words = [cell for fit, cell, _ in compared if fit is Fit.WORD_OVER_VALUES]
    if all(_TYPE_OR_UNIT.fullmatch(cell) for fit, cell, _ in compared if fit is not Fit.MISSING):
        # Single letters are also common labels, so they need more to go by.
        letters = max(map(len, row)) == 1 and not words
        if len(words) + new > known + letters and (words or len(below) > 3):
            return True
    if known:
        return False
    if not words:
        return new >= 4 and len(below) >= 10
    if fits[Fit.TEXT] and not new and len(set(words)) == 1:
        # As in `Ann,absent,absent`.
        return words[0][0] in "[("
    return len(words) + new + row.count("") >= 2


def default_name(index: int) -> str:
    return f"column{index + 1}"


def header_names(header: list[Row], rows: list[Row], quoted_rows: bool, file: str) -> list[str]:
    """A name for each column of `rows`, or "". A second header row tells repeated names apart."""
    # pandas gives "Unnamed: 0" to a nameless column.
    names = ["" if re.fullmatch(r"Unnamed: \d+", name) else name for name in header[0]]
    if len(header) > 1 and len(header[1]) == len(names) and _repeated(names):
        names = [" ".join(filter(None, parts)) for parts in zip(names, header[1], strict=True)]
    names = _distinct(names, file)
    width = usual_width(rows)
    if not any(cell for row in (names, *rows) for cell in row[min(width, len(names)) :]):
        return (names + [""] * width)[:width]
    if width == len(names) + 1:
        first = [row[0] for row in rows]
        numbered = first == [str(number + 1) for number in range(len(rows))]
        if numbered or (quoted_rows and not _repeated(first)):
            return ["", *names]
        if _labels_then_numbers(rows, width):
            note(f"{file}: the header is one name short, so the first column is {default_name(0)}")
            return ["", *names]
    return names


def _labels_then_numbers(rows: list[Row], width: int) -> bool:
    """Is the first column the only one of words? `Ann,1,5` may have a decimal comma instead."""
    kinds = [are_values(column_of(rows, index)) for index in range(min(width, _MOST_COLUMNS))]
    split_number = width == 3 and all(cell.isdecimal() for row in rows for cell in row[1:])
    return not kinds[0] and all(kinds[1:]) and not split_number


def _repeated(names: list[str]) -> bool:
    return len(set(filter(None, names))) < sum(map(bool, names))


def _distinct(names: list[str], file: str) -> list[str]:
    """The second column named `x` becomes `x_2`."""
    taken, suffixes, distinct = set(names), {name: count(2) for name in names}, []
    seen: set[str] = set()
    for name in names:
        new = name
        while name and name in seen and new in taken:
            new = f"{name}_{next(suffixes[name])}"
        seen.add(name)
        taken.add(new)
        distinct.append(new)
    if renamed := [(old, new) for old, new in zip(names, distinct, strict=True) if old != new]:
        old, new = map(excerpt, renamed[0])
        more = f", and likewise for {len(renamed) - 1} more" if len(renamed) > 1 else ""
        note(f"{file}: two columns are named {old}, so the second is called {new}{more}")
    return distinct
