"""WEKA's loaders, which print a file or a folder as ARFF."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.columns import listed_columns
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, UsageError
from mlcli.filters.nominal import in_order_met, recoded
from mlcli.io import limits
from mlcli.io.arff_header import DEFAULT_DATE_FORMAT
from mlcli.io.numbers import PLAIN
from mlcli.weka.files import (
    AS_WEKA,
    arff_output,
    file_and_flags,
    read_data,
    read_libsvm,
    separator_of,
)
from mlcli.weka.filters import range_text
from mlcli.weka.flags import Flags
from mlcli.weka.job import Job, Output, native

_CSV_FLAGS = {
    **{"-H": "", "-N": "COLUMNS", "-L": "COLUMNS:LABELS...", "-S": "COLUMNS", "-D": "COLUMNS"},
    **{
        "-format": "PATTERN",
        "-R": "COLUMNS",
        "-M": "TEXT",
        "-F": "CHAR",
        "-E": "QUOTES",
        "-B": "N",
    },
}


class CsvLoader(Job):
    def __init__(self, name: str, words: Sequence[str]) -> None:
        self.source, flags = file_and_flags(name, words, _CSV_FLAGS)
        # The rows that WEKA looks at to guess the types. We look at them all.
        flags.number("-B", 1, low=1)
        quotes = set(flags.given.get("-E", "\",'").split(","))
        if not {'"'} <= quotes <= {'"', "'"}:
            raise flags.error(f"""-E {flags.given["-E"]} is not supported, only " and ",'""")
        self.flags, self.labels = flags, [text.partition(":") for text in flags.every("-L")]
        if not all(labels for _, _, labels in self.labels):
            raise flags.error("-L needs columns and their labels, such as 1,3:yes,no")
        worded = [range_text(flags, flag) for flag in ("-N", "-S", "-D") if flag in flags]
        self.options = replace(
            AS_WEKA,
            header="-H" not in flags,
            nominal=(*worded, *(columns for columns, _, _ in self.labels)),
            numeric=(range_text(flags, "-R"),) if "-R" in flags else (),
            missing=(flags.given["-M"],) if "-M" in flags else (),
            delimiter=separator_of(flags),
            single_quotes="'" in quotes,
        )

    def run(self) -> Output:
        data = read_data(self.source, None, self.options)
        columns = list(zip(data.attributes, data.cells, strict=True))
        if "-H" in self.flags:
            columns = [_headerless(number, *each) for number, each in enumerate(columns, 1)]
        mixed = {index for index, each in enumerate(columns) if _turns_to_text(*each)}
        mixed -= set(listed_columns(data.names, *self.options.nominal))
        for index in mixed.union(data.listed(self.flags.given.get("-S", ""))):
            columns[index] = replace(columns[index][0], type="string"), columns[index][1]
        for index in data.listed(self.flags.given.get("-D", "")):
            pattern = self.flags.given.get("-format", DEFAULT_DATE_FORMAT)
            columns[index] = _dates(*columns[index], pattern, data)
        for listed, _, labels in self.labels:
            for index in listed_columns(data.names, listed):
                columns[index] = _declared(*columns[index], labels.split(","), data)
        attributes, cells = zip(*columns, strict=True)
        return arff_output([data.with_columns(attributes, np.array(cells), None)])

    def explain(self) -> list[str]:
        given = self.options
        lists = {"--nominal": given.nominal, "--numeric": given.numeric, "--missing": given.missing}
        words = [word for option, values in lists.items() for v in values for word in (option, v)]
        words += ["--delimiter", given.delimiter] if given.delimiter else []
        words += ["--no-header"] * (not given.header)
        lacking = [
            f"# convert has nothing like {flag}"
            for flag in ("-S", "-D", "-L")
            if flag in self.flags
        ]
        return [*lacking, native("convert", self.source, "converted.arff", *words)]


def _turns_to_text(attribute: Attribute, cells: Floats) -> bool:
    """WEKA makes a string attribute of a column that starts with a number and then has words."""
    if not attribute.is_nominal or np.isnan(cells).all():
        return False
    first, is_number = attribute.values[int(cells[np.isnan(cells).argmin()])], PLAIN["."].fullmatch
    return bool(is_number(first)) and not all(map(is_number, attribute.values))


