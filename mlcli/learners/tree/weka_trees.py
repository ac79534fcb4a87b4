"""WEKA's RandomTree and REPTree, bit for bit: the steps around their kernels."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints, offsets, places_of, row_numbers, sums_in_order
from mlcli.core.dataset import Dataset
from mlcli.core.limits import check_cells
from mlcli.core.order_kernel import weka_order
from mlcli.core.random_kernel import Random
from mlcli.learners.tree.nodes import Nodes, Record
from mlcli.learners.tree.weka_build_kernel import WekaBuilder


@dataclass(frozen=True)
class WekaGrowth:
    """A node lighter than twice `min_leaf` is a leaf, as is one with little variance."""

    min_leaf: float
    min_variance: float
    max_depth: int | None
    features: int = 0
    first_drawn_wins: bool = False


class Grown(NamedTuple):
    """The nodes. `counts` are each one's class weights, or its sums of w, w y and w y y."""

    parent: Ints
    branch: Ints
    depth: Ints
    attribute: Ints
    threshold: Floats
    share: Floats
    gain: Floats
    variance: Floats
    counts: Floats

    def take(self, nodes: Ints) -> "Grown":
        """These nodes, which include the root and all their parents, numbered anew."""
        number = places_of(nodes, len(self.parent) + 1)
        taken = Grown._make(field[nodes] for field in self)
        return taken._replace(parent=number[taken.parent])

    def first(self) -> Ints:
        """As in `Nodes`."""
        children = np.bincount(self.parent[1:], minlength=len(self.parent))
        return (offsets(children) + 1).astype(np.int32)


