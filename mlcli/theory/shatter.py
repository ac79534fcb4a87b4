"""Whether a hypothesis class can give a set of points every labelling."""

import math
import re
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Bools, Floats
from mlcli.core.errors import UsageError
from mlcli.learners.rectangle.box import Box, tightest
from mlcli.theory.classes import Shapes
from mlcli.theory.half_spaces import HalfSpace, dividing_weights, readable_half_space

MAX_POINTS = {"box": 16, "half-space": 12}
MAX_DIMENSIONS = 20


@dataclass(frozen=True, eq=False)
class Labelling:
    """`hypothesis` holds just the positive points; None if there is none that does."""

    positive: Bools
    hypothesis: Box | HalfSpace | None


@dataclass(frozen=True, eq=False)
class Shattering:
    """`points` is `dimensions x points`. In labelling number k, bit i makes point i positive."""

    hypotheses: Shapes
    points: Floats
    possible: Bools
    directions: dict[int, Floats]

    @property
    def shattered(self) -> bool:
        return bool(self.possible.all())

    def labelling(self, number: int) -> Labelling:
        positive = (number >> np.arange(self.points.shape[1])) % 2 == 1
        if not self.possible[number]:
            return Labelling(positive, None)
        if self.hypotheses.shape == "half-space":
            weights = self.directions[number]
            return Labelling(positive, readable_half_space(self.points, positive, weights))
        if not number:
            beyond = np.full(len(self.points), np.inf)
            return Labelling(positive, Box(beyond, -beyond))
        return Labelling(positive, tightest(self.points[:, positive]))

    def labellings(self) -> list[Labelling]:
        return [self.labelling(number) for number in range(len(self.possible))]

    @property
    def failure(self) -> Labelling | None:
        """An impossible labelling with as few positives as any."""
        impossible = np.flatnonzero(~self.possible).tolist()
        return self.labelling(min(impossible, key=int.bit_count)) if impossible else None


def parse_points(text: str, on_a_line: bool = False) -> Floats:
    """Read `0,0 1,2`, `0,0;1,2` or `(0, 0), (1, 2)`; `on_a_line`, also `1,2,3`."""
    text = re.sub(r"\s*,\s*", ",", text)
    words = [word.strip(",") for word in re.split(r"[\s;()\[\]]+", text) if word.strip(",")]
    if on_a_line and len(words) == 1:
        words = words[0].split(",")
    points = []
    for word in words:
        try:
            points.append([float(each) for each in word.split(",")])
        except ValueError:
            points.append([math.nan])
        if not all(map(math.isfinite, points[-1])):
            raise UsageError(f"{word!r} is not a point; write its numbers with commas, as in 1,2.5")
        if len(points[-1]) != len(points[0]):
            raise UsageError(f"the points {words[0]} and {word} differ in their dimensions")
    if not points:
        raise UsageError("give some points, as in: mlcli theory shatter 0,1 1,0 2,1")
    return np.array(points).T


def shatter(points: Floats, hypotheses: Shapes) -> Shattering:
    dimensions, count = points.shape
    if count > MAX_POINTS[hypotheses.shape]:
        raise UsageError(
            f"{count:,} points have 2^{count} labellings; "
            f"the limit for {hypotheses.name} is {MAX_POINTS[hypotheses.shape]} points"
        )
    if dimensions > MAX_DIMENSIONS:
        raise UsageError(f"the points have {dimensions} dimensions; the limit is {MAX_DIMENSIONS}")
    if hypotheses.shape == "box":
        return Shattering(hypotheses, points, _possible_with_boxes(points), {})
    directions = dividing_weights(points)
    possible = np.zeros(2**count, bool)
    possible[list(directions)] = True
    return Shattering(hypotheses, points, possible, directions)


def _possible_with_boxes(points: Floats) -> Bools:
    """Some box gives a labelling exactly if the tightest one around its positives does."""
    own_faces = np.hstack([-points.T, points.T])
    faces = np.full((1, own_faces.shape[1]), -np.inf)
    for own in own_faces:
        faces = np.vstack([faces, np.maximum(faces, own)])
    held = sum((own <= faces).all(axis=1) * (1 << k) for k, own in enumerate(own_faces))
    return np.asarray(held == np.arange(len(faces)))
