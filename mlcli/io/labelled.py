"""Small CSV tables with a label down the side of each row: costs, and feature weights."""

import csv
import math
import os

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.errors import DataError
from mlcli.io.source import excerpt, load


def read_labelled_numbers(
    path: str | os.PathLike[str], *, header_required: bool = True
) -> tuple[list[str], list[str], Floats]:
    """The row labels, the column labels and the numbers. The corner cell may be anything."""
    text = load(os.fspath(path))
    lines = text.content.decode().split("\n")
    last = next((line for line in reversed(lines) if line.strip(" \t;,")), "")
    delimiter = next((mark for mark in "\t;" if mark in last), ",")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, _trimmed(cells)) for cells in reader]
    except csv.Error as error:
        raise DataError(str(error), text.file, reader.line_num) from None
    rows = [(line, cells) for line, cells in rows if cells]
    # A title has one cell.
    while len(rows) > 1 and len(rows[0][1]) == 1:
        del rows[0]
    # `rank` numbers its rows.
    if rows and rows[0][1] == ["rank", "name", "score"]:
        rows = [(line, cells[1:] or cells) for line, cells in rows]
    if not rows or len(rows[-1][1]) < 2:
        raise text.error("each row needs a label, then numbers")
    width = len(rows[-1][1])
    header: list[str] = []
    if header_required or math.isnan(_number(rows[0][1][-1])):
        header = rows.pop(0)[1][1 - width :]
    labels: dict[str, list[float]] = {}
    for line, (label, *cells) in rows:
        if len(cells) != width - 1:
            raise DataError(
                f"{len(cells) + 1} cells, where the last row has {width}", text.file, line
            )
        if label in labels:
            raise DataError(f"{excerpt(label)} has a row already", text.file, line)
        labels[label] = [_number(cell) for cell in cells]
        for cell, number in zip(cells, labels[label], strict=True):
            if not math.isfinite(number):
                raise DataError(f"{excerpt(cell)} is not a number", text.file, line)
    return list(labels), header, np.array(list(labels.values())).reshape(-1, width - 1)


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _number(cell: str) -> float:
    """A comma is a decimal mark, unless it could as well separate thousands."""
    whole, comma, fraction = cell.partition(",")
    if comma and len(fraction) == 3 and whole.strip("+-") != "0":
        return math.nan
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan
