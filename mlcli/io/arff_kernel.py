"""The scanner of ARFF rows. The text must end in a line feed, which stops every loop here."""

# mypy: disable-error-code="valid-type"

from typing import Any

import cython

NUMBER = cython.declare(cython.int, 0)
LABEL = cython.declare(cython.int, 1)
EIGHTEEN_DIGITS = cython.declare(cython.longlong, 100_000_000_000_000_000)
LARGEST_EXACT = cython.declare(cython.longlong, 9_007_199_254_740_992)
MISSING = cython.declare(cython.double, float("nan"))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _separates(byte: cython.int) -> cython.bint:
    """A comma, or any blank but a line feed."""
    return byte == 44 or (byte <= 32 and byte != 10)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _ends_row(byte: cython.int) -> cython.bint:
    """A line feed, or the % of a comment."""
    return byte == 10 or byte == 37


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _ends_word(byte: cython.int) -> cython.bint:
    return byte == 44 or byte <= 32 or byte == 37 or byte == 123 or byte == 125


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _upper_half(value: cython.double) -> cython.double:
    """The first 26 bits of a double, so that products of halves are exact (Dekker)."""
    spread: cython.double = value * 134217729.0
    return spread - (spread - value)


def count_rows(
    text: cython.const[cython.uchar][::1], start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> int:
    rows: cython.Py_ssize_t = 0
    with cython.nogil:
        while start < end:
            while _separates(text[start]):
                start += 1
            if not _ends_row(text[start]):
                rows += 1
            while text[start] != 10:
                start += 1
            start += 1
    return int(rows)


@cython.final
@cython.cclass
class Labels:
    """A hash table from a column and a spelling to a label's index. Threads share it."""

    spellings: cython.const[cython.uchar][::1]
    starts: cython.const[cython.longlong][::1]
    firsts: cython.const[cython.longlong][::1]
    slots: cython.int[::1]

    def __init__(self, spellings: Any, starts: Any, firsts: Any, slots: Any) -> None:
        """Label `i` is `spellings[starts[i]:starts[i + 1]]`, and column `c`'s begin at `firsts[c]`.

        `slots` is all -1; its length is a power of two above the number of labels.
        """
        self.spellings, self.starts, self.firsts, self.slots = spellings, starts, firsts, slots
        column: cython.Py_ssize_t
        label: cython.Py_ssize_t
        at: cython.Py_ssize_t
        code: cython.ulonglong
        for column in range(self.firsts.shape[0] - 1):
            for label in range(self.firsts[column], self.firsts[column + 1]):
                code = _mix(0, column)
                for at in range(self.starts[label], self.starts[label + 1]):
                    code = _mix(code, self.spellings[at])
                at = code & (self.slots.shape[0] - 1)
                while self.slots[at] >= 0:
                    at = (at + 1) & (self.slots.shape[0] - 1)
                self.slots[at] = label


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _mix(code: cython.ulonglong, value: cython.ulonglong) -> cython.ulonglong:
    return (((code ^ value) * 0x7FEB352D) >> 11) & 0x7FFFFFFF


@cython.final
@cython.cclass
class Scanner:
    """Fills some rows of an `arff_reader.Table`, to which it hands what is rare or wrong."""

    table: Any
    text: cython.const[cython.uchar][::1]
    kinds: cython.const[cython.int][::1]
    labels: Labels
    powers: cython.const[cython.double][::1]
    power_rests: cython.const[cython.double][::1]
    cells: cython.double[:, ::1]
    weights: cython.double[::1]
    lengths: cython.int[:, ::1]
    value: cython.double
    escaped: cython.bint
    collecting: cython.bint
    lines: cython.const[cython.int][::1]
    sizes: cython.longlong[::1]
    indices: cython.int[::1]
    values: cython.double[::1]
    stored: cython.Py_ssize_t

    def __init__(self, table: Any) -> None:
        self.table = table
        self.text = table.text.content
        self.kinds = table.kinds.data
        self.labels = table.labels
        self.powers, self.power_rests = table.powers
        self.cells, self.weights, self.lengths = table.cells, table.weights, table.lengths
        self.collecting, self.stored = False, 0

    def collect(self, lines: Any, sizes: Any, indices: Any, values: Any) -> None:
        """Put column `c` in line `lines[c]` of the cells or, if that is -1, in a sparse block.

        `sizes` counts each row's stored cells. There must be room for one per byte of text.
        """
        self.lines, self.sizes, self.indices, self.values = lines, sizes, indices, values
        self.collecting = True

    def scan(self, at: cython.Py_ssize_t, end: cython.Py_ssize_t, row: cython.Py_ssize_t) -> None:
        """Read the lines from `at` to `end`, the first row among them being number `row`."""
        with cython.nogil:
            while at < end:
                at = self._skip(at)
                if not _ends_row(self.text[at]):
                    at = self._sparse(at, row) if self.text[at] == 123 else self._dense(at, row)
                    at = self._weight(at, row)
                    row += 1
                while self.text[at] != 10:
                    at += 1
                at += 1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _skip(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        while _separates(self.text[at]):
            at += 1
        return at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _dense(self, at: cython.Py_ssize_t, row: cython.Py_ssize_t) -> cython.Py_ssize_t:
        column: cython.Py_ssize_t
        for column in range(self.kinds.shape[0]):
            if _ends_word(self.text[at]):
                with cython.gil:
                    raise self.table.wrong_length(at)
            at = self._skip(self._cell(at, column, row))
        if not _ends_word(self.text[at]):
            with cython.gil:
                raise self.table.wrong_length(at)
        return at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _sparse(self, at: cython.Py_ssize_t, row: cython.Py_ssize_t) -> cython.Py_ssize_t:
        previous: cython.longlong = -1
        column: cython.longlong
        start: cython.Py_ssize_t
        at = self._skip(at + 1)
        while self.text[at] != 125:
            start, column = at, 0
            while 48 <= self.text[at] <= 57 and column < self.kinds.shape[0]:
                column = column * 10 + (self.text[at] - 48)
                at += 1
            if (
                at == start
                or not previous < column < self.kinds.shape[0]
                or not _separates(self.text[at])
                or _ends_word(self.text[self._skip(at)])
            ):
                with cython.gil:
                    raise self.table.wrong_index(start, previous)
            at = self._skip(self._cell(self._skip(at), column, row))
            previous = column
        return self._skip(at + 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _weight(self, at: cython.Py_ssize_t, row: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Read what follows the values: nothing, or a weight in braces."""
        if _ends_row(self.text[at]):
            return at
        end: cython.Py_ssize_t = self._number(self._skip(at + 1)) if self.text[at] == 123 else -1
        if end >= 0 and self.value >= 0 and self.text[self._skip(end)] == 125:
            end = self._skip(self._skip(end) + 1)
            if _ends_row(self.text[end]):
                self.weights[row] = self.value
                return end
        with cython.gil:
            self.weights[row] = self.table.unusual_weight(at)
        return at

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _cell(
        self, at: cython.Py_ssize_t, column: cython.Py_ssize_t, row: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        """Read the value at `at`, and return where it ends."""
        end: cython.Py_ssize_t = self._number(at) if self.kinds[column] == NUMBER else -1
        if end < 0 or not _ends_word(self.text[end]):
            end = self._word(at, column, row)
        if not self.collecting:
            self.cells[column, row] = self.value
        elif self.lines[column] >= 0:
            self.cells[self.lines[column], row] = self.value
        elif self.value != 0:
            self.indices[self.stored] = cython.cast(cython.int, column)
            self.values[self.stored] = self.value
            self.stored += 1
            self.sizes[row] += 1
        return end

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _word(
        self, at: cython.Py_ssize_t, column: cython.Py_ssize_t, row: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        """Set `value` from anything but a plain number."""
        kind: cython.int = self.kinds[column]
        quoted: cython.int = self.text[at] == 39 or self.text[at] == 34
        end: cython.Py_ssize_t = at
        if quoted:
            end = self._quoted_end(at)
        else:
            while not _ends_word(self.text[end]):
                end += 1
        if end == at + 1 and self.text[at] == 63:
            self.value = MISSING
            return end
        if kind == LABEL:
            # A spelling with an escape is looked up with its quotes, and any other without.
            quoted = quoted and not self.escaped
            self.value = self._label(column, at + quoted, end - quoted)
            if self.value >= 0:
                return end
        elif kind != NUMBER:
            # Strings and dates are only located here: the cell says where, `lengths` how long.
            self.value = at
            self.lengths[kind - 2, row] = end - at
            return end
        elif quoted and self._number(at + 1) == end - 1:
            return end
        with cython.gil:
            self.value = self.table.unusual_value(column, at, end)
        return end

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _quoted_end(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        end: cython.Py_ssize_t = at + 1
        self.escaped = False
        while self.text[end] != self.text[at]:
            if self.text[end] == 92:
                self.escaped = True
                end += 1
            if self.text[end] == 10:
                with cython.gil:
                    raise self.table.text.error("a quote is not closed", at)
            end += 1
        return end + 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _label(
        self, column: cython.Py_ssize_t, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        """The index of the label spelled so, or -1."""
        code: cython.ulonglong = _mix(0, column)
        at: cython.Py_ssize_t
        for at in range(start, end):
            code = _mix(code, self.text[at])
        mask: cython.Py_ssize_t = self.labels.slots.shape[0] - 1
        slot: cython.Py_ssize_t = code & mask
        label: cython.Py_ssize_t = self.labels.slots[slot]
        shift: cython.Py_ssize_t
        while label >= 0:
            shift = self.labels.starts[label] - start
            if (
                self.labels.firsts[column] <= label < self.labels.firsts[column + 1]
                and self.labels.starts[label + 1] == end + shift
            ):
                at = start
                while at < end and self.text[at] == self.labels.spellings[at + shift]:
                    at += 1
                if at == end:
                    return label - self.labels.firsts[column]
            slot = (slot + 1) & mask
            label = self.labels.slots[slot]
        return -1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _number(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Set `value`, correctly rounded, and return the number's end; or give up with -1."""
        negative: cython.int = self.text[at] == 45
        at += negative | (self.text[at] == 43)
        start: cython.Py_ssize_t = at
        digits: cython.longlong = 0
        exponent: cython.Py_ssize_t = 0
        # Digits past the eighteenth no longer fit, and count only as a fraction of the last.
        fraction: cython.double = 0.0
        unit: cython.double = 1.0
        point: cython.Py_ssize_t = -1
        digit: cython.int
        while True:
            digit = self.text[at] - 48
            while 0 <= digit <= 9:
                if digits < EIGHTEEN_DIGITS:
                    digits = digits * 10 + digit
                else:
                    unit *= 0.1
                    fraction += digit * unit
                    exponent += 1
                at += 1
                digit = self.text[at] - 48
            if digit != -2 or point >= 0:
                break
            at += 1
            point = at
        if at - start == (point >= 0):
            return -1
        if point >= 0:
            exponent -= at - point
        if self.text[at] | 32 == 101:
            sign: cython.int = -1 if self.text[at + 1] == 45 else 1
            at += 2 if self.text[at + 1] == 45 or self.text[at + 1] == 43 else 1
            start = at
            written: cython.int = 0
            while 48 <= self.text[at] <= 57 and written < 1000:
                written = written * 10 + (self.text[at] - 48)
                at += 1
            if at == start:
                return -1
            exponent += sign * written
        if digits <= LARGEST_EXACT and -22 <= exponent <= 0:
            # Both operands are exact, so the one division rounds correctly.
            self.value = digits / self.powers[(self.powers.shape[0] >> 1) - exponent]
        elif not self._scale(digits, fraction, exponent):
            return -1
        self.value *= 1 - 2 * negative
        return at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _scale(
        self, digits: cython.longlong, fraction: cython.double, exponent: cython.Py_ssize_t
    ) -> cython.bint:
        """Multiply in double-double precision. False if that cannot settle the rounding."""
        index: cython.Py_ssize_t = (self.powers.shape[0] >> 1) + exponent
        if not 0 <= index < self.powers.shape[0]:
            return False
        a: cython.double = cython.cast(cython.double, digits)
        a_rest: cython.double = (digits - cython.cast(cython.longlong, a)) + fraction
        b: cython.double = self.powers[index]
        a1: cython.double = _upper_half(a)
        b1: cython.double = _upper_half(b)
        product: cython.double = a * b
        rest: cython.double = a1 * b1 - product + a1 * (b - b1) + (a - a1) * b1
        rest += (a - a1) * (b - b1) + (a * self.power_rests[index] + a_rest * b)
        doubt: cython.double = product * 1e-28
        self.value = product + (rest + doubt)
        return self.value == product + (rest - doubt)