def _headerless(number: int, old: Attribute, cells: Floats) -> tuple[Attribute, Floats]:
    """WEKA collects labels from the second row on."""
    if not old.is_nominal:
        return replace(old, name=f"att{number}"), cells
    labels = in_order_met(np.roll(cells, -1), old.values)
    return Attribute(f"att{number}", "nominal", labels), recoded(cells, old.values, labels)


def _declared(
    old: Attribute, cells: Floats, labels: list[str], data: Dataset
) -> tuple[Attribute, Floats]:
    declared = tuple(dict.fromkeys(label.strip() for label in labels))
    if others := [value for value in old.values if value not in declared]:
        raise data.error(f"{old.name!r} has the label {others[0]!r}, which -L does not list")
    return Attribute(old.name, "nominal", declared), recoded(cells, old.values, declared)


def _dates(old: Attribute, cells: Floats, pattern: str, data: Dataset) -> tuple[Attribute, Floats]:
    from mlcli.io.dates import DatePattern

    try:
        moments = DatePattern(pattern).parse_all(list(old.values))
    except ValueError as problem:
        raise UsageError(f"CSVLoader: -format: {problem}") from None
    if np.isnan(moments).any():
        text = old.values[np.isnan(moments).argmax()]
        raise data.error(f"{old.name!r} holds {text!r}, which is no date of the form {pattern}")
    places = np.nan_to_num(cells, nan=-1).astype(np.intp)
    return Attribute(old.name, "date", date_format=pattern), np.append(moments, np.nan)[places]


class LibsvmLoader(Job):
    def __init__(self, name: str, words: Sequence[str]) -> None:
        self.source, _ = file_and_flags(name, words, {})

    def run(self) -> Output:
        return arff_output([read_libsvm(self.source)], gap="")

    def explain(self) -> list[str]:
        return [native("convert", self.source, "converted.arff")]


class TextDirectoryLoader(Job):
    """Each subfolder is a class. Both they and their files come in the file system's order."""

    def __init__(self, name: str, words: Sequence[str]) -> None:
        arguments = {"-D": "", "-F": "", "-dir": "FOLDER", "-charset": "NAME"}
        flags = self.flags = Flags.parse(name, words, arguments)
        self.folder, self.charset = (
            flags.need("-dir", "the folder"),
            flags.get("-charset") or "utf-8",
        )
        try:
            b"\0".decode(self.charset, "replace")
        except (LookupError, ValueError):
            raise flags.error(f"-charset {self.charset} is not known") from None

    def run(self) -> Output:
        folder = Path(self.folder).absolute()
        try:
            classes = [each for each in folder.iterdir() if each.is_dir()]
            files = [file for each in classes for file in each.iterdir() if file.is_file()]
            limits.check_folder(files, self.folder)
            texts = [file.read_bytes().decode(self.charset, "replace") for file in files]
        except OSError as error:
            raise DataError((error.strerror or str(error)).lower(), error.filename) from None
        if not files:
            raise DataError("a folder needs a subfolder of text files for each class", self.folder)
        columns = [Attribute("text", "string", tuple(texts))]
        if "-F" in self.flags:
            columns.append(Attribute("filename", "string", tuple(map(_readable, files))))
        number_of = {each: number for number, each in enumerate(classes)}
        cells = [*[range(len(files))] * len(columns), [number_of[file.parent] for file in files]]
        columns.append(Attribute("@@class@@", "nominal", tuple(_readable(c.name) for c in classes)))
        name = _readable(folder).translate(str.maketrans("/\\:", "___"))
        return arff_output([Dataset(columns, np.array(cells, np.float64), name=name)])

    def explain(self) -> list[str]:
        return [
            "# every command takes such a folder as it is",
            native("convert", self.folder, "converted.arff"),
        ]


def _readable(path: str | Path) -> str:
    return os.fsencode(path).decode(errors="replace")
