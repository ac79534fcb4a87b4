"""WEKA's savers, which convert a file."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import BinaryIO, ClassVar

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.weka.files import DECIMALS, read_data, separator_of, write_arff
from mlcli.weka.flags import Arguments, Flags
from mlcli.weka.job import STANDARD_OUTPUT, Job, Output, native
from mlcli.weka.text import in_full, quoted


class _Saver(Job):
    suffix: ClassVar[str]
    arguments: ClassVar[Arguments]

    def __init__(self, name: str, words: Sequence[str]) -> None:
        flags = self.flags = Flags.parse(
            name, words, {"-i": "FILE", "-o": "FILE", **self.arguments}
        )
        self.source, self.separator = flags.need("-i", "the input"), separator_of(flags) or ","
        self.decimals = flags.number("-decimal", DECIMALS, 0, 17)

    @property
    def inputs(self) -> list[str | None]:
        return [self.source]

    @property
    def outputs(self) -> list[str]:
        return [self.flags.given.get("-o", STANDARD_OUTPUT)]

    def run(self) -> Output:
        data = read_data(self.source, self.flags.given.get("-c", "last"))
        return Output([(self.outputs[0], self.writer(data))])

    @abstractmethod
    def writer(self, data: Dataset) -> Callable[[BinaryIO], None]: ...

    def explain(self) -> list[str]:
        target = self.flags.given.get("-o", f"converted.{self.suffix}")
        options = ["-c", self.flags.given["-c"]] if "-c" in self.flags else []
        return [native("convert", self.source, target, *options)]


class ArffSaver(_Saver):
    suffix = "arff"
    arguments: ClassVar[Arguments] = {"-decimal": "N"}

    def writer(self, data: Dataset) -> Callable[[BinaryIO], None]:
        return partial(write_arff, data, relation=data.name, decimals=self.decimals)


class CsvSaver(_Saver):
    suffix = "csv"
    arguments: ClassVar[Arguments] = {"-F": "CHAR", "-M": "TEXT", "-N": "", "-decimal": "N"}

    def _word(self, text: str) -> str:
        word = quoted(text)
        return f"'{text}'" if word == text and self.separator in text else word

    def writer(self, data: Dataset) -> Callable[[BinaryIO], None]:
        from mlcli.io.write import Writer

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

        return write


class LibsvmSaver(_Saver):
    """A label is its number from 0, and an attribute keeps its place even after the class."""

    suffix = "libsvm"
    arguments: ClassVar[Arguments] = {"-c": "COLUMN"}

    def writer(self, data: Dataset) -> Callable[[BinaryIO], None]:
        from mlcli.core.sparse_table import SparseTable
        from mlcli.core.threads import blocks

        features = np.arange(len(data.attributes)) != data.class_index
        matrix, target = SparseTable.holding(data.stored).matrix(features), data.target
        if any(each.type == "string" for each in data.attributes):
            raise data.error("LIBSVM cannot hold strings")
        if matrix.has_missing or np.isnan(target).any():
            raise data.error("LIBSVM cannot hold missing values")
        if (data.weights != 1).any():
            raise data.error("LIBSVM cannot hold the row weights")
        spelt = lru_cache(1 << 16)(in_full)

        def write(file: BinaryIO) -> None:
            for rows in blocks(len(data), 1000):
                part = matrix.take(np.arange(rows.start, rows.stop, dtype=np.int32))
                cells = zip(part.indices.tolist(), part.values.tolist(), strict=True)
                pairs = [f" {index + 1}:{spelt(value)}" for index, value in cells]
                lines = zip(target[rows].tolist(), pairwise(part.starts.tolist()), strict=True)
                file.writelines(
                    f"{spelt(label)}{''.join(pairs[slice(*ends)])}\n".encode()
                    for label, ends in lines
                )

        return write

    def explain(self) -> list[str]:
        return [
            "# convert gives a nominal attribute a 0/1 column for each label",
            *super().explain(),
        ]
