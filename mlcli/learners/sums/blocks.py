"""Working on a block of rows at a time, small enough to stay in the processor's cache."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.threads import blocks, parallel_map
from mlcli.learners.sums.sums_kernel import write_shares

BLOCK_CELLS = 2**17
_LEAST_ROWS = 256
_LARGEST_SCORE = 1e300

Item = TypeVar("Item")


def row_blocks(rows: int, cells_per_row: int) -> list[slice]:
    # A power of two would put all the columns of a block in the same cache sets.
    return blocks(rows, max(_LEAST_ROWS, BLOCK_CELLS // max(cells_per_row, 4)) | 8)


def window(data: Dataset, block: slice) -> tuple[Floats, int]:
    """An array of cells, and where the block starts in it. Only a subset's rows are copied."""
    if data.shared_rows is None:
        return data.shared_cells, block.start
    return data.shared_cells.take(data.shared_rows[block], axis=1), 0


def shared_out(items: Sequence[Item], most: int = 16) -> list[Sequence[Item]]:
    """A few runs of items, each long enough to be worth a thread, whatever the thread count."""
    return [items[run] for run in blocks(len(items), max(4, -(-len(items) // most)))]


def each_block(work: Callable[[slice], None], rows: int, cells_per_row: int) -> None:
    def run(part: Sequence[slice]) -> None:
        with np.errstate(all="ignore"):
            for block in part:
                work(block)

    parallel_map(run, shared_out(row_blocks(rows, cells_per_row)))


def write_probabilities(scores: Floats, out: Floats) -> None:
    """The softmax of `labels x rows` scores, which are overwritten."""
    top = scores.max(axis=0)
    if not np.isfinite(top).all():
        far = ~np.isfinite(top)
        scores[:, far] = np.nan_to_num(
            scores[:, far], nan=-_LARGEST_SCORE, posinf=_LARGEST_SCORE, neginf=-_LARGEST_SCORE
        )
        top = scores.max(axis=0)
    scores -= top
    write_shares(np.exp(scores, out=scores), out)


def softmax(scores: Floats) -> Floats:
    """Probabilities in proportion to exp(score), for `rows x labels` scores."""
    probabilities = np.empty(scores.shape)
    write_probabilities(scores.T.copy(), probabilities)
    return probabilities
