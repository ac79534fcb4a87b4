"""Names for the array types. The model file reads them to know what a field must hold."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Bools = NDArray[np.bool_]


def row_numbers(mask: Bools) -> Ints:
    return np.flatnonzero(mask).astype(np.int32)


def offsets(sizes: Ints | Longs) -> Longs:
    """Where each of several runs starts when they are laid end to end, and where the last ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts
