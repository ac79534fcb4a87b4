"""The likelihoods of numeric cells, for the block of rows that begins at `start`."""

# mypy: disable-error-code="valid-type"

import cython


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
