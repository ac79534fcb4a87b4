"""What a data set holds, and what in it would mislead a learner."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Longs
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.hashes import row_hashes
from mlcli.core.prose import are_phrases
from mlcli.core.threads import blocks, parallel_map
from mlcli.evaluate.identifiers import is_id_name
from mlcli.evaluate.spoilers import FEWEST_ROWS, ClassColumn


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
    id_like: bool = False
    gives_class_away: bool = False


@dataclass(frozen=True)
class Description:
    """`duplicates` repeat an earlier row; `conflicts` repeat one but for the class."""

    data: Dataset
    columns: list[ColumnSummary]
    duplicates: int
    conflicts: int


def describe(data: Dataset) -> Description:
    target = ClassColumn(data)
    found = _rare_summaries(data) if data.sparse else {}
    indices = [index for index in range(len(data.attributes)) if index not in found]
    pieces = blocks(len(indices), max(1, 200_000 // max(len(data), 1)))
    for piece in parallel_map(lambda part: {i: _summary(target, i) for i in indices[part]}, pieces):
        found |= piece
    return Description(data, [found[index] for index in range(len(found))], *_repeats(data))


def _rare_summaries(data: Dataset) -> dict[int, ColumnSummary]:
    """All at once, the sparse columns with so few cells that they are no IDs and no giveaways."""
    assert data.sparse is not None
    block, rows = data.sparse.block.take(data.shared_rows), len(data)
    with np.errstate(all="ignore"):
        moments, (low, high) = block.moments(data.weights), block.extremes()
        freedom, means = moments.weights[:, 0] - 1, moments.means[:, 0]
        deviations = np.sqrt(moments.squares[:, 0] / freedom)
    gaps = np.isnan(block.values)
    missing = np.bincount(block.indices[gaps], minlength=block.width)
    levels = np.unique(block.indices[~gaps] + 1j * block.values[~gaps]).real.astype(np.intp)
    distinct = 1 + np.bincount(levels, minlength=block.width)
    rare = data.sparse.in_block & (100 * block.stored_per_column() < rows) & np.isfinite(deviations)
    figures = (each[rare].tolist() for each in (missing, distinct, low, high, means, deviations))
    return {
        index: ColumnSummary(data.attributes[index], gone, n, None, Spread(*spread), n == 1)
        for index, gone, n, *spread in zip(np.flatnonzero(rare).tolist(), *figures, strict=True)
    }


def _summary(target: ClassColumn, index: int) -> ColumnSummary:
    data = target.data
    attribute, column = data.attributes[index], data.column(index)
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
    is_feature = index != data.class_index and len(values) >= FEWEST_ROWS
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
        is_text = attribute.type == "string" and are_phrases(attribute.values)
        return len(levels) >= 0.9 * len(values) and not is_text
    if attribute.type == "date" or len(levels) < len(values) or (levels != np.rint(levels)).any():
        return False
    counts_rows = float(levels[-1]) - float(levels[0]) < 1.1 * len(levels)
    return counts_rows or is_id_name(attribute.name)


def _repeats(data: Dataset) -> tuple[int, int]:
    """Rows are compared by a 64-bit hash, so a million of them collide once in 36 million runs."""

    def repeated(hashes: Longs) -> int:
        ordered = np.sort(hashes)
        return int(np.count_nonzero(ordered[1:] == ordered[:-1]))

    whole = repeated(row_hashes(data))
    if data.class_index is None or not data.feature_indices:
        return whole, 0
    return whole, repeated(row_hashes(data, data.feature_indices)) - whole
