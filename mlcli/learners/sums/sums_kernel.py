"""Sums over rows and over attributes. No row's result depends on the rows beside it.

A block of rows is `cells[:, start : start + count]`, where the output array gives the count.
"""

# mypy: disable-error-code="valid-type"

import cython


def write_moments(
    cells: cython.const[cython.double][:, ::1],
    columns: cython.const[cython.int][::1],
    rows: cython.const[cython.int][::1],
    weights: cython.const[cython.double][::1],
    starts: cython.const[cython.longlong][::1],
    unit: cython.double,
    sums: cython.double[:, :, :],
) -> None:
    """Per run of `rows` and column: the first value, the weight, and two moments about it."""
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    column: cython.Py_ssize_t
    run: cython.Py_ssize_t
    start: cython.Py_ssize_t
    value: cython.double
    origin: cython.double
    total: cython.double
    first: cython.double
    second: cython.double
    with cython.nogil:
        for j in range(columns.shape[0]):
            column = columns[j]
            for run in range(starts.shape[0] - 1):
                origin = total = first = second = 0
                for start in range(starts[run], starts[run + 1]):
                    value = cells[column, rows[start]] * unit
                    if value == value:
                        origin = value
                        break
                for i in range(starts[run], starts[run + 1]):
                    value = cells[column, rows[i]] * unit - origin
                    if value == value:
                        total += weights[i]
                        first += weights[i] * value
                        second += weights[i] * value * value
                sums[run, j, 0], sums[run, j, 1] = origin, total
                sums[run, j, 2], sums[run, j, 3] = first, second


def find_slots(
    cells: cython.const[cython.double][:, ::1],
    start: cython.Py_ssize_t,
    columns: cython.const[cython.int][::1],
    starts: cython.const[cython.int][::1],
    slots: cython.int[:, ::1],
) -> None:
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    first: cython.int
    size: cython.int
    value: cython.double
    with cython.nogil:
        for j in range(columns.shape[0]):
            first = starts[j]
            size = starts[j + 1] - first - 2
            for i in range(slots.shape[1]):
                value = cells[columns[j], start + i]
                if 0 <= value < size:
                    slots[j, i] = first + cython.cast(cython.int, value)
                else:
                    slots[j, i] = first + size + (value != value)


def count_slots(
    slots: cython.const[cython.int][:, ::1],
    groups: cython.const[cython.int][::1],
    weights: cython.const[cython.double][::1],
    counts: cython.double[:, ::1],
) -> None:
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    with cython.nogil:
        for j in range(slots.shape[0]):
            for i in range(slots.shape[1]):
                counts[groups[i], slots[j, i]] += weights[i]


def add_from_slots(
    slots: cython.const[cython.int][:, ::1],
    table: cython.const[cython.double][:, ::1],
    scores: cython.double[:, ::1],
) -> None:
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    k: cython.Py_ssize_t
    with cython.nogil:
        for k in range(scores.shape[0]):
            for j in range(slots.shape[0]):
                for i in range(slots.shape[1]):
                    scores[k, i] += table[k, slots[j, i]]


def add_to_slots(
    slots: cython.const[cython.int][:, ::1],
    amounts: cython.const[cython.double][:, ::1],
    table: cython.double[:, ::1],
) -> None:
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    k: cython.Py_ssize_t
    with cython.nogil:
        for k in range(amounts.shape[0]):
            for j in range(slots.shape[0]):
                for i in range(slots.shape[1]):
                    table[k, slots[j, i]] += amounts[k, i]


def write_shares(amounts: cython.const[cython.double][:, ::1], out: cython.double[:, ::1]) -> None:
    """Turn `labels x rows` amounts into `rows x labels` shares."""
    i: cython.Py_ssize_t
    k: cython.Py_ssize_t
    total: cython.double
    with cython.nogil:
        for i in range(amounts.shape[1]):
            total = 0
            for k in range(amounts.shape[0]):
                total += amounts[k, i]
            for k in range(amounts.shape[0]):
                out[i, k] = amounts[k, i] / total
