"""One pass of the perceptron rule."""

# mypy: disable-error-code="valid-type"

import cython


def run_epoch(
    terms: cython.const[cython.float][:, ::1],
    active: cython.const[cython.int][:, ::1],
    classes: cython.const[cython.int][::1],
    steps: cython.const[cython.double][::1],
    starts: cython.const[cython.int][::1],
    order: cython.const[cython.int][::1],
    clock: cython.double,
    learning: cython.bint,
    weights: cython.double[:, ::1],
    lags: cython.double[:, ::1],
    scores: cython.double[::1],
) -> float:
    """Visit row `start + offset` for each of `starts` and `order`; return the mistakes' weight.

    A row is its `terms`, and a 1 in each of its `active` columns (-1 is none). `weights` is
    `columns x classes`, or has one column for the first of two classes. `lags` sums each update
    times the `clock` at which it came, so that averaging needs no work at the other rows.
    """
    run: cython.Py_ssize_t
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    k: cython.Py_ssize_t
    row: cython.Py_ssize_t
    own: cython.Py_ssize_t
    rival: cython.Py_ssize_t
    column: cython.Py_ssize_t
    count: cython.Py_ssize_t = weights.shape[1]
    width: cython.Py_ssize_t = terms.shape[1]
    value: cython.double
    other: cython.double
    margin: cython.double
    step: cython.double
    mistakes: cython.double = 0
    with cython.nogil:
        for run in range(starts.shape[0]):
            for i in range(order.shape[0]):
                row = starts[run] + order[i]
                if row >= classes.shape[0]:
                    continue
                own, step = classes[row], steps[row]
                if count == 1:
                    margin = other = 0
                    for j in range(0, width - 1, 2):
                        margin += weights[j, 0] * terms[row, j]
                        other += weights[j + 1, 0] * terms[row, j + 1]
                    if width % 2:
                        margin += weights[width - 1, 0] * terms[row, width - 1]
                    for j in range(active.shape[1]):
                        if active[row, j] >= 0:
                            other += weights[active[row, j], 0]
                    margin = (margin + other) * (1 - 2 * own)
                    step *= 1 - 2 * own
                    own, rival = 0, -1
                else:
                    for k in range(count):
                        scores[k] = 0
                    for j in range(0, width - 1, 2):
                        value, other = terms[row, j], terms[row, j + 1]
                        for k in range(count):
                            scores[k] += weights[j, k] * value + weights[j + 1, k] * other
                    if width % 2:
                        value = terms[row, width - 1]
                        for k in range(count):
                            scores[k] += weights[width - 1, k] * value
                    for j in range(active.shape[1]):
                        column = active[row, j]
                        if column >= 0:
                            for k in range(count):
                                scores[k] += weights[column, k]
                    margin, scores[own] = scores[own], -1e308
                    rival, other = 0, scores[0]
                    for k in range(1, count):
                        if scores[k] > other:
                            rival, other = k, scores[k]
                    margin -= other
                # A row on the boundary, give or take rounding, is a mistake.
                if margin <= 1e-5 * steps[row]:
                    mistakes += steps[row]
                    for j in range(width + active.shape[1] if learning else 0):
                        if j < width:
                            column, value = j, step * terms[row, j]
                        else:
                            column, value = active[row, j - width], step
                        if column >= 0:
                            weights[column, own] += value
                            lags[column, own] += value * clock
                            if rival >= 0:
                                weights[column, rival] -= value
                                lags[column, rival] -= value * clock
                clock += 1
    return float(mistakes)
