"""Reading data for WEKA's commands, and writing it in WEKA's layout."""

from collections.abc import Sequence
from dataclasses import replace
from typing import BinaryIO

from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.io.options import ReadOptions
from mlcli.io.read import read
from mlcli.weka.filters import by_position
from mlcli.weka.text import quoted

DECIMALS = 6
# WEKA takes every CSV column of numbers as numeric, the class too, and any other as nominal.
AS_WEKA = ReadOptions(class_column=None, prefer_numeric_class=True, plain_labels=True)


def read_data(source: str, class_column: str | None, options: ReadOptions = AS_WEKA) -> Dataset:
    data = read(source, options)
    if class_column is not None and (class_column.isdecimal() or class_column in ("first", "last")):
        class_column = by_position(class_column, data.names)
    return data.with_class(class_column)


def read_like(source: str, attributes: Sequence[Attribute]) -> Dataset:
    return read(source, replace(AS_WEKA, like=tuple(attributes)))


def arff_header(relation: str, attributes: Sequence[Attribute]) -> str:
    from mlcli.io.write import declaration

    declarations = "".join(f"{declaration(each, quoted)}\n" for each in attributes)
    return f"@relation {quoted(relation)}\n\n{declarations}\n@data\n"


def write_arff(data: Dataset, file: BinaryIO, relation: str, decimals: int = DECIMALS) -> None:
    from mlcli.io.write import Writer

    writer = Writer(data, "arff", decimals, quote=quoted)
    file.write(f"{arff_header(relation, writer.attributes)}\n".encode())
    writer.write(data, file, header=False)
