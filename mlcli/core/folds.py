"""Dividing rows into folds and parts. Without groups, the folds are WEKA's."""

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


def shuffled(count: int, random: Random) -> Ints:
    rows = np.arange(count, dtype=np.int32)
    random.shuffle(rows)
    return rows


def _grouped_by_class(data: Dataset, rows: Ints) -> Ints:
    rows = rows.copy()
    group_by_class(rows, np.nan_to_num(data.target[rows], nan=-1).astype(np.int32))
    return rows


def _has_labels(data: Dataset) -> bool:
    return data.class_index is not None and data.class_attribute.is_nominal


def deal(data: Dataset, rows: Ints, count: int) -> list[Ints]:
    """Divide `rows`, taken in the order given, into `count` stratified test folds."""
    if not _has_labels(data):
        return np.array_split(rows, count)
    rows = _grouped_by_class(data, rows)
    return [np.ascontiguousarray(rows[fold::count]) for fold in range(count)]


def folds(data: Dataset, count: int, seed: int, groups: Floats | None = None) -> Iterator[Fold]:
    """Stratified folds. Rows with the same value in `groups` stay together."""
    if count < 2:
        raise UsageError("cross-validation needs at least 2 folds")
    if count > len(data):
        raise data.error(f"{count} folds need at least {count} rows, but there are {len(data)}")
    random = Random(seed)
    if groups is None:
        tests = deal(data, shuffled(len(data), random), count)
    else:
        tests = _pack_groups(data, groups, [1.0] * count, random)
    everything = np.concatenate(tests)
    start = 0
    for test in tests:
        train = np.concatenate([everything[:start], everything[start + len(test) :]])
        random.shuffle(train)
        start += len(test)
        yield train, test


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


def parts(
    data: Dataset, ratios: Sequence[float], seed: int, groups: Floats | None = None
) -> list[Ints]:
    """Shuffled, stratified parts whose sizes follow `ratios`. Each row is in exactly one."""
    random = Random(seed)
    if groups is not None:
        return _pack_groups(data, groups, ratios, random)
    ends = np.floor(np.cumsum([0, *ratios]) / sum(ratios) * len(data) + 0.5).astype(int)
    sizes = np.diff(ends)
    if not sizes.all():
        raise data.error(f"{len(data)} rows are too few to give every part of the split one")
    rows = shuffled(len(data), random)
    if not _has_labels(data):
        return [rows[start:end] for start, end in pairwise(ends)]
    # Each part takes evenly spaced rows from the list grouped by class.
    places = np.concatenate([(np.arange(size) + 0.5) / size for size in sizes])
    part_of_row = np.empty(len(data), np.int32)
    part_of_place = np.repeat(np.arange(len(sizes)), sizes)
    part_of_row[_grouped_by_class(data, rows)] = part_of_place[np.argsort(places, kind="stable")]
    return [rows[part_of_row[rows] == part] for part in range(len(sizes))]


def group_numbers(groups: Floats) -> Ints:
    """Number the groups from 0. A row with no group is a group of its own."""
    return np.unique(groups, return_inverse=True, equal_nan=False)[1].astype(np.int32)


def _pack_groups(
    data: Dataset, groups: Floats, ratios: Sequence[float], random: Random
) -> list[Ints]:
    """Give each group, class by class and large ones first, to the part that is least full."""
    group_of_row = group_numbers(groups)
    sizes = np.bincount(group_of_row)
    if len(sizes) < len(ratios):
        raise data.error(f"{len(ratios)} parts need as many groups, but there are {len(sizes)}")
    labels = np.zeros(len(sizes))
    if _has_labels(data):
        labels[group_of_row] = data.target
    order = shuffled(len(sizes), random)
    order = order[np.lexsort((-sizes[order], labels[order]))]
    part_of_group = np.empty(len(sizes), np.int32)
    fullness = sorted((0.0, -ratio, part) for part, ratio in enumerate(ratios))
    for group, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        full, tie_break, part = fullness[0]
        heapq.heapreplace(fullness, (full + size / ratios[part], tie_break, part))
        part_of_group[group] = part
    rows = shuffled(len(data), random)
    part_of_row = part_of_group[group_of_row[rows]]
    return [rows[row_numbers(part_of_row == part)] for part in range(len(ratios))]
