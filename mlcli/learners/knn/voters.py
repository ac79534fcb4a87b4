"""Training rows merged into points, with what each point votes for."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints, Longs, offsets
from mlcli.learners.knn.points_kernel import merge_equal


@dataclass(frozen=True, eq=False)
class Voters:
    """Point p casts the ballots from `ballot_start[p]` up to `ballot_start[p + 1]`.

    A row casts its weight for its label. For regression it casts two ballots, its weight and its
    weight times its target, so that the weighted mean is the second total over the first.
    """

    point_of: Ints
    first_rows: Ints
    rows_at: Ints
    row_labels: Ints
    row_weights: Floats
    ballot_start: Longs
    ballot_label: Ints
    ballot_weight: Floats

    @staticmethod
    def of(rows: Floats | None, target: Floats, weights: Floats, classes: int) -> "Voters":
        """Equal `rows` share a point. If none are given, each has its own."""
        if rows is None:
            point_of = first_rows = np.arange(len(target), dtype=np.int32)
        else:
            point_of, first_rows = merge_equal(rows.view(np.uint64))
        if classes:
            labels, amounts = target.astype(np.int32)[:, None], weights[:, None].copy()
        else:
            labels = np.tile(np.arange(2, dtype=np.int32), (len(target), 1))
            amounts = np.column_stack([weights, weights * target])
        width = classes or 2
        keys = (point_of[:, None].astype(np.int64) * width + labels).ravel()
        ballots, ballot_of = np.unique(keys, return_inverse=True)
        return Voters(
            point_of,
            first_rows,
            np.bincount(point_of).astype(np.int32),
            labels,
            amounts,
            offsets(np.bincount(ballots // width)),
            (ballots % width).astype(np.int32),
            np.asarray(np.bincount(ballot_of, amounts.ravel()), np.float64),
        )


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Query q has the `points` from `starts[q]` up to `starts[q + 1]`, nearest first.

    `distances` decide ties, and `vote_distances` weigh votes. In leave-one-out the query is the
    training row `own_rows[q]`, at `own_points[q]`; otherwise both are -1.
    """

    starts: Longs
    points: Ints
    distances: Floats
    vote_distances: Floats
    own_rows: Ints
    own_points: Ints
