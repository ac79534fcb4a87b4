"""What all the boxes that agree with a sample have in common."""

import numpy as np

from mlcli.core.arrays import Bools, Floats
from mlcli.core.threads import blocks, parallel_map
from mlcli.learners.rectangle.box import Box
from mlcli.learners.rectangle.box_kernel import LEAF_SIZE, count_covered

ROWS_PER_TASK = 8192
MAX_BORDER_TO_LIST = 2_000
MAX_LISTED = 10_000


def _stretched(specific: Box, points: Floats) -> Floats:
    """For each point, the faces of the smallest box around it and S: `rows x faces`."""
    return np.ascontiguousarray(np.fmax(np.hstack([-points.T, points.T]), specific.faces))


class Border:
    """Negatives, in a tree that finds those which S would take in if stretched to a point.

    Each node holds the innermost faces of any negative below it, so one test rules them all out.
    """

    def __init__(self, specific: Box, negatives: Floats) -> None:
        self.specific = specific
        self.faces = _stretched(specific, negatives)
        if self.faces.size:
            # Neighbours in this order lie beyond the same faces, and near each other.
            sides = np.packbits(self.faces > specific.faces, axis=1)
            first_side = (self.faces > specific.faces).argmax(axis=1)
            distance = self.faces[np.arange(len(self.faces)), first_side]
            self.faces = self.faces[np.lexsort([distance, *sides.T[::-1]])]
        starts = np.arange(0, len(self.faces), LEAF_SIZE)
        leaves = 1 << max(len(starts) - 1, 0).bit_length()
        self.tree = np.full((2 * leaves, self.faces.shape[1]), np.inf)
        self.tree[leaves : leaves + len(starts)] = np.minimum.reduceat(self.faces, starts)
        while leaves > 1:
            level = self.tree[leaves : 2 * leaves]
            np.minimum(level[::2], level[1::2], out=self.tree[leaves // 2 : leaves])
            leaves //= 2

    def takes_in(self, points: Floats, least: int = 1) -> Bools:
        """Whether the box around S and each point holds at least `least` of the negatives."""
        counts = np.zeros(points.shape[1], np.int32)

        def search(block: slice) -> None:
            boxes = _stretched(self.specific, points[:, block])
            count_covered(self.faces, self.tree, boxes, least, counts[block])

        parallel_map(search, blocks(len(counts), ROWS_PER_TASK))
        return counts >= least


def nearest_negatives(specific: Box, negatives: Floats) -> Floats:
    """The negatives that bound the version space: a box that avoids these avoids them all.

    A coordinate that lies within S's range makes no difference, and is returned as missing.
    """
    low, high = specific.low[:, None], specific.high[:, None]
    beyond = (negatives < low) | (negatives > high)
    points = np.where(beyond, negatives, np.nan)
    # One that faces S squarely is a wall. Most others lie behind one, and are dropped cheaply.
    square = points[:, beyond.sum(axis=0) == 1]
    low = np.max(square, axis=1, where=square < low, initial=-np.inf, keepdims=True)
    high = np.min(square, axis=1, where=square > high, initial=np.inf, keepdims=True)
    points = points[:, Box(low[:, 0], high[:, 0]).contains(points)]
    first_of = {column.tobytes(): k for k, column in enumerate(np.ascontiguousarray(points.T + 0))}
    points = points[:, list(first_of.values())]
    return np.ascontiguousarray(points[:, ~Border(specific, points).takes_in(points, least=2)])


def _stops(x: Floats, ceiling: Floats, floor: Floats) -> Floats:
    """The places where a side can stop, going outward, each with the ceiling and floor set by the
    negatives passed before it, and those set by the negatives at it. The last place is infinity.
    """
    places, place_of = np.unique(x, return_inverse=True)
    at = np.full((2, len(places) + 1), np.inf)
    at[:, -1] = -np.inf
    np.minimum.at(at[0], place_of, ceiling)
    np.minimum.at(at[1], place_of, floor)
    before = np.minimum.accumulate(np.hstack([np.full((2, 1), np.inf), at[:, :-1]]), axis=1)
    stops = np.vstack([np.append(places, np.inf), before, at])
    return stops[:, before[0] > -np.inf]


def maximal_rectangles(specific: Box, border: Floats) -> list[Box] | None:
    """All of G in the plane, from `nearest_negatives`; None if there are too many to list."""
    if border.shape[1] > MAX_BORDER_TO_LIST:
        return None
    x, y = border
    above, below = y > specific.high[1], y < specific.low[1]
    # Floors are negated, like faces. A negative level with S leaves no room on either side.
    ceiling = np.where(above, y, np.where(below, np.inf, -np.inf))
    floor = np.where(below, -y, np.where(above, np.inf, -np.inf))
    on_left, on_right = x < specific.low[0], x > specific.high[0]
    between = ~on_left & ~on_right
    left = _stops(-x[on_left], ceiling[on_left], floor[on_left])[:, :, None]
    right = _stops(x[on_right], ceiling[on_right], floor[on_right])[:, None, :]
    top = np.minimum(np.minimum(left[1], right[1]), ceiling[between].min(initial=np.inf))
    bottom = np.minimum(np.minimum(left[2], right[2]), floor[between].min(initial=np.inf))
    maximal = ((left[3] < top) | (left[4] < bottom)) & ((right[3] < top) | (right[4] < bottom))
    if maximal.sum() > MAX_LISTED:
        return None
    faces = np.stack(np.broadcast_arrays(left[0], bottom, right[0], top), axis=-1)[maximal]
    return [Box.from_faces(each, open=True) for each in faces]
