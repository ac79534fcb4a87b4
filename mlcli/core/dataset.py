"""A table of rows, held column by column."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints, row_numbers
from mlcli.core.attribute import Attribute, Value
from mlcli.core.columns import find_column, listed_columns
from mlcli.core.errors import DataError, UsageError
from mlcli.core.reading import Reading

Task = Literal["classification", "regression"]


class Dataset:
    """Attributes, an `attributes x rows` array of cells, and a weight per row. Never changed.

    `class_index` is None for data with no class. `name` is the relation's name, and `source` the
    file to blame in a message. Rows with the same number in `groups` are never divided between
    training and testing.
    """

    def __init__(
        self,
        attributes: Sequence[Attribute],
        cells: Floats,
        weights: Floats | None = None,
        *,
        class_index: int | None = -1,
        name: str = "data",
        source: str | None = None,
        reading: Reading | None = None,
    ) -> None:
        self.attributes = tuple(attributes)
        self.weights = np.ones(cells.shape[1]) if weights is None else weights
        self.class_index = None if class_index is None else class_index % len(self.attributes)
        self.name = name
        self.source = source
        self.reading = reading or Reading()
        self.groups: Floats | None = None
        # A subset shares these cells and lists its rows, so that a fold costs no copy.
        self.shared_cells: Floats = np.ascontiguousarray(cells, dtype=np.float64)
        self.shared_rows: Ints | None = None
        # What has been worked out from `shared_cells` alone, such as their sort order.
        self.shared_cache: dict[str, object] = {}
        self._cells: Floats | None = self.shared_cells
        # A class that `retargeted` put beside the shared cells, whose own class is then stale.
        self._target: Floats | None = None

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        target = "" if self.class_index is None else f", class {self.class_attribute.name!r}"
        return f"<Dataset {self.name!r}: {len(self)} rows, {len(self.attributes)} columns{target}>"

    @property
    def cells(self) -> Floats:
        if self._cells is None:
            cells = self.shared_cells.take(self.cell_rows(), axis=1)
            if self._target is not None:
                cells[self.class_position] = self._target
            self._cells = cells
        return self._cells

    def cell_rows(self) -> Ints:
        """Where each row stands in `shared_cells`."""
        return (
            np.arange(len(self), dtype=np.int32) if self.shared_rows is None else self.shared_rows
        )

    def column(self, index: int, rows: slice = slice(None)) -> Floats:
        if self._target is not None and index % len(self.attributes) == self.class_index:
            return self._target[rows]
        column: Floats = self.shared_cells[index]
        return column[rows] if self.shared_rows is None else column.take(self.shared_rows[rows])

    def find(self, column: str | int, kind: str = "attribute") -> int:
        """The position of a column that the user names. A number counts the file's columns."""
        return find_column(self.names, column, kind, self.reading.columns)

    def listed(self, columns: str) -> list[int]:
        return listed_columns(self.names, columns, numbered=self.reading.columns)

    @property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    @property
    def class_position(self) -> int:
        if self.class_index is None:
            raise UsageError("this needs a class attribute; name one with -c")
        return self.class_index

    @property
    def class_attribute(self) -> Attribute:
        return self.attributes[self.class_position]

    @property
    def target(self) -> Floats:
        """The class column."""
        return self.column(self.class_position)

    @property
    def task(self) -> Task:
        return "regression" if self.class_attribute.is_number else "classification"

    @property
    def feature_indices(self) -> list[int]:
        return [index for index in range(len(self.attributes)) if index != self.class_index]

    @property
    def feature_attributes(self) -> tuple[Attribute, ...]:
        return tuple(self.attributes[index] for index in self.feature_indices)

    @property
    def features(self) -> Floats:
        """The cells without the class; no copy is made when the class is last."""
        if self.class_index == len(self.attributes) - 1:
            return self.cells[:-1]
        return self.cells[self.feature_indices]

    def class_weights(self) -> Floats:
        """The total row weight of each label."""
        target = self.target
        known = ~np.isnan(target)
        labels = len(self.class_attribute.values)
        totals = np.bincount(target[known].astype(np.intp), self.weights[known], labels)
        return np.asarray(totals, dtype=np.float64)

    def take(self, rows: Ints) -> "Dataset":
        """These rows, in this order."""
        subset = self.reweighted(self.weights[rows])
        rows = np.ascontiguousarray(rows, dtype=np.int32)
        subset.shared_rows = rows if self.shared_rows is None else self.shared_rows[rows]
        subset._cells = None
        subset._target = None if self._target is None else self._target[rows]
        subset.groups = None if self.groups is None else self.groups[rows]
        return subset

    def reweighted(self, weights: Floats) -> "Dataset":
        twin = self._twin()
        twin.weights = weights
        return twin

    def retargeted(self, attribute: Attribute, target: Floats) -> "Dataset":
        """The same attributes, neither copied nor sorted again, with other answers to learn."""
        twin, at = self._twin(), self.class_position
        twin.attributes = (*self.attributes[:at], attribute, *self.attributes[at + 1 :])
        twin._target, twin._cells = np.ascontiguousarray(target, np.float64), None
        return twin

    def is_labelled(self) -> Bools:
        """The rows that can teach something: those with a class and some weight."""
        return ~np.isnan(self.target) & (self.weights > 0)

    def labelled(self) -> "Dataset":
        usable = self.is_labelled()
        return self if usable.all() else self.take(row_numbers(usable))

    def with_class(self, column: str | int | None) -> "Dataset":
        """The same table with another class: a name, a number from 1, `first`, `last` or None."""
        twin = self._twin()
        twin.class_index = None if column is None else self.find(column, "class")
        return twin

    def with_columns(
        self, attributes: Sequence[Attribute], cells: Floats, class_index: int | None
    ) -> "Dataset":
        """The same rows with other columns. Unless their names are the same, they count anew."""
        same = not self.reading.columns or [each.name for each in attributes] == self.names
        changed = Dataset(
            attributes,
            cells,
            self.weights,
            class_index=class_index,
            name=self.name,
            source=self.source,
            reading=self.reading if same else replace(self.reading, columns=()),
        )
        changed.groups = self.groups
        return changed

    def select(self, columns: Sequence[int]) -> "Dataset":
        """These columns, in this order."""
        columns = list(columns)
        if columns == list(range(len(self.attributes))):
            return self
        kept = self.class_index in columns
        return self.with_columns(
            [self.attributes[index] for index in columns],
            self.cells[columns],
            columns.index(self.class_position) if kept else None,
        )

    def class_last(self) -> "Dataset":
        return self._keeping_numbers([*self.feature_indices, self.class_position])

    def without(self, columns: Collection[int]) -> "Dataset":
        """The other columns, under the numbers that they had."""
        return self._keeping_numbers([i for i in range(len(self.attributes)) if i not in columns])

    def grouped_by(self, column: str | int | None) -> "Dataset":
        """This column becomes the `groups`. It names rows, so it is not there to be learnt from."""
        if column is None:
            return self
        index = self.find(column, "group")
        if index == self.class_index:
            raise UsageError("the class cannot be the group: each fold would test an unseen class")
        grouped = self.without([index])
        grouped.groups = self.column(index)
        return grouped

    def _keeping_numbers(self, columns: Sequence[int]) -> "Dataset":
        chosen = self.select(columns)
        if chosen is not self:
            chosen.reading = replace(self.reading, columns=self.reading.columns or (*self.names,))
        return chosen

    def to_rows(self) -> list[list[Value]]:
        """Rows of floats, labels, datetimes and None for missing."""
        return [
            [attribute.value(cell) for attribute, cell in zip(self.attributes, row, strict=True)]
            for row in self.cells.T.tolist()
        ]

    def error(self, cause: str) -> DataError:
        return DataError(cause, self.source)

    def _twin(self) -> "Dataset":
        twin = object.__new__(Dataset)
        twin.__dict__.update(self.__dict__)
        return twin
