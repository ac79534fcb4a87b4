"""Reading data for WEKA's commands, and writing it in WEKA's layout."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import BinaryIO

from mlcli.core.attribute import Attribute, numeric_attributes
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.io.options import Format, ReadOptions
from mlcli.io.read import read
from mlcli.weka.filters import by_position
from mlcli.weka.flags import Arguments, Flags, short_name
from mlcli.weka.job import STANDARD_OUTPUT, Output
from mlcli.weka.text import quoted

DECIMALS = 6
# WEKA takes every CSV column of numbers as numeric, the class too, and any other as nominal.
AS_WEKA = ReadOptions(
    class_column=None, prefer_numeric_class=True, plain_labels=True, single_quotes=True
)


def marked(data: Dataset, **facts: bool) -> Dataset:
    """The same data, with other facts in its `reading`."""
    twin = data.reweighted(data.weights)
    twin.reading = replace(data.reading, **facts)  # type: ignore[arg-type]
    return twin


def read_libsvm(source: str, width: int = 0) -> Dataset:
    """Under WEKA's names, with a numeric class, and with `width` columns if that is given."""
    from mlcli.io import libsvm_reader
    from mlcli.io.source import load

    like = numeric_attributes(f"x{number}" for number in range(1, width))
    options = ReadOptions(task="regression", like=tuple(like))
    data = libsvm_reader.read_libsvm(load(source, None), options, PurePath(source).name)
    # WEKA takes no index 0, so a file that has one keeps the native names.
    if data.names[0] != "x0":
        names = [*(f"att_{number}" for number in range(1, len(data.attributes))), "class"]
        data = data.with_columns(numeric_attributes(names), data.stored, None)
    return marked(data, sparse_rows=True)


def read_data(source: str, class_column: str | None, options: ReadOptions = AS_WEKA) -> Dataset:
    like = options.like
    if source.endswith(".libsvm") and (not like or like[0].name == "att_1"):
        data = read_libsvm(source, len(like))
    else:
        data = read(source, options)
    data = marked(data, counted=True)
    if class_column is not None and (class_column.isdecimal() or class_column in ("first", "last")):
        class_column = by_position(class_column, data.names)
    return data.with_class(class_column)


def read_like(source: str, attributes: Sequence[Attribute]) -> Dataset:
    return read_data(source, None, replace(AS_WEKA, like=tuple(attributes)))


def arff_header(relation: str, attributes: Sequence[Attribute]) -> str:
    from mlcli.io.write import declaration

    declarations = "".join(f"{declaration(each, quoted)}\n" for each in attributes)
    return f"@relation {quoted(relation)}\n\n{declarations}\n@data\n"


def write_arff(
    data: Dataset, file: BinaryIO, relation: str | None, decimals: int = DECIMALS, gap: str = "\n"
) -> None:
    """Without a `relation` there is no header. Rows that were read as sparse are written so."""
    from mlcli.io.write import Writer

    form: Format = "sparse-arff" if data.reading.sparse_rows else "arff"
    writer = Writer(data, form, decimals, quote=quoted)
    if relation is not None:
        file.write(f"{arff_header(relation, writer.attributes)}{gap}".encode())
    writer.write(data, file, header=False)


def arff_output(parts: Sequence[Dataset], gap: str = "\n") -> Output:
    """The first part's header, a `gap`, and then the rows of each, on standard output."""

    def write(file: BinaryIO) -> None:
        for number, part in enumerate(parts):
            write_arff(part, file, None if number else part.name, gap=gap)

    return Output([(STANDARD_OUTPUT, write)])


def file_and_flags(name: str, words: Sequence[str], arguments: Arguments) -> tuple[str, Flags]:
    """For the classes that take a file's name first."""
    if words and (words[0] == "-" or not words[0].startswith("-")):
        return words[0], Flags.parse(name, words[1:], arguments)
    Flags.parse(f"{name} FILE", words[:1] if words[:1] in (["-h"], ["-help"]) else [], arguments)
    raise UsageError(f"{short_name(name)}: give the name of a file first")


def separator_of(flags: Flags) -> str | None:
    separator = flags.get("-F")
    separator = "\t" if separator == "\\t" else separator
    if separator is not None and not (len(separator) == 1 and separator.isascii()):
        raise flags.error(f"-F needs one character, not {separator!r}")
    return separator
