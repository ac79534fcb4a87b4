"""How good a test is: the fall in impurity from a node to its branches.

    gain = impurity(node) - sum over branches of (branch's weight / node's weight) impurity(branch)

For rows of weight W, of which class c has w_c, with p_c = w_c / W:

    criterion       impurity                purity                     source
    info_gain       -sum p_c log2 p_c       sum w_c ln w_c - W ln W    Quinlan (1986)
    gini            1 - sum p_c^2           sum w_c^2 / W              Breiman and others (1984)
    accuracy        1 - max p_c             max w_c
    squared error   the variance of y       (sum w y)^2 / W            Breiman and others (1984)

The code works with the purity: -W times the impurity, less the parts that no test changes. The
gain is then the rise in summed purity, per unit of weight. Purity is made of one term per class, so
moving a row across a cut changes only two terms. Squared error is Gini with one class, whose amount
is the sum of w y. `gain_ratio` divides `info_gain` by the split information (Quinlan, 1993, ch. 2).
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import log

if cython.compiled:
    from cython.cimports.mlcli.learners.tree.column_kernel import Column
    from cython.cimports.mlcli.learners.tree.rows_kernel import NodeRows
else:
    from mlcli.learners.tree.column_kernel import Column
    from mlcli.learners.tree.rows_kernel import NodeRows

LN2 = cython.declare(cython.double, 0.6931471805599453)
EPSILON = cython.declare(cython.double, 1e-6)


class Criterion:
    """Scores tests on the attribute of the last `begin`. Scores within `tolerance` are equal."""

    def __init__(self, problem: Any, growth: Any) -> None:
        name = growth.criterion if problem.classes else "squared error"
        self.by_ratio, self.by_accuracy = name == "gain_ratio", name == "accuracy"
        self.by_entropy = name in ("gain_ratio", "info_gain")
        self.shares_missing = growth.shares_missing
        self.tolerance = EPSILON if self.by_ratio else 1e-10
        self.n_log_n_table = problem.n_log_n
        labels = problem.classes + 1
        self.known, self.left = np.empty(labels), np.empty(labels)
        self.left_terms, self.right_terms = np.empty(labels), np.empty(labels)
        self.left_labels = np.empty(labels, np.int32)

    def begin(self, node: NodeRows, column: Column) -> None:
        """Put all `known` values on the right, and find their purity `before` any test.

        If missing values are shared, only the known ones can gain (Quinlan, 1993, ch. 3). If they
        have a branch, its purity is the same in every test, and is taken off here.
        """
        missing_weight: cython.double = 0
        terms: cython.double = 0
        i: cython.int = 0
        label: cython.int
        self.present, self.node_weight = node.present, node.total_weight
        in_table: cython.bint = node.is_whole and node.total_weight < self.n_log_n_table.shape[0]
        self.has_two_sums = node.present <= 2 and (
            in_table if self.by_entropy else not self.by_accuracy
        )
        self.unit = self.node_weight * LN2 if self.by_entropy else self.node_weight
        for label in range(self.present):
            self.left[label] = 0
        while column.rank[i] == 0:
            self.left[column.label[i]] += column.amount[i]
            missing_weight += column.weight[i]
            i += 1
        self.first_known, self.known_weight = i, self.node_weight - missing_weight
        if not self.shares_missing:
            self.before = self._purity_of(node.totals, self.node_weight)
            self.before -= self._purity_of(self.left, missing_weight)
        for label in range(self.present):
            self.known[label] = node.totals[label] - self.left[label]
            self.left[label], self.left_terms[label] = 0, 0
            self.right_terms[label] = self._term(self.known[label])
            terms += self.right_terms[label]
        self.known_terms, self.left_weight, self.left_label_count = terms, 0, 0
        if self.shares_missing:
            self.before = self.purity_of_rest()

    def best_cut(self, column: Column, least: cython.double, must_gain: cython.bint) -> cython.int:
        """Move the entries left one by one, and return the last on the left of the best cut, or -1.

        Each side must weigh more than `least`, and of equal cuts the first wins. Sets `cut_gain`,
        `left_weight`, and the number of `candidates` that were compared.
        """
        known: cython.double = self.known_weight
        margin: cython.double = self.tolerance * self.unit
        to_beat: cython.double = self.before + margin if must_gain else -1e300
        if self.has_two_sums:
            return self._best_cut_of_two(column, least, to_beat)
        left_sum: cython.double = 0
        right_sum: cython.double = self.known_terms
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
        for i in range(self.first_known, column.size - 1):
            label = column.label[i]
            amount = self.left[label] + column.amount[i]
            self.left[label] = amount
            left_weight += column.weight[i]
            term = self._term(amount)
            left_sum = left_sum - self.left_terms[label] + term
            self.left_terms[label] = term
            term = self._term(self.known[label] - amount)
            right_sum = right_sum - self.right_terms[label] + term
            self.right_terms[label] = term
            if column.run[i] == column.run[i + 1] or left_weight <= least:
                continue
            if known - left_weight <= least:
                break
            candidates += 1
            if self.by_accuracy:
                purity = self._purity_of(self.left, left_weight) + self._right_majority()
            else:
                purity = self._purity(left_sum, left_weight)
                purity += self._purity(right_sum, known - left_weight)
            if purity > to_beat:
                to_beat, best_purity, best_weight, best = purity + margin, purity, left_weight, i
        self.cut_gain = (best_purity - self.before) / self.unit
        self.left_weight, self.candidates = best_weight, candidates
        return best

    def _best_cut_of_two(
        self, column: Column, least: cython.double, to_beat: cython.double
    ) -> cython.int:
        """`best_cut` for up to two labels, whose sums can stay in registers."""
        known: cython.double = self.known_weight
        margin: cython.double = self.tolerance * self.unit
        all_first: cython.double = self.known[0]
        all_second: cython.double = self.known[1] if self.present == 2 else 0
        first: cython.double = 0
        second: cython.double = 0
        weight: cython.double = 0
        best_weight: cython.double = 0
        best_purity: cython.double = 0
        best: cython.int = -1
        candidates: cython.int = 0
        i: cython.int
        parts: cython.int
        amount: cython.double
        purity: cython.double
        for i in range(self.first_known, column.size - 1):
            amount = column.amount[i] * column.label[i]
            first, second = first + (column.amount[i] - amount), second + amount
            weight += column.weight[i]
            if weight <= least:
                continue
            if known - weight <= least:
                break
            # Scoring a cut that is not allowed costs less than a branch that cannot be foreseen.
            parts = column.run[i] != column.run[i + 1]
            candidates += parts
            purity = self._purity_of_two(first, second, weight)
            purity += self._purity_of_two(all_first - first, all_second - second, known - weight)
            if purity > to_beat and parts:
                to_beat, best_purity, best_weight, best = purity + margin, purity, weight, i
        self.cut_gain = (best_purity - self.before) / self.unit
        self.left_weight, self.candidates = best_weight, candidates
        return best

    def _purity_of_two(
        self, first: cython.double, second: cython.double, weight: cython.double
    ) -> cython.double:
        if not self.by_entropy:
            return self._purity(first * first + second * second, weight)
        return (
            self.n_log_n_table[cython.cast(cython.Py_ssize_t, first)]
            + self.n_log_n_table[cython.cast(cython.Py_ssize_t, second)]
            - self.n_log_n_table[cython.cast(cython.Py_ssize_t, weight)]
        )

    def isolate(self, column: Column, start: cython.int) -> cython.int:
        """Put on the left only the entries with the value at `start`, and return their end."""
        weight: cython.double = 0
        count: cython.int = 0
        i: cython.int
        label: cython.int
        for i in range(self.left_label_count):
            self.left[self.left_labels[i]] = 0
        i = start
        while i < column.size and column.rank[i] == column.rank[start]:
            label = column.label[i]
            if self.left[label] == 0 and count < self.present:
                self.left_labels[count] = label
                count += 1
            self.left[label] += column.amount[i]
            weight += column.weight[i]
            i += 1
        self.left_weight, self.left_label_count = weight, count
        return i

    def purity_of_value(self) -> cython.double:
        """The purity of the rows that are isolated."""
        terms: cython.double = 0
        majority: cython.double = 0
        i: cython.int
        for i in range(self.left_label_count):
            terms += self._term(self.left[self.left_labels[i]])
            majority = max(majority, self.left[self.left_labels[i]])
        return majority if self.by_accuracy else self._purity(terms, self.left_weight)

    def purity_of_rest(self) -> cython.double:
        """The purity of the known rows that are not isolated."""
        if self.by_accuracy:
            return self._right_majority()
        terms: cython.double = self.known_terms
        i: cython.int
        label: cython.int
        for i in range(self.left_label_count):
            label = self.left_labels[i]
            terms -= self.right_terms[label]
            terms += self._term(self.known[label] - self.left[label])
        return self._purity(terms, self.known_weight - self.left_weight)

    def gain(self, purity: cython.double) -> cython.double:
        """The gain of branches whose purities add up to this. A mere rounding error is none."""
        rise: cython.double = purity - self.before
        return rise / self.unit if rise > self.tolerance * LN2 else 0

    def size_term(self, weight: cython.double) -> cython.double:
        """What a branch of this weight adds to the `size_terms` of `score`."""
        return self._n_log_n(weight) if self.by_ratio else 0

    def score(self, gain: cython.double, size_terms: cython.double) -> cython.double:
        """What tests are compared by: the gain or, for the gain ratio, gain / split information.

        The split information is the entropy of the branches' weights, with the missing values as
        one more branch.
        """
        if not self.by_ratio:
            return gain
        split: cython.double = self._n_log_n(self.node_weight) - size_terms
        split = (split - self._n_log_n(self.node_weight - self.known_weight)) / LN2
        return gain / (split / self.node_weight) if split >= EPSILON else 0

    def score_two_way(self, gain: cython.double) -> cython.double:
        """The `score` of the test that parts the left from the rest."""
        rest: cython.double = self.known_weight - self.left_weight
        return self.score(gain, self.size_term(self.left_weight) + self.size_term(rest))

    def _n_log_n(self, n: cython.double) -> cython.double:
        """n ln n, looked up if n is whole."""
        whole: cython.Py_ssize_t
        if n < EPSILON:
            return 0
        if n < self.n_log_n_table.shape[0]:
            whole = cython.cast(cython.Py_ssize_t, n)
            if whole == n:
                return self.n_log_n_table[whole]
        return n * log(n)

    def _term(self, amount: cython.double) -> cython.double:
        return self._n_log_n(amount) if self.by_entropy else amount * amount

    def _purity(self, terms: cython.double, weight: cython.double) -> cython.double:
        if self.by_entropy:
            return terms - self._n_log_n(weight)
        return terms / weight if weight > 1e-9 else 0

    def _purity_of(self, amounts: cython.double[::1], weight: cython.double) -> cython.double:
        terms: cython.double = 0
        majority: cython.double = 0
        label: cython.int
        for label in range(self.present):
            terms += self._term(amounts[label])
            majority = max(majority, amounts[label])
        return majority if self.by_accuracy else self._purity(terms, weight)

    def _right_majority(self) -> cython.double:
        majority: cython.double = 0
        label: cython.int
        for label in range(self.present):
            majority = max(majority, self.known[label] - self.left[label])
        return majority
