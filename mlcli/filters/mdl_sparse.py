"""Cutting and counting sparse columns, whose zeros are a single weighted row for each class."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from mlcli.core.arrays import Floats, Ints, midpoints, offsets
from mlcli.core.sparse import Sparse
from mlcli.core.threads import parallel_map
from mlcli.filters.mdl_kernel import Cutter

if TYPE_CHECKING:
    from mlcli.filters.mdl import Supervisor

_ENTRIES_PER_TASK = 200_000


@dataclass(frozen=True, eq=False)
class Binned:
    """A column's cuts, and its weights by bin and class; the last line is for missing values."""

    cuts: Floats
    counts: Floats


def cut_sparse(supervisor: "Supervisor", columns: list[int], rule: str) -> dict[int, Binned]:
    """Those of these columns, all held sparse, that get a cut. `rule` must not count rows."""
    data, classes = supervisor.data, len(supervisor.class_weights)
    assert data.sparse is not None
    by_column = data.sparse.block.transposed(data.shared_rows)
    listed = np.array(columns, np.int32)
    work = offsets(np.diff(by_column.starts)[listed] + classes)[:-1] // _ENTRIES_PER_TASK
    pieces = np.split(listed, np.flatnonzero(np.diff(work)) + 1)

    def run(piece: Ints) -> list[tuple[int, Binned]]:
        found = _cut(supervisor, by_column.take(piece), rule)
        return [(int(piece[place]), binned) for place, binned in found]

    return {index: binned for found in parallel_map(run, pieces) for index, binned in found}


def _cut(supervisor: "Supervisor", by_column: Sparse, rule: str) -> Iterator[tuple[int, Binned]]:
    count, classes = len(by_column), len(supervisor.class_weights)
    owners, values = by_column.row_of_cells().astype(np.int64), by_column.values
    labels, weights = supervisor.labels[by_column.indices], supervisor.weights[by_column.indices]

    def by_class(lines: np.ndarray, size: int, used: np.ndarray | slice = slice(None)) -> Floats:
        sums = np.bincount(lines[used] * classes + labels[used], weights[used], size * classes)
        return np.asarray(sums, np.float64).reshape(size, classes)

    missing = by_class(owners, count, np.isnan(values))
    stored = np.bincount(owners * classes + labels, minlength=count * classes)
    rows = np.bincount(supervisor.labels, minlength=classes)
    zero_owners, zero_labels = np.nonzero(stored.reshape(count, classes) < rows)
    zeros = (supervisor.class_weights - by_class(owners, count))[zero_owners, zero_labels]
    owners, values = np.append(owners, zero_owners), np.append(values, np.zeros(len(zeros)))
    labels = np.append(labels, zero_labels).astype(np.int32)
    weights = np.append(weights, np.maximum(zeros, 0))
    order = np.flatnonzero(~np.isnan(values))
    order = order[np.lexsort((values[order], owners[order]))]
    owners, values, labels, weights = owners[order], values[order], labels[order], weights[order]

    starts = offsets(np.bincount(owners, minlength=count))
    is_cut = np.zeros(len(values), np.uint8)
    cutter = Cutter(labels, weights, classes, supervisor.x_log_x, rule)
    cutter.cut_columns(values, np.arange(len(values)), starts, is_cut)
    places = np.flatnonzero(is_cut)
    cuts = midpoints(values[places - 1], values[places])
    first_cuts = offsets(np.bincount(owners[places], minlength=count))
    # Besides a line for each cut, a column has its first bin and its missing values.
    counts = by_class(np.cumsum(is_cut, dtype=np.int64) + 2 * owners, len(cuts) + 2 * count)
    counts[first_cuts[1:] + 2 * np.arange(count) + 1] = missing
    for place, (first, end) in enumerate(pairwise(first_cuts.tolist())):
        if first < end:
            yield place, Binned(cuts[first:end], counts[first + 2 * place : end + 2 * place + 2])
