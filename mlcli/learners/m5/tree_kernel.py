"""Passes over a binary tree, in which node i has the children `first[i]` and `first[i] + 1`.

Children come after their parents, and `column` is -1 at a leaf.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import sqrt


def send_down(
    cells: cython.const[cython.double][:, ::1],
    weights: cython.const[cython.double][::1],
    rows: cython.int[::1],
    column: cython.const[cython.int][::1],
    cut: cython.const[cython.double][::1],
    first: cython.const[cython.int][::1],
) -> tuple[Any, Any, Any, Any]:
    """Reorder `rows` so that each node has a stretch of them.

    Returns each node's start, end and weight, and the columns that are tested at or below it.
    """
    start: cython.int[::1] = np.zeros(column.shape[0], np.int32)
    end: cython.int[::1] = np.full(column.shape[0], rows.shape[0], np.int32)
    weight: cython.double[::1] = np.zeros(column.shape[0])
    flags = np.zeros((column.shape[0], cells.shape[0]), np.uint8)
    tested: cython.uchar[:, ::1] = flags
    node: cython.Py_ssize_t
    i: cython.int
    middle: cython.int
    with cython.nogil:
        for node in range(column.shape[0]):
            middle = start[node]
            for i in range(start[node], end[node]):
                weight[node] += weights[rows[i]]
                if column[node] >= 0 and cells[column[node], rows[i]] <= cut[node]:
                    rows[i], rows[middle] = rows[middle], rows[i]
                    middle += 1
            if column[node] >= 0:
                start[first[node]], end[first[node]] = start[node], middle
                start[first[node] + 1], end[first[node] + 1] = middle, end[node]
        for node in range(column.shape[0] - 1, -1, -1):
            if column[node] >= 0:
                for i in range(tested.shape[1]):
                    tested[node, i] = tested[first[node], i] | tested[first[node] + 1, i]
                tested[node, column[node]] = 1
    return np.asarray(start), np.asarray(end), np.asarray(weight), flags


def cut_back(
    column: cython.int[::1],
    first: cython.const[cython.int][::1],
    weight: cython.const[cython.double][::1],
    losses: cython.double[::1],
    sizes: cython.longlong[::1],
    prunes: cython.bint,
    negligible: cython.double,
) -> None:
    """Bottom up, make a leaf of each node whose own model's estimated error is no greater.

    `losses` and `sizes` start as those of each node's model, and end as those of its subtree.
    """
    node: cython.Py_ssize_t
    loss: cython.double
    size: cython.longlong
    own: cython.double
    for node in range(column.shape[0] - 1, -1, -1):
        if column[node] >= 0:
            loss = losses[first[node]] + losses[first[node] + 1]
            size = sizes[first[node]] + sizes[first[node] + 1] + 1
            own = _estimate(losses[node], weight[node], sizes[node])
            if prunes and (own <= _estimate(loss, weight[node], size) or own < negligible):
                column[node] = -1
            else:
                losses[node], sizes[node] = loss, size


@cython.cfunc
@cython.exceptval(check=False)
def _estimate(loss: cython.double, n: cython.double, size: cython.double) -> cython.double:
    """The RMSE, raised for the model's parameters by (n + 2k) / (n - k)."""
    return sqrt(loss / n) * ((n + 2 * size) / (n - size) if n > size else 10)
