"""A table of rows, held column by column."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from threading import Lock
from typing import TYPE_CHECKING, Literal

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints, row_numbers
from mlcli.core.attribute import Attribute, Value
from mlcli.core.columns import find_column, listed_columns
from mlcli.core.errors import DataError, UsageError
from mlcli.core.limits import check_cells
from mlcli.core.reading import Reading

if TYPE_CHECKING:
    from mlcli.core.sparse import Sparse
    from mlcli.core.sparse_table import SparseTable

Task = Literal["classification", "regression"]

_MAKING_DENSE = Lock()
FEWER_COLUMNS = "keep fewer columns, with -f select:top=1000 or -f words:top=1000"


class Dataset:
    """Attributes, an `attributes x rows` array of cells, and a weight per row. Never changed.

    `class_index` is None for data with no class. `name` is the relation's name, and `source` the
    file to blame in a message. Rows with the same number in `groups` are never divided between
    training and testing. With an `order`, which is each row's time, only later rows are held out.

    The cells may be given as a `SparseTable`, which is then `sparse`. Asking such data for
    `cells`, `shared_cells` or `features` makes them dense, within the limit on cells.
    """

    def __init__(
        self,
        attributes: Sequence[Attribute],
        cells: "Floats | SparseTable",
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
        self.order: Floats | None = None
        # A subset shares these cells and lists its rows, so that a fold costs no copy.
        self._shared: Floats | None = None
        self.sparse: SparseTable | None = None
        if isinstance(cells, np.ndarray):
            self._shared = np.ascontiguousarray(cells, dtype=np.float64)
        else:
            self.sparse = cells.with_dense([] if self.class_index is None else [self.class_index])
        self.shared_rows: Ints | None = None
        # What has been worked out from `shared_cells` alone, such as their sort order.
        self.shared_cache: dict[str, object] = {}
        self._cells: Floats | None = self._shared
        # A class that `retargeted` put beside the shared cells.
        self._target: Floats | None = None
        self._with_target: Floats | None = None

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        target = "" if self.class_index is None else f", class {self.class_attribute.name!r}"
        return f"<Dataset {self.name!r}: {len(self)} rows, {len(self.attributes)} columns{target}>"

    @property
    def shared_cells(self) -> Floats:
        """The array that this table shares with its subsets; `cell_rows` finds its rows there."""
        if self._target is None:
            return self.shared_features
        if self._with_target is None:
            cells = self.shared_features.copy()
            cells[self.class_position, self.cell_rows()] = self._target
            self._with_target = cells
        return self._with_target

    @property
    def shared_features(self) -> Floats:
        """As `shared_cells`, but the class's line may be stale: read the class from `target`.

        That spares a copy of the cells after `retargeted`.
        """
        if self._shared is not None:
            return self._shared
        with _MAKING_DENSE:
            cells = self.shared_cache.get("cells")
            if not isinstance(cells, np.ndarray):
                cells = self.shared_cache["cells"] = self._made_dense(None)
        return cells

    @property
    def shared_count(self) -> int:
        """How many rows the shared cells have."""
        return int((self.sparse or self.shared_features).shape[1])

    def shares_cells(self, other: "Dataset") -> bool:
        return self.shared_cache is other.shared_cache

    def shared_matrix(self) -> "Sparse":
        """The shared cells of sparse data as one matrix, in which the class's column is empty."""
        from mlcli.core.sparse import Sparse

        assert self.sparse is not None
        key = f"matrix {self.class_index}"
        if not isinstance(matrix := self.shared_cache.get(key), Sparse):
            features = np.arange(len(self.attributes)) != self.class_index
            matrix = self.shared_cache[key] = self.sparse.matrix(features)
        return matrix

    def check_dense(self, needing: str = "this step", rows: int | None = None) -> None:
        """Refuse sparse data that would pass the limit on cells if it were made dense."""
        if self.sparse is not None:
            size = self.shared_count if rows is None else rows, len(self.attributes)
            what = f"{needing} cannot keep the data sparse, and so"
            check_cells(*size, what, self.source, FEWER_COLUMNS)

    def _made_dense(self, rows: Ints | None) -> Floats:
        assert self.sparse is not None
        self.check_dense(rows=None if rows is None else len(rows))
        return self.sparse.cells(rows)

    @property
    def stored(self) -> "Floats | SparseTable":
        """The cells of just these rows, held as they are: dense or sparse."""
        if self.sparse is None:
            return self.cells
        return self._own_target(self.sparse.take(self.shared_rows), self.class_index)

    def _own_target(self, table: "SparseTable", at: int | None) -> "SparseTable":
        if self._target is None or at is None:
            return table
        return table.with_dense([at], self._target[None])

    @property
    def cells(self) -> Floats:
        if self._cells is None:
            if self.sparse is None:
                cells = self.shared_features.take(self.cell_rows(), axis=1)
            elif self.shared_rows is None and self._target is None:
                cells = self.shared_cells
            else:
                cells = self._made_dense(self.shared_rows)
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
        column: Floats = self.sparse.column(index) if self.sparse else self.shared_features[index]
        return column[rows] if self.shared_rows is None else column.take(self.shared_rows[rows])

    def find(self, column: str | int, kind: str = "attribute") -> int:
        """The position of a column that the user names. A number counts the file's columns."""
        return find_column(self.names, column, kind, self.reading.columns)

    def listed(self, columns: str) -> list[int]:
        reading = self.reading
        return listed_columns(
            self.names, columns, numbered=reading.columns, counted=reading.counted
        )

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
    def has_nominal_class(self) -> bool:
        return self.class_index is not None and self.class_attribute.is_nominal

    @property
    def feature_indices(self) -> list[int]:
        indices = list(range(len(self.attributes)))
        if self.class_index is not None:
            del indices[self.class_index]
        return indices

    @property
    def feature_attributes(self) -> tuple[Attribute, ...]:
        at = len(self.attributes) if self.class_index is None else self.class_index
        return self.attributes[:at] + self.attributes[at + 1 :]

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
        subset.order = None if self.order is None else self.order[rows]
        return subset

    def reweighted(self, weights: Floats) -> "Dataset":
        twin = self._twin()
        twin.weights = weights
        return twin

    def retargeted(self, attribute: Attribute, target: Floats) -> "Dataset":
        """The same attributes, neither copied nor sorted again, with other answers to learn."""
        twin, at = self._twin(), self.class_position
        twin.attributes = (*self.attributes[:at], attribute, *self.attributes[at + 1 :])
        twin._target = np.ascontiguousarray(target, np.float64)
        twin._cells = twin._with_target = None
        return twin

    def is_labelled(self) -> Bools:
        """The rows that can teach something: those with a class and some weight."""
        return ~np.isnan(self.target) & (self.weights > 0)

    def labelled(self) -> "Dataset":
        usable = self.is_labelled()
        return self if usable.all() else self.take(row_numbers(usable))

    def with_known_class(self) -> "Dataset":
        """As `labelled`, but the rows without weight stay, as they do in some of WEKA's sums."""
        return self.take(row_numbers(~np.isnan(self.target)))

    def densified(self) -> "Dataset":
        """The same rows, with every cell stored."""
        if self.sparse is None:
            return self
        return self.with_columns(self.attributes, self.cells, self.class_index)

    def with_class(self, column: str | int | None) -> "Dataset":
        """The same table with another class: a name, a number from 1, `first`, `last` or None."""
        twin = self._twin()
        twin.class_index = None if column is None else self.find(column, "class")
        if self.sparse and twin.class_index is not None and self.sparse.in_block[twin.class_index]:
            twin.sparse, twin.shared_cache = self.sparse.with_dense([twin.class_index]), {}
        return twin

    def with_columns(
        self,
        attributes: Sequence[Attribute],
        cells: "Floats | SparseTable",
        class_index: int | None,
    ) -> "Dataset":
        """The same rows with other columns.

        Unless the names are the same, column numbers no longer refer to the file's columns.
        """
        same = not self.reading.columns or [each.name for each in attributes] == self.names
        if weights := {each.name: each.weight for each in self.attributes if each.weight != 1}:
            attributes = [replace(a, weight=weights.get(a.name, a.weight)) for a in attributes]
        changed = Dataset(
            attributes,
            cells,
            self.weights,
            class_index=class_index,
            name=self.name,
            source=self.source,
            reading=self.reading if same else replace(self.reading, columns=()),
        )
        changed.groups, changed.order = self.groups, self.order
        return changed

    def replacing(self, columns: Sequence[int], cells: Floats) -> "Dataset":
        """The same table with other cells in these columns."""
        if isinstance(stored := self.stored, np.ndarray):
            stored = stored.copy()
            stored[list(columns)] = cells
        else:
            stored = stored.with_dense(columns, cells)
        return self.with_columns(self.attributes, stored, self.class_index)

    def select(self, columns: Sequence[int]) -> "Dataset":
        """These columns, in this order."""
        columns = list(columns)
        if columns == list(range(len(self.attributes))):
            return self
        at = columns.index(self.class_position) if self.class_index in columns else None
        cells: Floats | SparseTable
        if self.sparse is None:
            cells = self.cells[columns]
        else:
            cells = self._own_target(self.sparse.select(columns, self.shared_rows), at)
        return self.with_columns([self.attributes[index] for index in columns], cells, at)

    def class_last(self) -> "Dataset":
        if self.class_position == len(self.attributes) - 1:
            return self
        return self._keeping_numbers([*self.feature_indices, self.class_position])

    def without(self, columns: Collection[int]) -> "Dataset":
        """The other columns, under the numbers that they had."""
        return self._keeping_numbers([i for i in range(len(self.attributes)) if i not in columns])

    def _keeping_numbers(self, columns: Sequence[int]) -> "Dataset":
        """As `select`, but a number that the user gives still counts the former columns."""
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
