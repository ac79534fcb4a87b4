"""The filters that shift and stretch numbers."""

import math
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.filter import Transform
from mlcli.core.options import compat_option, option
from mlcli.core.rounding import safe_unit, units_near, varies
from mlcli.filters.columns import (
    NUMBERS,
    ColumnFilter,
    in_block,
    known_values,
    replace_columns,
    stored_columns,
    with_block_values,
)

Terms = tuple[float, float, float, float]
_ALWAYS_ZERO: Terms = (0, 1, 0, 0)
LARGEST = float(np.finfo(np.float64).max)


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
            _rescale(column, self.terms[dense[k]], out[0])

        keeps_zero = _rescale(np.zeros(len(old)), self.terms.T, np.empty(len(old))) == 0
        # A word stays one only while a text without it has 0, and no text has less.
        words = keeps_zero & (self.terms[:, 3] >= 0) & np.array([a.is_word for a in old], bool)
        sparse = in_block(data, self.columns) & keeps_zero & (words == [a.is_word for a in old])
        if sparse.any():
            terms = np.tile(np.array([[1.0], [0], [1], [1], [0]]), len(data.attributes))
            terms[:, self.columns[sparse]] = self.terms[sparse].T
            data = with_block_values(data, lambda at, x: _rescale(x, (t[at] for t in terms), x + 0))
        dense = np.flatnonzero(~sparse)
        new = [[Attribute(old[k].name, is_word=bool(words[k]))] for k in dense]
        return replace_columns(data, self.columns[dense], new, fill)


def _rescale(values: Floats, terms: Iterable[Any], out: Floats) -> Floats:
    term = iter(terms)
    with np.errstate(over="ignore"):
        np.divide(values, next(term), out=out)
        out -= next(term)
        out /= next(term)
        np.clip(out, -LARGEST, LARGEST, out=out)
        out *= next(term)
        out += next(term)
    return np.clip(out, -LARGEST, LARGEST, out=out)


@dataclass(frozen=True)
class _Rescale(ColumnFilter):
    transform = Rescaling
    types = NUMBERS

    compat: str = compat_option("stretches a column that varies only by rounding")

    def fit(self, data: Dataset) -> Rescaling:
        columns = self.chosen(data)
        terms = np.empty((len(columns), 5))
        done = self._fill_sparse(data, columns, terms)
        for k in np.flatnonzero(~done).tolist():
            line, (values, weights) = terms[k], known_values(data, columns[k])
            unit = safe_unit(values)
            low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
            if low == high:
                line[:] = 1, *self._constant_terms(float(low))
            elif varies(low, high) or self.compat == "weka":
                line[:] = unit, *self._terms(values / unit, weights, unit)
            else:
                # Even centring would leave the rounding errors, which then look like real values.
                line[:] = 1, *_ALWAYS_ZERO
        return Rescaling(np.array(columns, np.int32), terms)

    def _fill_sparse(self, data: Dataset, columns: list[int], terms: Floats) -> Bools:
        """Fill in the `terms` of sparse columns all at once, and say which were."""
        return np.zeros(len(columns), np.bool_)

    @abstractmethod
    def _terms(self, values: Floats, weights: Floats, unit: float) -> Terms:
        """Centre, spread, scale and offset, for values that have been divided by `unit`."""

    @abstractmethod
    def _constant_terms(self, value: float) -> Terms: ...


@dataclass(frozen=True)
class Normalize(_Rescale):
    name = "normalize"
    purpose = "Scale numbers so that the training rows run from 0 to 1."
    keeps_sparse = True

    scale: float = option(1.0, "The length of the new range")
    offset: float = option(0.0, "The start of the new range")

    def _fill_sparse(self, data: Dataset, columns: list[int], terms: Floats) -> Bools:
        if data.sparse is None:
            return in_block(data, columns)
        extremes = data.sparse.block.extremes(data.cell_rows()[data.weights > 0])
        low, high = (np.nan_to_num(each[columns]) for each in extremes)
        unit = units_near(np.maximum(-low, high))
        terms[:, :3] = np.column_stack([unit, low / unit, high / unit - low / unit])
        terms[:, 3:] = self.scale, self.offset
        terms[~(low < high if self.compat == "weka" else varies(low, high))] = 1, *_ALWAYS_ZERO
        return in_block(data, columns)

    def _terms(self, values: Floats, weights: Floats, unit: float) -> Terms:
        return values.min(), values.max() - values.min(), self.scale, self.offset

    def _constant_terms(self, value: float) -> Terms:
        return _ALWAYS_ZERO


@dataclass(frozen=True)
class Standardize(_Rescale):
    name = "standardize"
    purpose = "Give numbers a mean of 0 and a standard deviation of 1."

    divide: bool = option(True, "Divide by the standard deviation; otherwise only centre")

    def _terms(self, values: Floats, weights: Floats, unit: float) -> Terms:
        total = weights.sum()
        mean = (values * weights).sum() / total
        if not self.divide:
            return mean, 1, unit, 0
        # Weights that are shares, not counts, leave no room for the sample correction.
        variance = ((values - mean) ** 2 * weights).sum() / (total - 1 if total > 1 else total)
        return mean, math.sqrt(variance) or 1, 1, 0

    def _constant_terms(self, value: float) -> Terms:
        return value, 1, 1, 0
