"""Names for the array types, and a few small steps that many modules take with arrays.

The model file reads the names to know what a field must hold.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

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


def are_offsets(starts: Ints | Longs, total: int) -> bool:
    """Whether these, from a model file, could be the `offsets` of `total` items."""
    return bool(
        starts.ndim == 1
        and len(starts)
        and starts[0] == 0
        and starts[-1] == total
        and (starts[1:] >= starts[:-1]).all()
    )


def are_ascending_places(places: Ints, count: int) -> bool:
    """Whether these, from a model file, list some of `range(count)` in order, with none twice."""
    return bool(
        places.ndim == 1
        and ((places >= 0) & (places < count)).all()
        and (places[1:] > places[:-1]).all()
    )


def places_of(chosen: ArrayLike, count: int, places: ArrayLike | None = None) -> Ints:
    """For each of `count` items, its place among the `chosen`, or -1. `places` may give those."""
    chosen, place_of = np.asarray(chosen, np.intp), np.full(count, -1, np.int32)
    place_of[chosen] = np.arange(len(chosen)) if places is None else places
    return place_of


def looked_up(column: Floats, codes: ArrayLike) -> Floats:
    """`codes[cell]` for each cell. A missing cell stays missing."""
    return np.append(codes, np.nan)[np.nan_to_num(column, nan=-1).astype(np.intp)]


def midpoints(lower: Floats, upper: Floats) -> Floats:
    """Halfway between neighbours, yet always below the upper one."""
    middle = lower / 2 + upper / 2
    return np.where(middle < upper, middle, lower)


def sums_in_order(numbers: Floats) -> Floats:
    """Each row added from first to last, as in WEKA. NumPy adds in pairs, and rounds otherwise."""
    return np.asarray(numbers.cumsum(axis=-1)[..., -1])
