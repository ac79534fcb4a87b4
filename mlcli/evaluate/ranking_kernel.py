"""One pass down the sorted scores of a class."""

# mypy: disable-error-code="valid-type"
import cython


def accept_in_turn(
    keys: cython.const[cython.ulonglong][::1],
    weights: cython.const[cython.double][::1],
    positives: cython.double[::1],
    negatives: cython.double[::1],
) -> int:
    """From the last key to the first, note both totals after each distinct score. Returns how many.

    A key is a score, doubled, plus 1 for a positive row. With no `weights`, each row weighs 1.
    """
    points: cython.Py_ssize_t = 1
    positive: cython.double = 0
    negative: cython.double = 0
    weight: cython.double
    is_positive: cython.int
    i: cython.Py_ssize_t
    positives[0] = negatives[0] = 0
    with cython.nogil:
        for i in range(keys.shape[0] - 1, -1, -1):
            weight = weights[i] if weights.shape[0] else 1
            is_positive = cython.cast(cython.int, keys[i] & 1)
            positive += weight * is_positive
            negative += weight * (1 - is_positive)
            positives[points], negatives[points] = positive, negative
            points += i == 0 or keys[i] >> 1 != keys[i - 1] >> 1
    return int(points)
