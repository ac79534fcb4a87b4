"""Writing a data set in any format. The same data gives the same bytes."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import BinaryIO, Protocol

import numpy as np

from mlcli.core.arrays import Floats, offsets
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.core.sparse_table import SparseTable, is_worth_sparse
from mlcli.io.arff_header import DEFAULT_DATE_FORMAT
from mlcli.io.atomic import PathName, atomic_outputs
from mlcli.io.dates import DatePattern, iso_pattern, iso_texts
from mlcli.io.losses import check_losses
from mlcli.io.numbers import MARKERS, is_marker
from mlcli.io.options import Format
from mlcli.io.powers import powers_of_ten
from mlcli.io.text_writer import TextWriter, entries_by_row
from mlcli.io.write_kernel import NUMBER_BYTES, PAIR_BYTES, Printer

_SUFFIXES: tuple[Format, ...] = ("arff", "csv", "tsv", "libsvm", "parquet")
_IS_BARE_WORD = re.compile(r"""(?!\?\Z)[^\0- \s,%{}'"\\]+""").fullmatch
_NEEDS_CSV_QUOTES = re.compile(r'[",;|\t\n\r]|^[#\s]|\s$')


def format_of(path: PathName) -> Format:
    name = os.fspath(path)
    for format in _SUFFIXES:
        if name.lower().removesuffix(".gz").endswith(f".{format}"):
            return format
    raise UsageError(
        f"the name {name} gives no format; end it in .arff, .csv, .tsv, .libsvm or .parquet"
    )


def fitting(format: Format, data: Dataset) -> Format:
    """Unless a form of ARFF was asked for, wide data that is held sparse is written so."""
    table = data.sparse
    if format == "arff" and table and is_worth_sparse(*table.shape[::-1], len(table.block.values)):
        return "sparse-arff"
    return format


def save(
    data: Dataset,
    path: PathName,
    inputs: Iterable[PathName | None] = (),
    *,
    format: Format | None = None,
    lossy: bool = False,
) -> None:
    """Write a file atomically. Unless `lossy`, refuse data that the format cannot hold."""
    format = format or fitting(format_of(path), data)
    check_losses(data, format, lossy)
    with atomic_outputs([path], inputs) as (file,):
        packed = os.fspath(path).lower().endswith(".gz")
        write(data, file, format, packed=packed)


def write(
    data: Dataset,
    file: BinaryIO,
    format: Format,
    *,
    decimals: int | None = None,
    header: bool = True,
    packed: bool = False,
) -> None:
    """Write to an open file, gzipped if `packed`. CSV leaves out the weights; see `save`."""
    writer_for(data, format, decimals).write(data, file, header=header, packed=packed)


def writer_for(data: Dataset, format: Format, decimals: int | None = None) -> "TableWriter":
    if format == "parquet":
        from mlcli.io.parquet import ParquetWriter

        return ParquetWriter()
    if format == "libsvm":
        from mlcli.io.libsvm_writer import LibsvmWriter

        return LibsvmWriter(data)
    return Writer(data, format, decimals)


def arff_word(text: str) -> str:
    """liac-arff's quoting, which misses the empty word, `?` and braces."""
    if _IS_BARE_WORD(text):
        return text
    from arff import encode_string

    word: str = encode_string(text)
    # liac-arff would end an attribute's name at a quote before a blank, so that one goes in octal.
    return f"'{word}'" if word == text else re.sub(r'"(?=\s)', "042", word)


def _arff_name(name: str) -> str:
    word = arff_word(name)
    # liac-arff ends a name at the last such quote on the line, so it must differ from the labels'.
    if word != name and '"' not in name:
        return '"' + word[1:-1].replace("\\'", "'").replace("\\%", "%") + '"'
    return word


def _csv_quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def csv_cell(text: str) -> str:
    return _csv_quoted(text) if _NEEDS_CSV_QUOTES.search(text) else text


def _csv_word(text: str) -> str:
    """Quotes also tell the label "NA" from a missing value."""
    return _csv_quoted(text) if text in MARKERS else csv_cell(text)


def _csv_names(attributes: list[Attribute]) -> list[str]:
    """Names that could pass for data or for a comment are all quoted, which marks a header."""
    labels = {label for each in attributes for label in each.values}
    plain = all(
        each.name[:1].isalpha() and each.name not in labels and not is_marker(each.name)
        for each in attributes
    )
    return [(_csv_word if plain else _csv_quoted)(each.name) for each in attributes]


def declaration(attribute: Attribute, quote: Callable[[str], str] | None = None) -> str:
    word, name = quote or arff_word, quote or _arff_name
    kind: str = attribute.type
    if attribute.is_nominal:
        kind = "{" + ",".join(map(word, attribute.values)) + "}"
    elif attribute.type == "date":
        kind = f"date {name(attribute.date_format or DEFAULT_DATE_FORMAT)}"
    weight = "" if attribute.weight == 1 else f" {{{attribute.weight}}}"
    return f"@attribute {name(attribute.name)} {kind}{weight}"


def _rounded(cells: Floats, decimals: int) -> Floats:
    """Halves go away from zero. Numbers too large to have so many decimals stay as they are."""
    scale = 10.0**decimals
    small = np.abs(cells) < 2.0**52 / scale
    sizes = np.abs(np.where(small, cells, 0))
    units = np.floor(sizes * scale + 0.5)
    # The product may have been rounded up to a half, which only exact arithmetic can tell.
    halves = units - sizes * scale == 0.5
    distinct, places = np.unique(sizes[halves], return_inverse=True)
    ratios = (size.as_integer_ratio() for size in distinct.tolist())
    exact = [(2 * top * 10**decimals + bottom) // (2 * bottom) for top, bottom in ratios]
    units[halves] = np.array(exact, np.float64)[places]
    return np.where(small, np.copysign(units / scale, cells), cells)


class TableWriter(Protocol):
    """Is made for one table, and then writes it, or any subsets of its rows."""

    def write(
        self, data: Dataset, file: BinaryIO, *, header: bool = True, packed: bool = False
    ) -> None: ...


class Writer(TextWriter):
    """Writes ARFF or CSV, whose header and words it spells once."""

    def __init__(
        self,
        data: Dataset,
        format: Format,
        decimals: int | None = None,
        *,
        quote: Callable[[str], str] | None = None,
        missing: str | None = None,
        separator: str | None = None,
    ) -> None:
        """The keywords replace the format's own spelling of rows; `separator` is one ASCII sign."""
        self._arff = format in ("arff", "sparse-arff")
        self._sparse = format == "sparse-arff"
        self._separator = separator or ("\t" if format == "tsv" else ",")
        self._decimals = decimals
        self._quote = quote or (arff_word if self._arff else _csv_word)
        # Readers disagree on what a string or a date is when it is left out.
        self._keeps_zero = np.array([a.type in ("string", "date") for a in data.attributes], bool)
        self._moments: dict[int, Floats] = {}
        attributes = list(data.attributes)
        words = [("?" if self._arff else "") if missing is None else missing]
        self._first_words = np.zeros(len(attributes), np.int64)
        self._word_counts = np.zeros(len(attributes), np.int64)
        for index, attribute in enumerate(attributes):
            if attribute.type != "numeric":
                texts: Iterable[str] = attribute.values
                if attribute.type == "date":
                    attributes[index], texts = self._dates(data, index)
                self._first_words[index] = len(words)
                words.extend(map(self._quote, texts))
                self._word_counts[index] = len(words) - self._first_words[index]
        encoded = [word.encode(errors="replace") for word in words]
        self._words = b"".join(encoded)
        self._word_lengths = np.fromiter(map(len, encoded), np.int64)
        self._word_starts = offsets(self._word_lengths)
        self.attributes = attributes
        self._header = self._header_text(data.name, attributes).encode(errors="replace")

    def _header_text(self, relation: str, attributes: list[Attribute]) -> str:
        if not self._arff:
            return self._separator.join(_csv_names(attributes)) + "\n"
        lines = [f"@relation {_arff_name(relation or 'data')}", "", *map(declaration, attributes)]
        return "\n".join([*lines, "", "@data", ""])

    def _dates(self, data: Dataset, index: int) -> tuple[Attribute, list[str]]:
        """Spell each moment, by the attribute's own pattern if that loses nothing."""
        attribute, column = data.attributes[index], data.column(index)
        moments = self._moments[index] = np.unique(column[~np.isnan(column)])
        if not self._arff:
            return attribute, iso_texts(moments)
        spelling = attribute.date_format or DEFAULT_DATE_FORMAT
        pattern = DatePattern(spelling)
        texts = pattern.format_all(moments)
        whole = np.rint(moments)
        if (pattern.parse_all(texts) != whole).any():
            spelling = iso_pattern(whole)
            texts = DatePattern(spelling).format_all(whole)
        return replace(attribute, date_format=spelling), texts

    def _print(self, data: Dataset, rows: slice) -> memoryview:
        table = self._copied(data, rows)
        weights = np.array(data.weights[rows], float) if self._arff else np.ones(len(table.block))
        for index, moments in self._moments.items():
            known = ~np.isnan(column := table.column(index))
            column[known] = np.searchsorted(moments, column[known])
        if self._decimals is not None:
            block = table.block.with_values(_rounded(table.block.values, self._decimals))
            table = SparseTable(block, table.dense_columns, _rounded(table.dense, self._decimals))
            weights = _rounded(weights, self._decimals)
        word_bytes, columns = self._word_bytes(table), table.dense_columns

        def printer(numbers: int, each: int) -> tuple[Printer, memoryview]:
            out = np.empty((numbers + len(weights)) * each + word_bytes, np.uint8).data
            return Printer(out, powers_of_ten(), self._words, self._word_starts.data), out

        if not self._sparse:
            cells = table.cells() if data.sparse else table.dense
            dense, out = printer(cells.size, NUMBER_BYTES + int(self._word_lengths[0]))
            size = dense.rows(
                cells.data, self._first_words.data, weights.data, ord(self._separator)
            )
            return out[:size]
        owners, lines = np.nonzero((table.dense.T != 0) | self._keeps_zero[columns])
        entries = entries_by_row(
            len(weights),
            (owners, columns[lines], table.dense[lines, owners]),
            (table.block.row_of_cells(), table.block.indices, table.block.values),
        )
        sparse, out = printer(len(entries[-1]), PAIR_BYTES + int(self._word_lengths[0]))
        return out[: sparse.sparse_rows(*entries, self._first_words.data, weights.data)]

    def _word_bytes(self, table: SparseTable) -> int:
        """The room that the words need. This is also what keeps the kernel within its table."""
        worded = np.flatnonzero(self._first_words)
        codes = table.dense[table.dense_place[worded]]
        if (codes < 0).any() or (codes >= self._word_counts[worded, None]).any():
            raise ValueError("a cell is not among its attribute's values")
        words = np.fmax(codes + self._first_words[worded, None], 0).astype(np.intp)
        return int(self._word_lengths[words].sum())