class WekaProblem:
    """What all of WEKA's trees on one training set share. Rows are numbered as in `data`."""

    def __init__(self, data: Dataset) -> None:
        self.cells, self.classes = data.cells, len(data.class_attribute.values)
        check_cells(len(data), self.classes, "a tree with WEKA's counts in each node", data.source)
        self.nominal = np.array([each.is_nominal for each in data.attributes[:-1]], np.bool_)
        self.values = np.array([len(each.values) for each in data.attributes[:-1]], np.int32)
        self._has_threshold = np.append(~self.nominal, False)  # The last is for leaves.
        # Java's logarithm is correctly rounded, as the extended one all but always is.
        counts = np.arange(len(data) + 1.0)
        self.n_log_n = counts * np.log(np.maximum(counts, 1), dtype=np.longdouble).astype(float)

    def random_tree(self, growth: WekaGrowth, rows: Ints, weights: Floats, random: Random) -> Nodes:
        """`weights` are those of all rows."""
        grown = self._grow(growth, rows, rows[None], weights, random)
        return self._finish(grown, grown.counts)

    def rep_tree(
        self, growth: WekaGrowth, rows: Ints, held_out: Ints, weights: Floats, prior: float
    ) -> Nodes:
        """Grow on `rows`, prune on `held_out`, and add those and `prior` to the leaves' counts."""
        lists = [
            rows[np.isnan(column).argsort(kind="stable") if nominal else weka_order(column)]
            for nominal, column in zip(self.nominal, self.cells[:-1, rows], strict=True)
        ]
        grown = self._grow(growth, rows, np.array(lists or [rows]), weights, None)
        held, errors = self._send_down(grown, held_out, weights[held_out])
        attribute, kept = grown.attribute, np.ones(len(errors), np.bool_)
        if len(held_out):
            attribute, kept = _pruned(grown, errors)
        counts = grown.counts + held
        if self.classes:
            counts += prior * (self._weights(counts) > 0)[:, None]
        elif len(held_out):
            counts[:, 1] = self._answers(grown.counts) * grown.counts[:, 0] + held[:, 1]
        nodes = row_numbers(kept & (self._weights(counts) > 0))
        finished = self._finish(grown._replace(attribute=attribute).take(nodes), counts[nodes])
        assert finished.record is not None
        held_weight, errors = self._weights(held)[nodes], errors[nodes]
        if self.classes:
            errors = held_weight - held[nodes, finished.answer.astype(np.intp)]
        record = replace(finished.record, held_weight=held_weight, held_error=errors)
        return replace(finished, record=record)

    def _grow(
        self, growth: WekaGrowth, rows: Ints, lists: Ints, weights: Floats, random: Random | None
    ) -> Grown:
        """The nodes, level by level."""
        (root,) = self._counts(np.zeros(len(rows), np.intp), rows, weights[rows], 1)
        return Grown(*WekaBuilder(self, growth, lists, weights, random).grow(root))

    def _counts(self, nodes: Ints, rows: Ints, weights: Floats, size: int) -> Floats:
        """The counts of `size` nodes, summed row by row."""
        y = self.cells[-1, rows]
        if not self.classes:
            sums = [np.bincount(nodes, each * weights, size) for each in (1, y, y * y)]
            return np.transpose(sums)
        cells = nodes.astype(np.intp) * self.classes + y.astype(np.intp)
        counts: Floats = np.bincount(cells, weights, size * self.classes).astype(float)
        return counts.reshape(size, self.classes)

    def _weights(self, counts: Floats) -> Floats:
        return (sums_in_order(counts) if self.classes else counts[:, 0]).copy()

    def _answers(self, counts: Floats, weights: Floats | None = None) -> Floats:
        weights = self._weights(counts) if weights is None else weights
        shares: Floats = counts / np.where(weights > 0, weights, 1)[:, None]
        return shares.argmax(axis=1).astype(float) if self.classes else shares[:, 1]

    def _send_down(self, grown: Grown, rows: Ints, weights: Floats) -> tuple[Floats, Floats]:
        """The counts of these rows at each node, and its error on them if it were a leaf."""
        size, first, answers = len(grown.parent), grown.first(), self._answers(grown.counts)
        answers = np.where(self._weights(grown.counts) > 0, answers, answers[grown.parent])
        counts, errors = np.zeros_like(grown.counts), np.zeros(size)
        nodes = np.zeros(len(rows), np.int32)
        while len(rows):
            low, high = nodes.min(), nodes.max() + 1
            counts[low:high] = self._counts(nodes - low, rows, weights, high - low)
            miss = answers[nodes] - self.cells[-1, rows]
            losses = (miss != 0 if self.classes else miss * miss) * weights
            errors[low:high] = np.bincount(nodes - low, losses)
            inner = grown.attribute[nodes] >= 0
            nodes, rows, weights = nodes[inner], rows[inner], weights[inner]
            values = self.cells[grown.attribute[nodes], rows]
            taken = np.where(
                self.nominal[grown.attribute[nodes]], values, values >= grown.threshold[nodes]
            )
            # A row with a missing value is copied to every branch that has a share.
            missing = np.isnan(values)
            copies = np.where(missing, first[nodes + 1] - first[nodes], 1)
            source = np.repeat(np.arange(len(rows)), copies)
            taken = np.where(missing, 0, taken)[source] + np.arange(len(source))
            nodes = (first[nodes][source] + taken - offsets(copies)[source]).astype(np.int32)
            weights = weights[source] * np.where(missing[source], grown.share[nodes], 1)
            kept = weights > 0
            nodes, rows, weights = nodes[kept], rows[source][kept], weights[kept]
        return counts, errors

    def _finish(self, grown: Grown, counts: Floats) -> Nodes:
        """The tree whose nodes answer by `counts`. Those without any weight are left out."""
        weights = self._weights(counts)
        if (weights <= 0).any():
            nodes = row_numbers(weights > 0)
            return self._finish(grown.take(nodes), counts[nodes])
        tallied, labels = np.nonzero(counts[:, : self.classes] > 0)
        numeric = self._has_threshold[grown.attribute]
        answers = self._answers(counts, weights)
        growing = weights if counts is grown.counts else self._weights(grown.counts)
        errors = grown.variance * growing
        if self.classes:
            errors = growing - grown.counts[np.arange(len(counts)), answers.astype(np.intp)]
        return Nodes(
            grown.attribute,
            np.where(numeric, np.nextafter(grown.threshold, -np.inf), 0),
            grown.first(),
            grown.branch,
            weights,
            np.ascontiguousarray(answers),
            offsets(np.bincount(tallied, minlength=len(counts))),
            labels.astype(np.int32),
            counts[tallied, labels],
            self.nominal,
            binary=False,
            shares_missing=True,
            strict=True,
            share=grown.share,
            record=Record(grown.gain, growing, errors),
        )


def _pruned(grown: Grown, errors: Floats) -> tuple[Ints, Bools]:
    """Reduced-error pruning: each node's attribute afterwards, and whether the node is kept."""
    attribute, least = grown.attribute.copy(), errors.copy()
    starts = np.searchsorted(grown.depth, np.arange(grown.depth[-1] + 2)).tolist()
    levels = [slice(*ends) for ends in pairwise(starts[1:])]
    for level in reversed(levels):
        parents, family = np.unique(grown.parent[level], return_inverse=True)
        below = np.bincount(family, least[level])
        attribute[parents[below >= errors[parents]]] = -1
        least[parents] = np.minimum(below, errors[parents])
    kept = np.ones(len(errors), np.bool_)
    for level in levels:
        kept[level] = kept[grown.parent[level]] & (attribute[grown.parent[level]] >= 0)
    return attribute, kept
