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
    from cython.cimports.mlcli.learners.tree.column_kernel import Column
    from cython.cimports.mlcli.learners.tree.criterion_kernel import Criterion
    from cython.cimports.mlcli.learners.tree.draw_kernel import Draws
    from cython.cimports.mlcli.learners.tree.rows_kernel import NodeRows
    from cython.cimports.mlcli.learners.tree.stored_kernel import StoredCells
else:
    from mlcli.learners.tree.column_kernel import Column
    from mlcli.learners.tree.criterion_kernel import Criterion
    from mlcli.learners.tree.draw_kernel import Draws
    from mlcli.learners.tree.rows_kernel import NodeRows
    from mlcli.learners.tree.stored_kernel import StoredCells

EPSILON = cython.declare(cython.double, 1e-6)
NO_TEST = cython.declare(cython.double, -1e300)


class Batch:
    """Nodes that wait for a test. The i-th has the `rows` from `start[i]` up to `end[i]`.

    Splitters list its `tests`, the best on each `attribute`, with their `gain`, `score` and `cut`.
    Then they fill in the attribute that is `chosen`, or -1 for none, and the `chosen_cut`.
    """

    def __init__(
        self,
        rows: cython.const[cython.int][::1],
        weights: cython.const[cython.double][::1],
        tasks: cython.longlong[:, ::1],
        most_tests: int,
    ) -> None:
        self.rows, self.weights, self.size = rows, weights, tasks.shape[1]
        self.node, self.start, self.end, self.depth = tasks[0], tasks[1], tasks[2], tasks[3]
        self.row_count = self.end[self.size - 1] - self.start[0]
        found: cython.double[:, :, ::1] = np.empty((3, self.size, most_tests))
        self.gain, self.score, self.cut = found[0], found[1], found[2]
        self.attribute = np.empty((self.size, most_tests), np.int32)
        self.tests, self.chosen = np.empty(self.size, np.int32), np.empty(self.size, np.int32)
        self.chosen_cut = np.empty(self.size)


