"""What a data set holds, and what in it would mislead a learner."""

import re
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Longs
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.threads import blocks, parallel_map

_FEWEST_ROWS = 10
"""Below this, any column may look like an identifier or give the class away by chance."""
_MOST_CODES = 100
_LARGEST_TABLE = 1 << 22
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|no|nr|key|index|row)$)|[a-z](Id|ID)$")


@dataclass(frozen=True)
class Spread:
    minimum: float
    maximum: float
    mean: float
    deviation: float | None


@dataclass(frozen=True)
class ColumnSummary:
    """`counts` has the rows of each label or text; `spread` is for numbers and dates."""

    attribute: Attribute
    missing: int
    distinct: int
    counts: Longs | None
    spread: Spread | None
    constant: bool
    id_like: bool
    gives_class_away: bool


@dataclass(frozen=True)
class Description:
    """`duplicates` repeat an earlier row; `conflicts` repeat one but for the class."""

    data: Dataset
    columns: list[ColumnSummary]
    duplicates: int
    conflicts: int


def describe(data: Dataset) -> Description:
    target = _Target(data)
    pieces = blocks(len(data.attributes), max(1, 200_000 // max(len(data), 1)))
    indices = range(len(data.attributes))
    summaries = parallel_map(lambda piece: [_summary(target, i) for i in indices[piece]], pieces)
    return Description(data, [each for piece in summaries for each in piece], *_repeats(data))


def _summary(target: "_Target", index: int) -> ColumnSummary:
    data = target.data
    attribute, column = data.attributes[index], data.cells[index]
    known = ~np.isnan(column)
    values, weights = (
        (column, data.weights) if known.all() else (column[known], data.weights[known])
    )
    counts = spread = None
    if attribute.is_number:
        ordered = np.sort(values)
        levels = ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]]
        spread = _spread(values, weights, levels) if len(values) else None
    else:
        counts = np.bincount(values.astype(np.intp), minlength=len(attribute.values))
        levels = np.flatnonzero(counts).astype(np.float64)
    is_feature = index != data.class_index and len(values) >= _FEWEST_ROWS
    return ColumnSummary(
        attribute,
        missing=len(column) - len(values),
        distinct=len(levels),
        counts=counts,
        spread=spread,
        constant=len(levels) <= 1 < len(data),
        id_like=is_feature and _is_id_like(attribute, values, levels),
        gives_class_away=is_feature and target.follows_from(attribute, column, levels),
    )


def _scale(levels: Floats) -> float:
    """A power of two to divide by, exactly, so that squares cannot overflow."""
    return float(np.ldexp(1.0, np.frexp(max(abs(levels[0]), abs(levels[-1])))[1] - 1))


def _spread(values: Floats, weights: Floats, levels: Floats) -> Spread:
    """Weights count as repeated rows, as they do in WEKA."""
    scale, heaviest = _scale(levels), float(weights.max())
    shares = weights if heaviest == 1 else weights / heaviest if heaviest else weights + 1
    total = float(shares.sum())
    gaps = values / scale
    mean = float(np.einsum("i,i", gaps, shares)) / total if len(levels) > 1 else float(gaps[0])
    gaps -= mean
    freedom = total - 1 / heaviest if heaviest else 0
    variance = float(np.einsum("i,i,i", gaps, gaps, shares)) / freedom if freedom > 0 else None
    deviation = None if variance is None else variance**0.5 * scale
    return Spread(float(levels[0]), float(levels[-1]), mean * scale, deviation)


def _is_id_like(attribute: Attribute, values: Floats, levels: Floats) -> bool:
    if not attribute.is_number:
        return len(levels) >= 0.9 * len(values)
    if attribute.type == "date" or len(levels) < len(values) or (levels != np.rint(levels)).any():
        return False
    counts_rows = float(levels[-1]) - float(levels[0]) < 1.1 * len(levels)
    return counts_rows or _ID_NAME.search(attribute.name) is not None


class _Target:
    """The class of the labelled rows."""

    def __init__(self, data: Dataset) -> None:
        self.data = data
        cells = np.empty(0) if data.class_index is None else data.target
        known = ~np.isnan(cells)
        self.rows = slice(None) if known.all() else known
        self.cells = cells[self.rows]
        self.varies = len(self.cells) >= _FEWEST_ROWS and self.cells.min() < self.cells.max()
        if self.varies and data.task == "classification":
            self.labels = self.cells.astype(np.intp)
            self.sizes = np.bincount(self.labels)

    def follows_from(self, attribute: Attribute, column: Floats, levels: Floats) -> bool:
        if not self.varies:
            return False
        column = column[self.rows]
        if self.data.task == "regression":
            return attribute.is_number and self._is_linear_in(column)
        if 2 * np.count_nonzero(self.sizes) > len(column):
            return False
        if attribute.is_number and self._has_separate_ranges(column):
            return True
        if 4 * len(levels) > len(column):
            return False
        if not attribute.is_number:
            return self._is_looked_up(np.fmin(column, len(attribute.values)).astype(np.intp))
        return len(levels) <= _MOST_CODES and self._is_looked_up(np.searchsorted(levels, column))

    def _is_linear_in(self, column: Floats) -> bool:
        known = ~np.isnan(column)
        if known.sum() < 0.9 * len(column):
            return False
        with np.errstate(all="ignore"):
            return bool(abs(np.corrcoef(column[known], self.cells[known])[0, 1]) >= 0.9999)

    def _has_separate_ranges(self, column: Floats) -> bool:
        # An overlap among some rows is an overlap among all, and nearly every column has one.
        for rows in (slice(None, None, max(1, len(column) // 2000)), slice(None)):
            low, high = np.full((2, len(self.sizes)), np.nan)
            np.fmin.at(low, self.labels[rows], column[rows])
            np.fmax.at(high, self.labels[rows], column[rows])
            order = np.argsort(low)
            if (high[order][:-1] >= low[order][1:]).any():
                return False
        return bool(np.isnan(column).mean() <= 0.01)

    def _is_looked_up(self, codes: Longs) -> bool:
        """Does each value's commonest class get nearly every row right? Missing is a value too."""
        values, classes = int(codes.max()) + 1, len(self.sizes)
        if values * classes > _LARGEST_TABLE:
            return False
        table = np.bincount(codes * classes + self.labels, minlength=values * classes)
        wrong = len(codes) - table.reshape(values, classes).max(axis=1).sum()
        return bool(wrong <= 0.02 * (len(codes) - self.sizes.max()))


def _repeats(data: Dataset) -> tuple[int, int]:
    """Rows are compared by a 64-bit hash, so a million of them collide once in 36 million runs."""
    features = data.feature_indices

    def hashes(rows: slice) -> Longs:
        code = np.zeros(rows.stop - rows.start, np.uint64)
        for index in features:
            _mix(code, data.cells[index, rows])
        without_class = code.copy()
        if data.class_index is not None:
            _mix(code, data.cells[data.class_index, rows])
        return np.stack([code, without_class]).view(np.int64)

    if not len(data):
        return 0, 0
    ordered = np.sort(np.hstack(parallel_map(hashes, blocks(len(data), 50_000))))
    whole, without_class = np.count_nonzero(ordered[:, 1:] == ordered[:, :-1], axis=1).tolist()
    return whole, without_class - whole if features else 0


def _mix(code: np.ndarray[tuple[int], np.dtype[np.uint64]], cells: Floats) -> None:
    # Adding zero makes -0 the same as 0; fmin gives every NaN the same bits.
    code ^= np.fmin(cells + 0.0, np.inf).view(np.uint64)
    for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        code ^= code >> np.uint64(32)
        code *= np.uint64(factor)
