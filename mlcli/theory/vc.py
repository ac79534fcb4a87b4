"""The VC dimension: a set of that size that is shattered, and why no larger one is."""

import math
from dataclasses import dataclass

import numpy as np

from mlcli.theory.classes import Finite, Shapes
from mlcli.theory.shatter import MAX_POINTS, Shattering, shatter


@dataclass(frozen=True)
class VcDimension:
    """For a finite class, `dimension` is only an upper bound.

    `witness` is None there, and where the set is too large to try all of its labellings.
    """

    hypotheses: Shapes | Finite
    dimension: int
    witness: Shattering | None
    why_at_least: str | None
    why_no_more: str


def vc_dimension(hypotheses: Shapes | Finite) -> VcDimension:
    if isinstance(hypotheses, Finite):
        why = (
            "Shattering N points takes a different hypothesis for each of their 2^N labellings, "
            f"so 2^N <= |H|, and N <= log2 |H| = {hypotheses.log2_size:.10g}."
        )
        return VcDimension(hypotheses, math.floor(hypotheses.log2_size), None, None, why)
    n, boxes = hypotheses.dimensions, hypotheses.shape == "box"
    dimension = 2 * n if boxes else n + 1
    witness = None
    if dimension <= MAX_POINTS[hypotheses.shape]:
        points = np.hstack([np.eye(n), 0.0 - np.eye(n) if boxes else np.zeros((n, 1))])
        witness = shatter(points, hypotheses)
        assert witness.shattered
    if boxes:
        at_least = (
            f"The {dimension} points at 1 and -1 on each axis are shattered: each lies furthest "
            "out on its own side, so one face can take it in or leave it out."
        )
        no_more = (
            f"Among any {dimension + 1} points, choose a lowest and a highest on each axis: at "
            f"most {dimension} points. A box that holds these holds all the others, so it cannot "
            "label these positive and another one negative."
        )
    else:
        at_least = (
            f"The {dimension} points at the origin and at 1 on each axis are shattered: the "
            "threshold labels the origin, and each weight labels one other point."
        )
        no_more = (
            f"Any {dimension + 1} points can be divided into two groups whose convex hulls meet "
            "(Radon's theorem). A half-space that holds one group holds its hull, and the other "
            "side holds the other's, so no half-space separates the two groups."
        )
    return VcDimension(hypotheses, dimension, witness, at_least, no_more)
