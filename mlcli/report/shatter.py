"""The labellings of a set of points, and the VC dimension that rests on them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mlcli.core.attribute import Attribute
from mlcli.learners.rectangle.box import Box, tightest
from mlcli.learners.rectangle.predictor import box_text
from mlcli.report.document import Block, Cell, Pictures, Report, Table
from mlcli.theory.classes import Finite
from mlcli.theory.half_spaces import HalfSpace
from mlcli.theory.shatter import MAX_POINTS, Labelling, Shattering
from mlcli.theory.vc import VcDimension

MOST_LABELLINGS_UNASKED = 32


def _axes(shattering: Shattering) -> list[Attribute]:
    count = len(shattering.points)
    return [*map(Attribute, "xyz"[:count] if count <= 3 else (f"x{k + 1}" for k in range(count)))]


def _letters(places: Iterable[int]) -> str:
    return " ".join(chr(ord("A") + place) for place in places) or "none"


def _positives(labelling: Labelling) -> str:
    return _letters(np.flatnonzero(labelling.positive))


def _half_space_text(half_space: HalfSpace, axes: list[Attribute]) -> str:
    terms = []
    for weight, axis in zip(half_space.weights.tolist(), axes, strict=True):
        if weight:
            factor = "" if abs(weight) == 1 else f"{axis.text(abs(weight))} "
            terms.append(f"{'-' if weight < 0 else '+'} {factor}{axis.name}")
    total = " ".join(terms)
    total = total[2:] if total[0] == "+" else f"-{total[2:]}"
    return f"{total} > {axes[0].text(half_space.threshold + 0.0)}"


def _hypothesis_text(labelling: Labelling, axes: list[Attribute]) -> str:
    if labelling.hypothesis is None:
        return "impossible"
    if isinstance(labelling.hypothesis, HalfSpace):
        return _half_space_text(labelling.hypothesis, axes)
    return box_text(labelling.hypothesis, axes) if labelling.positive.any() else "an empty box"


def _points_table(shattering: Shattering) -> Table:
    axes = _axes(shattering)
    rows = [
        [_letters([place]), f"({', '.join(map(axes[0].text, point))})"]
        for place, point in enumerate(shattering.points.T.tolist())
    ]
    return Table(["point", f"({', '.join(axis.name for axis in axes)})"], rows)


def _labellings_table(shattering: Shattering, labellings: list[Labelling]) -> Table:
    axes = _axes(shattering)
    rows = [[_positives(each), _hypothesis_text(each, axes)] for each in labellings]
    return Table(["positive", "hypothesis"], rows)


def _verdict(shattering: Shattering) -> str:
    name, total = shattering.hypotheses.name, len(shattering.possible)
    failure = shattering.failure
    if failure is None:
        return f"Shattered: {name} give all {total} labellings."
    reason = "their convex hull meets that of the others"
    if shattering.hypotheses.shape == "box":
        caught = tightest(shattering.points[:, failure.positive]).contains(shattering.points)
        others = _letters(np.flatnonzero(caught & ~failure.positive))
        reason = f"even the tightest box around them holds {others}"
    return (
        f"Not shattered: {name} give {shattering.possible.sum()} of the {total} labellings. "
        f"None has just {_positives(failure)} positive, since {reason}."
    )


def _labelling_json(labelling: Labelling) -> dict[str, Any]:
    found = labelling.hypothesis
    hypothesis: dict[str, Any] | None = None
    if isinstance(found, Box):
        hypothesis = {"low": found.low, "high": found.high}
    elif found:
        hypothesis = {"weights": found.weights, "threshold": found.threshold}
    return {"positive": labelling.positive, "hypothesis": hypothesis}


def shatter_report(shattering: Shattering, list_all: bool = False) -> Report:
    total, possible = len(shattering.possible), int(shattering.possible.sum())
    listed = shattering.labellings() if list_all or total <= MOST_LABELLINGS_UNASKED else []
    failure = shattering.failure
    table = _labellings_table(shattering, listed)
    summary: list[Cell] = [
        str(shattering.shattered).lower(),
        total,
        possible,
        _positives(failure) if failure else None,
    ]

    def json() -> dict[str, Any]:
        return {
            "hypothesis": shattering.hypotheses.name,
            "points": shattering.points.T,
            "shattered": shattering.shattered,
            "total": total,
            "possible": possible,
            "failing": failure.positive if failure else None,
            "labellings": [_labelling_json(each) for each in listed] or None,
        }

    def pictures() -> Pictures:
        from mlcli.report.pictures.shattering import draw_shattering

        yield draw_shattering(shattering)

    return Report(
        [_points_table(shattering), *[table] * bool(listed), _verdict(shattering)],
        json,
        table if list_all else Table(["shattered", "total", "possible", "failing"], [summary]),
        pictures,
    )


def vc_report(result: VcDimension, list_all: bool = False) -> Report:
    hypotheses = result.hypotheses
    finite = isinstance(hypotheses, Finite)
    blocks: list[Block] = [
        f"The VC dimension of {hypotheses.name} is {'at most ' * finite}{result.dimension}.",
        *filter(None, [result.why_at_least]),
    ]
    witness = shatter_report(result.witness, list_all) if result.witness else None
    if witness:
        blocks += witness.blocks
    elif not isinstance(hypotheses, Finite):
        limit = MAX_POINTS[hypotheses.shape]
        blocks.append(f"Their labellings were not tried: the limit is {limit} points.")
    figures: dict[str, Any] = {
        "hypothesis": hypotheses.name,
        "vc_dimension": None if finite else result.dimension,
        "upper_bound": result.dimension,
    }

    def json() -> dict[str, Any]:
        checked = witness.json() if witness and callable(witness.json) else None
        return {**figures, "witness": checked, "argument": result.why_no_more}

    sheet = Table(list(figures), [list(figures.values())])
    return Report(
        [*blocks, result.why_no_more], json, sheet, witness.pictures if witness else tuple
    )
