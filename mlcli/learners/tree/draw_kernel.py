"""The random choices of a node: the order in which it tries the attributes, and random cuts."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython

ALL_BITS = cython.declare(cython.ulonglong, 0xFFFFFFFFFFFFFFFF)
MULTIPLIER = cython.declare(cython.ulonglong, 6364136223846793005)
INVERSE = cython.declare(cython.ulonglong, 13877824140714322085)


class Draws:
    """Gives each attribute one of `places`, which is its own number unless the tree `shuffles`.

    The shuffle is a formula that can be inverted. So a node of sparse rows can put the few
    attributes that it has in the order in which it would have drawn them from all.
    """

    def __init__(self, attributes: int, growth: Any) -> None:
        bits = max(attributes - 1, 1).bit_length()
        self.shuffles, self.seed, self.attributes = growth.features > 0, growth.seed, attributes
        self.places = 2**bits if self.shuffles else attributes
        self.mask, self.shift = 2**bits - 1, (bits + 1) // 2

    def begin(self, node: cython.longlong) -> None:
        if self.shuffles:
            self.key = self._hash(self.seed + cython.cast(cython.ulonglong, node))
            self.offset = (self._hash(self.key) >> 32) * self.attributes >> 32

    def attribute_at(self, place: cython.longlong) -> cython.int:
        """The attribute, or -1 if the place is empty."""
        number: cython.ulonglong = cython.cast(cython.ulonglong, place)
        turn: cython.int
        if self.shuffles:
            for turn in range(3):
                number = (number + (self.key >> 16 * turn)) * MULTIPLIER & self.mask
                number ^= number >> self.shift
            if number >= cython.cast(cython.ulonglong, self.attributes):
                return -1
            number += self.offset
            number -= self.attributes * (number >= cython.cast(cython.ulonglong, self.attributes))
        return cython.cast(cython.int, number)

    def place_of(self, attribute: cython.int) -> cython.longlong:
        number: cython.ulonglong = cython.cast(cython.ulonglong, attribute)
        turn: cython.int
        if self.shuffles:
            number = number + self.attributes * (number < self.offset) - self.offset
            for turn in range(2, -1, -1):
                number ^= number >> self.shift
                number = (number * INVERSE - (self.key >> 16 * turn)) & self.mask
        return number

    def fraction(self, attribute: cython.int) -> cython.double:
        """Uniform from 0 up to 1."""
        return (self._hash(self.key ^ cython.cast(cython.ulonglong, attribute)) >> 11) / 2.0**53

    def _hash(self, number: cython.ulonglong) -> cython.ulonglong:
        _turn: cython.int
        for _turn in range(3):
            number = (number * MULTIPLIER + 1) & ALL_BITS
            number ^= number >> 29
        return number
