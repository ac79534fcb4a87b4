"""Fayyad and Irani's search for the cuts of a numeric attribute that tell the classes apart."""

# mypy: disable-error-code="valid-type"
import cython
import numpy as np
from cython.cimports.libc.math import lgamma, log, log2

from mlcli.core.arrays import Floats, Ints


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _ln_codes(rows: cython.double, classes: cython.double) -> cython.double:
    """ln of the number of ways to share `rows` among the classes, times `rows` factorial."""
    return lgamma(rows + classes) - lgamma(classes)


@cython.final
@cython.cclass
class Cutter:
    """Cuts one column after another against the same labels, which must be below `classes`.

    The sorted rows are first packed into stretches, between which the best cut always lies: a
    stretch is one value, or neighbouring values that all have one class. Each stretch has an entry
    for each class in it. `x_log_x` holds x log2 x for every sum of weights, or is empty.
    """

    labels: cython.const[cython.int][::1]
    weights: cython.const[cython.double][::1]
    x_log_x: cython.const[cython.double][::1]
    entry_label: cython.int[::1]
    entry_weight: cython.double[::1]
    entry_of_label: cython.int[::1]
    first_entry: cython.int[::1]
    first_row: cython.int[::1]
    first_value: cython.int[::1]
    is_cut: cython.uchar[::1]
    below: cython.double[::1]
    above: cython.double[::1]
    count_candidates: cython.bint
    kononenko: cython.bint
    single: cython.bint

    def __init__(
        self, labels: Ints, weights: Floats, classes: int, x_log_x: Floats, rule: str
    ) -> None:
        self.count_candidates = rule == "mdl_candidates"
        self.kononenko = rule == "kononenko"
        self.single = rule == "best"
        rows = len(weights)
        self.labels, self.weights, self.x_log_x = labels, weights, x_log_x
        self.entry_label = np.empty(rows, np.int32)
        self.entry_weight = np.empty(rows)
        self.entry_of_label = np.empty(classes, np.int32)
        self.first_entry, self.first_row, self.first_value = np.empty((3, rows + 1), np.int32)
        self.is_cut = np.empty(rows + 1, np.uint8)
        self.below, self.above = np.empty((2, classes))

    def cut_rows(
        self,
        values: cython.const[cython.double][::1],
        order: cython.const[cython.Py_ssize_t][::1],
    ) -> Ints:
        """The places to cut before, in `values`: sorted, and taken from the rows `order`."""
        stretches: cython.int
        with cython.nogil:
            stretches = self._pack(values, order)
            self._divide(stretches)
        cut_stretches = np.flatnonzero(np.asarray(self.is_cut)[:stretches])
        return np.asarray(self.first_row)[cut_stretches]

    def cut_columns(
        self,
        values: cython.const[cython.double][::1],
        order: cython.const[cython.Py_ssize_t][::1],
        starts: cython.const[cython.longlong][::1],
        is_cut: cython.uchar[::1],
    ) -> None:
        """As `cut_rows` for many columns, each from its one of `starts`; marks the places."""
        column: cython.Py_ssize_t
        stretch: cython.int
        stretches: cython.int
        start: cython.longlong
        end: cython.longlong
        with cython.nogil:
            for column in range(starts.shape[0] - 1):
                start, end = starts[column], starts[column + 1]
                stretches = self._pack(values[start:end], order[start:end])
                self._divide(stretches)
                for stretch in range(stretches):
                    is_cut[start + self.first_row[stretch]] = self.is_cut[stretch]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _pack(
        self,
        values: cython.const[cython.double][::1],
        order: cython.const[cython.Py_ssize_t][::1],
    ) -> cython.int:
        rows: cython.int = values.shape[0]
        stretches: cython.int = 0
        entries: cython.int = 0
        distinct: cython.int = 0
        row: cython.int = 0
        start: cython.int
        first: cython.int
        label: cython.int
        last_pure: cython.int = -1
        pure: cython.int
        for label in range(self.entry_of_label.shape[0]):
            self.entry_of_label[label] = -1
        # Gathered apart, the scattered reads overlap. No entry overtakes its row below.
        for start in range(rows):
            self.entry_label[start] = self.labels[order[start]]
            self.entry_weight[start] = self.weights[order[start]]
        while row < rows:
            start, first = row, entries
            while row < rows and values[row] == values[start]:
                label = self.entry_label[row]
                if self.entry_of_label[label] >= first:
                    self.entry_weight[self.entry_of_label[label]] += self.entry_weight[row]
                else:
                    self.entry_of_label[label] = entries
                    self.entry_label[entries] = label
                    self.entry_weight[entries] = self.entry_weight[row]
                    entries += 1
                row += 1
            pure = self.entry_label[first] if entries == first + 1 else -1
            if pure >= 0 and pure == last_pure:
                self.entry_weight[first - 1] += self.entry_weight[first]
                self.entry_of_label[pure] = -1
                entries = first
            else:
                self._open(stretches, first, start, distinct)
                stretches += 1
            last_pure = pure
            distinct += 1
        self._open(stretches, entries, rows, distinct)
        return stretches

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _open(
        self, stretch: cython.int, entry: cython.int, row: cython.int, value: cython.int
    ) -> cython.void:
        self.first_entry[stretch] = entry
        self.first_row[stretch] = row
        self.first_value[stretch] = value
        self.is_cut[stretch] = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _divide(self, stretches: cython.int) -> cython.void:
        """Cut the lowest unfinished interval until none is left; the marks stand in for a stack."""
        start: cython.int = 0
        end: cython.int = stretches
        cut: cython.int
        while start < stretches:
            cut = self._best_cut(start, end)
            if cut and (self.single or self._pays(start, cut, end)):
                self.is_cut[cut] = 1
                end = cut
            else:
                start = end
                end += 1
                while end < stretches and not self.is_cut[end]:
                    end += 1
            if self.single:
                return

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _f(self, x: cython.double) -> cython.double:
        if self.x_log_x.shape[0]:
            return self.x_log_x[cython.cast(cython.Py_ssize_t, x)]
        return x * log2(x) if x > 0 else 0.0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _count(
        self, start: cython.int, end: cython.int, counts: cython.double[::1]
    ) -> cython.double:
        i: cython.int
        total: cython.double = 0
        for i in range(counts.shape[0]):
            counts[i] = 0
        for i in range(self.first_entry[start], self.first_entry[end]):
            counts[self.entry_label[i]] += self.entry_weight[i]
            total += self.entry_weight[i]
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _best_cut(self, start: cython.int, end: cython.int) -> cython.int:
        """The first stretch above the cut with most gain, or 0 if no cut gains anything."""
        total: cython.double = self._count(start, end, self.above)
        lower: cython.double = self._count(start, start, self.below)
        # Equal gains must not be told apart by rounding: the first one wins.
        slack: cython.double = 1e-12 * (total + abs(self._f(total)))
        least: cython.double = self._f(total)
        change: cython.double = 0
        best: cython.int = 0
        stretch: cython.int
        entry: cython.int
        label: cython.int
        weight: cython.double
        bits: cython.double
        for stretch in range(start + 1, end):
            for entry in range(self.first_entry[stretch - 1], self.first_entry[stretch]):
                label, weight = self.entry_label[entry], self.entry_weight[entry]
                change += (self._f(self.below[label] + weight) - self._f(self.below[label])) + (
                    self._f(self.above[label] - weight) - self._f(self.above[label])
                )
                self.below[label] += weight
                self.above[label] -= weight
                lower += weight
            bits = self._f(lower) + self._f(total - lower) - change
            if bits < least - slack:
                least, best = bits, stretch
        return best

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _pays(self, start: cython.int, cut: cython.int, end: cython.int) -> cython.bint:
        """Whether the cut saves more bits than it takes to describe."""
        lower: cython.double = self._count(start, cut, self.below)
        upper: cython.double = self._count(cut, end, self.above)
        bits: cython.double = self._f(lower + upper)
        lower_bits: cython.double = self._f(lower)
        upper_bits: cython.double = self._f(upper)
        classes: cython.double = 0
        lower_classes: cython.double = 0
        upper_classes: cython.double = 0
        label: cython.int
        saved: cython.double
        choices: cython.double = self.first_row[end] - self.first_row[start] - 1
        if self.count_candidates:
            choices = self.first_value[end] - self.first_value[start] - 1
        for label in range(self.below.shape[0]):
            bits -= self._f(self.below[label] + self.above[label])
            lower_bits -= self._f(self.below[label])
            upper_bits -= self._f(self.above[label])
            classes += 1 if self.below[label] + self.above[label] > 0 else 0
            lower_classes += 1 if self.below[label] > 0 else 0
            upper_classes += 1 if self.above[label] > 0 else 0
        if self.kononenko:
            saved = _ln_codes(lower + upper, classes) - log(choices)
            saved -= _ln_codes(lower, classes) + _ln_codes(upper, classes)
            for label in range(self.below.shape[0]):
                saved += lgamma(self.below[label] + 1) + lgamma(self.above[label] + 1)
                saved -= lgamma(self.below[label] + self.above[label] + 1)
            return saved > 1e-9
        # log2(3^k - 2), written so that hundreds of classes do not overflow.
        cost: cython.double = log2(choices) + classes * log2(3) + log2(1 - 2 * 3.0**-classes)
        cost -= classes * bits / (lower + upper)
        cost += lower_classes * lower_bits / lower + upper_classes * upper_bits / upper
        return bits - lower_bits - upper_bits > max(cost, 0.0)


def count_bins(
    column: cython.const[cython.double][::1],
    cuts: cython.const[cython.double][::1],
    labels: cython.const[cython.int][::1],
    weights: cython.const[cython.double][::1],
    counts: cython.double[:, ::1],
) -> None:
    """Add each row's weight to `counts[bin, label]`; missing values go in the last line."""
    row: cython.Py_ssize_t
    place: cython.Py_ssize_t
    span: cython.Py_ssize_t
    half: cython.Py_ssize_t
    with cython.nogil:
        for row in range(column.shape[0]):
            place, span = 0, cuts.shape[0] + 1
            while span > 1:
                half = span // 2
                place += half if cuts[place + half - 1] < column[row] else 0
                span -= half
            if column[row] != column[row]:
                place = counts.shape[0] - 1
            counts[place, labels[row]] += weights[row]
