"""Ranking one numeric column, as `Ranks` describes."""

# mypy: disable-error-code="valid-type, no-any-return"
import cython
import numpy as np

if cython.compiled:
    from cython.cimports.mlcli.learners.tree.column_kernel import is_rounding
else:
    from mlcli.learners.tree.column_kernel import is_rounding

MOST_WHOLE_VALUES = cython.declare(cython.int, 4096)


def rank_sorted(
    column: cython.const[cython.double][::1],
    order: cython.const[cython.Py_ssize_t][::1],
    ranks: cython.int[::1],
    example: cython.int[::1],
) -> tuple[int, bool]:
    """Rank from the order that sorts the column. Returns the highest rank, and `has_close`."""
    close: cython.bint = False
    level: cython.int = 0
    previous: cython.double = 0
    value: cython.double
    i: cython.Py_ssize_t
    with cython.nogil:
        for i in range(order.shape[0]):
            value = column[order[i]]
            if value != value:
                ranks[order[i]] = 0
                continue
            if level == 0 or value != previous:
                example[level] = cython.cast(cython.int, order[i])
                close |= level > 0 and is_rounding(previous, value)
                level += 1
                previous = value
            ranks[order[i]] = level
    return level, close


def rank_few(
    column: cython.const[cython.double][::1], ranks: cython.int[::1], example: cython.int[::1]
) -> int:
    """Rank a column of small counts without sorting it. Returns -1 if it holds anything else."""
    # First a row that holds each value, then that value's rank. Slot 0 is for missing.
    slots: cython.int[::1] = np.full(MOST_WHOLE_VALUES + 1, -1, np.int32)
    level: cython.int = 0
    value: cython.double
    i: cython.int
    with cython.nogil:
        for i in range(column.shape[0]):
            value = column[i]
            if value != value:
                ranks[i] = 0
            elif 0 <= value < MOST_WHOLE_VALUES and value == cython.cast(cython.int, value):
                ranks[i] = cython.cast(cython.int, value) + 1
                slots[ranks[i]] = i
            else:
                level = -1
                break
        if level == 0:
            slots[0] = 0
            for i in range(1, MOST_WHOLE_VALUES + 1):
                if slots[i] >= 0:
                    example[level] = slots[i]
                    level += 1
                    slots[i] = level
            for i in range(column.shape[0]):
                ranks[i] = slots[ranks[i]]
    return level
