"""Reading the rows of an ARFF file, in pieces that threads scan side by side."""

import math
import re
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from mlcli.core.arrays import Floats, Ints, offsets, row_numbers
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, listing, note, suggestion
from mlcli.core.limits import check_cells
from mlcli.core.reading import Reading
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import SparseTable, is_worth_sparse
from mlcli.core.threads import parallel_map
from mlcli.io.arff_header import Header, line_tokens, read_header, unquote
from mlcli.io.arff_kernel import Labels, Scanner, count_rows
from mlcli.io.powers import powers_of_ten
from mlcli.io.source import Text, excerpt

PIECE_BYTES = 1 << 21
_NUMBER = re.compile(r"\s*[+-]?(\d++\.?\d*+|\.\d++)(e[+-]?\d++)?\s*", re.ASCII | re.IGNORECASE)
_SPARSE_ROW = re.compile(rb"(?:[\0- ]++|%[^\n]*+)*+\{")
# The scanner's kinds of column. Each string or date column has its own, from _FIRST_TEXT on.
_KINDS = {"numeric": 0, "nominal": 1}
_FIRST_TEXT = 2


def line_pieces(text: Text, start: int, size: int) -> list[tuple[int, int]]:
    """The text from `start` on, cut at line ends into pieces of about `size` bytes."""
    cuts = [start]
    while cuts[-1] < len(text.content):
        cuts.append(text.content.find(b"\n", cuts[-1] + size) + 1 or len(text.content))
    return list(pairwise(cuts))


def read_arff(text: Text) -> Dataset:
    header = read_header(text)
    if header.weighted:
        note(
            f"{text.file}: the attribute weights of {listing(map(excerpt, header.weighted), 4)} "
            "are used only by WEKA's NaiveBayes, which is bayes:compat=weka"
        )
    pieces = line_pieces(text, header.end, PIECE_BYTES)
    counts = parallel_map(lambda piece: count_rows(text.content, *piece), pieces)
    firsts = [0, *accumulate(counts)]
    table = Table(text, header, firsts[-1])
    cells: Floats | SparseTable = table.cells
    if len(table.cells) < len(header.attributes):
        cells = _scan_sparse(table, pieces, firsts)
    else:
        parallel_map(lambda i: Scanner(table).scan(*pieces[i], firsts[i]), range(len(pieces)))
    attributes = list(header.attributes)
    for column in table.text_columns:
        attributes[column] = table.read_texts(column)
    reading = Reading(sparse_rows=bool(_SPARSE_ROW.match(text.content, header.end)))
    return Dataset(
        attributes, cells, table.weights, name=header.relation, source=text.file, reading=reading
    )


def _is_sparse(text: Text, header: Header, rows: int) -> bool:
    """Whether the rows begin in the sparse form, and leave out most of many columns."""
    if not _SPARSE_ROW.match(text.content, header.end):
        return False
    numeric = sum(attribute.type == "numeric" for attribute in header.attributes)
    return is_worth_sparse(rows, numeric, text.content.count(b",", header.end))


def _scan_sparse(table: "Table", pieces: list[tuple[int, int]], firsts: list[int]) -> SparseTable:
    sizes = np.zeros(firsts[-1], np.int64)

    def scan(i: int) -> tuple[Ints, Floats]:
        (start, end), scanner = pieces[i], Scanner(table)
        indices, values = np.empty(end - start, np.int32), np.empty(end - start)
        scanner.collect(table.lines.data, sizes.data, indices.data, values.data)
        scanner.scan(start, end, firsts[i])
        stored = sizes[firsts[i] : firsts[i + 1]].sum()
        return indices[:stored].copy(), values[:stored].copy()

    indices, values = map(np.concatenate, zip(*parallel_map(scan, range(len(pieces))), strict=True))
    block = Sparse(offsets(sizes), indices, values, len(table.attributes))
    return SparseTable(block, row_numbers(table.lines >= 0), table.cells)


def label_table(by_column: list[list[bytes]]) -> Labels:
    spellings = [
        token[1:-1] if token[0] in b"'\"" and b"\\" not in token else token
        for tokens in by_column
        for token in tokens
    ]
    starts = offsets(np.fromiter(map(len, spellings), np.int64))
    firsts = offsets(np.fromiter(map(len, by_column), np.int64))
    slots = np.full(4 << len(spellings).bit_length(), -1, np.int32)
    return Labels(b"".join(spellings), starts.data, firsts.data, slots.data)


def _finite(word: str) -> float | None:
    number = float(word) if _NUMBER.fullmatch(word) else math.inf
    return number if math.isfinite(number) else None


