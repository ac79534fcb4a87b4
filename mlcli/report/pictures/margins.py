"""A support vector machine's margins and support vectors, over the picture of any model."""

import numpy as np
from matplotlib.axes import Axes

from mlcli.core.arrays import Bools, Floats
from mlcli.core.dataset import Dataset
from mlcli.learners.svm.predictor import FittedSvm
from mlcli.report.pictures.style import INK, RED, Entry, mark, point_size
from mlcli.report.pictures.view import View

_ON_THE_MARGIN = 2e-3
"""The solver leaves a row of the margin about this far from it."""
_STEPS = 120


def draw_margins(
    axes: Axes, view: View, data: Dataset, places: list[Floats], held_out: Bools
) -> list[Entry]:
    """Dashes where a class's least lead is 1; the support vectors are the rows not beyond them."""
    svm, prepared = view.model.predictor, view.model.preparation.apply
    if not isinstance(svm, FittedSvm) or len(svm.labels) < 2:
        return []
    rows = prepared(data)
    leads, is_own = svm.leads(rows), rows.target[:, None] == svm.labels
    inside = np.where(is_own, leads, -leads if svm.against_rest else np.inf) < 1 + _ON_THE_MARGIN
    entries = _mark_support(axes, places, inside.any(axis=1) & ~held_out)
    if len(view.scales) == 2 and all(scale.attribute.is_number for scale in view.scales):
        grid = [scale.steps(_STEPS) for scale in view.scales]
        best = view.measured(grid, lambda crossings: svm.leads(prepared(crossings)).max(axis=1))
        if best.min() < 1 < best.max():
            axes.contour(*grid, best, [1], colors=INK, linewidths=0.8, linestyles="--")
            entries.append((mark("", INK, ls="--", lw=0.8), "margin"))
    return entries


def draw_tube(
    axes: Axes,
    view: View,
    steps: Floats,
    curve: Floats,
    places: list[Floats],
    predicted: Floats,
    held_out: Bools,
) -> list[Entry]:
    """The band in which errors cost nothing; the support vectors are the rows not within it."""
    svm = view.model.predictor
    if not isinstance(svm, FittedSvm) or view.model.preparation.filters:
        return []
    width, slack = np.array([svm.epsilon, _ON_THE_MARGIN]) * svm.target.deviation
    outside = np.abs(places[1] - predicted) > width - slack
    entries = _mark_support(axes, places, outside & ~held_out)
    if view.scales[0].attribute.is_number:
        axes.plot(steps, np.add.outer(curve, [-width, width]), color=RED, lw=0.8, ls="--")
        entries.append((mark("", RED, ls="--", lw=0.8), "margin"))
    return entries


def _mark_support(axes: Axes, places: list[Floats], chosen: Bools) -> list[Entry]:
    (x, y), size = places, point_size(len(chosen))
    axes.scatter(x[chosen], y[chosen], size * 2.4, marker="s", fc="none", ec=INK, lw=0.5, zorder=2)
    return [(mark("s", INK, mfc="none", ms=9, mew=0.5), "support vector")]
