"""A file's columns as they were typed, beside the data that they are read as."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlcli.core.arrays import Ints, row_numbers
from mlcli.core.columns import listed_columns
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, collected_notes
from mlcli.io.options import ReadOptions
from mlcli.io.read import OpenFile, open_file


def read_keeping(
    source: str, options: ReadOptions, keep: Sequence[str]
) -> tuple[Dataset, Dataset | None]:
    """The data, and the columns of the same rows that `--keep` lists, if it lists any."""
    file = open_file(source, options)
    data = file.read(options)
    return data, kept_columns(read_typed(file, options), keep) if keep else None


def kept_columns(typed: Dataset, keep: Sequence[str]) -> Dataset:
    if not (columns := listed_columns(typed.names, *keep)):
        raise UsageError("--keep names no column")
    return typed.select(columns)


def input_rows(file: OpenFile, options: ReadOptions, data: Dataset) -> tuple[Dataset, Ints]:
    """The file as typed, with the empty rows that training skips, and where `data`'s rows are."""
    typed = read_typed(file, replace(options, keep_empty_rows=True))
    if len(typed) == len(data):
        return typed, np.arange(len(data), dtype=np.int32)
    is_read = np.asarray(~np.isnan(typed.cells).all(axis=0))
    if is_read.sum() != len(data):
        raise data.error("the rows cannot be numbered; delete the empty rows among them")
    return typed, row_numbers(is_read)


def read_typed(file: OpenFile, options: ReadOptions) -> Dataset:
    """Every column of the file, as the text of its cells unless the file declares its type."""
    options = replace(
        options, as_typed=True, class_column=None, task=None, ignore=(), nominal=(), numeric=()
    )
    with collected_notes():
        typed = file.read(options)
        names = typed.reading.columns
        if len(names) <= len(typed.names):
            return typed
        # A nameless column, such as pandas' index, is left out only where there is a header.
        grid = file.read(replace(options, header=False, like=()))
    columns = {
        name: (replace(attribute, name=name), cells[-len(typed) :])
        for name, attribute, cells in zip(names, grid.attributes, grid.cells, strict=False)
    }
    columns |= {a.name: (a, cells) for a, cells in zip(typed.attributes, typed.cells, strict=True)}
    attributes, cells = zip(*columns.values(), strict=True)
    return typed.with_columns(attributes, np.stack(cells), None)
