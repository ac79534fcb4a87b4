"""Powers of ten to about 106 bits, with which the kernels read and write numbers exactly."""

from array import array
from functools import cache
from typing import Any

REACH = 80


@cache
def powers_of_ten() -> tuple[Any, Any]:
    """At `REACH + n`: the double nearest to 10**n, and what must be added to it."""
    nearest, rest = array("d"), array("d")
    for exponent in range(-REACH, REACH + 1):
        top, bottom = 10 ** max(exponent, 0), 10 ** max(-exponent, 0)
        nearest.append(top / bottom)
        near_top, near_bottom = nearest[-1].as_integer_ratio()
        rest.append((top * near_bottom - near_top * bottom) / (bottom * near_bottom))
    return memoryview(nearest), memoryview(rest)
