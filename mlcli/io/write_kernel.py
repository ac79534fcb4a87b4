"""Rows as text, each number with the fewest digits that read back to the same double."""

# mypy: disable-error-code="valid-type"

from typing import Any

import cython

NUMBER_BYTES = 32
"""Room for any number with its separator, or for a weight with its braces."""
PAIR_BYTES = NUMBER_BYTES + 16
"""Room for a number and its index."""


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _product_error(a: cython.double, b: cython.double) -> cython.double:
    """Exactly what rounding took from `a * b` (Dekker)."""
    a1: cython.double = a * 134217729.0
    b1: cython.double = b * 134217729.0
    a1 -= a1 - a
    b1 -= b1 - b
    return a1 * b1 - a * b + a1 * (b - b1) + (a - a1) * b1 + (a - a1) * (b - b1)


@cython.final
@cython.cclass
class Printer:
    """Prints into `out`, which the caller has made large enough."""

    out: cython.uchar[::1]
    powers: cython.const[cython.double][::1]
    power_rests: cython.const[cython.double][::1]
    words: cython.const[cython.uchar][::1]
    word_starts: cython.const[cython.longlong][::1]
    digits: cython.longlong
    decimals: cython.int

    def __init__(self, out: Any, powers: Any, words: Any, word_starts: Any) -> None:
        """Word 0 stands for a missing value."""
        self.out, self.words, self.word_starts = out, words, word_starts
        self.powers, self.power_rests = powers

    def rows(
        self,
        cells: cython.const[cython.double][:, ::1],
        first_words: cython.const[cython.longlong][::1],
        weights: cython.const[cython.double][::1],
        separator: cython.uchar,
    ) -> int:
        """A column's first word is 0 if it holds numbers. Returns the number of bytes printed."""
        at: cython.Py_ssize_t = 0
        start: cython.Py_ssize_t
        row: cython.Py_ssize_t
        column: cython.Py_ssize_t
        with cython.nogil:
            for row in range(cells.shape[1]):
                start = at
                for column in range(cells.shape[0]):
                    at = self._cell(at, cells[column, row], first_words[column])
                    self.out[at] = separator
                    at += 1
                if at - start == cells.shape[0]:
                    # A line of nothing but separators would be no row at all, so begin with ?.
                    self.out[start] = 63
                    at += 1
                at = self._end_row(at, weights[row])
        return int(at)

    def sparse_rows(
        self,
        starts: cython.const[cython.longlong][::1],
        indices: cython.const[cython.longlong][::1],
        values: cython.const[cython.double][::1],
        first_words: cython.const[cython.longlong][::1],
        weights: cython.const[cython.double][::1],
    ) -> int:
        """As sparse ARFF, `{index value,index value}`. Row `r` has the entries from `starts[r]`."""
        at: cython.Py_ssize_t = 0
        start: cython.Py_ssize_t
        row: cython.Py_ssize_t
        entry: cython.Py_ssize_t
        with cython.nogil:
            for row in range(weights.shape[0]):
                start = at
                for entry in range(starts[row], starts[row + 1]):
                    self.out[at] = 44
                    at = self._number(at + 1, indices[entry])
                    self.out[at] = 32
                    at = self._cell(at + 1, values[entry], first_words[indices[entry]])
                # The opening brace takes the place of the first comma.
                self.out[start] = 123
                at = max(at, start + 1)
                self.out[at] = 125
                self.out[at + 1] = 44
                at = self._end_row(at + 2, weights[row])
        return int(at)

    def libsvm_rows(
        self,
        starts: cython.const[cython.longlong][::1],
        indices: cython.const[cython.longlong][::1],
        values: cython.const[cython.double][::1],
    ) -> int:
        """Row `r` has the entries from `starts[r]`: its label, and then `index:value` pairs."""
        at: cython.Py_ssize_t = 0
        row: cython.Py_ssize_t
        entry: cython.Py_ssize_t
        with cython.nogil:
            for row in range(starts.shape[0] - 1):
                at = self._cell(at, values[starts[row]], 0)
                for entry in range(starts[row] + 1, starts[row + 1]):
                    self.out[at] = 32
                    at = self._number(at + 1, indices[entry])
                    self.out[at] = 58
                    at = self._number(at + 1, values[entry])
                at = self._end_row(at + 1, 1)
        return int(at)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _cell(
        self, at: cython.Py_ssize_t, cell: cython.double, first_word: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        if cell != cell:
            return self._word(at, 0)
        if first_word:
            return self._word(at, first_word + cython.cast(cython.int, cell))
        return self._number(at, cell)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _end_row(self, at: cython.Py_ssize_t, weight: cython.double) -> cython.Py_ssize_t:
        """After a separator: any weight, and a line feed in place of the last separator."""
        if weight != 1:
            self.out[at] = 123
            at = self._number(at + 1, weight)
            self.out[at] = 125
            at += 2
        self.out[at - 1] = 10
        return at

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _word(self, at: cython.Py_ssize_t, word: cython.Py_ssize_t) -> cython.Py_ssize_t:
        i: cython.Py_ssize_t
        for i in range(self.word_starts[word], self.word_starts[word + 1]):
            self.out[at] = self.words[i]
            at += 1
        return at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _number(self, at: cython.Py_ssize_t, value: cython.double) -> cython.Py_ssize_t:
        self.out[at] = 45
        at += value < 0
        value = abs(value)
        if value == 0:
            self.out[at] = 48
            return at + 1
        if not 1e-60 < value < 1e60:
            with cython.gil:
                for byte in repr(float(value)).encode():
                    self.out[at] = byte
                    at += 1
            return at
        exponent: cython.int = self._exponent(value)
        self._shortest(value, exponent)
        if -7 <= exponent < 15:
            return self._fixed(at, self.digits, self.decimals, exponent)
        at = self._fixed(at, self.digits, self.decimals + exponent, 0)
        self.out[at] = 101
        self.out[at + 1] = 45 if exponent < 0 else 43
        return self._fixed(at + 2, abs(exponent), 0, 1)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _exponent(self, value: cython.double) -> cython.int:
        """The power of ten of the first digit."""
        middle: cython.int = self.powers.shape[0] >> 1
        index: cython.int = middle
        while value < self.powers[index]:
            index -= 1
        while value >= self.powers[index + 1]:
            index += 1
        return index - middle

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _shortest(self, value: cython.double, exponent: cython.int) -> cython.void:
        """Set `digits` and `decimals` so that `digits / 10**decimals` reads back as `value`."""
        middle: cython.int = self.powers.shape[0] >> 1
        self.decimals = 14 - exponent
        scale: cython.double = self.powers[middle + self.decimals]
        self.digits = cython.cast(cython.longlong, value * scale + 0.5)
        # Up to 1e22 the scale is exact, and the division is what a reader will do.
        if not (0 <= self.decimals <= 22 and self.digits / scale == value):
            self._longer(value, middle + self.decimals + 2)
        self._drop_zeros(100_000_000, 8)
        self._drop_zeros(10_000, 4)
        self._drop_zeros(100, 2)
        self._drop_zeros(10, 1)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _longer(self, value: cython.double, index: cython.int) -> cython.void:
        """Work out 17 digits, which always read back, and keep 15 or 16 if they are near enough."""
        scale: cython.double = self.powers[index]
        whole: cython.longlong = cython.cast(cython.longlong, value * scale)
        rest: cython.double = _product_error(value, scale) + value * self.power_rests[index]
        nearest: cython.longlong = whole + cython.cast(cython.longlong, rest + 64.5) - 64
        self.digits = (nearest + 50) // 100
        if value + (self.digits * 100 - whole - rest) * 1.000001 / scale == value:
            return
        self.digits = (whole + cython.cast(cython.longlong, rest + 64) - 59) // 10
        self.decimals += 1
        if value + (self.digits * 10 - whole - rest) * 1.000001 / scale != value:
            self.digits = nearest
            self.decimals += 1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _drop_zeros(self, power: cython.longlong, count: cython.int) -> cython.void:
        if self.digits % power == 0:
            self.digits //= power
            self.decimals -= count

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _fixed(
        self,
        at: cython.Py_ssize_t,
        digits: cython.ulonglong,
        decimals: cython.int,
        exponent: cython.int,
    ) -> cython.Py_ssize_t:
        """Print `digits / 10**decimals` from the right; its first digit is worth `10**exponent`."""
        while decimals < 0:
            digits *= 10
            decimals += 1
        point: cython.Py_ssize_t = at + 1 + max(exponent, 0)
        end: cython.Py_ssize_t = point + decimals + (decimals > 0)
        i: cython.Py_ssize_t
        for i in range(end - 1, point, -1):
            self.out[i] = 48 + digits % 10
            digits //= 10
        self.out[point] = 46
        for i in range(point - 1, at - 1, -1):
            self.out[i] = 48 + digits % 10
            digits //= 10
        return end
