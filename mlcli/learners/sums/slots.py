"""Numbering the values of all nominal attributes, so that one table can hold a figure for each."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints, offsets
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Schema
from mlcli.core.limits import check_cells
from mlcli.core.threads import blocks, parallel_map
from mlcli.learners.sums.blocks import BLOCK_CELLS, window
from mlcli.learners.sums.sums_kernel import count_slots, find_slots


@dataclass(frozen=True, eq=False)
class Slots:
    """Each attribute has a slot per declared value, one for any other value and one for missing."""

    attributes: Ints
    starts: Ints

    @classmethod
    def of(cls, schema: Schema) -> "Slots":
        attributes = [i for i, each in enumerate(schema[:-1]) if each.is_nominal]
        sizes = np.array([len(schema[i].values) + 2 for i in attributes], np.int64)
        return cls(np.array(attributes, np.int32), offsets(sizes).astype(np.int32))

    def check(self, schema: Schema) -> None:
        right = Slots.of(schema)
        require(
            np.array_equal(self.attributes, right.attributes)
            and np.array_equal(self.starts, right.starts),
            "the nominal values do not fit the attributes",
        )

    @property
    def size(self) -> int:
        return int(self.starts[-1])

    @property
    def unseen(self) -> Ints:
        return self.starts[1:] - 2

    @property
    def missing(self) -> Ints:
        return self.starts[1:] - 1

    @property
    def owners(self) -> Ints:
        """For each slot, the position of its attribute in `attributes`."""
        return np.repeat(np.arange(len(self.attributes), dtype=np.int32), np.diff(self.starts))

    def declared(self, position: int) -> slice:
        return slice(int(self.starts[position]), int(self.starts[position + 1]) - 2)

    def find(self, cells: Floats, start: int, count: int) -> Ints:
        """The slots of a block of rows, as `attributes x rows`."""
        slots = np.empty((len(self.attributes), count), np.int32)
        find_slots(cells, start, self.attributes, self.starts, slots)
        return slots

    def in_rows(self, data: Dataset, rows: slice) -> Ints:
        """The same for a run of rows of any data. Nominal columns stay dense in sparse data."""
        count = rows.stop - rows.start
        if data.sparse is None:
            return self.find(*window(data, rows), count)
        lines = data.sparse.dense_place[self.attributes]
        assert lines.min(initial=0) >= 0
        cells = data.sparse.dense.take(data.cell_rows()[rows], axis=1)
        return Slots(lines, self.starts).find(cells, 0, count)

    def totals(
        self, data: Dataset, amounts: Floats, groups: Ints | None = None, count: int = 1
    ) -> Floats:
        """Sum the rows' amounts by group and slot, in row order."""
        check_cells(count, self.size, "counting each value in each class", data.source)
        groups = np.zeros(len(data), np.int32) if groups is None else groups
        amounts = np.ascontiguousarray(amounts)
        totals = np.zeros((count, self.size))

        def add(part: slice) -> None:
            cells = np.array([data.column(index) for index in self.attributes[part]])
            some = Slots(np.arange(len(cells), dtype=np.int32), self.starts[part.start :])
            count_slots(some.find(cells, 0, len(data)), groups, amounts, totals)

        parallel_map(add, blocks(len(self.attributes), max(1, 4 * BLOCK_CELLS // len(data))))
        return totals
