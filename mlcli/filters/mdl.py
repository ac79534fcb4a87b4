"""Cutting numeric attributes where the class changes."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal, TypeVar

import numpy as np

from mlcli.core.arrays import Floats, Ints, midpoints
from mlcli.core.dataset import Dataset
from mlcli.core.limits import check_cells
from mlcli.core.threads import blocks, parallel_map
from mlcli.filters.columns import check_nominal_class
from mlcli.filters.mdl_kernel import Cutter, count_bins

if TYPE_CHECKING:
    from mlcli.filters.mdl_sparse import Binned

CutRule = Literal["mdl_rows", "mdl_candidates", "kononenko", "best"]
"""When a cut is worth making: by Fayyad and Irani's test, charging for a choice among the rows or
among the distinct values; by Kononenko's test; or just the best cut, always."""

Result = TypeVar("Result")

CELLS_PER_TASK = 200_000
FEWEST_ROWS_FOR_THREADS = 3_000
LARGEST_TABLE = 20_000_000


def x_log_x(counts: Floats) -> Floats:
    logs = np.log2(counts, out=np.zeros(np.shape(counts)), where=counts > 0)
    return np.asarray(counts * logs)


class Supervisor:
    """The labelled rows of a table, against which its columns are cut and counted."""

    def __init__(self, data: Dataset, job: str) -> None:
        advice = (
            "choose another class with -c, or read this one as labels with --task classification"
        )
        check_nominal_class(data, job, advice)
        self.data = data.labelled()
        if not len(self.data):
            raise data.error(f"{job} needs labelled rows, but no row has a class")
        self.labels: Ints = self.data.target.astype(np.int32)
        self.weights = np.ascontiguousarray(self.data.weights, dtype=np.float64)
        self.class_weights = self.data.class_weights()
        total = self.weights.sum()
        whole = total <= LARGEST_TABLE and (self.weights == np.floor(self.weights)).all()
        self.x_log_x = x_log_x(np.arange(total + 1 if whole else 0, dtype=np.float64))
        self._binned: dict[int, Binned] = {}

    def each(
        self,
        columns: Sequence[int],
        rule: CutRule,
        work: Callable[[int, Floats], Result],
    ) -> list[Result]:
        """`work(index, cuts)` for each column, on threads. Only numbers get cuts."""

        if self.data.sparse is None or rule not in ("mdl_candidates", "best"):
            return self._each_dense(columns, rule, work)
        from mlcli.filters.mdl_sparse import cut_sparse

        in_block, no_cuts = self.data.sparse.in_block.tolist(), np.empty(0)
        dense = [index for index in columns if not in_block[index]]
        others = iter(self._each_dense(dense, rule, work))
        found = self._binned = cut_sparse(self, [i for i in columns if in_block[i]], rule)
        return [
            work(i, found[i].cuts if i in found else no_cuts) if in_block[i] else next(others)
            for i in columns
        ]

    def _each_dense(
        self, columns: Sequence[int], rule: CutRule, work: Callable[[int, Floats], Result]
    ) -> list[Result]:
        def run(block: slice) -> list[Result]:
            cutter = Cutter(self.labels, self.weights, classes, self.x_log_x, rule)
            return [work(index, self._cuts(index, cutter)) for index in columns[block]]

        rows, classes = len(self.labels), len(self.class_weights)
        size = len(columns) if rows < FEWEST_ROWS_FOR_THREADS else CELLS_PER_TASK // rows
        results = parallel_map(run, blocks(len(columns), max(size, 1)))
        return [result for block in results for result in block]

    def counts(self, index: int, cuts: Floats) -> Floats:
        """Weights by value (or bin) and class. The last line is for missing values."""
        if (binned := self._binned.get(index)) and binned.cuts is cuts:
            return binned.counts.copy()
        attribute = self.data.attributes[index]
        if attribute.is_nominal:
            cuts = np.arange(len(attribute.values) - 1, dtype=np.float64)
        shape = len(cuts) + 2, len(self.class_weights)
        check_cells(*shape, f"counting {attribute.name!r} by class", self.data.source)
        counts = np.zeros(shape)
        count_bins(self.data.column(index), cuts, self.labels, self.weights, counts)
        return counts

    def _cuts(self, index: int, cutter: Cutter) -> Floats:
        if not self.data.attributes[index].is_number:
            return np.empty(0)
        column = self.data.column(index)
        missing = np.isnan(column)
        if missing.any():
            # Left in, they would also turn off NumPy's vectorised sort.
            known = np.flatnonzero(~missing)
            order = known[column[known].argsort()]
        else:
            order = column.argsort()
        values = column.take(order)
        places = cutter.cut_rows(values, order)
        return midpoints(values[places - 1], values[places]) if len(places) else np.empty(0)