class Table:
    """The arrays that the scanners fill, and the answers to what they cannot settle alone."""

    def __init__(self, text: Text, header: Header, rows: int) -> None:
        self.text = text
        self.attributes = header.attributes
        self.kinds = np.array([_KINDS.get(a.type, -1) for a in self.attributes], np.int32)
        self.text_columns: list[int] = np.flatnonzero(self.kinds < 0).tolist()
        self.kinds[self.text_columns] = _FIRST_TEXT + np.arange(len(self.text_columns))
        self.labels = label_table(header.spellings)
        self.powers = powers_of_ten()
        dense = (self.kinds != _KINDS["numeric"]) | (not _is_sparse(text, header, rows))
        self.lines = np.where(dense, np.cumsum(dense) - 1, -1).astype(np.int32)
        """Each column's line of `cells`, or -1 if it is held sparse."""
        check_cells(rows, int(dense.sum()), "the table", text.file)
        # What a sparse row leaves out is zero, or the first label; with no labels it is missing.
        self.cells = np.zeros((dense.sum(), rows))
        self.cells[self.lines[[a.is_nominal and not a.values for a in self.attributes]]] = np.nan
        self.weights = np.ones(rows)
        self.lengths = np.zeros((len(self.text_columns), rows), np.int32)
        self._indices: dict[int, dict[str, int]] = {}

    def unusual_value(self, column: int, start: int, end: int) -> float:
        attribute = self.attributes[column]
        word = unquote(self.text.content[start:end])
        if attribute.is_nominal:
            if column not in self._indices:
                self._indices[column] = {label: i for i, label in enumerate(attribute.values)}
            if word in self._indices[column]:
                return self._indices[column][word]
            hint = suggestion(word[:100], [label[:100] for label in attribute.values[:1000]])
            cause = f"is not a declared label of {excerpt(attribute.name)}; {hint}"
        elif word.lower() in ("nan", "?"):
            return math.nan
        elif (number := _finite(word)) is not None:
            return number
        else:
            finite = "finite " if _NUMBER.fullmatch(word) or "inf" in word.lower() else ""
            cause = f"is not a {finite}number, but {excerpt(attribute.name)} is numeric"
        # A value that is missing or split in two shifts the others, so that is the likelier cause.
        if self._values_in_line(start) not in (0, len(self.attributes)):
            cause += f" ({self.wrong_length(start).cause})"
        raise self.text.error(f"{excerpt(word)} {cause}", start)

    def unusual_weight(self, start: int) -> float:
        tokens = line_tokens(self.text, start)
        if len(tokens) != 3 or (tokens[0], tokens[2]) != (b"{", b"}"):
            rest = excerpt(b" ".join(tokens).decode())
            raise self.text.error(
                f"only a weight such as {{2}} may follow a row, not {rest}", start
            )
        weight = _finite(unquote(tokens[1]))
        if weight is None or weight < 0:
            cause = f"the weight {excerpt(unquote(tokens[1]))} is not a number of 0 or more"
            raise self.text.error(cause, start)
        return weight

    def _values_in_line(self, offset: int) -> int:
        tokens = line_tokens(self.text, self.text.content.rfind(b"\n", 0, offset) + 1)
        return next((i for i, token in enumerate(tokens) if token in (b"{", b"}")), len(tokens))

    def wrong_length(self, offset: int) -> DataError:
        found, declared = self._values_in_line(offset), len(self.attributes)
        values = "1 value" if found == 1 else f"{found} values"
        return self.text.error(f"the row has {values}, but the header declares {declared}", offset)

    def wrong_index(self, start: int, previous: int) -> DataError:
        tokens = line_tokens(self.text, start)
        index = tokens[0].decode() if tokens else ""
        if not tokens:
            cause = "the sparse row does not end with }"
        elif not tokens[0].isdigit():
            cause = f"a sparse row needs an index before each value, not {excerpt(index)}"
        elif len(index) > 18 or int(index) >= len(self.attributes):
            cause = f"sparse index {index[:20]} is past the last one, {len(self.attributes) - 1}"
        elif int(index) <= previous:
            cause = f"sparse index {index} comes after {previous}, but indices must rise"
        else:
            cause = f"sparse index {index} has no value"
        return self.text.error(cause, start)

    def read_texts(self, column: int) -> Attribute:
        """Turn the places that the scanner left in a string or date column into its cells."""
        attribute, cells = self.attributes[column], self.cells[self.lines[column]]
        lengths = self.lengths[self.kinds[column] - _FIRST_TEXT]
        # A sparse row may leave the value out: that is the empty string, or the date 0.
        rows = np.flatnonzero(~np.isnan(cells) if attribute.type == "string" else lengths)
        starts = cells[rows].astype(np.int64)
        content = self.text.content
        codes: dict[str, int] = {}
        cells[rows] = [
            codes.setdefault(unquote(content[start:end]) if end else "", len(codes))
            for start, end in zip(starts.tolist(), (starts + lengths[rows]).tolist(), strict=True)
        ]
        if attribute.type == "string":
            return replace(attribute, values=tuple(codes))
        from mlcli.io.dates import DatePattern

        texts, code_of_row = list(codes), cells[rows].astype(np.intp)
        cells[rows] = DatePattern(attribute.date_format).parse_all(texts)[code_of_row]
        for wrong in np.flatnonzero(np.isnan(cells[rows]))[:1]:
            cause = (
                f"{excerpt(texts[code_of_row[wrong]])} is not a date of the form "
                f"{attribute.date_format}, as {excerpt(attribute.name)} needs"
            )
            raise self.text.error(cause, int(starts[wrong]))
        return attribute
