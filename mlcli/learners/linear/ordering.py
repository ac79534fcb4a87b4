"""WEKA's order for equal values, which decides how categories with the same mean are coded."""

import numpy as np

from mlcli.core.arrays import Floats, Ints


def weka_order(values: Floats) -> Ints:
    """Positions in ascending order of value, by a median-of-three quicksort, which is unstable."""
    keys, order = values.tolist(), list(range(len(values)))

    def exchange(left: int, right: int) -> None:
        keys[left], keys[right] = keys[right], keys[left]
        order[left], order[right] = order[right], order[left]

    ranges = [(0, len(keys) - 1)]
    while ranges:
        low, high = ranges.pop()
        if high <= low:
            continue
        centre = (low + high) // 2
        for left, right in ((low, centre), (low, high), (centre, high)):
            if keys[left] > keys[right]:
                exchange(left, right)
        if high - low < 3:
            continue
        exchange(centre, high - 1)
        pivot, rising, falling = keys[high - 1], low + 1, high - 2
        while True:
            while keys[rising] < pivot:
                rising += 1
            while keys[falling] > pivot:
                falling -= 1
            if rising >= falling:
                break
            exchange(rising, falling)
            rising, falling = rising + 1, falling - 1
        exchange(rising, high - 1)
        ranges += [(low, rising - 1), (rising + 1, high)]
    return np.array(order, np.int32)
