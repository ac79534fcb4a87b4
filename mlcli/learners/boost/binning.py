"""Each attribute's values in at most 256 bins, so that a cell is one byte."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from mlcli.core.arrays import (
    Bools,
    Floats,
    Ints,
    Longs,
    are_ascending_places,
    are_offsets,
    offsets,
    row_numbers,
)
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.folds import shuffled
from mlcli.core.learner import Schema
from mlcli.core.random_kernel import Random
from mlcli.core.threads import blocks, parallel_map
from mlcli.learners.boost.binning_kernel import EdgeFinder

MOST_MARKS = 254
SUBSET_BITS = 16
_SAMPLED_ROWS = 2**17
_CELLS_PER_TASK = 2**18


@dataclass(frozen=True, eq=False)
class Bins:
    """The bins of some `attributes`, here called columns. Bin 0 is for missing cells.

    Column j has the ascending `marks` from `first_mark[j]` up to `first_mark[j + 1]`. A number's
    bin is 1 more than the count of marks below it. A nominal column's marks are its commonest
    values, in the bins from 2 on; bin 1 is for all other values, seen in training or not.
    """

    attributes: Ints
    nominal: Bools
    first_mark: Longs
    marks: Floats

    @staticmethod
    def of(data: Dataset, most: int, fewest: float = 1) -> "Bins":
        """For the attributes that vary. A number has at most `most` bins, and must vary in at
        least `fewest` rows.
        """
        nominal = np.array([each.is_nominal for each in data.attributes[:-1]], np.bool_)
        found = [
            *_edges(data, ~nominal, most, fewest),
            *(_common_values(data, index) for index in np.flatnonzero(nominal).tolist()),
            (np.empty(0, np.int32), np.empty(0), np.empty(0, np.int32)),
        ]
        attributes, marks, sizes = (np.concatenate(field) for field in zip(*found, strict=True))
        every = Bins(attributes, nominal[attributes], offsets(np.maximum(sizes, 0)), marks)
        order = np.argsort(attributes)
        return every.select(order[sizes[order] >= 0])

    def __len__(self) -> int:
        return len(self.attributes)

    def select(self, columns: Ints | Longs) -> "Bins":
        sizes = np.diff(self.first_mark)[columns]
        first = offsets(sizes)
        places = np.repeat(self.first_mark[columns] - first[:-1], sizes) + np.arange(first[-1])
        return Bins(self.attributes[columns], self.nominal[columns], first, self.marks[places])

    @cached_property
    def first_slot(self) -> Longs:
        """Where each column starts when the bins of all are numbered in one run."""
        return offsets(np.diff(self.first_mark) + 2)

    @property
    def subset_words(self) -> int:
        """How many words it takes to give each bin of any nominal column a bit."""
        return -(-int(np.diff(self.first_slot)[self.nominal].max(initial=0)) // SUBSET_BITS)

    def check(self, schema: Schema) -> None:
        attributes, first = self.attributes, self.first_mark
        require(
            attributes.ndim == self.marks.ndim == 1
            and first.shape == (len(self) + 1,)
            and are_offsets(first, len(self.marks))
            and (np.diff(first) <= MOST_MARKS).all()
            and are_ascending_places(attributes, len(schema) - 1)
            and self.nominal.tolist() == [schema[each].is_nominal for each in attributes.tolist()]
            and all(attribute.type != "string" for attribute in schema)
            and not np.isnan(self.marks).any(),
            "the bins are malformed",
        )


_Found = tuple[Ints, Floats, Ints]
"""Attributes, their marks end to end, and how many each has, or -1 if it never varies."""


def _common_values(data: Dataset, index: int) -> _Found:
    """A nominal attribute's commonest values, which get bins of their own.

    A value that only one row has, such as a name, could teach only that row's class.
    """
    counts = np.bincount(np.fmax(data.column(index) + 1, 0).astype(np.intp))
    commonest = np.argsort(-counts[1:], kind="stable")[:MOST_MARKS]
    values = np.sort(commonest[counts[1:][commonest] > 1])
    has_others = counts[1:][values].sum() < counts[1:].sum()
    varies = len(values) + int(has_others) + int(counts[0] > 0) > 1
    size = len(values) if varies else -1
    marks = values[: max(size, 0)].astype(np.float64)
    return np.array([index], np.int32), marks, np.array([size], np.int32)


def _edges(data: Dataset, numeric: Bools, most: int, fewest: float) -> list[_Found]:
    """The edges of the numeric attributes, from a sample of the rows if there are many."""
    rows, table = data.cell_rows(), data.sparse
    if len(rows) > _SAMPLED_ROWS:
        rows = rows[np.sort(shuffled(len(rows), Random(0))[:_SAMPLED_ROWS])]
    cells = data.shared_cells if table is None else table.dense
    dense = row_numbers(numeric if table is None else numeric & ~table.in_block[:-1])
    lines = dense if table is None else table.dense_place[dense]
    finder = partial(EdgeFinder, len(rows), most, fewest * len(rows) / len(data))

    def of_dense(part: slice) -> _Found:
        values = cells[np.ix_(lines[part], rows)]
        values.sort()
        starts = np.arange(len(values) + 1, dtype=np.int64) * len(rows)
        return dense[part], *finder().find(values.ravel(), starts)

    found = parallel_map(of_dense, blocks(len(dense), 1 + _CELLS_PER_TASK // len(rows)))
    if table is not None:
        stored = table.block.transposed(rows)
        for start, end in pairwise(stored.starts.tolist()):
            stored.values[start:end].sort()
        marks, sizes = finder().find(stored.values, stored.starts)
        found.append((row_numbers(table.in_block), marks, sizes[table.in_block]))
    return found
