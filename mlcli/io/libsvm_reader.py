"""Reading LIBSVM text: a row is a label and `index:value` pairs, and what it leaves out is 0."""

import math
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.csv

from mlcli.core.arrays import Bools, Floats, Longs
from mlcli.core.attribute import Attribute, numeric_attributes
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, listing, note
from mlcli.core.limits import MAX_ATTRIBUTES, check_cells
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import SparseTable, is_worth_sparse
from mlcli.core.threads import parallel_map
from mlcli.io.arff_reader import line_pieces
from mlcli.io.arrow import copy_numbers
from mlcli.io.numbers import PLAIN
from mlcli.io.options import ReadOptions
from mlcli.io.settle import settle
from mlcli.io.source import Text, excerpt

PIECE_BYTES = 1 << 21
_ONE_PAIR_A_LINE = bytes.maketrans(b" \t\v\f", b"\n\n\n\n")
_FEATURE = re.compile(r"x(0|[1-9][0-9]{0,6})")


@dataclass(frozen=True)
class Entries:
    """The pairs of some rows, end to end. For each row: its label, offset and number of pairs."""

    labels: list[bytes]
    offsets: list[int]
    counts: list[int]
    indices: Longs
    values: Floats
    has_queries: bool

    @property
    def rows(self) -> Longs:
        return np.repeat(np.arange(len(self.counts)), self.counts)


def feature_index(name: str) -> int | None:
    """The attribute `x7` holds the values of index 7, whether the file counts from 0 or from 1."""
    return int(match[1]) if (match := _FEATURE.fullmatch(name)) else None


def read_libsvm(text: Text, options: ReadOptions, name: str) -> Dataset:
    entries = read_entries(text)
    if not entries.labels:
        raise text.error("there are no rows")
    if entries.has_queries:
        note(f"{text.file}: the qid of each row is left out")
    span, class_name = _columns(entries, options, text.file)
    codes: dict[bytes, int] = {}
    labels = [codes.setdefault(label, len(codes)) for label in entries.labels]
    cells = _cells(entries, span, np.array(labels, np.float64), text.file)
    attributes = numeric_attributes(f"x{index}" for index in span)
    attributes.append(Attribute(class_name, "string", tuple(label.decode() for label in codes)))
    found = Dataset(attributes, cells, name=name, source=text.file)
    return settle(found, options, decimal=".", line_of=lambda i: text.line_at(entries.offsets[i]))


def _columns(entries: Entries, options: ReadOptions, file: str) -> tuple[range, str]:
    """The indices that become attributes, and the class's name. A model's, if there is one."""
    names = [*options.trained.columns, *(attribute.name for attribute in options.like)]
    known = [index for index in map(feature_index, names) if index is not None]
    if not known:
        return range(entries.indices.min(initial=1), entries.indices.max(initial=0) + 1), "class"
    span = range(min(known), max(known) + 1)
    unknown = np.unique(entries.indices[~_within(entries, span) & (entries.values != 0)])
    if len(unknown):
        indices = listing(map(str, unknown.tolist()), 4)
        note(f"{file}: indices that were not in training are left out: {indices}")
    others = {name for name in names if feature_index(name) is None}
    return span, others.pop() if len(others) == 1 else "class"


def _within(entries: Entries, span: range) -> Bools:
    return (entries.indices >= span.start) & (entries.indices < span.stop)


def _cells(entries: Entries, span: range, labels: Floats, file: str) -> Floats | SparseTable:
    """The cells of these indices, and then the class."""
    within = _within(entries, span)
    kept = slice(None) if within.all() else within
    rows, values = entries.rows[kept], entries.values[kept]
    columns, shape = entries.indices[kept] - span.start, (len(labels), len(span) + 1)
    if is_worth_sparse(*shape, len(values)):
        block = Sparse.of_cells(rows, columns, values, shape)
        return SparseTable.of(block).with_dense([len(span)], labels[None])
    check_cells(*shape, "the table", file)
    cells = np.zeros(shape[::-1])
    cells[columns, rows], cells[-1] = values, labels
    return cells


def read_entries(text: Text) -> Entries:
    pieces = parallel_map(lambda piece: _parse(text, *piece), line_pieces(text, 0, PIECE_BYTES))
    return Entries(
        [label for piece in pieces for label in piece.labels],
        [offset for piece in pieces for offset in piece.offsets],
        [count for piece in pieces for count in piece.counts],
        np.concatenate([piece.indices for piece in pieces]),
        np.concatenate([piece.values for piece in pieces]),
        any(piece.has_queries for piece in pieces),
    )


def _parse(text: Text, start: int, end: int) -> Entries:
    labels, offsets, pairs, has_queries = [], [], [], False
    for line in text.content[start:end].split(b"\n"):
        if words := line.partition(b"#")[0].split(None, 1):
            label, rest = words[0], b"".join(words[1:])
            if b":" in label or b"," in label:
                cause = f"a row must begin with one label, not {excerpt(label.decode())}"
                raise text.error(cause, start)
            if rest.startswith(b"qid:"):
                has_queries, rest = True, b"".join(rest.split(None, 1)[1:])
            labels.append(label)
            offsets.append(start)
            pairs.append(rest)
        start += len(line) + 1
    if (numbers := _numbers(b"\n".join(pairs))) is not None:
        counts = [row.count(b":") for row in pairs]
        entries = Entries(labels, offsets, counts, *numbers, has_queries)
        places = np.sort(entries.rows * MAX_ATTRIBUTES + entries.indices, kind="stable")
        if np.diff(places).all():
            return entries
    raise _first_fault(text, offsets, pairs)


def _numbers(pairs: bytes) -> tuple[Longs, Floats] | None:
    """With each pair on a line of its own, they are a CSV file of two columns. None if faulty."""
    lines = b"index:value\n" + pairs.translate(_ONE_PAIR_A_LINE).replace(b":+", b":")
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(lines),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(lines) + 1),
            pyarrow.csv.ParseOptions(delimiter=":", quote_char=False),
            pyarrow.csv.ConvertOptions(
                column_types={"index": pa.uint32(), "value": pa.float64()}, null_values=["?"]
            ),
        )
    except pa.ArrowInvalid:
        return None
    indices, values = np.empty((2, table.num_rows))
    for batch in table.combine_chunks().to_batches():
        copy_numbers(batch.column(0), np.uint32, indices)
        copy_numbers(batch.column(1), np.float64, values)
    if not (indices < MAX_ATTRIBUTES).all() or np.isinf(values).any():
        return None
    return indices.astype(np.int64), values


def _first_fault(text: Text, offsets: list[int], pairs: list[bytes]) -> DataError:
    for offset, row in zip(offsets, pairs, strict=True):
        seen = set()
        for pair in map(bytes.decode, row.split()):
            index, _, value = pair.partition(":")
            is_number = PLAIN["."].fullmatch(value) and math.isfinite(float(value))
            if not (index.isascii() and index.isdecimal() and value):
                cause = "is not of the form index:value"
            elif not is_number and value.lower() not in ("?", "nan"):
                cause = "has a value that is not a finite number"
            elif float(index) >= MAX_ATTRIBUTES:
                cause = f"has too large an index; the limit is {MAX_ATTRIBUTES - 1:,}"
            elif float(index) in seen:
                cause = "repeats an index of its row"
            else:
                seen.add(float(index))
                continue
            return text.error(f"the LIBSVM pair {excerpt(pair)} {cause}", offset)
    return text.error("the rows from here on cannot be read as LIBSVM text", offsets[0])
