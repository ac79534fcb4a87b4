"""The numeric columns of a linear model, and their weighted sums."""

# mypy: disable-error-code="valid-type"

import cython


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
