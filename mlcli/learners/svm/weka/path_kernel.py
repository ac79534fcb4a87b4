"""The order in which WEKA visits rows and pairs them, for classes and for numbers.

For classes it is modification 1 of Keerthi, Shevade, Bhattacharyya and Murthy, "Improvements to
Platt's SMO algorithm for SVM classifier design" (2001); for numbers, that of Shevade and others,
"Improvements to the SMO algorithm for SVM regression" (2000). They stop short of the optimum, so
the figures depend on the path, and the path on last bits: the order of every sum here matters.
"""

# mypy: disable-error-code="valid-type, no-any-return, no-redef"
from typing import Any

import cython
import numpy as np

if cython.compiled:
    from cython.cimports.mlcli.learners.svm.weka.values_kernel import Recent, Values
else:
    from mlcli.learners.svm.weka.values_kernel import Recent, Values

BARRED = cython.declare(cython.double, 1e300)
LEAST_CHANGE = cython.declare(cython.double, 1e-12)
SNAP = cython.declare(cython.double, 1e-10)


class Path:
    """Sweeps over all rows alternate with sweeps over the free ones, until a full one does nothing.

    `least` estimates the least rising slope, and `riser` is the row that holds it; `most` and
    `faller` are the same for the greatest falling slope. Only free rows' `errors` are kept fresh.
    """

    def __init__(
        self, values: Values, dual: Any, betas: Any, tolerance: float, is_linear: bool
    ) -> None:
        self.values, self.targets, self.caps, self.betas = values, dual.targets, dual.caps, betas
        self.free, self.support = Recent(len(betas)), Recent(len(betas))
        self.errors, self.epsilon, self.tolerance = -dual.targets, dual.epsilon or 0, tolerance
        self.is_full_sweep, self.has_stepped, self.position, self.visits = True, False, 0, 0
        self.is_numeric = dual.epsilon is not None
        self.uses_weights = is_linear and not self.is_numeric
        self.riser = 0 if self.is_numeric else np.flatnonzero(dual.targets > 0).max()
        self.faller = 0 if self.is_numeric else np.flatnonzero(dual.targets < 0).max()
        self.least, self.most = self._rising(self.riser), self._falling(self.faller)

    def advance(self, work: cython.longlong) -> bool:
        """Go on for about so many kernel values; True if the path has ended."""
        values: Values = self.values
        end: cython.longlong = values.evaluations + values.hits + self.visits + work
        row: cython.int
        with cython.nogil:
            while values.evaluations + values.hits + self.visits < end:
                row = self.position
                self.visits += 1
                self.has_stepped |= self._visit(row)
                if self.is_full_sweep:
                    self.position = row + 1 if row + 1 < self.betas.shape[0] else -1
                elif self.least > self.most - 2 * self.tolerance:
                    self.position, self.has_stepped = -1, False
                else:
                    self.position = self._next_free(row)
                if self.position < 0:
                    if self.is_full_sweep and not self.has_stepped:
                        break
                    self.is_full_sweep = not self.has_stepped or self.free.first < 0
                    self.position = 0 if self.is_full_sweep else self._next_free(-1)
                    self.has_stepped = False
        return self.position < 0

    def sum_weights(self) -> None:
        """For numbers, the linear kernel's weights are added up only at the end."""
        row: cython.int = self.support.first
        while row >= 0:
            self.values.add_to_weights(row, self.betas[row])
            row = self.support.after[row]

    def _visit(self, row: cython.int) -> cython.bint:
        if not self.free.has[row]:
            self.errors[row] = self._fresh_error(row)
            if self._falling(row) > self.most:
                self.most, self.faller = self._falling(row), row
            elif self._rising(row) < self.least:
                self.least, self.riser = self._rising(row), row
        partner: cython.int = self._partner(row)
        if partner < 0 or partner == row:
            return False
        if self.is_numeric:
            return self._step_for_numbers(partner, row)
        return self._step_for_classes(partner, row)

    def _partner(self, row: cython.int) -> cython.int:
        """The holder with which this row is out of order, or -1."""
        rising: cython.double = self._rising(row)
        falling: cython.double = self._falling(row)
        slope: cython.double = falling if falling - self.least > 2 * self.tolerance else rising
        if max(falling - self.least, self.most - rising) <= 2 * self.tolerance:
            return -1
        if rising == BARRED or falling == -BARRED:
            return self.riser if rising == BARRED else self.faller
        return self.faller if self.most - slope > slope - self.least else self.riser

    def _next_free(self, row: cython.int) -> cython.int:
        """For numbers the free rows are swept from the latest, and for classes by position."""
        if self.is_numeric:
            return self.free.first if row < 0 else self.free.after[row]
        row += 1
        while row < self.betas.shape[0] and not self.free.has[row]:
            row += 1
        return row if row < self.betas.shape[0] else -1

    def _rising(self, row: cython.int) -> cython.double:
        if self.betas[row] >= (self.caps[row] if self.is_numeric or self.targets[row] > 0 else 0):
            return BARRED
        return self.errors[row] + (self.epsilon if self.betas[row] >= 0 else -self.epsilon)

    def _falling(self, row: cython.int) -> cython.double:
        if self.betas[row] <= (-self.caps[row] if self.is_numeric or self.targets[row] < 0 else 0):
            return -BARRED
        return self.errors[row] + (self.epsilon if self.betas[row] > 0 else -self.epsilon)

    def _step_for_classes(self, partner: cython.int, row: cython.int) -> cython.bint:
        """Platt's step, in his terms: the partner is row 1, and each alpha is |beta|."""
        y1: cython.double = self.targets[partner]
        y2: cython.double = self.targets[row]
        alpha1: cython.double = abs(self.betas[partner])
        alpha2: cython.double = abs(self.betas[row])
        cap1: cython.double = self.caps[partner]
        low: cython.double = max(0, alpha2 - alpha1 if y1 != y2 else alpha1 + alpha2 - cap1)
        high: cython.double = cap1 + alpha2 - alpha1 if y1 != y2 else alpha1 + alpha2
        high = min(high, self.caps[row])
        if low >= high:
            return False
        k11: cython.double = self.values.between(partner, partner)
        k12: cython.double = self.values.between(partner, row)
        k22: cython.double = self.values.between(row, row)
        eta: cython.double = 2 * k12 - k11 - k22
        slope: cython.double = y2 * (self.errors[partner] - self.errors[row])
        new2: cython.double = alpha2
        if eta < 0:
            new2 = min(max(alpha2 - slope / eta, low), high)
        else:
            # WEKA works out both outputs here, which shows in its counts.
            self._fresh_error(partner)
            self._fresh_error(row)
            if abs(slope) * (high - low) > LEAST_CHANGE:
                new2 = high if slope > 0 else low
        if abs(new2 - alpha2) < LEAST_CHANGE * (new2 + alpha2 + LEAST_CHANGE):
            return False
        new1: cython.double = min(max(alpha1 + y1 * y2 * (alpha2 - new2), 0), cap1)
        self._commit(partner, row, y1 * new1, y2 * new2, k11, k12, k22)
        return True

    def _step_for_numbers(self, partner: cython.int, row: cython.int) -> cython.bint:
        """Newton's step, in pieces that end where either coefficient changes sign."""
        k11: cython.double = self.values.between(partner, partner)
        k12: cython.double = self.values.between(partner, row)
        k22: cython.double = self.values.between(row, row)
        eta: cython.double = -2 * k12 + k11 + k22
        beta1: cython.double = self.betas[partner]
        beta2: cython.double = self.betas[row]
        total: cython.double = beta1 + beta2
        gap: cython.double = self.errors[row] - self.errors[partner]
        slope: cython.double
        end1: cython.double
        end2: cython.double
        low: cython.double
        high: cython.double
        new2: cython.double
        tried: cython.int = 0
        piece: cython.int = 0
        while eta > 0 and piece < 4:
            # The four pieces have the signs ++, +-, -+ and --. Each is tried once at most.
            end1 = self.caps[partner] if piece < 2 else -self.caps[partner]
            end2 = self.caps[row] if piece % 2 == 0 else -self.caps[row]
            slope = gap - 2 * self.epsilon * (piece % 2 - piece // 2)
            if (
                tried >> piece & 1
                or (beta1 * end1 if beta1 else slope * end1) <= 0
                or (beta2 * end2 if beta2 else -slope * end2) <= 0
            ):
                piece += 1
                continue
            low = max(min(end2, 0), total - max(end1, 0))
            high = min(max(end2, 0), total - min(end1, 0))
            if low >= high:
                break
            new2 = _snapped(min(max(beta2 - slope / eta, low), high), end2)
            if abs(_snapped(beta1 - (new2 - beta2), end1) - beta1) > LEAST_CHANGE:
                gap += eta * (new2 - beta2)
                beta1, beta2 = _snapped(beta1 - (new2 - beta2), end1), new2
            tried, piece = tried | 1 << piece, 0
        if beta1 == self.betas[partner] and beta2 == self.betas[row]:
            return False
        self._commit(partner, row, beta1, beta2, k11, k12, k22)
        return True

    def _fresh_error(self, row: cython.int) -> cython.double:
        output: cython.double = 0
        other: cython.int = self.support.first
        if self.uses_weights:
            return self.values.times_weights(row) - self.targets[row]
        while other >= 0:
            output += self.betas[other] * self.values.between(row, other)
            other = self.support.after[other]
        return output - self.targets[row]

    def _commit(
        self,
        partner: cython.int,
        row: cython.int,
        first: cython.double,
        second: cython.double,
        k11: cython.double,
        k12: cython.double,
        k22: cython.double,
    ) -> cython.void:
        """Give the pair these new coefficients, and take the two estimates anew."""
        change1: cython.double = first - self.betas[partner]
        change2: cython.double = second - self.betas[row]
        self.betas[partner], self.betas[row] = first, second
        self.support.keep(partner, first != 0)
        self.support.keep(row, second != 0)
        self.free.keep(partner, 0 < abs(first) < self.caps[partner])
        self.free.keep(row, 0 < abs(second) < self.caps[row])
        if self.uses_weights:
            self.values.add_to_weights(partner, change1)
            self.values.add_to_weights(row, change2)
        self.errors[partner] += change1 * k11 + change2 * k12
        self.errors[row] += change1 * k12 + change2 * k22
        self.least, self.most = BARRED, -BARRED
        other: cython.int = self.free.first
        gain: cython.double
        while other >= 0:
            if other != partner and other != row:
                gain = change1 * self.values.between(partner, other)
                self.errors[other] += gain + change2 * self.values.between(row, other)
            self._compete(other)
            other = self.free.after[other]
        self._compete(partner)
        self._compete(row)

    def _compete(self, row: cython.int) -> cython.void:
        if self._rising(row) < self.least:
            self.least, self.riser = self._rising(row), row
        if self._falling(row) > self.most:
            self.most, self.faller = self._falling(row), row


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _snapped(beta: cython.double, end: cython.double) -> cython.double:
    """0 or `end`, if `beta` is very near it or beyond."""
    if beta / end > 1 - SNAP:
        return end
    return 0 if beta / end <= SNAP else beta
