"""What the rectangle learner adds to its regions: S, G, the margin and the region of doubt."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle

from mlcli.core.arrays import Bools
from mlcli.learners.rectangle.box import Box
from mlcli.learners.rectangle.predictor import Boxes
from mlcli.report.pictures.style import GREY, INK, RED, Entry, Key, mark
from mlcli.report.pictures.view import View

MOST_GENERAL = 12
_SPECIFIC: dict[str, Any] = {"ls": "-", "lw": 1.8}
_MARGIN: dict[str, Any] = {"ls": (0, (1, 1)), "lw": 2}
_GENERAL: dict[str, Any] = {"ls": "--", "lw": 1.1}
_HATCH = "////"


def _all_general(boxes: Boxes) -> list[Box] | None:
    """The whole of G, where there is one concept and G is small enough to read."""
    members = boxes.concepts[0].all_general() if boxes.one_sided and boxes.concepts else None
    return members if members and len(members) <= MOST_GENERAL else None


def boxes_remark(view: View, boxes: Boxes) -> str:
    remarks = ["The boxes are projected onto these axes."] if view.others else []
    if not boxes.one_sided:
        remarks.append("In the doubt region, no class or several claim a row.")
    if not all(concept.consistent for concept in boxes.concepts):
        remarks.append("Where no box is consistent, S and G fit all but the rows given up on.")
    return " ".join(remarks)


def _doubt(view: View, boxes: Boxes) -> Bools:
    doubting = replace(boxes, reject=True)
    if boxes.one_sided and boxes.concepts[0].border is None:
        # Without the negatives, all that is known of G is one member.
        inner, outer = (
            view.answers(view.grid(), replace(view.model, predictor=replace(boxes, hypothesis=h)))
            for h in ("specific", "general")
        )
        return np.asarray(inner != outer)
    return np.isnan(view.answers(view.grid(), replace(view.model, predictor=doubting)))


def draw_boxes(
    axes: Axes, view: View, boxes: Boxes, key: Key, extent: tuple[float, float, float, float]
) -> list[Entry]:
    if not boxes.concepts:
        return []
    dimensions = [view.train.feature_indices.index(column) for column in view.columns]
    low, high = np.array(extent[::2]), np.array(extent[1::2])
    # A side that nothing bounds runs off the picture.
    low, high = low - (high - low), high + (high - low)

    def outline(box: Box, colour: str, style: dict[str, Any]) -> None:
        start, end = low.copy(), high.copy()
        start[: len(dimensions)], end[: len(dimensions)] = box.low[dimensions], box.high[dimensions]
        start, end = start.clip(low, high), end.clip(low, high)
        axes.add_patch(Rectangle(tuple(start), *(end - start), fill=False, ec=colour, **style))

    members = _all_general(boxes)
    for concept in boxes.concepts:
        colour = INK if boxes.one_sided else key.colours[key.slots[concept.label]]
        for box in members or [concept.general]:
            outline(box, colour, _GENERAL)
        outline(concept.margin, RED if boxes.one_sided else colour, _MARGIN)
        outline(concept.specific, colour, _SPECIFIC)
    general = "G, one member"
    if members:
        general = f"G, {len(members)} members" if members[1:] else "G, most general"
    entries: list[Entry] = [
        (mark("", INK, **_SPECIFIC), "S, most specific"),
        (mark("", RED if boxes.one_sided else INK, **_MARGIN), "largest margin"),
        (mark("", INK, **_GENERAL), general),
    ]
    if (doubt := _doubt(view, boxes)).any():
        doubt = np.repeat(doubt, 500 if len(doubt) == 1 else 1, axis=0)
        hatched = axes.contourf(
            doubt, [0.5, 1.5], extent=extent, origin="lower", colors="none", hatches=[_HATCH]
        )
        hatched.set(edgecolor=GREY, linewidth=0, zorder=0.5)
        entries.append(
            (Patch(fc="none", ec=GREY, hatch=_HATCH), "doubt" + ", rejected" * boxes.reject)
        )
    return entries
