"""Every labelling of a set of points, each with the hypothesis that gives it."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Polygon, Rectangle

from mlcli.core.arrays import Floats
from mlcli.evaluate.evaluation import ratio
from mlcli.report.pictures.style import BLUE, GREY, INK, RED, Entry, canvas, legend, mark, tint
from mlcli.theory.half_spaces import HalfSpace
from mlcli.theory.shatter import Labelling, Shattering

MOST_LABELLINGS = 256
_SAMPLE = 64
_MOST_LETTERS = 6
_INSET, _PITCH = 0.2, 1.1
_SQUARE = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
_REGION: dict[str, Any] = {"fc": tint(BLUE, 0.28), "ec": BLUE, "lw": 1}
_IMPOSSIBLE: dict[str, Any] = {"fc": tint(RED, 0.12), "ec": RED, "lw": 1.8, "ls": "--"}


def draw_shattering(shattering: Shattering) -> Figure:
    (dimensions, count), total = shattering.points.shape, len(shattering.possible)
    numbers, name = _numbers(shattering), shattering.hypotheses.name
    columns = len(numbers) if len(numbers) <= 4 else 2 ** math.ceil(math.log2(len(numbers)) / 2)
    columns = 8 if len(numbers) == 16 else columns
    rows, size = math.ceil(len(numbers) / columns), float(np.clip(10.5 / columns, 0.95, 1.6))
    verdict = "Shattered" if shattering.shattered else "Not shattered"
    method = "Each upright is a dimension and each line a point; a box is a band across them."
    if shattering.hypotheses.shape != "box":
        method = "The points are placed by their distance from the dividing plane."
    figure = canvas(
        max(columns * size + 0.3, 7.6),
        rows * size + 0.45,
        f"{verdict}: {name} give {shattering.possible.sum():,} of the {total:,} labellings "
        f"of {count} point{'s' * (count > 1)}",
        method * (dimensions > 2),
        f"{len(numbers)} labellings are drawn." * (len(numbers) < total),
    )
    # One pair of axes holds all panels: hundreds of them would take seconds to lay out.
    axes = figure.subplots()
    axes.set_axis_off()
    axes.set(xlim=(-0.05, columns * _PITCH - 0.05), ylim=(0.95 - rows * _PITCH, 1.05), aspect=1)
    for place, number in enumerate(numbers):
        corner = np.array([place % columns, -(place // columns)]) * _PITCH
        _draw_panel(axes, shattering, shattering.labelling(number), corner)
    entries: list[Entry] = [
        (mark("o", BLUE), "positive"),
        (mark("s", INK, mfc="white", ms=6), "negative"),
        (Patch(**_REGION), "hypothesis"),
        *[(Patch(**_IMPOSSIBLE), "impossible")] * (not shattering.shattered),
    ]
    legend(axes, entries, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4, columnspacing=1)
    return figure


def _numbers(shattering: Shattering) -> list[int]:
    """Those to draw, the fewest positives first. A sample holds the failure that the text names."""
    numbers = sorted(range(len(shattering.possible)), key=int.bit_count)
    if len(numbers) <= MOST_LABELLINGS:
        return numbers
    picks = [numbers[round(at)] for at in np.linspace(0, len(numbers) - 1, _SAMPLE)]
    failure = next((number for number in numbers if not shattering.possible[number]), None)
    if failure is not None and failure not in picks:
        picks[1] = failure
    return picks


def _in_panel(values: Floats) -> Floats:
    """Each row stretched to fill a panel, which keeps boxes boxes and lines lines."""
    values = values / np.abs(values).max(axis=1, keepdims=True).clip(min=1e-300)
    shares = ratio(
        values - values.min(axis=1, keepdims=True), np.ptp(values, axis=1, keepdims=True)
    )
    return np.asarray(_INSET + (1 - 2 * _INSET) * np.nan_to_num(shares, nan=0.5))


def _draw_panel(axes: Axes, shattering: Shattering, labelling: Labelling, corner: Floats) -> None:
    points, hypothesis, positive = shattering.points, labelling.hypothesis, labelling.positive
    frame: dict[str, Any] = _IMPOSSIBLE if hypothesis is None else {"fc": "white", "ec": GREY}
    axes.add_patch(Rectangle(tuple(corner), 1, 1, **frame))
    places = _in_panel(points)
    if len(points) > 2 and shattering.hypotheses.shape == "box":
        _draw_band(axes, places, labelling, corner)
        return
    region = np.empty((0, 2))
    if isinstance(hypothesis, HalfSpace):
        heights = hypothesis.weights @ points - hypothesis.threshold
        if len(points) > 2:
            across = 0.5 + (0.5 - _INSET) * heights / (np.abs(heights).max() or 1)
            places = np.array([across, np.linspace(1 - _INSET, _INSET, len(across))])
    elif len(points) > 2:
        places = _in_panel(np.arange(points.shape[1], dtype=np.float64)[None])
    if len(places) == 1:
        places = np.vstack([places, np.full_like(places, 0.5)])
    if isinstance(hypothesis, HalfSpace):
        # The heights are linear in the places, and the shortest solution is level where none vary.
        slopes = np.linalg.lstsq(np.vstack([places - 0.5, np.ones(len(heights))]).T, heights)[0]
        corners = (_SQUARE - 0.5) @ slopes[:2] + slopes[2]
        region = _above_zero(_SQUARE[:, 0] - 0.5 if len(points) > 2 else corners)
    elif hypothesis is not None and positive.any():
        low, high = _roomy_box(places, labelling)
        region = low + _SQUARE * (high - low)
    if len(region):
        axes.add_patch(Polygon(corner + region, **_REGION))
    x, y = places + corner[:, None]
    lettered = len(x) <= _MOST_LETTERS
    size = 11 if lettered else 5
    axes.plot(x[positive], y[positive], "o", color=BLUE, ms=size + 1)
    axes.plot(x[~positive], y[~positive], "s", color=INK, mfc="white", ms=size, mew=0.8)
    for k in range(len(x) * lettered):
        letter, colour = chr(ord("A") + k), "white" if positive[k] else INK
        axes.text(x[k], y[k], letter, size=7.5, color=colour, ha="center", va="center_baseline")


def _roomy_box(places: Floats, labelling: Labelling) -> tuple[Floats, Floats]:
    """The tightest box, widened to be seen, but never as far as a negative point."""
    inside, outside = places[:, labelling.positive], places[:, ~labelling.positive]
    low, high = inside.min(axis=1), inside.max(axis=1)
    gaps = np.maximum(low[:, None] - outside, outside - high[:, None]).max(axis=0)
    room = (gaps / 2).min(initial=0.11)
    return low - room, high + room


def _above_zero(heights: Floats) -> Floats:
    """The part of the panel where a linear function, given at the corners, is positive."""
    outline = []
    for k in range(4):
        here, there = heights[k], heights[(k + 1) % 4]
        if here > 0:
            outline.append(_SQUARE[k])
        if (here > 0) != (there > 0):
            outline.append(_SQUARE[k] + (_SQUARE[(k + 1) % 4] - _SQUARE[k]) * here / (here - there))
    return np.array(outline)


def _draw_band(axes: Axes, places: Floats, labelling: Labelling, corner: Floats) -> None:
    """Parallel coordinates: a point is in the box if its line stays within the band."""
    x, y, positive = corner[0] + np.linspace(0.12, 0.88, len(places)), corner[1], labelling.positive
    if labelling.hypothesis is not None and positive.any():
        low, high = _roomy_box(places, labelling)
        outline = np.array([[*x, *x[::-1]], [*(y + low), *(y + high[::-1])]]).T
        axes.add_patch(Polygon(outline, fc=_REGION["fc"], lw=0))

    def draw(lines: Floats, style: str, **more: Any) -> None:
        broken = np.vstack([lines, np.full(lines.shape[1], np.nan)]).T.ravel()
        axes.plot(np.tile([*x, np.nan], lines.shape[1]), y + broken, style, **more)

    draw(places[:, ~positive], "s:", color=INK, mfc="white", ms=3.5, lw=0.7, mew=0.7)
    draw(places[:, positive], "o-", color=BLUE, ms=3.5, lw=1)
