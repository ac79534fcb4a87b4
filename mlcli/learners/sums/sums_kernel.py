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
    """The slot of each nominal cell, as `Slots` numbers them."""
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
    """Add each row's weight to its group's count of each of its slots."""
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
    """Add to each score of each row what `table` holds for the row's slots."""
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
    """The transpose of `add_from_slots`: add each row's amounts to its slots in `table`."""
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


def fill_terms(
    cells: cython.const[cython.double][:, ::1],
    start: cython.Py_ssize_t,
    attributes: cython.const[cython.int][::1],
    parents: cython.const[cython.int][::1],
    fills: cython.const[cython.double][::1],
    shifts: cython.const[cython.double][::1],
    scales: cython.const[cython.double][::1],
    out: cython.double[:, ::1],
) -> None:
    """The numeric columns of a linear model, as `Terms` defines them."""
    i: cython.Py_ssize_t
    term: cython.Py_ssize_t
    column: cython.Py_ssize_t
    parent: cython.Py_ssize_t
    fill: cython.double
    shift: cython.double
    scale: cython.double
    value: cython.double
    with cython.nogil:
        for term in range(attributes.shape[0]):
            column, parent = attributes[term], parents[term]
            shift, scale = shifts[term], scales[term]
            fill = (fills[term] - shift) * scale
            for i in range(out.shape[1]):
                value = (cells[column, start + i] - shift) * scale
                out[term, i] = value if value == value else fill
            if parent >= 0:
                for i in range(out.shape[1]):
                    out[term, i] *= out[parent, i]


def add_products(
    coefficients: cython.const[cython.double][:, ::1],
    terms: cython.const[cython.double][:, ::1],
    scores: cython.double[:, ::1],
) -> None:
    """`scores += coefficients @ terms`, in one order for every row, which BLAS does not promise."""
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    k: cython.Py_ssize_t
    a: cython.double
    b: cython.double
    c: cython.double
    d: cython.double
    with cython.nogil:
        j = 0
        while j + 4 <= terms.shape[0]:
            for k in range(scores.shape[0]):
                a, b = coefficients[k, j], coefficients[k, j + 1]
                c, d = coefficients[k, j + 2], coefficients[k, j + 3]
                for i in range(scores.shape[1]):
                    scores[k, i] += (a * terms[j, i] + b * terms[j + 1, i]) + (
                        c * terms[j + 2, i] + d * terms[j + 3, i]
                    )
            j += 4
        while j < terms.shape[0]:
            for k in range(scores.shape[0]):
                a = coefficients[k, j]
                for i in range(scores.shape[1]):
                    scores[k, i] += a * terms[j, i]
            j += 1


def add_log_densities(
    cells: cython.const[cython.double][:, ::1],
    start: cython.Py_ssize_t,
    columns: cython.const[cython.int][::1],
    means: cython.const[cython.double][:, ::1],
    scales: cython.const[cython.double][:, ::1],
    log_scales: cython.const[cython.double][:, ::1],
    scores: cython.double[:, ::1],
) -> None:
    """Add `log_scale - ((x - mean) * scale)^2` for each cell that is not missing."""
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    k: cython.Py_ssize_t
    column: cython.Py_ssize_t
    mean: cython.double
    scale: cython.double
    height: cython.double
    value: cython.double
    with cython.nogil:
        for j in range(columns.shape[0]):
            column = columns[j]
            for k in range(scores.shape[0]):
                mean, scale, height = means[k, j], scales[k, j], log_scales[k, j]
                for i in range(scores.shape[1]):
                    value = (cells[column, start + i] - mean) * scale
                    value = height - value * value
                    scores[k, i] += value if value == value else 0
