"""Finding the best test for each node of a batch.

For one node and attribute, the rows are boiled down to entries in rank order: by counting when the
attribute has few values, else by a radix sort. One sweep over the entries scores every cut.

A group of rows has a purity: minus its information, the sum of its squared class amounts over its
weight (Gini), or its majority. The gain of a test is the rise in total purity per unit of weight.
Regression is Gini with one class whose amounts are the weighted, standardised targets.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import log, sqrt

LN2 = cython.declare(cython.double, 0.6931471805599453)
EPSILON = cython.declare(cython.double, 1e-6)
INVALID = cython.declare(cython.double, -1e300)
MOST_BINS = cython.declare(cython.int, 1 << 16)
MOST_DIGIT_BITS = cython.declare(cython.int, 11)


@cython.final
@cython.cclass
class Splitter:
    """Holds one thread's scratch space."""

    # The training data.
    cells: cython.const[cython.double][:, ::1]
    ranks: cython.const[cython.int][:, ::1]
    example: cython.const[cython.int][:, ::1]
    levels: cython.const[cython.int][::1]
    nominal: cython.const[cython.uchar][::1]
    averaged: cython.const[cython.uchar][::1]
    n_log_n: cython.const[cython.double][::1]
    classes: cython.int
    # The rules.
    by_entropy: cython.bint
    by_ratio: cython.bint
    by_accuracy: cython.bint
    binary: cython.bint
    shares_missing: cython.bint
    mdl: cython.bint
    min_leaf: cython.double
    min_gain: cython.double
    min_gap: cython.double
    tolerance: cython.double
    features: cython.int
    counts_every_draw: cython.bint
    seed: cython.ulonglong
    # The batch.
    batch_rows: cython.const[cython.int][::1]
    batch_weights: cython.const[cython.double][::1]
    found: cython.double[:, :, ::1]
    # The node: its rows, with their classes renumbered to those that are present.
    size: cython.int
    present: cython.int
    node_weight: cython.double
    rows: cython.int[::1]
    labels: cython.int[::1]
    weights: cython.double[::1]
    amounts: cython.double[::1]
    local_label: cython.int[::1]
    node_totals: cython.double[::1]
    # The entries of one attribute. Those before `first_known` are missing.
    entries: cython.int
    first_known: cython.int
    known_rows: cython.int
    known_weight: cython.double
    entry_rank: cython.int[::1]
    entry_label: cython.int[::1]
    entry_weight: cython.double[::1]
    entry_amount: cython.double[::1]
    keys: cython.longlong[:, ::1]
    digit_starts: cython.int[::1]
    bin_weight: cython.double[::1]
    bin_amount: cython.double[::1]
    # By class, for the sweep.
    totals: cython.double[::1]
    left: cython.double[::1]
    left_terms: cython.double[::1]
    right_terms: cython.double[::1]
    touched: cython.int[::1]
    drawn: cython.int[::1]
    # The best test on the attribute just swept.
    gain: cython.double
    score: cython.double
    cut: cython.double

    def __init__(self, problem: Any, growth: Any, capacity: int) -> None:
        self.cells = problem.cells
        self.ranks = problem.ranks.ranks
        self.example = problem.ranks.example
        self.levels = problem.ranks.levels
        self.nominal = problem.nominal.view(np.uint8)
        self.averaged = problem.averaged.view(np.uint8)
        self.n_log_n = problem.n_log_n
        self.classes = problem.classes
        self.by_ratio = self.classes > 0 and growth.criterion == "gain_ratio"
        self.by_entropy = self.by_ratio or (self.classes > 0 and growth.criterion == "info_gain")
        self.by_accuracy = self.classes > 0 and growth.criterion == "accuracy"
        self.binary = growth.binary
        self.shares_missing = growth.shares_missing
        self.mdl = self.by_ratio and growth.mdl
        self.min_leaf = growth.min_leaf
        self.min_gain = growth.min_gain
        self.min_gap = growth.min_gap
        self.tolerance = EPSILON if self.by_ratio else 1e-10
        self.features = growth.features
        self.counts_every_draw = growth.counts_every_draw
        self.seed = growth.seed
        self.cut = 0

        self.rows, self.labels, self.entry_rank, self.entry_label = np.empty(
            (4, capacity), np.int32
        )
        self.weights, self.entry_weight, self.amounts, self.entry_amount = np.empty((4, capacity))
        if self.classes:
            self.amounts, self.entry_amount = self.weights, self.entry_weight
        self.keys = np.empty((2, capacity), np.int64)
        self.digit_starts = np.empty(1 << MOST_DIGIT_BITS, np.int32)
        self.bin_weight, self.bin_amount = np.zeros((2, min(MOST_BINS, 4 * capacity + 64)))
        by_class = np.zeros((5, self.classes + 1))
        self.node_totals, self.totals, self.left, self.left_terms, self.right_terms = by_class
        self.local_label, self.touched = np.full((2, self.classes + 1), -1, np.int32)
        self.drawn = np.empty(self.levels.shape[0], np.int32)

    def score_batch(
        self,
        rows: cython.const[cython.int][::1],
        weights: cython.const[cython.double][::1],
        nodes: cython.const[cython.longlong][:, ::1],
        attributes: cython.const[cython.int][::1],
        found: cython.double[:, :, ::1],
    ) -> None:
        """Fill `found[node, attribute]` with gain, score and cut. `nodes` are (id, start, end)."""
        node: cython.Py_ssize_t
        i: cython.Py_ssize_t
        self.batch_rows, self.batch_weights, self.found = rows, weights, found
        with cython.nogil:
            for node in range(nodes.shape[0]):
                self._load_node(nodes[node, 1], nodes[node, 2])
                if self.features:
                    self._score_drawn(nodes[node, 0], node)
                else:
                    for i in range(attributes.shape[0]):
                        self._score(attributes[i], node)

    def choose(
        self, found: cython.double[:, :, ::1], chosen: cython.int[::1], cuts: cython.double[::1]
    ) -> None:
        """Pick each node's attribute, or -1. The gain ratio must come with an average gain."""
        node: cython.Py_ssize_t
        a: cython.int
        valid: cython.int
        least_gain: cython.double
        to_beat: cython.double
        with cython.nogil:
            for node in range(chosen.shape[0]):
                chosen[node] = -1
                least_gain = -1
                if self.by_ratio:
                    least_gain, valid = 0, 0
                    for a in range(found.shape[1]):
                        if found[node, a, 0] > INVALID and self.averaged[a]:
                            least_gain += found[node, a, 0]
                            valid += 1
                    if valid == 0:
                        continue
                    least_gain = least_gain / valid - 1e-3
                to_beat = self.min_gain if self.min_gain > 0 else -1
                for a in range(found.shape[1]):
                    if found[node, a, 0] >= least_gain and found[node, a, 1] > to_beat:
                        to_beat = found[node, a, 1] + self.tolerance
                        chosen[node] = a
                        cuts[node] = found[node, a, 2]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _score_drawn(self, node_id: cython.longlong, node: cython.Py_ssize_t) -> cython.void:
        """Draw attributes until `features` of them can split the node."""
        count: cython.int = cython.cast(cython.int, self.drawn.shape[0])
        mask: cython.ulonglong = 0xFFFFFFFFFFFFFFFF
        multiplier: cython.ulonglong = 6364136223846793005
        state: cython.ulonglong = self.seed + cython.cast(cython.ulonglong, node_id)
        usable: cython.int = 0
        i: cython.int
        other: cython.int
        for i in range(count):
            self.drawn[i] = i
            self.found[node, i, 0] = INVALID
        state = state * multiplier & mask
        for i in range(count):
            state = ((state ^ (state >> 29)) * multiplier + 1) & mask
            other = i + cython.cast(cython.int, (state >> 32) * (count - i) >> 32)
            self.drawn[i], self.drawn[other] = self.drawn[other], self.drawn[i]
            self._score(self.drawn[i], node)
            if self.gain > INVALID:
                # Among equal scores the first drawn wins, so that no column is favoured.
                self.found[node, self.drawn[i], 1] -= 4 * self.tolerance * usable
                usable += 1
            if usable == self.features or (
                self.counts_every_draw and usable and i + 1 >= self.features
            ):
                break

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _load_node(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.void:
        target: cython.Py_ssize_t = self.cells.shape[0] - 1
        size: cython.int = cython.cast(cython.int, end - start)
        total: cython.double = 0
        mean: cython.double = 0
        spread: cython.double = 0
        present: cython.int = 0
        i: cython.int
        label: cython.int
        for i in range(size):
            self.rows[i] = self.batch_rows[start + i]
            self.weights[i] = self.batch_weights[start + i]
            total += self.batch_weights[start + i]
        self.size, self.node_weight = size, total
        if self.classes:
            for i in range(size):
                self.labels[i] = cython.cast(cython.int, self.cells[target, self.rows[i]])
            for i in range(size):
                label = self.labels[i]
                if self.local_label[label] < 0:
                    self.local_label[label] = present
                    self.touched[present] = label
                    self.node_totals[present] = 0
                    present += 1
                self.labels[i] = self.local_label[label]
                self.node_totals[self.labels[i]] += self.weights[i]
            for i in range(present):
                self.local_label[self.touched[i]] = -1
            self.present = present
            return
        for i in range(size):
            self.amounts[i] = self.cells[target, self.rows[i]]
            mean += self.amounts[i] * (self.weights[i] / total)
        for i in range(size):
            self.amounts[i] -= mean
            spread += self.weights[i] * self.amounts[i] * self.amounts[i]
        spread = 1 / sqrt(spread / total) if spread > 0 else 0
        self.present, self.node_totals[0] = 1, 0
        for i in range(size):
            self.labels[i] = 0
            self.amounts[i] *= self.weights[i] * spread
            self.node_totals[0] += self.amounts[i]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _score(self, a: cython.int, node: cython.Py_ssize_t) -> cython.void:
        bins: cython.longlong = (cython.cast(cython.longlong, self.levels[a]) + 1) * self.present
        if bins <= self.bin_weight.shape[0] and bins <= 4 * self.size + 16:
            self._count_entries(a)
        else:
            self._sort_entries(a)
        self.gain = self.score = INVALID
        if self.entries and self.entry_rank[0] != self.entry_rank[self.entries - 1]:
            if self.nominal[a]:
                self._sweep_values(self._purity_before())
            else:
                self._sweep_cuts(a, self._purity_before())
        self.found[node, a, 0], self.found[node, a, 1] = self.gain, self.score
        self.found[node, a, 2] = self.cut

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _count_entries(self, a: cython.int) -> cython.void:
        present: cython.int = self.present
        known: cython.int = 0
        entries: cython.int = 0
        i: cython.int
        rank: cython.int
        label: cython.int
        for i in range(self.size):
            rank = self.ranks[a, self.rows[i]]
            known += rank != 0
            self.bin_weight[rank * present + self.labels[i]] += self.weights[i]
        if not self.classes:
            for i in range(self.size):
                self.bin_amount[self.ranks[a, self.rows[i]]] += self.amounts[i]
        i = 0
        for rank in range(self.levels[a] + 1):
            for label in range(present):
                # Every bin is written down, but only one with rows is kept: there is no branch.
                self.entry_rank[entries] = rank
                self.entry_label[entries] = label
                self.entry_weight[entries] = self.bin_weight[i]
                if not self.classes:
                    self.entry_amount[entries] = self.bin_amount[i]
                    self.bin_amount[i] = 0
                entries += self.bin_weight[i] > 0
                self.bin_weight[i] = 0
                i += 1
        self.entries, self.known_rows = entries, known

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _sort_entries(self, a: cython.int) -> cython.void:
        size: cython.int = self.size
        lowest: cython.int = self.levels[a]
        highest: cython.int = 0
        known: cython.int = 0
        i: cython.int
        rank: cython.int
        position: cython.int
        for i in range(size):
            rank = self.ranks[a, self.rows[i]]
            self.entry_rank[i] = rank
            known += rank != 0
            lowest, highest = min(lowest, rank), max(highest, rank)
        self.entries, self.known_rows = size, known
        if lowest == highest:
            return
        for i in range(size):
            self.keys[0, i] = cython.cast(cython.longlong, self.entry_rank[i] - lowest) << 32 | i
        side: cython.int = self._sort_keys(highest - lowest)
        for i in range(size):
            position = cython.cast(cython.int, self.keys[side, i] & 0x7FFFFFFF)
            self.entry_rank[i] = cython.cast(cython.int, self.keys[side, i] >> 32) + lowest
            self.entry_label[i] = self.labels[position]
            self.entry_weight[i] = self.weights[position]
            self.entry_amount[i] = self.amounts[position]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _sort_keys(self, span: cython.int) -> cython.int:
        """Sort `keys[0]`, whose upper halves reach `span`. Returns the row of `keys` with them."""
        size: cython.int = self.size
        i: cython.int
        j: cython.int
        place: cython.int
        key: cython.longlong
        if size <= 12:
            # Counting the smaller keys has no branch to mispredict.
            for i in range(size):
                key, place = self.keys[0, i], 0
                for j in range(size):
                    place += self.keys[0, j] < key
                self.keys[1, place] = key
            return 1
        bits: cython.int = 0
        widest: cython.int = 5
        while span >> bits:
            bits += 1
        while widest < MOST_DIGIT_BITS and size >> (widest - 1):
            widest += 1
        passes: cython.int = (bits + widest - 1) // widest
        width: cython.int = (bits + passes - 1) // passes
        mask: cython.int = (1 << width) - 1
        side: cython.int = 0
        shift: cython.int
        digit: cython.Py_ssize_t
        for j in range(passes):
            shift = 32 + j * width
            for i in range(mask + 1):
                self.digit_starts[i] = 0
            for i in range(size):
                self.digit_starts[self.keys[side, i] >> shift & mask] += 1
            place = 0
            for i in range(mask + 1):
                place, self.digit_starts[i] = place + self.digit_starts[i], place
            for i in range(size):
                key = self.keys[side, i]
                digit = key >> shift & mask
                place = self.digit_starts[digit]
                self.digit_starts[digit] = place + 1
                self.keys[1 - side, place] = key
            side = 1 - side
        return side

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _purity_before(self) -> cython.double:
        """Total the known entries, and return the purity that their branches must improve on."""
        missing_weight: cython.double = 0
        i: cython.int = 0
        label: cython.int
        for label in range(self.present):
            self.left[label] = 0
        while self.entry_rank[i] == 0:
            self.left[self.entry_label[i]] += self.entry_amount[i]
            missing_weight += self.entry_weight[i]
            i += 1
        self.first_known, self.known_weight = i, self.node_weight - missing_weight
        for label in range(self.present):
            self.totals[label] = self.node_totals[label] - self.left[label]
        before: cython.double
        if self.shares_missing:
            before = self._purity_of(self.totals, self.known_weight)
        else:
            before = self._purity_of(self.node_totals, self.node_weight)
            before -= self._purity_of(self.left, missing_weight)
        for label in range(self.present):
            self.left[label] = 0
        return before

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _sweep_cuts(self, a: cython.int, before: cython.double) -> cython.void:
        known: cython.double = self.known_weight
        least: cython.double = self.min_leaf
        if self.by_ratio:
            if 0.1 * known / self.classes - least >= EPSILON:
                least = min(0.1 * known / self.classes, 25)
            if 2 * least - self.known_rows > EPSILON:
                return
        least -= EPSILON
        unit: cython.double = self._unit()
        margin: cython.double = self.tolerance * unit
        to_beat: cython.double = before + margin if self.min_gain > 0 else INVALID
        left_sum: cython.double = 0
        right_sum: cython.double = 0
        left_weight: cython.double = 0
        best_weight: cython.double = 0
        best_purity: cython.double = 0
        best: cython.int = -1
        candidates: cython.int = 0
        i: cython.int
        label: cython.int
        amount: cython.double
        term: cython.double
        purity: cython.double
        for label in range(self.present):
            self.left_terms[label] = 0
            self.right_terms[label] = self._term(self.totals[label])
            right_sum += self.right_terms[label]
        for i in range(self.first_known, self.entries - 1):
            label = self.entry_label[i]
            amount = self.left[label] + self.entry_amount[i]
            self.left[label] = amount
            left_weight += self.entry_weight[i]
            term = self._term(amount)
            left_sum = left_sum - self.left_terms[label] + term
            self.left_terms[label] = term
            term = self._term(self.totals[label] - amount)
            right_sum = right_sum - self.right_terms[label] + term
            self.right_terms[label] = term
            if self.entry_rank[i] == self.entry_rank[i + 1] or left_weight <= least:
                continue
            if known - left_weight <= least:
                break
            if self.min_gap and not self._value(a, i) + self.min_gap < self._value(a, i + 1):
                continue
            candidates += 1
            if self.by_accuracy:
                purity = self._majorities()
            else:
                purity = self._purity(left_sum, left_weight)
                purity += self._purity(right_sum, known - left_weight)
            if purity > to_beat:
                to_beat, best_purity, best_weight, best = purity + margin, purity, left_weight, i
        if best < 0:
            return
        gain: cython.double = (best_purity - before) / unit
        if self.mdl:
            gain -= log(candidates) / unit
        if self.by_ratio and self.min_gain > 0 and gain < EPSILON:
            return
        low: cython.double = self._value(a, best)
        high: cython.double = self._value(a, best + 1)
        self.cut = low / 2 + high / 2
        if not low <= self.cut < high:
            self.cut = low
        self.gain = gain
        self.score = self._rate(
            gain, self._n_log_n(best_weight) + self._n_log_n(known - best_weight)
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _sweep_values(self, before: cython.double) -> cython.void:
        """Score a branch per value or, for binary tests, each value against the rest."""
        known: cython.double = self.known_weight
        least: cython.double = self.min_leaf - EPSILON
        # Where missing values have a branch, it counts among the two that a test needs.
        heavy: cython.int = 0 if self.shares_missing else min(self.first_known, 1)
        all_terms: cython.double = 0
        purity: cython.double = 0
        branch_terms: cython.double = 0
        i: cython.int = self.first_known
        j: cython.int
        label: cython.int
        rank: cython.int
        touched: cython.int
        weight: cython.double
        own_sum: cython.double
        rest_sum: cython.double
        majority: cython.double
        gain: cython.double
        score: cython.double
        if self.binary:
            for label in range(self.present):
                all_terms += self._term(self.totals[label])
        while i < self.entries:
            rank, weight, touched = self.entry_rank[i], 0, 0
            while i < self.entries and self.entry_rank[i] == rank:
                label = self.entry_label[i]
                if self.left[label] == 0 and touched < self.present:
                    self.touched[touched] = label
                    touched += 1
                self.left[label] += self.entry_amount[i]
                weight += self.entry_weight[i]
                i += 1
            own_sum, rest_sum, majority = 0, all_terms, 0
            for j in range(touched):
                label = self.touched[j]
                own_sum += self._term(self.left[label])
                majority = max(majority, self.left[label])
                if self.binary:
                    rest_sum -= self._term(self.totals[label])
                    rest_sum += self._term(self.totals[label] - self.left[label])
            if not self.binary:
                heavy += weight > least
                purity += majority if self.by_accuracy else self._purity(own_sum, weight)
                branch_terms += self._n_log_n(weight) if self.by_ratio else 0
            elif weight > least and (known - weight > max(least, EPSILON) or heavy):
                if self.by_accuracy:
                    purity = self._majorities()
                else:
                    purity = self._purity(own_sum, weight) + self._purity(rest_sum, known - weight)
                gain = self._gain(purity - before)
                score = self._rate(gain, self._n_log_n(weight) + self._n_log_n(known - weight))
                if score > self.score + self.tolerance:
                    self.gain, self.score, self.cut = gain, score, rank - 1
            for j in range(touched):
                self.left[self.touched[j]] = 0
        if not self.binary and heavy >= 2:
            self.gain, self.cut = self._gain(purity - before), 0
            self.score = self._rate(self.gain, branch_terms)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _value(self, a: cython.int, entry: cython.int) -> cython.double:
        return self.cells[a, self.example[a, self.entry_rank[entry] - 1]]

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _n_log_n(self, n: cython.double) -> cython.double:
        whole: cython.Py_ssize_t
        if n < EPSILON:
            return 0
        if n < self.n_log_n.shape[0]:
            whole = cython.cast(cython.Py_ssize_t, n)
            if whole == n:
                return self.n_log_n[whole]
        return n * log(n)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _term(self, amount: cython.double) -> cython.double:
        return self._n_log_n(amount) if self.by_entropy else amount * amount

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _purity(self, terms: cython.double, weight: cython.double) -> cython.double:
        if self.by_entropy:
            return terms - self._n_log_n(weight)
        return terms / weight if weight > 1e-9 else 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _purity_of(self, amounts: cython.double[::1], weight: cython.double) -> cython.double:
        terms: cython.double = 0
        majority: cython.double = 0
        label: cython.int
        for label in range(self.present):
            terms += self._term(amounts[label])
            majority = max(majority, amounts[label])
        return majority if self.by_accuracy else self._purity(terms, weight)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _majorities(self) -> cython.double:
        left: cython.double = 0
        right: cython.double = 0
        label: cython.int
        for label in range(self.present):
            left = max(left, self.left[label])
            right = max(right, self.totals[label] - self.left[label])
        return left + right

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _unit(self) -> cython.double:
        """The rise in purity that is a gain of 1."""
        return self.node_weight * LN2 if self.by_entropy else self.node_weight

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _gain(self, rise: cython.double) -> cython.double:
        return rise / self._unit() if rise > self.tolerance * LN2 else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _rate(self, gain: cython.double, branch_terms: cython.double) -> cython.double:
        """The score of a test: its gain, or that over the entropy of its branch sizes."""
        if not self.by_ratio:
            return gain
        split: cython.double = self._n_log_n(self.node_weight) - branch_terms
        split = (split - self._n_log_n(self.node_weight - self.known_weight)) / LN2
        return gain / (split / self.node_weight) if split >= EPSILON else 0
