"""The vote among a query's k nearest rows."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np


class Poll:
    """Adds to `totals[query, label]` the votes of the k nearest rows, and of all that tie.

    A row's vote is its weight times a strength, which `rule` makes 1 (`equal`), 1 / distance
    (`inverse`) or 1 - distance. `neighbours` may hold more than k, so one search serves many k.
    """

    def __init__(self, neighbours: Any, voters: Any, rule: str, totals: Any) -> None:
        self.starts, self.points = neighbours.starts, neighbours.points
        self.distances, self.vote_distances = neighbours.distances, neighbours.vote_distances
        self.own_points, self.own_rows = neighbours.own_points, neighbours.own_rows
        self.rows_at, self.ballot_start = voters.rows_at, voters.ballot_start
        self.ballot_label, self.ballot_weight = voters.ballot_label, voters.ballot_weight
        self.row_labels, self.row_weights = voters.row_labels, voters.row_weights
        self.equal, self.inverse = rule == "equal", rule == "inverse"
        self.totals = totals
        self.next_place = neighbours.starts[: len(totals)].copy()
        self.rows_voted = np.zeros(len(totals), np.int64)
        self.gathered = np.zeros(totals.shape[1])
        self.gathered_labels, self.is_gathered = np.zeros((2, totals.shape[1]), np.int32)

    def count(self, k: cython.int) -> None:
        """Go through each query's neighbours, nearest first, until k rows have voted.

        Rows of one strength are gathered before they are cast, so that equal counts tie exactly.
        A second count, for a larger k, goes on from where the first stopped.
        """
        query: cython.Py_ssize_t
        place: cython.Py_ssize_t
        end: cython.Py_ssize_t
        ballot: cython.Py_ssize_t
        point: cython.int
        label: cython.int
        own_row: cython.int
        labels: cython.int
        rows: cython.longlong
        strength: cython.double
        with cython.nogil:
            for query in range(self.totals.shape[0]):
                rows, end = self.rows_voted[query], self.starts[query + 1]
                if rows >= k or self.next_place[query] == end:
                    continue
                labels = self.reopen(query) if self.equal and rows else 0
                for place in range(self.next_place[query], end):
                    point = self.points[place]
                    rows += self.rows_at[point]
                    for ballot in range(self.ballot_start[point], self.ballot_start[point + 1]):
                        label = self.ballot_label[ballot]
                        self.gathered[label] += self.ballot_weight[ballot]
                        if not self.is_gathered[label]:
                            self.is_gathered[label], self.gathered_labels[labels] = 1, label
                            labels += 1
                    # In leave-one-out, the query takes back its own ballots.
                    if point == self.own_points[query]:
                        rows, own_row = rows - 1, self.own_rows[query]
                        for ballot in range(self.row_labels.shape[1]):
                            label = self.row_labels[own_row, ballot]
                            self.gathered[label] -= self.row_weights[own_row, ballot]
                    if place + 1 < end and (
                        self.distances[place + 1] == self.distances[place]
                        or (self.equal and rows < k)
                    ):
                        continue
                    if self.equal:
                        strength = 1
                    elif self.inverse:
                        strength = 1 / (self.vote_distances[place] + 0.001)
                    else:
                        strength = self.similarity(self.vote_distances[place])
                    self.cast(query, labels, strength, rows)
                    labels = 0
                    self.rows_voted[query], self.next_place[query] = rows, place + 1
                    if rows >= k:
                        break

    def reopen(self, query: cython.Py_ssize_t) -> cython.int:
        """Gather the equal votes again, so that they add up as in one count. Return the labels."""
        label: cython.int
        for label in range(self.totals.shape[1]):
            self.gathered[label], self.totals[query, label] = self.totals[query, label], 0
            self.is_gathered[label], self.gathered_labels[label] = 1, label
        return cython.cast(cython.int, self.totals.shape[1])

    def similarity(self, distance: cython.double) -> cython.double:
        """1 - distance, kept above zero so that even far neighbours give an answer."""
        return max(1 - distance, 1e-12)

    def cast(
        self,
        query: cython.Py_ssize_t,
        labels: cython.int,
        strength: cython.double,
        rows: cython.longlong,
    ) -> cython.void:
        """Move the gathered weights, of so many `labels`, to the totals. `rows` have now voted."""
        i: cython.Py_ssize_t
        label: cython.int
        for i in range(labels):
            label = self.gathered_labels[i]
            self.totals[query, label] += strength * self.gathered[label]
            self.gathered[label], self.is_gathered[label] = 0, 0
