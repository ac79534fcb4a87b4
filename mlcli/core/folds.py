"""Dividing rows into folds and parts. Without groups or an order, the folds are WEKA's."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from mlcli.core.arrays import Floats, Ints, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.core.random_kernel import Random, group_by_class

Fold = tuple[Ints, Ints]
"""Training rows and test rows."""

_MOST_STRATA = 20


def shuffled(count: int, random: Random) -> Ints:
    rows = np.arange(count, dtype=np.int32)
    random.shuffle(rows)
    return rows


def _grouped_by_class(labels: Floats, rows: Ints) -> Ints:
    rows = rows.copy()
    group_by_class(rows, np.nan_to_num(labels[rows], nan=-1).astype(np.int32))
    return rows


def _strata(data: Dataset) -> Floats | None:
    """A number per class. A few repeated numbers count as labels, as they may be read so."""
    if data.class_index is None or data.has_nominal_class:
        return None if data.class_index is None else data.target
    known = ~np.isnan(data.target)
    for some in (data.target[known][:1000], data.target[known]):
        if len(levels := np.unique(some, return_counts=True)[0]) > _MOST_STRATA:
            return None
    few = 2 * len(levels) <= known.sum()
    return np.where(known, np.searchsorted(levels, data.target), np.nan) if few else None


def deal(data: Dataset, rows: Ints, count: int) -> list[Ints]:
    """Divide `rows`, taken in the order given, into `count` stratified test folds."""
    if not data.has_nominal_class:
        return np.array_split(rows, count)
    rows = _grouped_by_class(data.target, rows)
    return [np.ascontiguousarray(rows[fold::count]) for fold in range(count)]


def held_out_folds(data: Dataset, count: int, random: Random) -> list[Ints]:
    """The test rows of each fold: stratified, and with each group in one fold.

    With an order they are blocks of time, of which only the last may be held out from the rest.
    """
    if count < 2:
        raise UsageError("cross-validation needs at least 2 folds")
    if count > len(data):
        raise data.error(f"{count} folds need at least {count} rows, but there are {len(data)}")
    if data.order is not None:
        return parts(data, [1.0] * count, 0)
    if data.groups is None:
        return deal(data, shuffled(len(data), random), count)
    return _pack_groups(data, [1.0] * count, random)


def folds(data: Dataset, count: int, seed: int) -> Iterator[Fold]:
    """The training rows and the test rows of each of `count` folds."""
    if data.order is not None:
        yield from _forward_folds(data, count)
        return
    random = Random(seed)
    tests = held_out_folds(data, count, random)
    everything = np.concatenate(tests)
    start = 0
    for test in tests:
        train = np.concatenate([everything[:start], everything[start + len(test) :]])
        random.shuffle(train)
        start += len(test)
        yield train, test


def _forward_folds(data: Dataset, count: int) -> Iterator[Fold]:
    """Cut time into `count + 1` blocks, and test each but the first after all those before it."""
    size = len(data) // (count + 1)
    blocks = _cut_in_time(data, (len(data) - size * np.arange(count, 0, -1)).tolist())
    for tested in range(1, len(blocks)):
        yield np.concatenate(blocks[:tested]), blocks[tested]


def _cut_in_time(data: Dataset, cuts: Sequence[int]) -> list[Ints]:
    """The rows by time, in blocks. Each cut moves to the nearest place where the time changes."""
    assert data.order is not None
    rows = np.argsort(data.order, kind="stable").astype(np.int32)
    times = data.order[rows]
    changes = row_numbers(times[1:] != times[:-1]) + 1
    if len(changes) < len(cuts):
        raise data.error(
            f"{len(cuts) + 1} blocks of time need as many different times, "
            f"but there are {group_count(data)}"
        )
    nearest = np.searchsorted((changes[1:] + changes[:-1]) / 2, cuts)
    # No two cuts may fall together, so each must leave room for those before and after it.
    before = np.arange(len(cuts))
    room = np.maximum.accumulate(nearest - before).clip(0, len(changes) - len(cuts))
    return np.split(rows, changes[room + before])


def parse_ratios(ratios: str | Sequence[float]) -> list[float]:
    """Read `50/25/25` (train, validation, test) or `70/30` (train, test)."""
    try:
        shares = [
            float(part) for part in (ratios.split("/") if isinstance(ratios, str) else ratios)
        ]
    except ValueError:
        shares = []
    if len(shares) not in (2, 3) or not all(0 < share < 1e300 for share in shares):
        raise UsageError(f"write {ratios!r} as two or three positive numbers: 70/30 or 50/25/25")
    return shares


def parts(data: Dataset, ratios: Sequence[float], seed: int) -> list[Ints]:
    """Shuffled, stratified parts whose sizes follow `ratios`. Each row is in exactly one.

    With an order, the parts follow each other in time instead.
    """
    random = Random(seed)
    ends = np.floor(np.cumsum([0, *ratios]) / sum(ratios) * len(data) + 0.5).astype(int)
    if data.order is not None:
        return _cut_in_time(data, ends[1:-1].tolist())
    if data.groups is not None:
        return _pack_groups(data, ratios, random)
    sizes = np.diff(ends)
    if not sizes.all():
        raise data.error(f"{len(data)} rows are too few to give every part of the split one")
    rows = shuffled(len(data), random)
    if (strata := _strata(data)) is None:
        return [rows[start:end] for start, end in pairwise(ends)]
    # Each part takes evenly spaced rows from the list grouped by class.
    places = np.concatenate([(np.arange(size) + 0.5) / size for size in sizes])
    part_of_row = np.empty(len(data), np.int32)
    part_of_place = np.repeat(np.arange(len(sizes)), sizes)
    part_of_row[_grouped_by_class(strata, rows)] = part_of_place[np.argsort(places, kind="stable")]
    return [rows[part_of_row[rows] == part] for part in range(len(sizes))]


def group_numbers(data: Dataset) -> Ints:
    """Number the groups from 0. A row with no group is a group of its own."""
    if data.groups is None:
        return np.arange(len(data), dtype=np.int32)
    return np.unique(data.groups, return_inverse=True, equal_nan=False)[1].astype(np.int32)


def group_count(data: Dataset) -> int:
    """Into how many parts the rows can be divided, since a group or a time stays in one."""
    if data.order is not None:
        return len(np.unique(data.order, return_counts=True)[0])
    return int(group_numbers(data).max(initial=-1)) + 1


def most_folds(data: Dataset) -> int:
    """The most folds that the rows allow. With an order, the earliest rows cannot be tested."""
    return group_count(data) - (data.order is not None)


def _pack_groups(data: Dataset, ratios: Sequence[float], random: Random) -> list[Ints]:
    """Give each group, class by class and in random order, to the part that is least full."""
    group_of_row = group_numbers(data)
    sizes = np.bincount(group_of_row)
    if len(sizes) < len(ratios):
        raise data.error(f"{len(ratios)} parts need as many groups, but there are {len(sizes)}")
    labels = np.zeros(len(sizes))
    if (strata := _strata(data)) is not None:
        labels[group_of_row] = strata
    # A group that would overfill the smallest part goes first, while there is room for it.
    bulk = np.where(sizes * sum(ratios) > len(data) * min(ratios), sizes, 0)
    order = shuffled(len(sizes), random)
    order = order[np.lexsort((labels[order], -bulk[order]))]
    part_of_group = np.empty(len(sizes), np.int32)
    fullness = sorted((0.0, -ratio, part) for part, ratio in enumerate(ratios))
    for group, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        full, tie_break, part = fullness[0]
        heapq.heapreplace(fullness, (full + size / ratios[part], tie_break, part))
        part_of_group[group] = part
    rows = shuffled(len(data), random)
    part_of_row = part_of_group[group_of_row[rows]]
    return [rows[row_numbers(part_of_row == part)] for part in range(len(ratios))]
