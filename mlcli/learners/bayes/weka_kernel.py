"""The arithmetic of WEKA's NaiveBayes: likelihoods of bins, multiplied without logarithms."""

# mypy: disable-error-code="valid-type"

import cython
from cython.cimports.libc.math import erf, erfc


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _normal_below(z: cython.double) -> cython.double:
    """The standard normal distribution function, whose upper tail rounds to 1."""
    half_root: cython.double = 0.7071067811865476
    z *= half_root
    if -half_root < z < half_root:
        return 0.5 + 0.5 * erf(z)
    return 1 - 0.5 * erfc(z) if z > 0 else 0.5 * erfc(-z)


def write_bin_likelihoods(
    rounded: cython.const[cython.double][::1],
    means: cython.const[cython.double][::1],
    deviations: cython.const[cython.double][::1],
    precision: cython.double,
    out: cython.double[:, ::1],
) -> None:
    """For each value and class, the mean density over the bin around the value."""
    i: cython.Py_ssize_t
    k: cython.Py_ssize_t
    distance: cython.double
    with cython.nogil:
        for i in range(rounded.shape[0]):
            for k in range(means.shape[0]):
                distance = rounded[i] - means[k]
                out[i, k] = (
                    _normal_below((distance + precision / 2) / deviations[k])
                    - _normal_below((distance - precision / 2) / deviations[k])
                ) / precision


def multiply_in(
    likelihoods: cython.const[cython.double][:, ::1],
    chosen: cython.const[cython.int][::1],
    products: cython.double[:, ::1],
) -> None:
    """Multiply each row by its chosen likelihoods (-1 is none), keeping clear of underflow."""
    i: cython.Py_ssize_t
    k: cython.Py_ssize_t
    factor: cython.double
    largest: cython.double
    with cython.nogil:
        for i in range(chosen.shape[0]):
            if chosen[i] >= 0:
                largest = 0
                for k in range(products.shape[1]):
                    factor = likelihoods[chosen[i], k]
                    products[i, k] *= factor if factor > 1e-75 else 1e-75
                    largest = max(largest, products[i, k])
                if largest < 1e-75 or largest > 1e150:
                    for k in range(products.shape[1]):
                        products[i, k] *= 1e75 if largest < 1 else 1 / largest
