"""A numeric class: the fitted curve or surface, predictions against the truth, and residuals."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mlcli.core.arrays import Bools, Floats
from mlcli.core.attribute import Attribute
from mlcli.evaluate.evaluation import Evaluation
from mlcli.report.document import number_text
from mlcli.report.pictures.margins import draw_tube
from mlcli.report.pictures.sampling import sample, sample_remark
from mlcli.report.pictures.scale import Scale
from mlcli.report.pictures.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    RED,
    Entry,
    canvas,
    drawable,
    legend,
    mark,
    point_size,
)
from mlcli.report.pictures.text import short, subject
from mlcli.report.pictures.view import View

_MOST_STEMS = 300
_DAY = 86_400_000


def draw_fit(view: View) -> Figure:
    """The curve along one attribute, with the residuals under it."""
    data, (x,), held_out, left_out = view.points()
    (scale,), target, grid = view.scales, data.class_attribute, view.grid()
    actual, predicted = drawable(data.target), drawable(view.model.predictions(data).predicted)
    figure = canvas(
        8,
        5.4 + scale.slant_room,
        f"{view.title('Fit')} of {subject(view.spec, data.name)}",
        view.slice_remark("The curve is"),
        "A residual is measured from the prediction for the whole row, which may lie off the curve."
        * bool(view.others),
        left_out,
    )
    above, below = figure.subplots(2, sharex=True, height_ratios=[2.6, 1])
    curve = drawable(view.answers(grid)[0])
    if scale.attribute.is_nominal:
        places = np.arange(len(curve))
        above.hlines(curve, places - 0.42, places + 0.42, RED, lw=2.2, zorder=4)
    else:
        above.plot(grid[0], curve, color=RED, lw=2.2, zorder=4)
    entries = [(mark("", RED, ls="-", lw=2.2), "model"), *_points(above, x, actual, held_out)]
    entries += draw_tube(above, view, grid[0], curve, [x, actual], predicted, held_out)
    if len(data) <= _MOST_STEMS:
        above.vlines(x, actual, predicted, GREY, lw=0.8)
        entries.append((mark("|", GREY, ms=11), "residual"))
    # A wild polynomial may leave the picture, but it must not flatten the data.
    rows = Scale(target, actual)
    near = curve.clip(1.25 * rows.low - 0.25 * rows.high, 1.25 * rows.high - 0.25 * rows.low)
    Scale(target, np.concatenate([actual, near])).label(above, "y")
    _residuals(below, x, actual - predicted, held_out, target)
    scale.label(below, "x")
    legend(above, entries)
    figure.align_ylabels()
    return figure


def draw_surface(view: View) -> Figure:
    """The prediction over two attributes as colour, with each row in the colour of its truth."""
    data, (x, y), held_out, left_out = view.points()
    target, (across, up) = data.class_attribute, view.scales
    figure = canvas(
        10.5,
        4.4 + across.slant_room,
        f"{view.title('Fit')} of {subject(view.spec, data.name)}",
        "The background is the prediction, and each point has the colour of its actual value.",
        view.slice_remark("The background is"),
        left_out,
    )
    left, right = figure.subplots(1, 2, width_ratios=[1.4, 1])
    span = Scale(target, data.target, margin=0)
    colours: dict[str, Any] = {"cmap": "viridis", "vmin": span.low, "vmax": span.high}
    extent = across.low, across.high, up.low, up.high
    surface = drawable(view.answers(view.grid()))
    image = left.imshow(
        surface,
        extent=extent,
        origin="lower",
        aspect="auto",
        interpolation="nearest",
        **colours,
    )
    left.scatter(x, y, point_size(len(x)), drawable(data.target), ec="white", lw=0.6, **colours)
    span.label(figure.colorbar(image, extend="both").ax, "y")
    across.label(left, "x", 4)
    up.label(left, "y")
    predicted = drawable(view.model.predictions(data).predicted)
    entries = _residuals(right, predicted, drawable(data.target) - predicted, held_out, target)
    _predicted_scale(target, predicted).label(right, "x", 3)
    if held_out.any():
        legend(right, entries, loc="best")
    return figure


def draw_errors(result: Evaluation, title: str) -> Figure:
    """Predictions against the truth, and residuals against predictions."""
    rows = len(result.predictions)
    shown = result.predictions.take(sample(rows))
    actual, predicted, target = drawable(shown.actual), drawable(shown.predicted), shown.target
    figure = canvas(9.5, 4.4, title, sample_remark(rows))
    left, right = figure.subplots(1, 2)
    both, alike = np.concatenate([actual, predicted]), np.zeros(len(shown), bool)
    _points(left, predicted, actual, alike)
    scale = Scale(Attribute(f"actual {short(target.name)}", target.type), both)
    left.plot([scale.low, scale.high], [scale.low, scale.high], color=INK, lw=1)
    scale.label(left, "y")
    _predicted_scale(target, both).label(left, "x", 4)
    left.set_title(f"Correlation {number_text(result.figure('correlation'))}")
    _residuals(right, predicted, actual - predicted, alike, target)
    _predicted_scale(target, predicted).label(right, "x", 4)
    right.set_title(f"RMSE {number_text(result.figure('rmse'))}" + " ms" * (target.type == "date"))
    return figure


def _predicted_scale(target: Attribute, cells: Floats) -> Scale:
    return Scale(Attribute(f"predicted {short(target.name)}", target.type), cells)


def _points(axes: Axes, x: Floats, y: Floats, held_out: Bools) -> list[Entry]:
    size = point_size(len(x)) * 0.7
    axes.scatter(x[~held_out], y[~held_out], size, BLUE, ec="white", lw=0.3, zorder=3)
    axes.scatter(x[held_out], y[held_out], size, ORANGE, marker="^", ec=INK, lw=0.3, zorder=3)
    entries: list[Entry] = [(mark("o", BLUE), "training")]
    return entries + [(mark("^", ORANGE), "held out")] * bool(held_out.any())


def _residuals(
    axes: Axes, x: Floats, residuals: Floats, held_out: Bools, target: Attribute
) -> list[Entry]:
    in_days = target.type == "date"
    residuals = residuals / _DAY if in_days else residuals
    axes.axhline(0, color=INK, lw=1)
    if len(x) <= _MOST_STEMS:
        axes.vlines(x, 0, residuals, GREY, lw=0.8)
    axes.set_ylabel("residual" + ", days" * in_days)
    axes.margins(y=0.12)
    return _points(axes, x, residuals, held_out)
