"""Finding the leaf of each binned row, and adding its value to the row's score.

Rows do not walk down a tree. All start in leaf 0, and each split in turn moves some rows of one
leaf to a new leaf. That is a loop over bytes with no branches, which takes many rows at a step.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np

FEW_VALUES = cython.declare(cython.int, 16)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _move_range(
    reached: cython.uchar[::1],
    bins: cython.uchar[::1],
    old: cython.uchar,
    new: cython.uchar,
    low: cython.uchar,
    width: cython.uchar,
) -> cython.void:
    """Move from leaf `old` to `new` the rows in bins `low` to `low + width`, where 256 is 0."""
    i: cython.Py_ssize_t
    above: cython.uchar
    leaf: cython.uchar
    for i in range(reached.shape[0]):
        above, leaf = (cython.cast(cython.int, bins[i]) - low) & 255, reached[i]
        reached[i] = new if (leaf == old) & (above <= width) else leaf


class Router:
    """Takes `Binned` rows and `Trees` that have passed their check.

    Threads may share it, if each has rows of its own.
    """

    def __init__(self, binned: Any, trees: Any) -> None:
        self.by_column, self.place = binned.by_column, binned.place
        self.column_start, self.stored_rows = binned.column_start, binned.stored_rows
        self.stored_bins, self.zero_bin = binned.stored_bins, binned.zero_bin
        self.nominal, self.first_slot = binned.bins.nominal.view(np.uint8), binned.bins.first_slot
        self.first, self.leaf, self.column = trees.first, trees.leaf, trees.column
        self.cut, self.missing_right = trees.cut, trees.missing_right.view(np.uint8)
        self.subset, self.value = trees.subset, trees.value
        self.reached = np.empty(len(binned), np.uint8)

    def add_trees(self, scores: cython.double[:, ::1], start: cython.int, end: cython.int) -> None:
        """Add the trees from `start` up to `end`, which take the rows of `scores` in turn."""
        tree: cython.Py_ssize_t
        with cython.nogil:
            for tree in range(start, end):
                self.add_tree(tree, scores[tree % scores.shape[0]], 0, scores.shape[1])

    def add_tree(
        self,
        tree: cython.Py_ssize_t,
        scores: cython.double[::1],
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
    ) -> cython.void:
        first: cython.Py_ssize_t = self.first[tree]
        i: cython.Py_ssize_t
        self.route(tree, start, end)
        for i in range(start, end):
            scores[i] += self.value[first + tree + self.reached[i]]

    def route(
        self, tree: cython.Py_ssize_t, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.void:
        """Note in `reached` the leaf of each of these rows."""
        i: cython.Py_ssize_t
        for i in range(start, end):
            self.reached[i] = 0
        for i in range(self.first[tree], self.first[tree + 1]):
            self._split(i, cython.cast(cython.int, i - self.first[tree] + 1), start, end)

    def _split(
        self,
        split: cython.Py_ssize_t,
        new_leaf: cython.int,
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
    ) -> cython.void:
        column: cython.int = self.column[split]
        old: cython.int = cython.cast(cython.int, self.leaf[split])
        cut: cython.int = cython.cast(cython.int, self.cut[split])
        count: cython.Py_ssize_t = self.first_slot[column + 1] - self.first_slot[column]
        bins: cython.uchar[::1] = self.by_column[self.spread(column, start, end), start:end]
        reached: cython.uchar[::1] = self.reached[start:end]
        i: cython.Py_ssize_t
        width: cython.int
        moves: cython.int
        if not self.nominal[column]:
            width = 254 - cut + cython.cast(cython.int, self.missing_right[split])
            _move_range(reached, bins, old, new_leaf, cut + 1, width)
        elif count <= FEW_VALUES:
            for i in range(count):
                if self.subset[split, 0] >> i & 1:
                    _move_range(reached, bins, old, new_leaf, i, 0)
        else:
            for i in range(end - start):
                moves = self.subset[split, bins[i] >> 4] >> (bins[i] & 15) & (reached[i] == old)
                reached[i] += moves * (new_leaf - old)

    def spread(
        self, column: cython.int, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.int:
        """The line of `by_column` that has these rows' bins. A sparse column borrows the last."""
        if self.place[column] >= 0:
            return self.place[column]
        spare: cython.int = cython.cast(cython.int, self.by_column.shape[0] - 1)
        bins: cython.uchar[::1] = self.by_column[spare]
        zero_bin: cython.uchar = self.zero_bin[column]
        low: cython.Py_ssize_t = self.column_start[column]
        high: cython.Py_ssize_t = self.column_start[column + 1]
        i: cython.Py_ssize_t
        for i in range(start, end):
            bins[i] = zero_bin
        while low < high:
            i = (low + high) // 2
            if self.stored_rows[i] < start:
                low = i + 1
            else:
                high = i
        while low < self.column_start[column + 1] and self.stored_rows[low] < end:
            bins[self.stored_rows[low]] = self.stored_bins[low]
            low += 1
        return spare


def add_effects(
    router: Router,
    trees: Any,
    outputs: cython.int,
    asked: cython.const[cython.int][::1],
    effects: cython.double[:, ::1],
) -> None:
    """Credit each test with the step from its node's mean value to that of the side taken.

    `asked` is the output to explain for each row, and `effects` is `rows x columns`.
    """
    right_share: cython.const[cython.double][::1] = trees.right_share
    means: cython.double[::1] = np.empty(256)
    tree: cython.Py_ssize_t
    first: cython.Py_ssize_t
    split: cython.Py_ssize_t
    row: cython.Py_ssize_t
    old: cython.int
    new: cython.Py_ssize_t
    gap: cython.double
    with cython.nogil:
        for tree in range(router.first.shape[0] - 1):
            first = router.first[tree]
            router.route(tree, 0, asked.shape[0])
            for new in range(router.first[tree + 1] - first + 1):
                means[new] = router.value[first + tree + new]
            # Undo the splits, last first, which takes every row back up its path.
            for split in range(router.first[tree + 1] - 1, first - 1, -1):
                old, new = router.leaf[split], split - first + 1
                gap = means[new] - means[old]
                means[old] += right_share[split] * gap
                for row in range(asked.shape[0]):
                    if asked[row] != tree % outputs:
                        continue
                    if router.reached[row] == new:
                        effects[row, router.column[split]] += (1 - right_share[split]) * gap
                        router.reached[row] = cython.cast(cython.uchar, old)
                    elif router.reached[row] == old:
                        effects[row, router.column[split]] -= right_share[split] * gap
