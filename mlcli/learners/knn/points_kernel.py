"""Preparing training rows for search: merging equal ones, and ordering them so near ones meet."""

# mypy: disable-error-code="valid-type"
import cython
import numpy as np

from mlcli.core.arrays import Ints

SAMPLE_PAIRS = cython.declare(cython.int, 24)


def merge_equal(bits: cython.const[cython.ulonglong][:, ::1]) -> tuple[Ints, Ints]:
    """Number the distinct rows as they first appear. Returns each row's number, and those rows."""
    count: cython.int = cython.cast(cython.int, bits.shape[0])
    slots: cython.int[::1] = np.full(4 << int(count).bit_length(), -1, np.int32)
    point_of: cython.int[::1] = np.empty(count, np.int32)
    firsts: cython.int[::1] = np.empty(count, np.int32)
    mask: cython.ulonglong = 0xFFFFFFFFFFFFFFFF
    multiplier: cython.ulonglong = 0x9E3779B97F4A7C15
    points: cython.int = 0
    mixed: cython.ulonglong
    row: cython.int
    slot: cython.Py_ssize_t
    j: cython.Py_ssize_t
    with cython.nogil:
        for row in range(count):
            mixed = 0
            for j in range(bits.shape[1]):
                mixed = (mixed ^ cython.cast(cython.ulonglong, bits[row, j])) * multiplier & mask
                mixed ^= mixed >> 32
            slot = ((mixed * multiplier & mask) >> 24) & (slots.shape[0] - 1)
            while slots[slot] >= 0:
                j = 0
                while j < bits.shape[1] and bits[row, j] == bits[firsts[slots[slot]], j]:
                    j += 1
                if j == bits.shape[1]:
                    break
                slot = (slot + 1) & (slots.shape[0] - 1)
            if slots[slot] < 0:
                slots[slot], firsts[points] = points, row
                points += 1
            point_of[row] = slots[slot]
    return np.asarray(point_of), np.asarray(firsts)[:points]


def spatial_order(
    coordinates: cython.const[cython.float][:, ::1],
    mismatch: cython.const[cython.float][::1],
    block: cython.int,
) -> Ints:
    """A k-d tree's order, in which each aligned run of `block` times 2^n points is one cell.

    `mismatch` is 0 for a numeric column, and what a difference costs in a nominal one.
    """
    count: cython.int = cython.cast(cython.int, coordinates.shape[0])
    order: cython.int[::1] = np.arange(count, dtype=np.int32)
    keys: cython.float[::1] = np.empty(count, np.float32)
    spread: cython.float[::1] = np.empty(coordinates.shape[1], np.float32)
    half: cython.Py_ssize_t = block
    start: cython.Py_ssize_t
    end: cython.Py_ssize_t
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    widest: cython.Py_ssize_t
    one: cython.int
    other: cython.int
    gap: cython.float
    with cython.nogil:
        while 2 * half < count:
            half *= 2
        while half >= block:
            start = 0
            while start + half < count:
                end = min(start + 2 * half, count)
                for j in range(spread.shape[0]):
                    spread[j] = 0
                for i in range(SAMPLE_PAIRS):
                    one = order[start + i * (end - start) // (2 * SAMPLE_PAIRS)]
                    other = order[start + (i + SAMPLE_PAIRS) * (end - start) // (2 * SAMPLE_PAIRS)]
                    for j in range(spread.shape[0]):
                        gap = coordinates[one, j] - coordinates[other, j]
                        spread[j] += mismatch[j] * (gap != 0) if mismatch[j] else gap * gap
                widest = 0
                for j in range(spread.shape[0]):
                    if spread[j] > spread[widest]:
                        widest = j
                for i in range(start, end):
                    keys[i] = coordinates[order[i], widest]
                _select(keys, order, start, end, start + half)
                start = end
            half //= 2
    return np.asarray(order)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _select(
    keys: cython.float[::1],
    order: cython.int[::1],
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    middle: cython.Py_ssize_t,
) -> cython.void:
    """Move the smallest keys before `middle`. The passes swap without branching."""
    i: cython.Py_ssize_t
    below: cython.Py_ssize_t
    equal: cython.Py_ssize_t
    turn: cython.Py_ssize_t = 0
    pivot: cython.float
    key: cython.float
    while start < middle < end:
        turn += 1
        pivot = keys[start + (middle - start + turn * turn * 7919) % (end - start)]
        below = start
        for i in range(start, end):
            key = keys[i]
            keys[i], keys[below] = keys[below], key
            order[i], order[below] = order[below], order[i]
            below += key < pivot
        if below >= middle:
            end = below
            continue
        equal = below
        for i in range(below, end):
            key = keys[i]
            keys[i], keys[equal] = keys[equal], key
            order[i], order[equal] = order[equal], order[i]
            equal += not key > pivot
        start = equal
