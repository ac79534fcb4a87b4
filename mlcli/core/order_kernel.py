"""WEKA's sort, a median-of-three quicksort. It is unstable, and its order of equal values shows."""

# mypy: disable-error-code="valid-type, no-any-return"
import sys

import cython
import numpy as np

from mlcli.core.arrays import Floats, Ints


def weka_order(values: Floats) -> Ints:
    """Positions in ascending order of value. A missing value counts as the largest number."""
    order = np.arange(len(values), dtype=np.int32)
    keys: cython.double[::1] = np.where(np.isnan(values), sys.float_info.max, values)
    items: cython.int[::1] = order
    with cython.nogil:
        sort(keys, items, 0, items.shape[0] - 1)
    return order


def sort(
    keys: cython.double[::1],
    items: cython.int[::1],
    low: cython.Py_ssize_t,
    high: cython.Py_ssize_t,
) -> None:
    """Sort the `keys` from `low` to `high`, inclusive, and `items` with them. No key may be NaN."""
    centre: cython.Py_ssize_t
    rising: cython.Py_ssize_t
    falling: cython.Py_ssize_t
    pivot: cython.double
    while low < high:
        centre = (low + high) >> 1
        _order(keys, items, low, centre)
        _order(keys, items, low, high)
        _order(keys, items, centre, high)
        if high - low < 3:
            return
        _exchange(keys, items, centre, high - 1)
        pivot, rising, falling = keys[high - 1], low + 1, high - 2
        while True:
            while keys[rising] < pivot:
                rising += 1
            while keys[falling] > pivot:
                falling -= 1
            if rising >= falling:
                break
            _exchange(keys, items, rising, falling)
            rising, falling = rising + 1, falling - 1
        _exchange(keys, items, rising, high - 1)
        # Only the shorter side is a recursion, which is therefore shallow.
        if rising - low < high - rising:
            sort(keys, items, low, rising - 1)
            low = rising + 1
        else:
            sort(keys, items, rising + 1, high)
            high = rising - 1


def _order(
    keys: cython.double[::1], items: cython.int[::1], i: cython.Py_ssize_t, j: cython.Py_ssize_t
) -> None:
    if keys[i] > keys[j]:
        _exchange(keys, items, i, j)


def _exchange(
    keys: cython.double[::1], items: cython.int[::1], i: cython.Py_ssize_t, j: cython.Py_ssize_t
) -> None:
    keys[i], keys[j] = keys[j], keys[i]
    items[i], items[j] = items[j], items[i]
