"""A model's numbers as text, with enough digits to tell apart what the model tells apart."""

import math
from collections.abc import Iterable

import numpy as np

from mlcli.core.attribute import Attribute
from mlcli.core.rounding import is_rounding

ESTIMATE_DIGITS = 6
CELL_DIGITS = 12
VISIBLE_SHARE = 0.01
"""The share of a spread that a printed number must be able to show."""
_ALL_DIGITS = 17
_CELL_DETAIL = 1e-3


def number_text(number: float, detail: float = math.inf, digits: int = ESTIMATE_DIGITS) -> str:
    """`digits` significant digits, if they show a change of `detail`; else two more than do."""
    if 0 < detail < abs(number) < math.inf:
        needed = math.floor(math.log10(abs(number))) - math.floor(math.log10(detail)) + 1
        digits = digits if needed <= digits else needed + 2
    if digits >= _ALL_DIGITS:
        return repr(float(number)).removesuffix(".0")
    return f"{number:.{digits}g}"


def cell_text(attribute: Attribute, cell: float, detail: float = math.inf) -> str:
    """A value or a threshold. It keeps its first decimals, and never poses as a round number."""
    if attribute.type != "numeric" or not math.isfinite(cell):
        return attribute.text(cell)
    if abs(cell) < 2**53:
        detail = min(detail, _CELL_DETAIL)
    from_round = abs(cell - float(f"{cell:.{ESTIMATE_DIGITS}g}"))
    if from_round and not is_rounding(from_round, cell):
        detail = min(detail, from_round)
    return number_text(cell, detail, CELL_DIGITS)


class Numbers:
    """Numbers that a model shows side by side, such as its leaves or its cuts in one attribute."""

    def __init__(self, attribute: Attribute, numbers: Iterable[float]) -> None:
        self._attribute = attribute
        distinct = np.unique(np.fromiter(numbers, float))
        distinct = distinct[np.isfinite(distinct)]
        with np.errstate(over="ignore"):
            gaps = np.diff(distinct)
            gaps[is_rounding(gaps, np.abs(distinct).max(initial=0))] = np.inf
            self._spread = float(gaps.sum(where=gaps < np.inf))
        nearest = np.minimum(np.append(np.inf, gaps), np.append(gaps, np.inf))
        self._gap_at = dict(zip(distinct.tolist(), nearest.tolist(), strict=False))

    def cell(self, number: float) -> str:
        """As `cell_text`, and unlike its neighbours."""
        return cell_text(self._attribute, number, self._gap_at.get(number, math.inf))

    def estimate(self, number: float) -> str:
        """A mean: six digits, or enough to show the spread of all and the gap to its neighbours."""
        if self._attribute.type != "numeric":
            return self._attribute.text(number)
        # A number that stands alone keeps its whole part.
        detail = self._spread * VISIBLE_SHARE or (1 if abs(number) < 2**53 else math.inf)
        return number_text(number, min(detail, self._gap_at.get(number, math.inf)))


def how_many(count: int, noun: str, plural: str = "") -> str:
    """Such as `1 row` or `2,000 rows`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
