"""One column on its way from numbers or texts to its final type."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Bools, Floats, Longs
from mlcli.core.attribute import Attribute
from mlcli.core.errors import DataError, note
from mlcli.io.numbers import is_marker, number_label
from mlcli.io.source import excerpt

MOST_CODES = 20


def are_codes(numbers: Floats, rows: int | None = None, most: int = MOST_CODES) -> bool:
    """Are these a few whole numbers, each on two rows or more on average?"""
    # The first rows settle it for a large column of measurements.
    for some in (numbers[:1000], numbers):
        known = some[~np.isnan(some)]
        distinct = np.unique(known, return_counts=True)[0]
        if len(distinct) > most or (distinct != np.rint(distinct)).any():
            return False
    return 0 < 2 * len(distinct) <= (len(known) if rows is None else rows)


@dataclass
class Column:
    """`cells` is changed in place. `line_of` gives the line of a row, for messages."""

    attribute: Attribute
    cells: Floats
    file: str | None
    line_of: Callable[[int], int] | None
    unit: str = ""
    mark: str | None = None
    """The decimal mark that its texts were read with, if one was evident."""

    @property
    def name(self) -> str:
        return excerpt(self.attribute.name)

    @property
    def texts(self) -> tuple[str, ...]:
        return self.attribute.values

    def _codes(self) -> Longs:
        """Each row's index into `texts`, with one past the end for a missing value."""
        codes: Longs = np.fmin(self.cells, len(self.texts)).astype(np.int64)
        return codes

    def counts(self) -> Longs:
        """The number of rows that have each text."""
        return np.bincount(self._codes(), minlength=len(self.texts) + 1)[:-1]

    def markers(self) -> Bools:
        """The texts that mean a missing number."""
        return np.fromiter(map(is_marker, self.texts), bool, len(self.texts))

    def recode(self, cell_of_text: Floats | Sequence[float], attribute: Attribute) -> None:
        self.cells[:] = np.append(cell_of_text, np.nan)[self._codes()]
        self.attribute = attribute

    def relabel(self, labels: Sequence[str | None]) -> None:
        """Put a label, or None for missing, in place of each text."""
        if tuple(labels) != self.texts:
            self.merge(labels)

    def merge(self, labels: Sequence[str | None]) -> None:
        """Texts that get the same label become one."""
        codes: dict[str, int] = {}
        cells = [np.nan if x is None else codes.setdefault(x, len(codes)) for x in labels]
        self.recode(cells, replace(self.attribute, values=tuple(codes)))

    def as_labels(self, spellings: dict[float, str] | None = None) -> None:
        """Numbers and dates become labels, in ascending order."""
        labels = self.texts
        if self.attribute.is_number:
            known = ~np.isnan(self.cells)
            distinct, self.cells[known] = np.unique(self.cells[known], return_inverse=True)
            if self.attribute.type == "date":
                from mlcli.io.dates import iso_texts

                labels = tuple(iso_texts(distinct))
            else:
                labels = tuple(
                    (spellings or {}).get(x) or number_label(x) for x in distinct.tolist()
                )
        self.attribute = Attribute(self.attribute.name, "nominal", labels)

    def error_at(self, rows: Bools, cause: str) -> DataError:
        """A complaint about the first of these rows' cells."""
        row = int(rows.argmax())
        cause = f"{excerpt(self.attribute.text(self.cells[row]))} in column {self.name} {cause}"
        if self.line_of is None:
            return DataError(f"row {row + 1}: {cause}", self.file)
        return DataError(cause, self.file, self.line_of(row))

    def error(self, texts: Bools, cause: str) -> DataError:
        """A complaint about the first cell that has one of these texts."""
        return self.error_at(np.append(texts, False)[self._codes()], cause)

    def note(self, message: str) -> None:
        note(str(DataError(f"column {self.name} {message}", self.file)))
