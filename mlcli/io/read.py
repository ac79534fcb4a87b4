"""Reading a data set from wherever it is."""

import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.io.arff_header import starts_like_arff
from mlcli.io.arff_reader import read_arff
from mlcli.io.bundled import locate
from mlcli.io.options import Format, ReadOptions
from mlcli.io.source import Text, _read_all, load

_GUESS_EVERYTHING = ReadOptions()
_PARQUET = b"PAR1\x15"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Comments and rows of zeros, and then a label with two pairs, or with one that ends the line.
_LIBSVM = rb"""(?x)
    (?: [ \t]*+ (?:[-+.\deE]++[ \t]*+)?+ (?:\#[^\n]*+)?+ \n )*+
    [ \t]*+ (?:[-+.,\d]++(?:[eE][-+]?\d++)?|nan|\?) [ \t]++
    (?: qid:\d | (?:0|[1-9]\d*+):[^\s:,;]++ (?:[ \t]++\d++:|[ \t]*+[\#\n]) )
"""


@dataclass(frozen=True)
class OpenFile:
    """A file that is loaded once, and can then be read with any options."""

    read: Callable[[ReadOptions], Dataset]
    format: Format
    """The nearest to its own that can be written."""
    delimited: Text | None = None
    """The text of a CSV file."""


def read(source: str | os.PathLike[str] | Any, options: ReadOptions = _GUESS_EVERYTHING) -> Dataset:
    """Read a file, standard input (`-`), a bundled set (`@iris`), or a pandas or Arrow table."""
    if isinstance(source, str | os.PathLike):
        return open_file(os.fspath(source), options).read(options)
    from mlcli.io.tables import read_table

    _check(options)
    return read_table(source, options)


def open_file(source: str, options: ReadOptions) -> OpenFile:
    """A file's content decides its format before its name does."""
    _check(options)
    path = PurePath(PurePath(source).name.removesuffix(".gz") or "data")
    name, suffix = "data" if source == "-" else path.stem, path.suffix.lower()
    if source and source != "-" and not source.startswith("@") and Path(source).is_dir():
        from mlcli.io.folder import read_folder

        return OpenFile(partial(read_folder, Path(source)), "arff")
    if content := _binary_content(source):
        file = "standard input" if source == "-" else source
        if content.startswith(_PARQUET):
            from mlcli.io.parquet import read_parquet

            return OpenFile(partial(read_parquet, content, file, name=name), "parquet")
        from mlcli.io.workbook import read_workbook

        return OpenFile(partial(read_workbook, content, file, name=name), "csv")
    text = load(source, options.encoding)
    if starts_like_arff(text) or suffix == ".arff":
        return OpenFile(partial(_read_arff, text), "arff")
    if suffix == ".libsvm" or (not options.delimiter and _starts_like_libsvm(text)):
        from mlcli.io.libsvm_reader import read_libsvm

        return OpenFile(partial(read_libsvm, text, name=name), "libsvm")
    from mlcli.io.csv_reader import read_csv

    if options.single_quotes and b"'" in text.content:
        from mlcli.io.csv_quotes import doubly_quoted

        text = doubly_quoted(text, options.delimiter or ("\t" if suffix == ".tsv" else ","))
    return OpenFile(partial(read_csv, text, name=name), "tsv" if suffix == ".tsv" else "csv", text)


def _binary_content(source: str) -> bytes | None:
    """The whole of a workbook or a Parquet file. Any other input is left for `load`."""
    signatures = (_PARQUET, *_WORKBOOKS)
    with suppress(OSError):
        if source == "-":
            stream = sys.stdin.buffer
            if hasattr(stream, "peek") and stream.peek(8).startswith(signatures):
                return _read_all(stream, "standard input")
        elif (path := locate(source)).is_file():
            with path.open("rb") as file:
                return _read_all(file, source) if file.peek(8).startswith(signatures) else None
    return None


def _starts_like_libsvm(text: Text) -> bool:
    return b":" in text.content[: 1 << 16] and re.match(_LIBSVM, text.content) is not None


def _read_arff(text: Text, options: ReadOptions) -> Dataset:
    data = read_arff(text)
    if not (options.task or options.nominal or options.numeric or options.ignore or options.like):
        data.reading = replace(data.reading, columns=tuple(data.names), declared=True)
        return data.with_class(options.class_column)
    from mlcli.io.settle import settle

    return settle(data, options, declared=True)


def _check(options: ReadOptions) -> None:
    if options.decimal not in (None, ".", ","):
        raise UsageError(f"the decimal mark must be '.' or ',', not {options.decimal!r}")
    if options.date_format:
        from mlcli.io.dates import DatePattern

        try:
            DatePattern(options.date_format)
        except ValueError as problem:
            raise UsageError(f"--date-format: {problem}") from None
