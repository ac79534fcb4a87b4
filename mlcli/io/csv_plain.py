"""The rows of a plain CSV file are also ARFF rows, and ARFF's scanner is quicker than pyarrow.

Plain rows have commas between numbers and a few labels, and no quotes, blanks or empty cells.
"""

import math
from collections.abc import Collection
from copy import copy
from itertools import accumulate

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.errors import DataError
from mlcli.core.threads import parallel_map
from mlcli.io import numbers
from mlcli.io.arff_header import Header
from mlcli.io.arff_kernel import Scanner
from mlcli.io.arff_reader import Table, label_table
from mlcli.io.csv_dialect import Dialect
from mlcli.io.csv_layout import Layout
from mlcli.io.source import Text

Piece = tuple[int, int]

_FEW_LABELS = 20
_FIRST_ROWS = 100


def scan_plain(
    text: Text,
    layout: Layout,
    pieces: list[Piece],
    lines: list[int],
    numeric: set[int],
    markers: Collection[str],
) -> tuple[Floats, dict[int, tuple[str, ...]]] | None:
    """The cells and each other column's texts, or None unless all `lines` of `pieces` are plain."""
    width = len(layout.names)
    worded = [index for index in range(width) if index not in numeric]
    if (
        layout.dialect != Dialect(",")
        or layout.quotes_text
        or not all(len(row) == width and all(row) for row in layout.sample)
        or any(len({row[index] for row in layout.sample}) > _FEW_LABELS for index in worded)
        or not all(
            parallel_map(lambda i: _is_plain(text, pieces[i], lines[i], width), range(len(pieces)))
        )
    ):
        return None
    firsts = [0, *accumulate(lines)]
    attributes = [Attribute("", "numeric" if i in numeric else "nominal") for i in range(width)]
    table = _Rows(text, Header("", attributes, [], 0, []), firsts[-1])
    table.markers = markers
    # The scanner skips empty rows, and then does not reach the last row of its piece.
    lasts = np.array(firsts[1:], np.intp) - 1
    table.cells[0, lasts] = math.inf
    try:
        found = parallel_map(lambda i: table.scan(pieces[i], firsts[i], worded), range(len(pieces)))
    except DataError:
        return None
    if np.isinf(table.cells[0, lasts]).any():
        return None
    texts = {}
    for index in worded:
        codes: dict[bytes, int] = {}
        for labels, first, count in zip(found, firsts, lines, strict=False):
            shared = [codes.setdefault(label, len(codes)) for label in labels[index]]
            cells = table.cells[index, first : first + count]
            cells[:] = np.append(shared, np.nan)[np.nan_to_num(cells, nan=-1).astype(np.intp)]
        texts[index] = tuple(label.decode() for label in codes)
    return table.cells, texts


def _is_plain(text: Text, piece: Piece, lines: int, width: int) -> bool:
    """In ARFF a run of commas is one, and blanks, quotes, `%` and braces have a meaning."""
    content = np.frombuffer(text.content, np.uint8)[slice(*piece)]
    return (
        np.count_nonzero(content <= ord("'")) == lines
        and np.count_nonzero(content == ord(",")) == lines * (width - 1)
        and all(text.content.find(brace, *piece) < 0 for brace in b"{}")
    )


class _Rows(Table):
    """Each piece numbers its labels by itself, in the order in which they appear."""

    markers: Collection[str]
    codes: dict[int, dict[bytes, int]]

    def scan(self, piece: Piece, first: int, worded: list[int]) -> dict[int, dict[bytes, int]]:
        """Fill the rows from `first` on. Returns the codes of each `worded` column."""
        own = copy(self)
        own.codes = {index: {} for index in worded}
        # The scanner finds the first rows' labels in its table, and has to ask for any other.
        head = self.text.content[piece[0] : min(piece[1], piece[0] + (1 << 16))]
        for line in head.split(b"\n", _FIRST_ROWS)[:-1]:
            for index, cell in enumerate(line.split(b",")):
                if index in own.codes and cell not in (b"", b"?"):
                    own.codes[index].setdefault(cell, len(own.codes[index]))
        own.labels = label_table([list(own.codes.get(i, ())) for i in range(len(self.attributes))])
        Scanner(own).scan(*piece, first)
        return own.codes

    def unusual_value(self, column: int, start: int, end: int) -> float:
        cell = self.text.content[start:end]
        if column in self.codes:
            return self.codes[column].setdefault(cell, len(self.codes[column]))
        if (word := cell.decode()) in self.markers:
            return math.nan
        if numbers.PLAIN["."].fullmatch(word) and math.isfinite(float(word)):
            return float(word)
        raise DataError("the rows are not plain")
