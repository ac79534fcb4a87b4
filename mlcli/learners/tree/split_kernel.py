"""Choosing a node's test: the best on each attribute, and then the best of those.

The tests, and the safeguards that go with the gain ratio, are those of Quinlan's "C4.5: Programs
for Machine Learning" (1993), ch. 2, and "Improved use of continuous attributes in C4.5" (1996).
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import log

if cython.compiled:
    from cython.cimports.mlcli.learners.tree.column_kernel import Column, NodeRows
    from cython.cimports.mlcli.learners.tree.criterion_kernel import Criterion
else:
    from mlcli.learners.tree.column_kernel import Column, NodeRows
    from mlcli.learners.tree.criterion_kernel import Criterion

EPSILON = cython.declare(cython.double, 1e-6)
NO_TEST = cython.declare(cython.double, -1e300)


class Batch:
    """Nodes that wait for a test. The i-th has the `rows` from `start[i]` up to `end[i]`.

    Splitters fill in the `gain`, `score` and `cut` of its best test on each attribute, and then
    the attribute that is `chosen`, or -1 for none.
    """

    def __init__(
        self,
        rows: cython.const[cython.int][::1],
        weights: cython.const[cython.double][::1],
        tasks: cython.longlong[:, ::1],
        attributes: int,
    ) -> None:
        self.rows, self.weights, self.size = rows, weights, tasks.shape[1]
        self.node, self.start, self.end, self.depth = tasks[0], tasks[1], tasks[2], tasks[3]
        self.row_count = self.end[self.size - 1] - self.start[0]
        found: cython.double[:, :, ::1] = np.empty((3, self.size, attributes))
        self.gain, self.score, self.cut = found[0], found[1], found[2]
        self.chosen = np.empty(self.size, np.int32)


class Splitter:
    """For one thread, and for nodes of at most `capacity` rows."""

    def __init__(self, problem: Any, growth: Any, capacity: int) -> None:
        self.node = NodeRows(problem, capacity)
        self.column = Column(problem, capacity, growth.min_gap > 0)
        self.criterion = Criterion(problem, growth)
        self.nominal = problem.nominal.view(np.uint8)
        self.averaged = problem.averaged.view(np.uint8)
        self.binary, self.mdl = growth.binary, growth.mdl
        self.min_leaf, self.min_gain, self.min_gap = (
            growth.min_leaf,
            growth.min_gain,
            growth.min_gap,
        )
        self.features, self.counts_every_draw = growth.features, growth.counts_every_draw
        self.seed = growth.seed
        self.drawn = np.empty(self.nominal.shape[0], np.int32)

    def try_attributes(self, batch: Batch, first: cython.int, step: cython.int) -> None:
        """Find each node's best test on every `step`-th attribute, or on some drawn at random."""
        i: cython.Py_ssize_t
        start: cython.Py_ssize_t
        end: cython.Py_ssize_t
        attribute: cython.int
        with cython.nogil:
            for i in range(batch.size):
                start, end = batch.start[i], batch.end[i]
                self.node.load(batch.rows[start:end], batch.weights[start:end])
                if self.features:
                    self._try_drawn(batch, i)
                    continue
                attribute = first
                while attribute < self.nominal.shape[0]:
                    self._try(batch, i, attribute)
                    attribute += step

    def choose(self, batch: Batch) -> None:
        """Give each node the attribute with the highest score, the first of equals."""
        i: cython.Py_ssize_t
        attribute: cython.int
        least_gain: cython.double
        to_beat: cython.double
        with cython.nogil:
            for i in range(batch.size):
                batch.chosen[i] = -1
                least_gain = self._least_gain(batch, i) if self.criterion.by_ratio else -1
                to_beat = self.min_gain if self.min_gain > 0 else -1
                for attribute in range(self.nominal.shape[0]):
                    if (
                        batch.gain[i, attribute] >= least_gain
                        and batch.score[i, attribute] > to_beat
                    ):
                        to_beat = batch.score[i, attribute] + self.criterion.tolerance
                        batch.chosen[i] = attribute

    def _least_gain(self, batch: Batch, i: cython.Py_ssize_t) -> cython.double:
        """About the average gain, which a test needs: a lopsided one has a high ratio without."""
        total: cython.double = 0
        tests: cython.int = 0
        attribute: cython.int
        for attribute in range(self.nominal.shape[0]):
            if batch.gain[i, attribute] > NO_TEST and self.averaged[attribute]:
                total += batch.gain[i, attribute]
                tests += 1
        return total / tests - 1e-3 if tests else -NO_TEST

    def _try_drawn(self, batch: Batch, i: cython.Py_ssize_t) -> None:
        """Draw attributes until `features` of them can split the node (Breiman, 2001).

        The draws are a Fisher-Yates shuffle, by a congruential generator seeded for this node.
        """
        count: cython.int = cython.cast(cython.int, self.drawn.shape[0])
        mask: cython.ulonglong = 0xFFFFFFFFFFFFFFFF
        multiplier: cython.ulonglong = 6364136223846793005
        state: cython.ulonglong = self.seed + cython.cast(cython.ulonglong, batch.node[i])
        usable: cython.int = 0
        draw: cython.int
        other: cython.int
        for draw in range(count):
            self.drawn[draw], batch.gain[i, draw] = draw, NO_TEST
        state = state * multiplier & mask
        for draw in range(count):
            state = ((state ^ (state >> 29)) * multiplier + 1) & mask
            other = draw + cython.cast(cython.int, (state >> 32) * (count - draw) >> 32)
            self.drawn[draw], self.drawn[other] = self.drawn[other], self.drawn[draw]
            self._try(batch, i, self.drawn[draw])
            if self.gain > NO_TEST:
                # Among equal scores the first drawn wins, so that no column is favoured.
                batch.score[i, self.drawn[draw]] -= 4 * self.criterion.tolerance * usable
                usable += 1
            if usable and (draw + 1 if self.counts_every_draw else usable) >= self.features:
                break

    def _try(self, batch: Batch, i: cython.Py_ssize_t, attribute: cython.int) -> None:
        self.gain, self.score, self.cut = NO_TEST, NO_TEST, 0
        if self.column.read(self.node, attribute):
            self.criterion.begin(self.node, self.column)
            if not self.nominal[attribute]:
                self._try_threshold(self.criterion, self.column)
            elif self.binary:
                self._try_value_against_rest(self.criterion, self.column)
            else:
                self._try_branch_per_value(self.criterion, self.column)
        batch.gain[i, attribute], batch.score[i, attribute] = self.gain, self.score
        batch.cut[i, attribute] = self.cut

    def _try_threshold(self, criterion: Criterion, column: Column) -> None:
        """The test `value <= cut` with the highest gain, cutting halfway between two values.

        With the gain ratio, a side needs a tenth of the average class's weight, up to 25, and
        naming one cut among n costs log2(n) bits, which are taken off the node's gain.
        """
        least: cython.double = self.min_leaf
        tenth: cython.double
        if criterion.by_ratio:
            tenth = 0.1 * criterion.known_weight / self.node.classes
            if tenth - least >= EPSILON:
                least = min(tenth, 25)
            if 2 * least - column.known_rows > EPSILON:
                return
        if self.min_gap:
            column.join_close_values(self.min_gap)
        last: cython.int = criterion.best_cut(column, least - EPSILON, self.min_gain > 0)
        if last < 0:
            return
        gain: cython.double = criterion.cut_gain
        if criterion.by_ratio:
            if self.mdl:
                gain -= log(criterion.candidates) / criterion.unit
            if self.min_gain > 0 and gain < EPSILON:
                return
        low: cython.double = column.value(last)
        high: cython.double = column.value(last + 1)
        middle: cython.double = low / 2 + high / 2
        self.gain, self.score = gain, criterion.score_two_way(gain)
        self.cut = middle if low <= middle < high else low

    def _try_branch_per_value(self, criterion: Criterion, column: Column) -> None:
        """Two branches must weigh `min_leaf`. One for missing values counts, whatever it weighs."""
        heavy: cython.int = 1 if criterion.first_known > 0 and not criterion.shares_missing else 0
        purity: cython.double = 0
        size_terms: cython.double = 0
        entry: cython.int = criterion.first_known
        while entry < column.size:
            entry = criterion.isolate(column, entry)
            heavy += criterion.left_weight > self.min_leaf - EPSILON
            purity += criterion.purity_of_value()
            size_terms += criterion.size_term(criterion.left_weight)
        if heavy >= 2:
            self.gain = criterion.gain(purity)
            self.score = criterion.score(self.gain, size_terms)

    def _try_value_against_rest(self, criterion: Criterion, column: Column) -> None:
        """The test `value == cut` with the highest score, under the same rule of two branches."""
        missing_branch: cython.bint = criterion.first_known > 0 and not criterion.shares_missing
        least: cython.double = self.min_leaf - EPSILON
        entry: cython.int = criterion.first_known
        rest: cython.double
        gain: cython.double
        score: cython.double
        while entry < column.size:
            entry = criterion.isolate(column, entry)
            rest = criterion.known_weight - criterion.left_weight
            if criterion.left_weight > least and (rest > max(least, EPSILON) or missing_branch):
                gain = criterion.gain(criterion.purity_of_value() + criterion.purity_of_rest())
                score = criterion.score_two_way(gain)
                if score > self.score + criterion.tolerance:
                    self.gain, self.score, self.cut = gain, score, column.rank[entry - 1] - 1
