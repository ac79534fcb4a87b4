"""Adding up the votes of neighbours that have been found."""

# mypy: disable-error-code="valid-type"
from typing import Any

import cython
import numpy as np


def vote(
    neighbours: Any,
    voters: Any,
    k: cython.int,
    rule: str,
    singly: cython.bint,
    out: cython.double[:, ::1],
) -> None:
    """Add to `out[query, label]` the votes of the k nearest rows and their ties.

    `neighbours` may hold more than that, so one search serves many k. `rule` is `equal`,
    `inverse`, `similarity` or `signed_similarity`. `singly` rounds as WEKA does, which decides
    ties in ROC areas: whole rows are added one at a time, and to the last column too.
    """
    starts: cython.const[cython.longlong][::1] = neighbours.starts
    points: cython.const[cython.int][::1] = neighbours.points
    distances: cython.const[cython.double][::1] = neighbours.distances
    closeness: cython.const[cython.double][::1] = neighbours.vote_distances
    own_point: cython.const[cython.int][::1] = neighbours.own_points
    own_row: cython.const[cython.int][::1] = neighbours.own_rows
    rows_at: cython.const[cython.int][::1] = voters.rows_at
    ballot_start: cython.const[cython.longlong][::1] = voters.ballot_start
    ballot_label: cython.const[cython.int][::1] = voters.ballot_label
    ballot_weight: cython.const[cython.double][::1] = voters.ballot_weight
    row_labels: cython.const[cython.int][:, ::1] = voters.row_labels
    row_weights: cython.const[cython.double][:, ::1] = voters.row_weights
    inverse: cython.bint = rule == "inverse"
    equal: cython.bint = rule == "equal"
    floor: cython.double = -1e300 if rule == "signed_similarity" else 1e-12
    # Rows at one distance are summed before they are weighted, so that equal counts tie exactly.
    tied: cython.double[::1] = np.zeros(out.shape[1])
    touched: cython.int[::1] = np.empty(out.shape[1], np.int32)
    is_touched: cython.int[::1] = np.zeros(out.shape[1], np.int32)
    touches: cython.int = 0
    query: cython.Py_ssize_t
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    rows: cython.longlong
    label: cython.int
    strength: cython.double
    last: cython.Py_ssize_t = out.shape[1] - 1
    with cython.nogil:
        for query in range(out.shape[0]):
            rows = 0
            for i in range(starts[query], starts[query + 1]):
                rows += rows_at[points[i]]
                for j in range(ballot_start[points[i]], ballot_start[points[i] + 1]):
                    label = ballot_label[j]
                    tied[label] += ballot_weight[j]
                    if not is_touched[label]:
                        is_touched[label], touched[touches] = 1, label
                        touches += 1
                if points[i] == own_point[query]:
                    rows -= 1
                    for j in range(row_labels.shape[1]):
                        tied[row_labels[own_row[query], j]] -= row_weights[own_row[query], j]
                if i + 1 < starts[query + 1] and (
                    distances[i + 1] == distances[i] or (equal and rows < k)
                ):
                    continue
                if equal:
                    strength = 1
                elif inverse:
                    strength = 1 / (closeness[i] + 0.001)
                else:
                    strength = max(1 - closeness[i], floor)
                for j in range(touches):
                    label = touched[j]
                    while singly and 1 < tied[label] <= rows:
                        out[query, label] += strength
                        out[query, last] += strength
                        tied[label] -= 1
                    out[query, label] += strength * tied[label]
                    if singly:
                        out[query, last] += strength * tied[label]
                    tied[label], is_touched[label] = 0, 0
                touches = 0
                if rows >= k:
                    break
