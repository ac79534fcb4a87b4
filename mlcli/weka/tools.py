"""WEKA's converters, and its summary of a data set."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.weka.files import AS_WEKA, DECIMALS, read_data, write_arff
from mlcli.weka.filters import range_text
from mlcli.weka.flags import Arguments, Flags, short_name
from mlcli.weka.job import STANDARD_OUTPUT, Job, Output, native
from mlcli.weka.text import quoted

_TYPES = {"numeric": "Num", "nominal": "Nom", "string": "Str", "date": "Dat"}


def _file_and_flags(name: str, words: Sequence[str], arguments: Arguments) -> tuple[str, Flags]:
    """For the classes that take a file's name first."""
    if words and (words[0] == "-" or not words[0].startswith("-")):
        return words[0], Flags.parse(name, words[1:], arguments)
    Flags.parse(f"{name} FILE", words[:1] if words[:1] in (["-h"], ["-help"]) else [], arguments)
    raise UsageError(f"{short_name(name)}: give the name of a file first")


def _separator(flags: Flags) -> str | None:
    separator = flags.get("-F")
    separator = "\t" if separator == "\\t" else separator
    if separator is not None and not (len(separator) == 1 and separator.isascii()):
        raise flags.error(f"-F needs one character, not {separator!r}")
    return separator


class CsvLoader(Job):
    def __init__(self, name: str, words: Sequence[str]) -> None:
        arguments = {
            "-H": "",
            "-N": "COLUMNS",
            "-R": "COLUMNS",
            "-M": "TEXT",
            "-F": "CHAR",
            "-B": "N",
        }
        self.source, flags = _file_and_flags(name, words, arguments)
        # The rows that WEKA looks at to guess the types. We look at them all.
        flags.number("-B", 1, low=1)
        self.options = replace(
            AS_WEKA,
            header="-H" not in flags,
            nominal=(range_text(flags, "-N"),) if "-N" in flags else (),
            numeric=(range_text(flags, "-R"),) if "-R" in flags else (),
            missing=(flags.given["-M"],) if "-M" in flags else (),
            delimiter=_separator(flags),
        )

    def run(self) -> Output:
        data = read_data(self.source, None, self.options)
        if not self.options.header:
            named = [replace(each, name=f"att{i + 1}") for i, each in enumerate(data.attributes)]
            data = data.with_columns(named, data.cells, None)
        return Output([(STANDARD_OUTPUT, lambda file: write_arff(data, file, data.name))])

    def explain(self) -> list[str]:
        given = self.options
        lists = {"--nominal": given.nominal, "--numeric": given.numeric, "--missing": given.missing}
        words = [word for option, values in lists.items() for v in values for word in (option, v)]
        words += ["--delimiter", given.delimiter] if given.delimiter else []
        words += ["--no-header"] * (not given.header)
        return [native("convert", self.source, "converted.arff", *words)]


class CsvSaver(Job):
    def __init__(self, name: str, words: Sequence[str]) -> None:
        arguments = {
            "-i": "FILE",
            "-o": "FILE",
            "-F": "CHAR",
            "-M": "TEXT",
            "-N": "",
            "-decimal": "N",
        }
        flags = self.flags = Flags.parse(name, words, arguments)
        self.source, self.separator = flags.need("-i", "the input"), _separator(flags) or ","
        self.decimals = flags.number("-decimal", DECIMALS, 0, 17)

    @property
    def inputs(self) -> list[str | None]:
        return [self.source]

    @property
    def outputs(self) -> list[str]:
        return [self.flags.given.get("-o", STANDARD_OUTPUT)]

    def _word(self, text: str) -> str:
        word = quoted(text)
        return f"'{text}'" if word == text and self.separator in text else word

    def run(self) -> Output:
        from mlcli.io.write import Writer

        data = read_data(self.source, None)
        if (data.weights != 1).any():
            raise data.error("CSV cannot hold the row weights")
        spelling = {"missing": self.flags.get("-M"), "separator": self.separator}
        writer = Writer(data, "arff", self.decimals, quote=self._word, **spelling)

        def write(file: BinaryIO) -> None:
            if "-N" not in self.flags:
                # WEKA quotes no names, not even those that would split the line.
                breaks = {self.separator, "\n", "\r"}
                names = (self._word(name) if breaks & set(name) else name for name in data.names)
                file.write(f"{self.separator.join(names)}\n".encode())
            writer.write(data, file, header=False)

        return Output([(self.outputs[0], write)])

    def explain(self) -> list[str]:
        return [native("convert", self.source, self.flags.given.get("-o", "converted.csv"))]


class Instances(Job):
    def __init__(self, name: str, words: Sequence[str]) -> None:
        self.source, _ = _file_and_flags(name, words, {})

    def run(self) -> Output:
        return Output.of("".join(f"{line}\n" for line in _summary(read_data(self.source, None))))

    def explain(self) -> list[str]:
        return [native("info", self.source)]


def _summary(data: Dataset) -> Iterator[str]:
    def percent(count: int) -> str:
        return f"{int(100 * count / max(len(data), 1) + 0.5):>3}%"

    yield f"Relation Name:  {data.name}"
    yield f"Num Instances:  {len(data)}"
    yield f"Num Attributes: {len(data.attributes)}"
    yield ""
    yield f"{'':5}{'Name':<26}Type  Nom  Int Real     Missing      Unique  Dist"
    digits = len(str(len(data.attributes)))
    for index, attribute in enumerate(data.attributes):
        column = data.column(index)
        values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
        known, unique = int(counts.sum()), int((counts == 1).sum())
        # To WEKA an integer is what fits Java's int.
        whole = int(
            counts[(np.abs(values - np.trunc(values)) < 1e-6) & (np.abs(values) < 2**31)].sum()
        )
        kinds = (0, whole, known - whole) if attribute.is_number else (known, 0, 0)
        yield (
            f"{index + 1:>{digits}} {attribute.name[:25]:<25}  {_TYPES[attribute.type]} "
            f"{' '.join(map(percent, kinds))} {len(data) - known:>5} /{percent(len(data) - known)} "
            f"{unique:>5} /{percent(unique)} {len(values):>5} "
        )
    yield ""
