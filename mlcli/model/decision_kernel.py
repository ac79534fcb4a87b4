"""The likeliest label of each row. NumPy's argmax is slow along rows as short as these."""

# mypy: disable-error-code="valid-type"
import cython


def likeliest(
    probabilities: cython.const[cython.double][:, ::1],
    least: cython.double,
    out: cython.double[::1],
) -> None:
    """The first label wins a tie. NaN rejects a row whose best is zero or under `least`."""
    rejected: cython.double = float("nan")
    row: cython.Py_ssize_t
    label: cython.Py_ssize_t
    best: cython.Py_ssize_t
    top: cython.double
    with cython.nogil:
        for row in range(out.shape[0]):
            best, top = 0, 0
            for label in range(probabilities.shape[1]):
                best += (label - best) * (probabilities[row, label] > top)
                top = max(top, probabilities[row, label])
            out[row] = best if top > 0 and top >= least else rejected
