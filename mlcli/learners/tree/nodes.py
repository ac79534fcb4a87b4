"""A tree as flat arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints, Longs, are_offsets
from mlcli.core.errors import require
from mlcli.core.learner import Schema

MISSING_BRANCH = -1


@dataclass(frozen=True, eq=False)
class Record:
    """What WEKA prints of a node: its test's gain, and its growing and held-out rows' figures.

    An error is the weight that is misclassified, or the sum of squared errors.
    """

    gain: Floats
    weight: Floats
    error: Floats
    held_weight: Floats | None = None
    held_error: Floats | None = None


@dataclass(frozen=True, eq=False)
class Nodes:
    """The nodes, level by level. Node i has the children `first[i]` up to `first[i + 1]`.

    `attribute` is -1 at a leaf. A numeric test sends `<= cut` down branch 0 and the rest down 1. A
    nominal one has a branch per value or, if `binary`, sends the value `cut` down 0 and the rest
    down 1. `branch` says which one leads to each node; one that no training row took has no node.
    `answer` is the majority label or the mean. The class weights of node i are the stretch of
    `tally_label` and `tally_weight` from `tally_start[i]` up to `tally_start[i + 1]`.

    WEKA's trees are `strict`: a cut reads as `<` the next number above it. They also state each
    node's `share` of a row that its parent shares out, which otherwise goes by `weight`.
    """

    attribute: Ints
    cut: Floats
    first: Ints
    branch: Ints
    weight: Floats
    answer: Floats
    tally_start: Longs
    tally_label: Ints
    tally_weight: Floats
    nominal: Bools
    binary: bool
    shares_missing: bool
    strict: bool = False
    share: Floats | None = None
    record: Record | None = None

    def __len__(self) -> int:
        return len(self.attribute)

    @cached_property
    def only_thresholds(self) -> bool:
        """Whether every test is numeric, with just its two branches, which is quicker to walk."""
        inner = self.attribute >= 0
        return bool(
            not self.nominal[self.attribute[inner]].any()
            and self.branch.min() >= 0
            and (self.first[1:] - self.first[:-1] == 2 * inner).all()
        )

    def parents(self) -> Ints:
        below_root = np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.first))
        return np.concatenate([np.array([-1], np.int32), below_root])

    def depth(self) -> int:
        depth, level_end = 0, 1
        while level_end < len(self):
            depth, level_end = depth + 1, int(self.first[level_end])
        return depth

    def tally(self, node: int) -> dict[int, float]:
        stretch = slice(self.tally_start[node], self.tally_start[node + 1])
        labels, weights = self.tally_label[stretch].tolist(), self.tally_weight[stretch].tolist()
        return dict(sorted(zip(labels, weights, strict=True)))

    def check(self, schema: Schema) -> None:
        size, labels = len(self), len(schema[-1].values)
        recorded = vars(self.record).values() if self.record else ()
        optional = [array for array in (self.share, *recorded) if array is not None]
        by_node = (self.attribute, self.cut, self.branch, self.weight, self.answer, *optional)
        require(
            size
            and all(array.shape == (size,) for array in by_node)
            and self.first.shape == self.tally_start.shape == (size + 1,)
            and self.tally_label.shape == self.tally_weight.shape == (self.tally_start[-1],)
            and self.nominal.tolist() == [attribute.is_nominal for attribute in schema[:-1]]
            and all(attribute.type != "string" for attribute in schema),
            "the tree's arrays have the wrong shapes",
        )
        inner, children = self.attribute >= 0, np.diff(self.first.astype(np.int64))
        require(
            self.first[0] == 1
            and self.first[-1] == size
            and (children >= 0).all()
            and ((children > 0) == inner).all()
            and (self.first[:-1] > np.arange(size)).all(),
            "the nodes do not form a tree",
        )
        require(
            ((self.attribute >= -1) & (self.attribute < len(schema) - 1)).all()
            and are_offsets(self.tally_start, len(self.tally_label))
            and ((self.tally_label >= 0) & (self.tally_label < labels)).all()
            and (schema[-1].is_number or ((self.answer >= 0) & (self.answer < labels)).all()),
            "the tree refers to an attribute or label that is not there",
        )
        values = np.array([len(attribute.values) for attribute in schema])[self.attribute]
        on_value = inner & (values > 0)
        branches = np.where(on_value & (not self.binary), values, 2)[self.parents()[1:]]
        require(
            ((self.branch[1:] >= MISSING_BRANCH) & (self.branch[1:] < branches)).all()
            and ((self.cut >= 0) & (self.cut < values))[on_value].all(),
            "the tree refers to a value that is not there",
        )
        numbers: tuple[Floats, ...] = (self.cut, self.weight, self.answer, self.tally_weight)
        numbers += () if self.share is None else (self.share,)
        require(
            all(np.isfinite(array).all() for array in numbers) and (self.weight > 0).all(),
            "the tree holds impossible numbers",
        )
