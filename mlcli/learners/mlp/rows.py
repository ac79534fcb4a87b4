"""Rows as a network's inputs: a dense part, and a sparse one that costs only what it stores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlcli.core.arrays import Floats, Ints, Longs, offsets, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Schema
from mlcli.core.sparse import Sparse
from mlcli.learners.inputs import FARTHEST, Inputs
from mlcli.learners.sums.sparse import sparse_columns, stored_counts

_WIDE = 256
"""With more numeric attributes than this, those that are mostly zero are sparse inputs."""
_MOST_STORED = 0.25
_MANY_VALUES = 128
"""A nominal attribute with more values than this gives sparse inputs."""


@dataclass(frozen=True, eq=False)
class Rows:
    """`dense` is `rows x inputs`. The inputs after those are in compressed sparse rows."""

    dense: NDArray[Any]
    starts: Longs
    columns: Ints
    values: NDArray[Any]

    @staticmethod
    def of_dense(dense: Floats) -> "Rows":
        return Rows(dense, np.zeros(len(dense) + 1, np.int64), np.empty(0, np.int32), np.empty(0))

    @property
    def cells_per_row(self) -> int:
        return int(self.dense.shape[1] + len(self.values) // len(self.dense))


@dataclass(frozen=True, eq=False)
class InputCoding:
    """How attributes become inputs. It depends on the cells, never on how they are stored.

    `inputs` standardises the `dense_attributes`. Centring the others would fill their zeros, so
    `sparse_numbers` are only multiplied by `scales`, and each value of the `sparse_nominals` is
    0 or 1. Of these numbers and then these values, the `used` ones occurred in training. A sparse
    input is 0 where its cell is missing.
    """

    dense_attributes: Ints
    inputs: Inputs
    sparse_numbers: Ints
    scales: Floats
    sparse_nominals: Ints
    value_counts: Ints
    used: Ints

    @staticmethod
    def of(data: Dataset) -> "InputCoding":
        """Measure `data`, whose rows are all labelled."""
        features = data.feature_attributes
        is_word = np.array([each.is_word for each in features], np.bool_)
        is_number = np.array([each.is_number for each in features], np.bool_)
        counts = np.array([len(each.values) for each in features], np.int32)
        is_sparse = is_word.copy()
        if is_number.sum() > _WIDE:
            is_sparse |= is_number & (stored_counts(data) <= _MOST_STORED * len(data))
        numbers, nominals = row_numbers(is_sparse), row_numbers(counts > _MANY_VALUES)
        dense = row_numbers(~is_sparse & (counts <= _MANY_VALUES))
        scales, used = np.ones(len(numbers)), np.empty(0, np.int32)
        if len(dense) < len(features):
            low, high = _sparse_cells(data, numbers, nominals, counts[nominals]).extremes()
            reach = np.maximum(-low, high)
            occurs = reach >= np.finfo(float).tiny
            # Words keep their values; other numbers are brought within -1 and 1.
            own = slice(len(numbers))
            np.divide(1, reach[own], out=scales, where=occurs[own] & ~is_word[numbers])
            used = row_numbers(occurs)
        inputs = Inputs.of(_dense_table(data, dense))
        return InputCoding(dense, inputs, numbers, scales, nominals, counts[nominals], used)

    def __len__(self) -> int:
        return len(self.inputs) + len(self.used)

    def check(self, schema: Schema) -> None:
        numbers, nominals = self.sparse_numbers, self.sparse_nominals
        lists = self.dense_attributes, numbers, nominals, self.used
        require(all(each.ndim == 1 for each in lists), "a list of inputs has a bad shape")
        require(
            all((each[1:] > each[:-1]).all() for each in lists)
            and sorted(np.concatenate(lists[:3]).tolist()) == list(range(len(schema) - 1))
            and all(schema[index].type in ("numeric", "date") for index in numbers.tolist())
            and self.scales.shape == numbers.shape
            and np.isfinite(self.scales).all()
            and self.value_counts.shape == nominals.shape
            and self.value_counts.tolist() == [len(schema[i].values) for i in nominals.tolist()]
            and ((self.used >= 0) & (self.used < len(numbers) + self.value_counts.sum())).all(),
            "the inputs do not fit the attributes",
        )
        self.inputs.check(self._dense_schema(schema))

    def names(self, schema: Schema) -> list[str]:
        sparse = [schema[index].name for index in self.sparse_numbers.tolist()]
        for index in self.sparse_nominals.tolist():
            sparse += [f"{schema[index].name}={value}" for value in schema[index].values]
        return self.inputs.names(self._dense_schema(schema)) + [sparse[i] for i in self.used]

    def rows(self, data: Dataset) -> Rows:
        """All the rows, in single precision."""
        dense = self.inputs.matrix(_dense_table(data, self.dense_attributes), np.float32)
        cells = self._sparse_inputs(data)
        return Rows(dense, cells.starts, cells.indices, cells.values.astype(np.float32))

    def reader(self, data: Dataset) -> Callable[[slice], Rows]:
        """A function from a run of rows to their inputs, in double precision."""
        table, cells = _dense_table(data, self.dense_attributes), self._sparse_inputs(data)

        def read(rows: slice) -> Rows:
            dense = np.ascontiguousarray(self.inputs.block(table, rows).T)
            return Rows(
                dense, cells.starts[rows.start : rows.stop + 1], cells.indices, cells.values
            )

        return read

    def _dense_schema(self, schema: Schema) -> Schema:
        return [*(schema[index] for index in self.dense_attributes.tolist()), schema[-1]]

    def _sparse_inputs(self, data: Dataset) -> Sparse:
        if not len(self.used):
            return Sparse.empty(len(data), 0)
        cells = _sparse_cells(data, self.sparse_numbers, self.sparse_nominals, self.value_counts)
        scales = np.concatenate([self.scales, np.ones(self.value_counts.sum())])
        with np.errstate(all="ignore"):
            values = scales[cells.indices]
            values *= cells.values
        np.nan_to_num(values.clip(-FARTHEST, FARTHEST, out=values), copy=False)
        return replace(cells, values=values).select(self.used)


def _dense_table(data: Dataset, attributes: Ints) -> Dataset:
    return data.select([*attributes.tolist(), data.class_position]).densified()


def _sparse_cells(data: Dataset, numbers: Ints, nominals: Ints, value_counts: Ints) -> Sparse:
    """A column for each of `numbers`, then one for each value of each of `nominals`."""
    firsts = len(numbers) + offsets(value_counts)
    cells = replace(sparse_columns(data, numbers), width=int(firsts[-1]))
    if not len(nominals):
        return cells
    values = np.array([data.column(index) for index in nominals.tolist()]).T
    rows, owners = np.nonzero(values < value_counts)
    columns = firsts[owners] + values[rows, owners].astype(np.int64)
    return cells.merged(
        Sparse.of_cells(rows, columns, np.ones(len(rows)), (len(data), cells.width))
    )
