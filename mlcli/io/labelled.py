"""Small CSV tables with a label for each row: cost matrices, and feature weights."""

import csv
import math
import os
import re
from collections.abc import Sequence

import numpy as np

from mlcli.core.align import match_names
from mlcli.core.arrays import Floats
from mlcli.core.errors import DataError, listing
from mlcli.io import numbers
from mlcli.io.source import excerpt, load

_TURNED_ROUND = re.compile(r"(?i)pred.*\W(actual|true|truth)")


class _Sheet:
    """`rows` are line numbers with their cells, without titles and empty rows and columns."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        text = load(os.fspath(path))
        lines = text.content.decode().split("\n")
        last = next((line for line in reversed(lines) if line.strip(" \t;,")), "")
        self.file, self._delimiter = text.file, next((m for m in "\t;" if m in last), ",")
        reader = csv.reader(
            (f"{line}\n" for line in lines), delimiter=self._delimiter, skipinitialspace=True
        )
        try:
            rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise DataError(str(error), self.file, reader.line_num) from None
        rows = [(n, cells) for n, cells in rows if any(cells[1:]) and "".join(cells).strip("-")]
        # Of the rows above the first number, the last is the header.
        while len(rows) > 2 and not any(map(numbers.is_number, rows[0][1] + rows[1][1])):
            del rows[0]
        used = sorted({i for _, cells in rows for i, cell in enumerate(cells) if cell})
        if len(used) < 2:
            raise text.error("each row needs a label, then numbers")
        self.rows = [(n, [cells[i] if i < len(cells) else "" for i in used]) for n, cells in rows]
        self._mark = numbers.evident_mark(cell for _, cells in self.rows for cell in cells[1:])

    def number(self, cell: str, line: int) -> float:
        doubtful = self._mark is None and ("," in cell or self._delimiter == ";")
        if doubtful and numbers.could_be_thousands(cell):
            raise DataError(f"{excerpt(cell)} can be read in two ways", self.file, line)
        number = numbers.parse_number(cell, self._mark or ".")
        if not math.isfinite(number):
            raise DataError(f"{excerpt(cell)} is not a number", self.file, line)
        return number

    def put_labels_first(self) -> None:
        """The labels are the first column of words. Any other, such as remarks, is left out."""
        columns = range(len(self.rows[0][1]))
        body = [cells for _, cells in self.rows[1:]]
        worded = [i for i in columns if all(_is_word(cells[i]) for cells in body)]
        if body and worded and len(columns) - len(worded) == len(body):
            order = [worded[0], *(i for i in columns if i not in worded)]
            self.rows = [(line, [cells[i] for i in order]) for line, cells in self.rows]

    def labels(self, column: int) -> list[str]:
        seen: dict[str, None] = {}
        for line, cells in self.rows:
            if cells[column] in seen:
                raise DataError(f"{excerpt(cells[column])} has a row already", self.file, line)
            seen[cells[column]] = None
        return list(seen)


def read_cost_matrix(path: str | os.PathLike[str]) -> tuple[tuple[str, ...], Floats]:
    """The labels, and the cost of each prediction (column) for each actual class (row)."""
    sheet = _Sheet(path)
    line, header = sheet.rows[0]
    # R leaves the corner cell out.
    if not header[-1] and all(numbers.is_number(row[-1] or "0") for _, row in sheet.rows):
        sheet.rows[0] = line, ["", *header[:-1]]
    sheet.put_labels_first()
    corner, *top = sheet.rows.pop(0)[1]
    side = sheet.labels(0)
    found = [column for column in match_names(side, top) if column is not None]
    if not len(found) == len(side) == len(top):
        raise DataError(
            "a cost matrix needs the class's labels both down the side and along the top, "
            f"but has {listing(side)} down the side and {listing(top)} on top",
            sheet.file,
        )
    matrix = np.array(
        [
            [sheet.number(cells[1 + column] or "0" * (column == own), line) for column in found]
            for own, (line, cells) in zip(found, sheet.rows, strict=True)
        ]
    )
    return tuple(side), matrix.T.copy() if _TURNED_ROUND.match(corner) else matrix


def read_weights(path: str | os.PathLike[str]) -> tuple[list[str], Floats]:
    """Names and their weights: two columns, or those that a header points out among more."""
    sheet = _Sheet(path)
    line, first = sheet.rows[0]
    name, weight = _named(first, "name", "attribute", "feature"), _named(first, "weight", "score")
    if len(first) > 2 and None in (name, weight):
        raise DataError(
            "write two cells, name,weight, or a header with those words", sheet.file, line
        )
    if not any(map(numbers.is_number, first[1:] if name is None else first)):
        del sheet.rows[0]
    if name is None or weight is None:
        name, weight = 0, 1
    return sheet.labels(name), np.array([sheet.number(cells[weight], n) for n, cells in sheet.rows])


def _is_word(cell: str) -> bool:
    return bool(cell) and not numbers.is_number(cell)


def _named(header: Sequence[str], *names: str) -> int | None:
    return next((i for i, cell in enumerate(header) if cell.lower() in names), None)
