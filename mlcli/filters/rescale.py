"""The filters that shift and stretch numbers."""

import math
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.filter import Transform
from mlcli.core.options import compat_option, option
from mlcli.core.rounding import varies
from mlcli.filters.columns import (
    NUMBERS,
    ColumnFilter,
    known_values,
    replace_columns,
    stored_columns,
)

Terms = tuple[float, float, float, float]
_ALWAYS_ZERO: Terms = (0, 1, 0, 0)
LARGEST = float(np.finfo(np.float64).max)


def safe_unit(values: Floats) -> float:
    """A power of two near the largest value. Dividing by it is exact, and prevents overflow."""
    return math.ldexp(0.5, math.frexp(float(np.abs(values).max(initial=0)))[1])


@dataclass(frozen=True, eq=False)
class Rescaling(Transform):
    """A line of `terms` makes a column's x into (x / unit - centre) / spread * scale + offset."""

    columns: Ints
    terms: Floats

    def apply(self, data: Dataset) -> Dataset:
        old = stored_columns(data, self.columns, NUMBERS)
        require(
            self.terms.shape == (len(old), 5)
            and np.isfinite(self.terms).all()
            and self.terms[:, [0, 2]].all(),
            "a filter's scales are damaged",
        )

        def fill(k: int, column: Floats, out: Floats) -> None:
            unit, centre, spread, scale, offset = self.terms[k]
            with np.errstate(over="ignore"):
                np.clip((column / unit - centre) / spread, -LARGEST, LARGEST, out=out[0])
                out *= scale
                out += offset
            np.clip(out, -LARGEST, LARGEST, out=out)

        return replace_columns(data, self.columns, [[Attribute(a.name)] for a in old], fill)


@dataclass(frozen=True)
class _Rescale(ColumnFilter):
    transform = Rescaling
    types = NUMBERS

    compat: str = compat_option("stretches a column that varies only by rounding")

    def fit(self, data: Dataset) -> Rescaling:
        columns = self.chosen(data)
        terms = np.empty((len(columns), 5))
        for line, index in zip(terms, columns, strict=True):
            values, weights = known_values(data, index)
            unit = safe_unit(values)
            low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
            if low == high:
                line[:] = 1, *self._constant_terms(float(low))
            elif varies(low, high) or self.compat == "weka":
                line[:] = unit, *self._terms(values / unit, weights)
            else:
                # Even centring would leave the rounding errors, which then look like real values.
                line[:] = 1, *_ALWAYS_ZERO
        return Rescaling(np.array(columns, np.int32), terms)

    @abstractmethod
    def _terms(self, values: Floats, weights: Floats) -> Terms:
        """Centre, spread, scale and offset."""

    @abstractmethod
    def _constant_terms(self, value: float) -> Terms: ...


@dataclass(frozen=True)
class Normalize(_Rescale):
    name = "normalize"
    purpose = "Scale numbers so that the training rows run from 0 to 1."

    scale: float = option(1.0, "The length of the new range")
    offset: float = option(0.0, "The start of the new range")

    def _terms(self, values: Floats, weights: Floats) -> Terms:
        return values.min(), values.max() - values.min(), self.scale, self.offset

    def _constant_terms(self, value: float) -> Terms:
        return _ALWAYS_ZERO


@dataclass(frozen=True)
class Standardize(_Rescale):
    name = "standardize"
    purpose = "Give numbers a mean of 0 and a standard deviation of 1."

    def _terms(self, values: Floats, weights: Floats) -> Terms:
        total = weights.sum()
        mean = (values * weights).sum() / total
        # Weights that are shares, not counts, leave no room for the sample correction.
        variance = ((values - mean) ** 2 * weights).sum() / (total - 1 if total > 1 else total)
        return mean, math.sqrt(variance) or 1, 1, 0

    def _constant_terms(self, value: float) -> Terms:
        return value, 1, 1, 0
