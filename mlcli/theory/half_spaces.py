"""Every way in which a half-space can divide some points, found in exact arithmetic."""

import itertools
import math
from dataclasses import dataclass
from fractions import Fraction
from operator import mul

import numpy as np

from mlcli.core.arrays import Bools, Floats
from mlcli.core.errors import UsageError

MAX_DIGITS = 30
# By dimension: the largest weight to try in the search for a boundary that is easy to read.
SMALL_WEIGHTS = {1: 1, 2: 5, 3: 2, 4: 1}

Vector = list[int]


@dataclass(frozen=True, eq=False)
class HalfSpace:
    """The points x with weights . x > threshold."""

    weights: Floats
    threshold: float

    def contains(self, points: Floats) -> Bools:
        return np.asarray(self.weights @ points > self.threshold)


def _dot(a: Vector, b: Vector) -> int:
    return int(sum(map(mul, a, b)))


def _mix(p: int, a: Vector, q: int, b: Vector) -> Vector:
    """The direction of p a + q b, in lowest terms."""
    vector = [p * x + q * y for x, y in zip(a, b, strict=True)]
    divisor = math.gcd(*vector) or 1
    return [each // divisor for each in vector]


def _regions(vectors: list[Vector]) -> dict[int, Vector]:
    """For each possible pattern of signs of w . v, a w that has it; bit k is set if w . v_k > 0.

    The last vector's plane halves just those regions of the others that show within that plane.
    """
    if not all(map(any, vectors)):
        return {}
    *rest, last = vectors
    bit = 1 << len(rest)
    if not rest:
        return {bit: last, 0: [-each for each in last]}
    overlaps = [_dot(vector, last) for vector in rest]
    length = _dot(last, last)
    halved = _regions([_mix(length, v, -o, last) for v, o in zip(rest, overlaps, strict=True)])
    regions = {}
    for signs, w in _regions(rest).items():
        if signs in halved:
            # Step off the plane, too little to cross any other.
            w = halved[signs]
            far = 1 + max(abs(o) // abs(_dot(w, v)) for v, o in zip(rest, overlaps, strict=True))
            regions[signs | bit], regions[signs] = _mix(far, w, 1, last), _mix(far, w, -1, last)
        else:
            regions[signs | bit * (_dot(w, last) > 0)] = w
    return regions


def dividing_weights(points: Floats) -> dict[int, Floats]:
    """For each labelling that a half-space gives, as bits, the direction of one that does.

    Coordinates count as the decimals that were written, so 0.1, 0.2 and 0.3 are evenly spaced.
    """
    exact = [[Fraction(repr(x)) for x in point] for point in points.T.tolist()]
    scale = math.lcm(*(x.denominator for point in exact for x in point))
    vectors = [[*(int(x * scale) for x in point), scale] for point in exact]
    if max(abs(x) for vector in vectors for x in vector) >= 10**MAX_DIGITS:
        raise UsageError(f"the coordinates span more digits than the limit of {MAX_DIGITS}")
    directions = {}
    for signs, w in _regions(vectors).items():
        largest = max(map(abs, w[:-1])) or 1
        directions[signs] = np.array([each / largest for each in w[:-1]])
    return directions


def readable_half_space(points: Floats, positive: Bools, weights: Floats) -> HalfSpace:
    """Small whole weights with the widest margin if some do the job, or else the given ones."""
    if positive.all() or not positive.any():
        step = max(1.0, float(np.abs(points[0]).max()) * 1e-3)
        edge = points[0].min() - step if positive.all() else points[0].max() + step
        return HalfSpace(np.eye(len(points))[0], float(edge))
    if reach := SMALL_WEIGHTS.get(len(points)):
        whole = itertools.product(range(-reach, reach + 1), repeat=len(points))
        options = np.array([each for each in whole if math.gcd(*each) == 1], float)
        heights = options @ points
        gaps = heights[:, positive].min(axis=1) - heights[:, ~positive].max(axis=1)
        best = (gaps / np.linalg.norm(options, axis=1)).argmax()
        if gaps[best] > 1e-9 * np.abs(heights).max():
            weights = options[best]
    heights = weights @ points
    return HalfSpace(weights, float(heights[positive].min() + heights[~positive].max()) / 2)
