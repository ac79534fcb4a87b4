"""What makes a held-out figure look better than it is: a giveaway column, and copied rows."""

import numpy as np

from mlcli.core.arrays import Bools, Floats, Longs, row_numbers
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import listing, note
from mlcli.core.hashes import row_hashes

FEWEST_ROWS = 10
"""Below this, any column may look like an identifier or give the class away by chance."""
_MOST_CODES = 100
_LARGEST_TABLE = 1 << 22
_MOST_ATTRIBUTES = 1000
_SAMPLE_ROWS = 2000
_MANY_COPIES = 0.08
_FEW_PAIRS = 0.05


def note_spoilers(data: Dataset, *, divided: bool) -> None:
    """Copied rows matter only where the rows are `divided` between training and testing."""
    if len(data.attributes) > _MOST_ATTRIBUTES:
        return
    source = data.source or data.name
    giveaways = _giveaways(data) if data.feature_indices[1:] else []
    if names := [repr(data.attributes[index].name) for index in giveaways]:
        note(
            f"{source}: {listing(names, 4)} alone gives the class away; "
            "if that is not known when predicting, leave it out with --ignore"
        )
    if divided and (copies := _copied_rows(data)):
        note(
            f"{source}: {copies} of the {len(data)} rows are duplicates, so held-out rows have "
            "copies in training and their error is too low; remove them, or use --group"
        )


def _giveaways(data: Dataset) -> list[int]:
    """A sample of the rows rules out nearly every column."""
    suspects = [i for i in data.feature_indices if data.attributes[i].type != "string"]
    step = 1 + len(data) // _SAMPLE_ROWS
    for every in dict.fromkeys([step, 1]):
        some = data.take(np.arange(0, len(data), every, dtype=np.int32)) if every > 1 else data
        target = ClassColumn(some) if suspects else None
        if target and (target.varies or every == 1):
            suspects = [index for index in suspects if _gives_away(target, index)]
    return suspects


def _gives_away(target: "ClassColumn", index: int) -> bool:
    column = target.data.column(index)
    known = column[~np.isnan(column)]
    levels = np.unique(known, return_counts=True)[0]
    attribute = target.data.attributes[index]
    return len(known) >= FEWEST_ROWS and target.follows_from(attribute, column, levels)


def _copied_rows(data: Dataset) -> int:
    """How many rows repeat an earlier one of another group; 0 unless many are evidently copies.

    In coarse data rows repeat by chance, but then they also nearly repeat. Copies stand alone.
    """
    hashes, rows = row_hashes(data), np.arange(len(data), dtype=np.int32)
    if (together := data.groups if data.order is None else data.order) is not None:
        pairs = hashes ^ np.nan_to_num(together, nan=-1).view(np.int64)
        rows = np.unique(pairs, return_index=True)[1].astype(np.int32)
    ordered = np.sort(hashes[rows])
    copies = int(np.count_nonzero(ordered[1:] == ordered[:-1]))
    if copies < max(FEWEST_ROWS / 2, _MANY_COPIES * len(data)):
        return 0
    # A sample by hash keeps equal rows together.
    rows = rows[row_numbers(hashes[rows] <= ordered[: 10 * _SAMPLE_ROWS][-1])]
    _, firsts, counts = np.unique(hashes[rows], return_index=True, return_counts=True)
    alone = _stand_alone(data.take(rows[firsts]))
    return copies if (counts[alone] - 1).sum() >= _MANY_COPIES / 2 * len(rows) else 0


def _stand_alone(distinct: Dataset) -> Bools:
    """The rows that differ from every other in two attributes or more; none if data is coarse."""
    by_column = [row_hashes(distinct, [index]) for index in range(len(distinct.attributes))]
    factors = 2 * np.arange(len(by_column)) + 1
    terms = np.array(by_column) * factors[:, None] ** 3
    total, alone, coincidence = terms.sum(axis=0), np.ones(len(distinct), bool), 1.0
    for attribute, term in zip(distinct.attributes, terms, strict=True):
        counts = np.unique(term, return_counts=True)[1]
        coincidence *= (counts * (counts - 1)).sum() / len(distinct) ** 2
        if attribute.type != "string":
            _, rest, counts = np.unique(total - term, return_inverse=True, return_counts=True)
            alone &= counts[rest] == 1
    return alone & (coincidence * len(distinct) ** 2 < _FEW_PAIRS)


class ClassColumn:
    """The class of the labelled rows."""

    def __init__(self, data: Dataset) -> None:
        self.data = data
        cells = np.empty(0) if data.class_index is None else data.target
        known = ~np.isnan(cells)
        self.rows = slice(None) if known.all() else known
        self.cells = cells[self.rows]
        self.varies = len(self.cells) >= FEWEST_ROWS and self.cells.min() < self.cells.max()
        if self.varies and data.task == "classification":
            self.labels = self.cells.astype(np.intp)
            self.sizes = np.bincount(self.labels)

    def follows_from(self, attribute: Attribute, column: Floats, levels: Floats) -> bool:
        """Whether this column, whose distinct values are `levels`, all but gives the class."""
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