class Splitter:
    """For one thread, and for nodes of at most `capacity` rows."""

    def __init__(self, problem: Any, growth: Any, capacity: int) -> None:
        self.node = NodeRows(problem, capacity)
        self.column = Column(problem, growth, capacity)
        self.criterion = Criterion(problem, growth)
        self.nominal = problem.nominal.view(np.uint8)
        self.averaged = problem.averaged.view(np.uint8)
        self.binary, self.mdl, self.counts_rows = growth.binary, growth.mdl, growth.counts_rows
        self.min_leaf, self.min_gain, self.min_gap = (
            growth.min_leaf,
            growth.min_gain,
            growth.min_gap,
        )
        self.random_cuts, self.draws = growth.random_cuts, Draws(len(problem.nominal), growth)
        if self.column.is_sparse:
            self.stored = StoredCells(problem, growth, capacity)

    def try_attributes(self, batch: Batch, first: cython.int, step: cython.int) -> None:
        """Find each node's best test on every `step`-th attribute, or on some drawn at random.

        A `step` above 1 lets threads share the attributes of dense data, if none are drawn.
        """
        i: cython.Py_ssize_t
        start: cython.Py_ssize_t
        end: cython.Py_ssize_t
        with cython.nogil:
            for i in range(batch.size):
                start, end = batch.start[i], batch.end[i]
                self.node.load(batch.rows[start:end], batch.weights[start:end])
                self.draws.begin(batch.node[i])
                if self.column.is_sparse:
                    self.stored.load(self.node, self.draws)
                self._try_node(batch, i, first, step)
                if self.column.is_sparse:
                    self.stored.unload(self.node)

    def choose(self, batch: Batch) -> None:
        """Give each node the test with the highest score, the first of equals."""
        i: cython.Py_ssize_t
        test: cython.int
        least_gain: cython.double
        to_beat: cython.double
        with cython.nogil:
            for i in range(batch.size):
                batch.chosen[i] = -1
                least_gain = self._least_gain(batch, i) if self.criterion.by_ratio else -1
                to_beat = self.min_gain if self.min_gain > 0 else -1
                for test in range(batch.tests[i]):
                    if batch.gain[i, test] >= least_gain and batch.score[i, test] > to_beat:
                        to_beat = batch.score[i, test] + self.criterion.tolerance
                        batch.chosen[i] = batch.attribute[i, test]
                        batch.chosen_cut[i] = batch.cut[i, test]

    def _least_gain(self, batch: Batch, i: cython.Py_ssize_t) -> cython.double:
        """About the average gain, which a test needs: a lopsided one has a high ratio without."""
        total: cython.double = 0
        tests: cython.int = 0
        test: cython.int
        for test in range(batch.tests[i]):
            if batch.gain[i, test] > NO_TEST and self.averaged[batch.attribute[i, test]]:
                total += batch.gain[i, test]
                tests += 1
        return total / tests - 1e-3 if tests else -NO_TEST

    def _try_node(
        self, batch: Batch, i: cython.Py_ssize_t, first: cython.int, step: cython.int
    ) -> None:
        """Try attributes until the batch has no room for more tests.

        In a forest, that is when enough of those drawn can split the node (Breiman, 2001).
        """
        room: cython.int = cython.cast(cython.int, batch.gain.shape[1])
        place: cython.longlong = first
        test: cython.int = first
        attribute: cython.int
        while test < room and place < self.draws.places:
            if self.column.is_sparse:
                attribute = self.stored.next_attribute(self.draws)
                if attribute < 0:
                    break
            else:
                attribute, place = self.draws.attribute_at(place), place + step
            if attribute < 0:
                continue
            self._try(attribute)
            if self.gain > NO_TEST or step > 1:
                batch.attribute[i, test], batch.cut[i, test] = attribute, self.cut
                batch.gain[i, test], batch.score[i, test] = self.gain, self.score
                test += step
        batch.tests[i] = room if step > 1 else test

    def _try(self, attribute: cython.int) -> None:
        self.gain, self.score, self.cut = NO_TEST, NO_TEST, 0
        if self.random_cuts and not self.nominal[attribute]:
            self._try_random_cut(attribute)
        elif (
            self.stored.read(self.node, attribute, self.column)
            if self.column.is_sparse
            else self.column.read(self.node, attribute)
        ):
            self.criterion.begin(self.node, self.column)
            if not self.nominal[attribute]:
                self._try_threshold(self.criterion, self.column)
            elif self.binary:
                self._try_value_against_rest(self.criterion, self.column)
            else:
                self._try_branch_per_value(self.criterion, self.column)

    def _try_random_cut(self, attribute: cython.int) -> None:
        """One cut, uniform over the range of the node's numbers (Geurts and others, 2006)."""
        if not self.column.is_sparse:
            self.cut = self.column.read_halves(self.node, attribute, self.draws.fraction(attribute))
        elif self.stored.read(self.node, attribute, self.column):
            self.cut = self.column.halve(self.draws.fraction(attribute))
        else:
            return
        if self.cut == self.cut:
            self.criterion.begin(self.node, self.column)
            if self.criterion.best_cut(self.column, self.min_leaf - EPSILON, False) >= 0:
                self.gain = self.criterion.cut_gain
                self.score = self.criterion.score_two_way(self.gain)

    def _try_threshold(self, criterion: Criterion, column: Column) -> None:
        """The test `value <= cut` with the highest gain, cutting halfway between two values.

        With the gain ratio, a side needs a tenth of the average class's weight, up to 25, and
        naming one cut among n costs log2(n) bits, which are taken off the node's gain.
        """
        least: cython.double = self.min_leaf
        tenth: cython.double
        too_few: cython.bint
        if criterion.by_ratio:
            tenth = 0.1 * criterion.known_weight / self.node.classes
            if tenth - least >= EPSILON:
                least = min(tenth, 25)
            too_few = 2 * least - column.known_rows > EPSILON
            if too_few and (self.counts_rows or 2 * least - criterion.known_weight > EPSILON):
                return
        if column.joins_values:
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
        self.gain, self.score = gain, criterion.score_two_way(gain)
        self.cut = column.cut_after(last)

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
