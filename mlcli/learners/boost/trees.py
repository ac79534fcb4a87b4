"""Many small trees in a few flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints, Longs, are_offsets, offsets
from mlcli.core.errors import require
from mlcli.learners.boost.binning import Bins

MOST_LEAVES = 256
_LARGEST_VALUE = 1e100


@dataclass(frozen=True, eq=False)
class Trees:
    """Tree t is the list of splits from `first[t]` up to `first[t + 1]`, in the order grown.

    All rows start in leaf 0. A tree's k-th split moves some rows of its `leaf` to the right, into
    leaf k: those whose bin in a numeric `column` is above `cut`, with the missing ones if
    `missing_right`; or those whose bin in a nominal one has its bit set in `subset`. `gain` is
    what the split gained, and `right_share` the part of the hessian that it moved. Tree t's
    leaves have their values in `value`, from `first[t] + t` on.
    """

    first: Longs
    leaf: Ints
    column: Ints
    cut: Ints
    missing_right: Bools
    subset: Ints
    gain: Floats
    right_share: Floats
    value: Floats

    @staticmethod
    def room(trees: int, leaves: int, bins: Bins) -> "Trees":
        """Arrays into which so many trees can be grown."""
        splits = trees * (leaves - 1)
        leaf, column, cut = np.zeros((3, splits), np.int32)
        return Trees(
            np.zeros(trees + 1, np.int64),
            leaf,
            column,
            cut,
            np.zeros(splits, np.bool_),
            np.zeros((splits, bins.subset_words), np.int32),
            np.zeros(splits),
            np.zeros(splits),
            np.zeros(splits + trees),
        )

    @staticmethod
    def joined(runs: Sequence["Trees"]) -> "Trees":
        first = offsets(np.concatenate([np.diff(run.first) for run in runs]))
        others = (field.name for field in fields(Trees)[1:])
        return Trees(first, *(np.concatenate([vars(run)[name] for run in runs]) for name in others))

    def __len__(self) -> int:
        return len(self.first) - 1

    def head(self, count: int) -> "Trees":
        """A copy of the first `count` trees."""
        splits = self.first[count]
        ends = {"first": count + 1, "value": splits + count}
        return Trees(
            *(array[: ends.get(name, splits)].copy() for name, array in vars(self).items())
        )

    def with_used(self, bins: Bins) -> tuple["Trees", Bins]:
        """The same trees, with only the columns that they test."""
        is_used = np.bincount(self.column, minlength=len(bins)) > 0
        used = bins.select(np.flatnonzero(is_used))
        column = (np.cumsum(is_used) - 1).astype(np.int32)[self.column]
        return replace(self, column=column, subset=self.subset[:, : used.subset_words].copy()), used

    def check(self, bins: Bins) -> None:
        first, splits = self.first, self.leaf.size
        by_split = (
            self.leaf,
            self.column,
            self.cut,
            self.missing_right,
            self.gain,
            self.right_share,
        )
        require(
            are_offsets(first, splits)
            and (np.diff(first) < MOST_LEAVES).all()
            and all(array.shape == (splits,) for array in by_split)
            and self.subset.shape == (splits, bins.subset_words)
            and self.value.shape == (splits + len(self),),
            "the trees' arrays have the wrong shapes",
        )
        leaves_before = np.arange(1, splits + 1) - np.repeat(first[:-1], np.diff(first))
        require(
            ((self.leaf >= 0) & (self.leaf < leaves_before)).all()
            and ((self.column >= 0) & (self.column < len(bins))).all()
            and ((self.cut >= 0) & (self.cut <= np.diff(bins.first_mark)[self.column])).all(),
            "a tree refers to a leaf, attribute or bin that is not there",
        )
        require(
            (np.abs(self.value) < _LARGEST_VALUE).all()
            and ((self.gain >= 0) & (self.gain < _LARGEST_VALUE)).all()
            and ((self.right_share >= 0) & (self.right_share <= 1)).all(),
            "a tree holds impossible numbers",
        )
