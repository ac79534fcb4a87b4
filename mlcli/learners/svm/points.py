"""Points as the rows of a matrix, which is dense or, for text, sparse."""

import numpy as np

from mlcli.core.arrays import Floats, Ints, offsets
from mlcli.core.sparse import Sparse

Points = Floats | Sparse


def as_sparse(points: Points) -> Sparse:
    if isinstance(points, Sparse):
        return points
    stored, width = points != 0, points.shape[1]
    columns = np.broadcast_to(np.arange(width, dtype=np.int32), points.shape)
    return Sparse(offsets(stored.sum(axis=1)), columns[stored], points[stored], width)


def taken(points: Points, rows: Ints) -> Points:
    return points.take(rows) if isinstance(points, Sparse) else points[rows]


def squared_norms(points: Points) -> Floats:
    if isinstance(points, Sparse):
        return points.squared_norms()
    return np.asarray(np.einsum("ij,ij->i", points, points))


def scaled(points: Points, factors: Floats | float) -> Points:
    """Each point times its factor."""
    factors = np.broadcast_to(factors, len(points))
    if isinstance(points, Sparse):
        return points.with_values(points.values * np.repeat(factors, np.diff(points.starts)))
    return points * factors[:, None]


def extended(points: Points, columns: Floats) -> Points:
    """The points with some more coordinates, given as `points x columns`."""
    if not isinstance(points, Sparse):
        return np.hstack([points, columns])
    more, width = as_sparse(columns), points.width + columns.shape[1]
    first = Sparse(points.starts, points.indices, points.values, width)
    return first.merged(Sparse(more.starts, more.indices + points.width, more.values, width))


def weighted_sum(points: Points, weights: Floats) -> Floats:
    if isinstance(points, Sparse):
        return points.transposed_times(weights)
    return np.asarray(np.einsum("r,rc->c", weights, points))
