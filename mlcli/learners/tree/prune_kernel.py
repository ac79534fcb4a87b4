"""C4.5's pessimistic estimate of a leaf's errors."""

# mypy: disable-error-code="valid-type, no-any-return"
import cython
from cython.cimports.libc.math import exp, log, sqrt

EPSILON = cython.declare(cython.double, 1e-6)


class Pessimist:
    def __init__(self, confidence: float, z: float) -> None:
        self.confidence, self.z = confidence, z

    def errors(self, n: float, errors: float) -> float:
        """The upper confidence limit on the errors of a leaf."""
        if n < EPSILON:
            return 0
        if errors >= 1:
            return errors + self._extra_errors(n, errors)
        none: cython.double = n * (1 - exp(log(self.confidence) / n))
        return errors + none + errors * (self._extra_errors(n, 1) - none) if errors else none

    def _extra_errors(self, n: float, errors: float) -> float:
        if errors + 0.5 >= n:
            return max(n - errors, 0)
        z: cython.double = self.z
        rate: cython.double = (errors + 0.5) / n
        width: cython.double = z * sqrt(rate / n - rate * rate / n + z * z / (4 * n * n))
        return n * (rate + z * z / (2 * n) + width) / (1 + z * z / n) - errors
