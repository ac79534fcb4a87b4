"""The best split of a leaf, from its histogram.

Rows whose gradients sum to G and hessians to H score G^2 / (H + ridge), which is twice the fall
in the loss that one Newton step promises. A split gains its sides' scores less the leaf's.
"""

# mypy: disable-error-code="valid-type, no-any-return"
import math
from typing import Any

import cython
import numpy as np

if cython.compiled:
    from cython.cimports.mlcli.learners.boost.loss_kernel import Loss, next_state
else:
    from mlcli.learners.boost.loss_kernel import Loss, next_state

MOST_DRAWS = 1000


def hessian_of(packed: cython.longlong) -> cython.longlong:
    return packed & 0x7FFFFFFF


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _reaching(
    sums: cython.const[cython.longlong][:, ::1],
    line: cython.int,
    start: cython.Py_ssize_t,
    count: cython.Py_ssize_t,
    hessian: cython.longlong,
) -> cython.Py_ssize_t:
    """The first of `count` cumulative sums whose hessian is at least this, or else the last."""
    half: cython.Py_ssize_t
    while count > 1:
        half = count >> 1
        start += half * (hessian_of(sums[line, start + half - 1]) < hessian)
        count -= half
    return start


class Splitter:
    def __init__(self, loss: Loss, histograms: Any, binned: Any, plan: Any) -> None:
        bins, self.zero_bin = binned.bins, binned.zero_bin
        self.loss, self.histograms, self.state = loss, histograms, plan.seed
        self.first_slot, self.nominal = bins.first_slot, bins.nominal.view(np.uint8)
        self.ridge, self.min_leaf, self.rows_per_cut = plan.ridge, plan.min_leaf, plan.rows_per_cut
        self.smoothing, self.charge = plan.smoothing, plan.charge
        # Very many columns are drawn in groups of neighbours, whose sums lie together in memory.
        self.group = 1 + len(bins) // MOST_DRAWS
        self.drawn = np.arange(0, len(bins), self.group, dtype=np.int32)
        self.wanted = math.ceil(plan.features * self.drawn.shape[0])
        self.ranked, self.means = np.empty(256, np.int32), np.empty(256)
        self.ranked_sums = np.empty((1, 256), np.int64)
        self.gain, self.left = np.zeros(plan.leaves), np.zeros(plan.leaves, np.int64)
        self.column, self.cut = np.zeros((2, plan.leaves), np.int32)
        self.missing_right = np.zeros(plan.leaves, np.uint8)
        self.subset = np.zeros((plan.leaves, bins.subset_words), np.int32)

    def uniform(self) -> cython.double:
        self.state = next_state(self.state)
        return cython.cast(cython.longlong, self.state) * (1 / 281474976710656.0)

    def search(self, leaf: cython.int, rows: cython.Py_ssize_t) -> cython.void:
        """Try some columns, drawn at random, and more until one gains something."""
        columns: cython.int = cython.cast(cython.int, self.nominal.shape[0])
        groups: cython.Py_ssize_t = self.drawn.shape[0]
        column: cython.int
        i: cython.Py_ssize_t
        other: cython.Py_ssize_t
        self.gain[leaf], self.total = 0, self.histograms[leaf, self.histograms.shape[1] - 1]
        if rows < max(2.0, 2 * self.min_leaf) or not hessian_of(self.total):
            return
        # Histograms hold no counts, so a side's rows are reckoned by its share of the hessian.
        share: cython.double = self.min_leaf / rows
        self.least = 1 + cython.cast(cython.longlong, hessian_of(self.total) * share * 0.9999)
        self.penalty = self.ridge / self.loss.hessian_unit
        self.tries = max(1.0, rows / self.rows_per_cut) if self.rows_per_cut else 256
        unsplit: cython.double = self.total >> 32
        unsplit *= unsplit / (hessian_of(self.total) + self.penalty)
        # Until the end, the gain holds the best score.
        self.gain[leaf] = unsplit
        for i in range(groups):
            if i >= self.wanted and self.gain[leaf] > unsplit:
                break
            if self.wanted < groups:
                other = i + cython.cast(cython.Py_ssize_t, self.uniform() * (groups - i))
                self.drawn[i], self.drawn[other] = self.drawn[other], self.drawn[i]
            for column in range(self.drawn[i], min(self.drawn[i] + self.group, columns)):
                if not self._can_split(leaf, column):
                    continue
                if self.nominal[column]:
                    self._try_nominal(leaf, column)
                else:
                    self._try_numeric(leaf, column)
        self.gain[leaf] -= unsplit

    def _can_split(self, leaf: cython.int, column: cython.int) -> cython.bint:
        """Whether enough rows are not zero to fill a side, which rules out most words quickly."""
        slot: cython.Py_ssize_t = self.first_slot[column] + self.zero_bin[column]
        zeros: cython.longlong = self.histograms[leaf, slot] - self.histograms[leaf, slot - 1]
        return hessian_of(self.total - zeros) >= self.least

    def _score(self, left: cython.longlong) -> cython.double:
        right: cython.longlong = self.total - left
        left_gradient: cython.double = cython.cast(cython.double, left >> 32)
        right_gradient: cython.double = cython.cast(cython.double, right >> 32)
        left_hessian: cython.double = hessian_of(left) + self.penalty
        right_hessian: cython.double = hessian_of(right) + self.penalty
        return (
            left_gradient * left_gradient * right_hessian
            + right_gradient * right_gradient * left_hessian
        ) / (left_hessian * right_hessian)

    def _scan(
        self,
        sums: cython.const[cython.longlong][:, ::1],
        line: cython.int,
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
        without: cython.longlong,
    ) -> cython.void:
        """Find the best cut in cumulative sums, less `without`, that leaves both sides enough.

        Only `tries` cuts are scored, evenly spaced from a random start.
        """
        least: cython.longlong = hessian_of(without) + self.least
        most: cython.longlong = hessian_of(without) + hessian_of(self.total) - self.least
        low: cython.Py_ssize_t = _reaching(sums, line, start, end - start, least)
        high: cython.Py_ssize_t = _reaching(sums, line, start, end - start, most + 1)
        step: cython.double = max(1.0, (high - low) / self.tries)
        place: cython.double = low + (self.uniform() * step if step > 1 else 0)
        best: cython.double = 0
        best_cut: cython.Py_ssize_t = start
        cut: cython.Py_ssize_t
        score: cython.double
        while place < high:
            cut = cython.cast(cython.Py_ssize_t, place)
            score = self._score(sums[line, cut] - without)
            best_cut = cut if score > best else best_cut
            best = max(best, score)
            place += step
        self.found_score, self.found_cut = best, best_cut

    def _keep(
        self, leaf: cython.int, column: cython.int, score: cython.double, left: cython.longlong
    ) -> cython.bint:
        if score <= self.gain[leaf]:
            return False
        self.gain[leaf], self.column[leaf], self.left[leaf] = score, column, left
        return True

    def _try_numeric(self, leaf: cython.int, column: cython.int) -> cython.void:
        """Missing values go left, right or alone. Where there are none, with the heavier side."""
        start: cython.Py_ssize_t = self.first_slot[column]
        end: cython.Py_ssize_t = self.first_slot[column + 1]
        missing: cython.longlong = self.histograms[leaf, start]
        self._scan(self.histograms, leaf, start, end, 0)
        left: cython.longlong = self.histograms[leaf, self.found_cut]
        if self._keep(leaf, column, self.found_score, left):
            self.cut[leaf] = cython.cast(cython.int, self.found_cut - start)
            self.missing_right[leaf] = not missing and 2 * hessian_of(left) < hessian_of(self.total)
        if not missing:
            return
        if self.least <= hessian_of(missing) <= hessian_of(self.total) - self.least:  # noqa: SIM102
            if self._keep(leaf, column, self._score(missing), missing):
                self.cut[leaf] = self.missing_right[leaf] = 0
        self._scan(self.histograms, leaf, start, end, missing)
        left = self.histograms[leaf, self.found_cut] - missing
        if self._keep(leaf, column, self.found_score, left):
            self.cut[leaf] = cython.cast(cython.int, self.found_cut - start)
            self.missing_right[leaf] = True

    def _try_nominal(self, leaf: cython.int, column: cython.int) -> cython.void:
        """Order the values by their mean gradient, and cut that order (Fisher, 1958).

        The lighter side goes right, so that values with no rows here stay with the heavier.
        """
        start: cython.Py_ssize_t = self.first_slot[column]
        prior: cython.double = self.smoothing / self.loss.hessian_unit
        overall: cython.double = cython.cast(cython.double, self.total >> 32)
        present: cython.Py_ssize_t = 0
        running: cython.longlong = 0
        amount: cython.longlong
        mean: cython.double
        value: cython.int
        i: cython.Py_ssize_t
        overall /= hessian_of(self.total)
        for value in range(self.first_slot[column + 1] - start):
            amount = self.histograms[leaf, start + value] - running
            running += amount
            if hessian_of(amount):
                mean = ((amount >> 32) + overall * prior) / (hessian_of(amount) + prior)
                i = present
                while i and self.means[i - 1] > mean:
                    self.means[i], self.ranked[i] = self.means[i - 1], self.ranked[i - 1]
                    self.ranked_sums[0, i] = self.ranked_sums[0, i - 1]
                    i -= 1
                self.means[i], self.ranked[i], self.ranked_sums[0, i] = mean, value, amount
                present += 1
        for i in range(1, present):
            self.ranked_sums[0, i] += self.ranked_sums[0, i - 1]
        self._scan(self.ranked_sums, 0, 0, present, 0)
        # Ordering many values finds a gain even in noise, which is taken off.
        luck: cython.double = self.charge * (present - 2) * self.loss.noise
        luck *= self.loss.hessian_unit / (self.loss.gradient_unit * self.loss.gradient_unit)
        amount = self.ranked_sums[0, self.found_cut]
        first_right: cython.bint = 2 * hessian_of(amount) < hessian_of(self.total)
        amount = self.total - amount if first_right else amount
        if present > 1 and self._keep(leaf, column, self.found_score - luck, amount):
            self.cut[leaf] = self.missing_right[leaf] = 0
            for i in range(self.subset.shape[1]):
                self.subset[leaf, i] = 0
            for i in range(present):
                if (i <= self.found_cut) == first_right:
                    self.subset[leaf, self.ranked[i] >> 4] |= 1 << (self.ranked[i] & 15)
