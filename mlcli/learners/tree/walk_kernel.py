"""Walking a finished tree, to find where rows end and what it answers for them."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np

MISSING = cython.declare(cython.int, -1)
NO_CUT = cython.declare(cython.double, np.inf)
PARTY = cython.declare(cython.int, 256)
# How far a party goes before the rows that have stopped are dropped from it.
LEVELS = cython.declare(cython.int, 4)


class Walker:
    """Takes `Nodes` that have passed their check. Holds one thread's scratch space.

    Rows are numbered as in the data's shared cells.
    """

    def __init__(self, nodes: Any, data: Any) -> None:
        self.attribute, self.cut, self.first = nodes.attribute, nodes.cut, nodes.first
        self.branch, self.weight, self.answer = nodes.branch, nodes.weight, nodes.answer
        self.has_shares = nodes.share is not None
        self.share = nodes.share if self.has_shares else nodes.weight
        self.tally_start, self.tally_label = nodes.tally_start, nodes.tally_label
        self.tally_weight, self.nominal = nodes.tally_weight, nodes.nominal.view(np.uint8)
        self.binary, self.shares_missing = nodes.binary, nodes.shares_missing
        self.only_thresholds, self.is_sparse = nodes.only_thresholds, data.sparse is not None
        if self.is_sparse:
            matrix = data.shared_matrix()
            self.row_start, self.row_attribute = matrix.starts, matrix.indices
            self.row_value, self.spread = matrix.values, np.zeros(matrix.width)
        else:
            self.cells = data.shared_features
        self.ahead, self.sole_label = np.empty((2, PARTY), np.int32)
        self.party, self.party_node, self.party_row, self.goes_on = np.empty((4, PARTY), np.int32)
        self.sole_share = np.empty(PARTY)
        packed = np.empty(2 * len(nodes.attribute))
        self.packed_cut, self.packed_whole = packed, packed.view(np.int32)
        self.ends, self.forks = np.empty((2, len(nodes.attribute)), np.int32)
        self.end_shares, self.fork_shares = np.empty((2, len(nodes.attribute)))

    def value(self, node: cython.int, row: cython.int) -> cython.double:
        """What the node tests. A sparse row must have been spread."""
        tested: cython.int = self.attribute[node]
        return self.spread[tested] if self.is_sparse else self.cells[tested, row]

    def follow(self, node: cython.int, value: cython.double) -> cython.int:
        """The child for this value, or -1 if no training row went that way."""
        branch: cython.int
        if value != value:
            branch = MISSING
        elif not self.nominal[self.attribute[node]]:
            branch = cython.cast(cython.int, value > self.cut[node])
        elif self.binary:
            branch = cython.cast(cython.int, value != self.cut[node])
        else:
            branch = cython.cast(cython.int, value)
        low: cython.int = self.first[node]
        high: cython.int = self.first[node + 1]
        if 0 <= branch < high - low and self.branch[low + branch] == branch:
            return low + branch
        middle: cython.int
        while low < high:
            middle = low + (high - low) // 2
            if self.branch[middle] < branch:
                low = middle + 1
            else:
                high = middle
        return low if low < self.first[node + 1] and self.branch[low] == branch else -1

    def _run_ahead(self, start: cython.Py_ssize_t) -> None:
        """Take the next rows down together, a level at a time, so that their cache misses overlap.

        Each stops at a leaf, at a missing value or before an empty branch.
        """
        moving: cython.int = cython.cast(cython.int, min(PARTY, self.rows.shape[0] - start))
        still: cython.int
        i: cython.int
        member: cython.int
        node: cython.int
        row: cython.int
        if start == 0:
            self._pack()
        for i in range(moving):
            self.ahead[i], self.party[i], self.party_node[i] = 0, i, 0
            self.party_row[i] = self.rows[start + i]
        while moving and self.attribute[0] >= 0:
            for i in range(LEVELS if self.is_packed else 1):
                self._step(moving)
            still = 0
            for i in range(moving):
                member, node, row = self.party[i], self.party_node[i], self.party_row[i]
                goes_on: cython.int = self.goes_on[i]
                self.ahead[member], self.party[still] = node, member
                self.party_node[still], self.party_row[still] = node, row
                still += goes_on
            moving = still

    def _pack(self) -> None:
        """For many rows, put each node's cut, attribute and first child in one line of the cache.

        A leaf leads to itself.
        """
        size: cython.Py_ssize_t = self.attribute.shape[0]
        node: cython.Py_ssize_t
        inner: cython.int
        self.is_packed = self.only_thresholds and 8 * self.rows.shape[0] > size
        for node in range(size if self.is_packed else 0):
            inner = self.attribute[node] >= 0
            self.packed_cut[2 * node] = self.cut[node] if inner else NO_CUT
            self.packed_whole[4 * node + 2] = max(self.attribute[node], 0)
            self.packed_whole[4 * node + 3] = node + inner * (self.first[node] - node)

    def _step(self, moving: cython.int) -> None:
        """Move the party a level down. No store's place depends on a node, so no load waits."""
        i: cython.int
        node: cython.int
        child: cython.int
        at: cython.Py_ssize_t
        value: cython.double
        if self.is_packed:
            for i in range(moving):
                at = node = self.party_node[i]
                value = self.cells[self.packed_whole[4 * at + 2], self.party_row[i]]
                child = self.packed_whole[4 * at + 3] + (value > self.packed_cut[2 * at])
                child = child if value == value else node
                self.party_node[i], self.goes_on[i] = child, child != node
            return
        for i in range(moving):
            node = self.party_node[i]
            value = self.value(node, self.party_row[i])
            child = self.follow(node, value) if value == value else -1
            self.party_node[i] = child if child >= 0 else node
            self.goes_on[i] = child >= 0 and self.attribute[child] >= 0

    def reach_next(self, i: cython.Py_ssize_t) -> cython.int:
        """`_reach` for `rows[i]`, where `i` counts up from 0."""
        if self.is_sparse:
            self.spread_row(self.rows[i], True)
            found: cython.int = self._reach(self.rows[i], 0)
            self.spread_row(self.rows[i], False)
            return found
        if i & (PARTY - 1) == 0:
            self._run_ahead(i)
        return self._reach(self.rows[i], self.ahead[i & (PARTY - 1)])

    def spread_row(self, row: cython.int, present: cython.bint) -> None:
        cell: cython.Py_ssize_t
        for cell in range(self.row_start[row], self.row_start[row + 1]):
            self.spread[self.row_attribute[cell]] = self.row_value[cell] if present else 0

    def _reach(self, row: cython.int, node: cython.int) -> cython.int:
        """Go on from `node`: fill `ends` and `end_shares`, and return how many there are."""
        found: cython.int = 0
        forks: cython.int = 0
        share: cython.double = 1
        child: cython.int
        value: cython.double
        while True:
            forked: cython.bint = False
            while self.attribute[node] >= 0:
                value = self.value(node, row)
                if value != value and self.shares_missing:
                    for child in range(self.first[node + 1] - 1, self.first[node] - 1, -1):
                        value = self.share[child] / (1 if self.has_shares else self.weight[node])
                        self.forks[forks], self.fork_shares[forks] = child, share * value
                        forks += value > 0
                    forked = True
                    break
                child = self.follow(node, value)
                if child < 0:
                    break
                node = child
            if not forked:
                self.ends[found], self.end_shares[found] = node, share
                found += 1
            if forks == 0:
                return found
            forks -= 1
            node, share = self.forks[forks], self.fork_shares[forks]

    def ends_of(self, row: cython.int) -> list[tuple[int, float]]:
        self.rows = np.array([row], np.int32)
        return [(self.ends[i], self.end_shares[i]) for i in range(self.reach_next(0))]

    def add_probabilities(
        self,
        rows: cython.const[cython.int][::1],
        places: cython.const[cython.int][::1],
        out: cython.double[:, ::1],
        laplace: cython.bint,
        only_leaves: cython.bint,
    ) -> None:
        """Add to `out[places]`. With `only_leaves`, a row that takes an empty branch gets 0."""
        extra: cython.double = out.shape[1] if laplace else 0
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        end: cython.int
        node: cython.int
        ends: cython.int
        total: cython.double
        self.rows = rows
        with cython.nogil:
            for i in range(rows.shape[0]):
                if self.is_sparse or laplace:
                    ends = self.reach_next(i)
                else:
                    j = i & (PARTY - 1)
                    if j == 0:
                        self._run_ahead(i)
                        self._read_pure_leaves(min(PARTY, rows.shape[0] - i))
                    if self.sole_label[j] >= 0:
                        out[places[i], self.sole_label[j]] += self.sole_share[j]
                        continue
                    ends = self._reach(rows[i], self.ahead[j])
                for end in range(ends):
                    node = self.ends[end]
                    if only_leaves and self.attribute[node] >= 0:
                        continue
                    total = self.weight[node] + extra
                    if laplace:
                        for j in range(out.shape[1]):
                            out[places[i], j] += self.end_shares[end] * (
                                (self.tally(node, j) + 1) / total
                            )
                        continue
                    for j in range(self.tally_start[node], self.tally_start[node + 1]):
                        out[places[i], self.tally_label[j]] += self.end_shares[end] * (
                            self.tally_weight[j] / total
                        )

    def _read_pure_leaves(self, count: cython.Py_ssize_t) -> None:
        """For the rows that ran ahead to a leaf of one class, its label and share; or else -1."""
        i: cython.Py_ssize_t
        node: cython.int
        first: cython.longlong
        for i in range(count):
            node = self.ahead[i]
            first, self.sole_label[i] = self.tally_start[node], -1
            if self.attribute[node] < 0 and self.tally_start[node + 1] == first + 1:
                self.sole_label[i] = self.tally_label[first]
                self.sole_share[i] = self.tally_weight[first] / self.weight[node]

    def tally(self, node: cython.int, label: cython.Py_ssize_t) -> cython.double:
        i: cython.Py_ssize_t
        for i in range(self.tally_start[node], self.tally_start[node + 1]):
            if self.tally_label[i] == label:
                return self.tally_weight[i]
        return 0

    def add_means(
        self,
        rows: cython.const[cython.int][::1],
        places: cython.const[cython.int][::1],
        out: cython.double[::1],
    ) -> None:
        i: cython.Py_ssize_t
        end: cython.int
        self.rows = rows
        with cython.nogil:
            for i in range(rows.shape[0]):
                for end in range(self.reach_next(i)):
                    out[places[i]] += self.end_shares[end] * self.answer[self.ends[end]]
