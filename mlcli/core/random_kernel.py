"""Java's random generator and WEKA's shuffle, so that the same seed gives WEKA's folds."""

import cython


class Random:
    """The 48-bit linear congruential generator of `java.util.Random`."""

    def __init__(self, seed: object) -> None:
        self.state = (int(seed) ^ 0x5DEECE66D) % 2**48  # type: ignore[call-overload]

    def _bits(self, count: cython.int) -> cython.longlong:
        multiplier: cython.ulonglong = 0x5DEECE66D
        mask: cython.ulonglong = 0xFFFFFFFFFFFF
        self.state = (self.state * multiplier + 11) & mask
        return self.state >> (48 - count)

    def below(self, bound: cython.int) -> cython.int:
        drawn: cython.longlong = self._bits(31)
        if bound & (bound - 1) == 0:
            return (bound * drawn) >> 31
        while drawn - drawn % bound + bound - 1 > 0x7FFFFFFF:
            drawn = self._bits(31)
        return drawn % bound

    def raw(self) -> int:
        """A signed 32-bit integer, as Java's `nextInt()` gives."""
        bits: int = self._bits(32)
        return bits - 2**32 if bits >= 2**31 else bits

    def fill_below(self, out: cython.int[::1], bound: cython.int) -> None:
        i: cython.Py_ssize_t
        with cython.nogil:
            for i in range(out.shape[0]):
                out[i] = self.below(bound)

    def fill_uniform(self, out: cython.double[::1]) -> None:
        i: cython.Py_ssize_t
        high: cython.longlong
        with cython.nogil:
            for i in range(out.shape[0]):
                high = self._bits(26)
                out[i] = ((high << 27) + self._bits(27)) / 9007199254740992.0

    def shuffle(self, rows: cython.int[::1], left: cython.int = 1) -> None:
        """Fisher and Yates's shuffle: from the end, all but `left` places get a random row."""
        i: cython.int
        other: cython.int
        with cython.nogil:
            for i in range(rows.shape[0] - 1, left - 1, -1):
                other = self.below(i + 1)
                rows[i], rows[other] = rows[other], rows[i]


def group_by_class(rows: cython.int[::1], labels: cython.int[::1]) -> None:
    """Gather each class in place. The exchanges reorder later rows, so this is no stable sort."""
    end: cython.Py_ssize_t = 0
    i: cython.Py_ssize_t
    label: cython.int
    with cython.nogil:
        while end < rows.shape[0]:
            label = labels[end]
            end += 1
            for i in range(end, rows.shape[0]):
                if labels[i] == label:
                    rows[i], rows[end] = rows[end], rows[i]
                    labels[i], labels[end] = labels[end], labels[i]
                    end += 1
