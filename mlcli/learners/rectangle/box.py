"""A box, and the boxes that agree with a sample. Points are `dimensions x rows`; NaN is missing."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlcli.core.arrays import Bools, Floats, midpoints


@dataclass(frozen=True, eq=False)
class Box:
    """An interval in each dimension, perhaps unbounded. An `open` box excludes its own faces."""

    low: Floats
    high: Floats
    open: bool = False

    @classmethod
    def from_faces(cls, faces: Floats, open: bool = False) -> Self:
        low, high = np.split(faces, 2)
        return cls(0.0 - low, high.copy(), open)

    @property
    def faces(self) -> Floats:
        """The lower bounds negated, then the upper: outward is then upward on every face."""
        return np.concatenate([-self.low, self.high])

    def closed(self) -> "Box":
        """The closed box that holds the same floats."""
        if not self.open:
            return self
        faces = self.faces
        return Box.from_faces(np.where(np.isinf(faces), faces, np.nextafter(faces, -np.inf)))

    def contains(self, points: Floats) -> Bools:
        """A missing value does not constrain its dimension."""
        box = self.closed()
        outside = (points < box.low[:, None]) | (points > box.high[:, None])
        return np.asarray(~outside.any(axis=0))


def tightest(points: Floats) -> Box:
    """S. A dimension in which no point has a value is left unbounded."""
    low = np.fmin.reduce(points, axis=1, initial=np.inf)
    high = np.fmax.reduce(points, axis=1, initial=-np.inf)
    return Box(np.minimum(low, high), np.maximum(low, high))


def half_ranges(points: Floats) -> Floats:
    """The unit of distance in each dimension. It is halved so that it cannot overflow."""
    extent = tightest(points)
    halves = extent.high / 2 - extent.low / 2
    return np.where((halves > 0) & np.isfinite(halves), halves, 1.0)


def widest(specific: Box, negatives: Floats, units: Floats, met: list[int] | None = None) -> Box:
    """A member of G: S with all faces pushed out at one speed, each until it meets a negative.

    No other member keeps its nearest face further from S. No negative may lie in S.
    `met` receives the negatives without which the result might differ.
    """
    dimensions, rows = negatives.shape
    inner, met = specific.faces, [] if met is None else met
    outer = np.full(2 * dimensions, np.inf)

    def along(face: int) -> Floats:
        column: Floats = negatives[face % dimensions]
        return -column if face < dimensions else column

    # A negative is reached when the last of the faces that keep it out passes it.
    reached_at, last_face = np.full(rows, -1.0), np.zeros(rows, np.intp)
    for face in range(2 * dimensions):
        beyond = np.flatnonzero(along(face) > inner[face])
        distance = (along(face)[beyond] / 2 - inner[face] / 2) / units[face % dimensions]
        later = distance > reached_at[beyond]
        reached_at[beyond[later]], last_face[beyond[later]] = distance[later], face
    while rows and reached_at[first := reached_at.argmin()] < np.inf:
        face = int(last_face[first])
        outer[face] = along(face)[first]
        met.append(int(first))
        reached_at[along(face) >= outer[face]] = np.inf

    # After a tie, a face may rest on a negative that another face keeps out as well.
    stopped = np.flatnonzero(np.isfinite(outer)).tolist()
    guards = sum((along(face) >= outer[face] for face in stopped), np.zeros(rows, np.int32))
    for face in stopped:
        guards -= along(face) >= outer[face]
        outer[face] = along(face)[guards == 0].min(initial=np.inf)
        met += np.flatnonzero((guards == 0) & (along(face) == outer[face]))[:1].tolist()
        guards += along(face) >= outer[face]
    return Box.from_faces(outer, open=True)


def halfway(specific: Box, general: Box) -> Box:
    """Each face midway between the nearest positive and the negative that stops it, if any does."""
    faces = general.faces
    stopped = np.isfinite(faces)
    faces[stopped] = midpoints(specific.faces[stopped], faces[stopped])
    return Box.from_faces(faces)
