"""The rows of two attributes, over the regions in which a classifier gives each answer."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from mlcli.core.arrays import Bools, Floats
from mlcli.learners.rectangle.predictor import Boxes
from mlcli.report.pictures.boxes import boxes_remark, draw_boxes
from mlcli.report.pictures.margins import draw_margins
from mlcli.report.pictures.scale import Scale
from mlcli.report.pictures.style import (
    INK,
    MUTED,
    Entry,
    Key,
    canvas,
    legend,
    mark,
    point_size,
    tint,
)
from mlcli.report.pictures.text import distinct, inches, short, subject
from mlcli.report.pictures.view import View

_MOST_BORDER_CELLS = 40_000
_MOST_NAMES = 12
_MOST_RINGS = 50
_FINE = 500


def draw_regions(view: View) -> Figure:
    model, scales, grid = view.model, list(view.scales), view.grid()
    data, places, held_out, left_out = view.points()
    answers = view.answers(grid)
    target = data.class_attribute
    weights = view.train.class_weights()
    key = Key(target.values, np.pad(weights, (0, len(target.values) - len(weights))))
    if len(scales) == 1:
        scales.append(Scale(target, data.target))
        places.append(scales[1].places(data.target, scatter_seed=1))
    predicted = model.predictions(data).predicted
    wrong = (predicted != data.target) & ~np.isnan(predicted)
    if (errors := int(wrong.sum())) > _MOST_RINGS:
        wrong[:] = False
    boxes = model.predictor if isinstance(model.predictor, Boxes) else None
    figure = canvas(
        6.3 + max(inches(key.names), 1.3 if boxes else 0.9),
        max(4.6 + scales[0].slant_room, 0.215 * (len(key) + 4 + 4 * bool(boxes))),
        f"{view.title('Decision regions')} of {subject(view.spec, data.name)}",
        view.slice_remark("The regions are"),
        "A row is judged on all its values, so its answer may differ from its region."
        * bool(view.others),
        f"The model misclassifies {errors:,} of the rows drawn." * (errors > _MOST_RINGS),
        boxes_remark(view, boxes) if boxes else "",
        "Rows with the same label on an axis are scattered."
        * any(scale.attribute.is_nominal for scale in scales),
        left_out,
    )
    axes = figure.subplots()
    axes.spines[:].set_visible(True)
    extent = scales[0].low, scales[0].high, scales[1].low, scales[1].high
    regions = _fine(np.nan_to_num(answers, nan=-1).astype(np.intp))
    _paint(axes, regions, key, extent, borders=not (boxes and boxes.one_sided))
    entries = key.points() + _scatter(axes, key, places, data.target, held_out, wrong)
    entries += draw_margins(axes, view, data, places, held_out)
    if boxes:
        entries += draw_boxes(axes, view, boxes, key, extent)
    else:
        # Beside an axis of actual classes, a bare name would be taken for one of those.
        names = ["says " * (len(view.scales) == 1) + name for name in distinct(target.values, 12)]
        _name_regions(axes, regions, names, extent, places)
        if (regions < 0).any():
            entries.append((Patch(fc="white", ec=MUTED), "no answer"))
    scales[0].label(axes, "x")
    scales[1].label(axes, "y")
    legend(axes, entries, short(target.name, 10))
    return figure


def _fine(regions: np.ndarray) -> np.ndarray:
    """Repeat the few cells of a nominal axis, so that borders come out square."""
    for axis, size in enumerate(regions.shape):
        regions = np.repeat(regions, _FINE // size if size < 100 else 1, axis)
    return regions


def _edges(regions: np.ndarray) -> Bools:
    edges = np.zeros(regions.shape, bool)
    edges[1:] |= regions[1:] != regions[:-1]
    edges[:, 1:] |= regions[:, 1:] != regions[:, :-1]
    return edges


def _paint(
    axes: Axes,
    regions: np.ndarray,
    key: Key,
    extent: tuple[float, float, float, float],
    *,
    borders: bool,
) -> None:
    colours = np.array([*(tint(key.colours[slot]) for slot in key.slots), (1, 1, 1)])
    pixels = (colours * 255).round().astype(np.uint8)[regions]
    axes.imshow(pixels, extent=extent, origin="lower", aspect="auto", interpolation="nearest")
    if borders and 0 < _edges(regions).sum() < _MOST_BORDER_CELLS:
        # Two regions differ in some bit of their numbers, so a contour per bit finds every border.
        numbers = np.unique(regions, return_inverse=True)[1].reshape(regions.shape)
        for bit in range(int(numbers.max()).bit_length()):
            plane = (numbers >> bit) & 1
            axes.contour(plane, [0.5], extent=extent, origin="lower", colors=MUTED, linewidths=0.7)


def _scatter(
    axes: Axes, key: Key, places: list[Floats], target: Floats, held_out: Bools, wrong: Bools
) -> list[Entry]:
    (x, y), size = places, point_size(len(target))
    slots = key.slots[target.astype(np.intp)]
    # The commonest class goes first, so that it buries no other.
    for slot in np.argsort(-np.bincount(slots, minlength=len(key)), kind="stable"):
        colour, shape = key.colours[slot], {"s": size, "marker": key.markers[slot], "zorder": 3}
        seen, unseen = (slots == slot) & ~held_out, (slots == slot) & held_out
        axes.scatter(x[unseen], y[unseen], fc="white", ec=colour, lw=size / 60 + 0.5, **shape)
        axes.scatter(x[seen], y[seen], fc=colour, ec=INK, lw=size / 120, **shape)
    axes.scatter(x[wrong], y[wrong], size * 3.6, fc="none", ec=INK, lw=size / 60 + 0.1, zorder=4)
    entries: list[Entry] = []
    if held_out.any():
        entries += [(mark("o", MUTED), "training"), (mark("o", MUTED, mfc="white"), "held out")]
    if wrong.any():
        entries.append((mark("o", INK, mfc="none", ms=11, mew=0.8), "misclassified"))
    return entries


def _name_regions(
    axes: Axes,
    regions: np.ndarray,
    names: list[str],
    extent: tuple[float, float, float, float],
    places: list[Floats],
) -> None:
    """Write each answer where its region has the most room, so that colour is not needed."""
    (left, right, bottom, top), side = extent, 60
    rows, columns = (((np.arange(side) + 0.5) / side * size).astype(int) for size in regions.shape)
    coarse = regions[np.ix_(rows, columns)]
    crowd = np.histogram2d(places[1], places[0], side, [(bottom, top), (left, right)])[0] > 0
    areas = np.bincount(coarse[coarse >= 0], minlength=1)
    for label in np.argsort(-areas, kind="stable")[:_MOST_NAMES]:
        name = names[label]
        free = (coarse == label) & ~crowd
        spot = _roomiest(free, int(inches([name]) / 4.8 * side / 2) + 1)
        if spot is not None:
            y, x = (np.array(spot) + 0.5) / side
            style = {"ha": "center", "va": "center", "color": MUTED}
            axes.text(x, y, name, transform=axes.transAxes, **style)  # type: ignore[arg-type]


def _roomiest(free: Bools, half_width: int) -> tuple[int, int] | None:
    """The cell with the most free cells around a line of text there, if the text fits at all."""

    def shrunk(cells: Bools, up: int, across: int) -> Bools:
        padded = np.pad(cells, ((up, up), (across, across)))
        windows = np.lib.stride_tricks.sliding_window_view(padded, (2 * up + 1, 2 * across + 1))
        return np.asarray(windows.all(axis=(2, 3)))

    spot, free = None, shrunk(free, 1, half_width)
    while free.any():
        row, column = np.argwhere(free)[free.sum() // 2]
        spot, free = (int(row), int(column)), shrunk(free, 1, 1)
    return spot
