"""Reading a data set from wherever it is."""

import os
from pathlib import PurePath
from typing import Any

from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.io.arff_header import starts_like_arff
from mlcli.io.arff_reader import read_arff
from mlcli.io.options import Format, ReadOptions
from mlcli.io.source import load

_GUESS_EVERYTHING = ReadOptions()


def read(source: str | os.PathLike[str] | Any, options: ReadOptions = _GUESS_EVERYTHING) -> Dataset:
    """Read a file, standard input (`-`), a bundled set (`@iris`), or a pandas or Arrow table."""
    if isinstance(source, str | os.PathLike):
        return read_file(os.fspath(source), options)[0]
    from mlcli.io.tables import read_table

    _check(options)
    return read_table(source, options)


def read_file(source: str, options: ReadOptions) -> tuple[Dataset, Format]:
    """The data, and the format of the file, which its content decides before its name does."""
    _check(options)
    text = load(source, options.encoding)
    name = PurePath(PurePath(source).name.removesuffix(".gz") or "data")
    if starts_like_arff(text) or name.suffix.lower() == ".arff":
        return _with_options(read_arff(text), options), "arff"
    from mlcli.io.csv_reader import read_csv

    data = read_csv(text, options, "data" if source == "-" else name.stem)
    return data, "tsv" if name.suffix.lower() == ".tsv" else "csv"


def _with_options(data: Dataset, options: ReadOptions) -> Dataset:
    if not (options.task or options.nominal or options.numeric or options.ignore or options.like):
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
