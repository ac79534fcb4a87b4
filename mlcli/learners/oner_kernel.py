"""Cutting sorted rows into buckets, each of which predicts its majority class."""

# mypy: disable-error-code="valid-type"

import cython


def fill_buckets(
    values: cython.const[cython.double][::1],
    classes: cython.const[cython.int][::1],
    weights: cython.const[cython.double][::1],
    merging: cython.bint,
    least: cython.double,
    counts: cython.double[:, ::1],
    ends: cython.int[::1],
    labels: cython.int[::1],
) -> tuple[int, float]:
    """Write where each bucket ends and its label; return their number and the correct weight.

    Equal values share a bucket. With `merging`, a bucket also takes in the next value if their
    majorities agree or its own weighs under `least`. `counts` is two rows of zeros, one per class.
    """
    rows: cython.Py_ssize_t = values.shape[0]
    bucket: cython.Py_ssize_t = 0
    start: cython.Py_ssize_t = 0
    end: cython.Py_ssize_t
    found: cython.Py_ssize_t = 0
    i: cython.Py_ssize_t
    label: cython.int
    majority: cython.int = 0
    following: cython.int
    correct: cython.double = 0
    with cython.nogil:
        while bucket < rows:
            end, following = start, 0
            while end < rows and (end == start or values[end] == values[start]):
                following = _count(counts, 1, classes[end], weights[end], following)
                end += 1
            if start > bucket and (
                start == rows
                or not merging
                or (following != majority and counts[0, majority] >= least)
            ):
                if not (merging and found and labels[found - 1] == majority):
                    found += 1
                ends[found - 1], labels[found - 1] = start, majority
                correct += counts[0, majority]
                for i in range(bucket, start):
                    counts[0, classes[i]] = 0
                bucket, majority = start, 0
            for i in range(start, end):
                label = classes[i]
                counts[1, label] = 0
                majority = _count(counts, 0, label, weights[i], majority)
            start = end
    return found, correct


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _count(
    counts: cython.double[:, ::1],
    row: cython.Py_ssize_t,
    label: cython.int,
    weight: cython.double,
    majority: cython.int,
) -> cython.int:
    """Add a row, and return the new majority. The first class wins a tie."""
    counts[row, label] += weight
    ahead: cython.double = counts[row, label] - counts[row, majority]
    return label if ahead > 0 or (ahead == 0 and label < majority) else majority
