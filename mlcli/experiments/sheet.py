"""A file of predictions as named columns of text, and the one that holds the answers."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from itertools import compress, islice
from pathlib import Path

import numpy as np

from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, listing
from mlcli.experiments.spelling import Lookup, is_fraction
from mlcli.io import numbers
from mlcli.io.options import ReadOptions
from mlcli.io.read import read

TRUTH_NAMES = ("actual", "true", "truth", "y_true", "y_test", "observed")
_MOST_TITLES = 10
_ANSWER_NAME = re.compile(r"(.*[\W_])?pred(icted.*|ictions?|s?)([\W_].*)?")
_CERTAINTY_NAME = re.compile(r"proba|\bprobs?\b|_probs?$|confidence|^p\(")
_ROW_NAME = re.compile(
    r".*id|id[\W_].*|(.*[\W_])?(row|index|idx|key|no\.?|nr|number)|inst(#|ance)|#|column 1|"
)
_ESCAPE = re.compile(r"^'(?='*+\s*+[=+\-@])")


@dataclass(frozen=True, eq=False)
class Column:
    """`name` is in lower case, and empty for a nameless column. So is a missing cell."""

    name: str
    cells: list[str]

    @property
    def names_rows(self) -> bool:
        """Whether the name is one that IDs and row numbers go by."""
        return _ROW_NAME.fullmatch(self.name) is not None


@dataclass(frozen=True)
class Sheet:
    """`decimal` is the decimal mark, if the file shows it."""

    columns: list[Column]
    decimal: str | None


def unescaped(cell: str) -> str:
    """Without the apostrophe that `predict` puts before a formula."""
    return _ESCAPE.sub("", cell) if cell.startswith("'") else cell


def columns_of(data: Dataset) -> Iterator[Column]:
    for index, name in enumerate(data.names):
        yield Column(name.strip().casefold(), texts_of(data, index))


def texts_of(data: Dataset, index: int) -> list[str]:
    attribute = data.attributes[index]
    spell = numbers.number_label if attribute.type == "numeric" else attribute.text
    distinct, places = np.unique(data.column(index), return_inverse=True)
    texts = [spell(cell) if cell == cell else "" for cell in distinct.tolist()]
    return [texts[place] for place in places.tolist()]


class SheetReader:
    """Reads files of answers about `target` for `count` rows that have the columns `features`."""

    def __init__(self, target: Attribute, features: Collection[str], count: int) -> None:
        self._target, self._name = target, target.name.strip().casefold()
        self._features, self._count, self._labels = features, count, Lookup(target.values)

    def read(self, path: Path, text: str) -> Sheet:
        """The file is read with no header, since what its first line is depends on the class."""
        first, *others = text.lstrip("\ufeff").splitlines() or [""]
        # The blanks and commas in a list of single answers separate nothing.
        is_list = (first.isidentifier() and self._names_answers(first.casefold())) or (
            2 * sum(self._labels.find(line) is not None for line in others[:100])
            > len(others[:100])
        )
        options = ReadOptions(None, header=False, as_typed=True, keep_empty_rows=True)
        table = read(path.absolute(), replace(options, delimiter="\t" if is_list else None))
        columns = [
            Column(each.name, list(map(unescaped, each.cells))) for each in columns_of(table)
        ]
        if all(re.fullmatch(r"column\d+", each.name) for each in columns):
            columns = self._named([each.cells for each in columns if any(each.cells)])
        if len(columns[0].cells) != self._count:
            filled = list(map(any, zip(*(each.cells for each in columns), strict=True)))
            columns = [Column(each.name, list(compress(each.cells, filled))) for each in columns]
        # Where spreadsheets separate by semicolons, they also write 1500 as `1.500`.
        return Sheet(columns, table.reading.decimal or (None if ";" in first or is_list else "."))

    def _named(self, grid: list[list[str]]) -> list[Column]:
        titles = self._count_titles(grid)
        grid = [cells[titles:] for cells in grid]
        if not self._has_header(grid):
            single = len(grid) == 1
            return [
                Column("predicted" if single else f"column {number}", cells)
                for number, cells in enumerate(grid, 1)
            ]
        # NumPy puts "# " before a header, and pandas has a name for a nameless column.
        names = (re.sub(r"^# |^unnamed: [\d.]+$", "", cells[0].casefold()) for cells in grid)
        return [Column(name, cells[1:]) for name, cells in zip(names, grid, strict=True)]

    def _count_titles(self, grid: list[list[str]]) -> int:
        """The lines that stand above one that names the answers, and hold no answer themselves."""
        for index, row in enumerate(islice(zip(*grid, strict=True), _MOST_TITLES)):
            if all(row[1:]) and any(self._names_answers(cell.casefold()) for cell in row):
                return index
            if any(map(self._is_answer, filter(None, row))):
                break
        return 0

    def _has_header(self, grid: list[list[str]]) -> bool:
        *others, last = grid
        if any(Column(cells[0].casefold(), []).names_rows for cells in others[:1]):
            return len(last) != self._count or not self._is_answer(last[0])
        # A name that could be an answer, such as pandas' `0`, shows by the line that it adds.
        is_spare = len(last) == self._count + 1
        if is_spare and self._names_answers(last[0].casefold()):
            return True
        return last[0] not in last[1:] and (
            (is_spare and last[0] == "0") or not any(self._is_answer(c[0]) for c in grid)
        )

    def _is_answer(self, cell: str) -> bool:
        if self._target.type == "date":
            return any(map(str.isdigit, cell))
        if self._target.is_number:
            return numbers.is_number(cell) or numbers.is_marker(cell)
        return self._labels.find(cell) is not None or numbers.is_marker(cell)

    def _names_answers(self, name: str) -> bool:
        return name == self._name or _ANSWER_NAME.fullmatch(name) is not None

    def answer_column(self, columns: list[Column]) -> Column:
        """The one named as predictions are, or else the only one that could hold them."""
        if [each.name for each in columns] == ["", "x"]:
            # R's write.csv calls a vector x, whatever the test file's columns are called.
            return columns[1]
        left = [
            each
            for each in columns
            if self._names_answers(each.name)
            or not (each.names_rows or each.name in self._features or each.name in TRUTH_NAMES)
        ]
        preferences: list[Callable[[Column], object]] = [
            lambda column: column.name not in self._features,
            lambda column: column.name == "predicted",
            lambda column: column.name == self._name or not _CERTAINTY_NAME.search(column.name),
            lambda column: _ANSWER_NAME.fullmatch(column.name),
            lambda column: self._target.is_number or not any(map(is_fraction, column.cells)),
            lambda column: column.name == self._name or any(map(self._is_answer, column.cells)),
        ]
        for is_preferred in preferences:
            left = list(filter(is_preferred, left)) or left if len(left) > 1 else left
        if not left:
            raise DataError("neither a model, nor a table with a column named predicted")
        if len(left) > 1:
            names = listing([repr(each.name) for each in left], 3)
            raise DataError(f"the answers could be in any of {names}; name one column predicted")
        return left[0]
