"""Each attribute's values, with the bars divided by class."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.report.pictures.axes import most_informative
from mlcli.report.pictures.scale import Scale
from mlcli.report.pictures.style import Key, canvas, legend
from mlcli.report.pictures.text import inches, short

MOST_PANELS = 24
_PANEL_WIDTH = 2.9
_MOST_BINS = 24


def draw_histograms(data: Dataset) -> Figure:
    by_class = data.has_nominal_class
    key, slots = _key(data) if by_class else (Key([""], np.ones(1)), np.zeros(len(data), np.intp))
    shown, choice = _columns(data)
    columns = max(len(shown), 1) if len(shown) <= 3 else math.ceil(math.sqrt(len(shown)))
    rows, names = math.ceil(len(shown) / columns), [*key.names, short(data.names[-1], 10)]
    slanted = any(
        data.attributes[index].type != "numeric" for index in shown if index != data.class_index
    )
    figure = canvas(
        max(columns * _PANEL_WIDTH, 5) + (inches(names) + 0.8) * by_class,
        max(rows * (2.2 + 0.4 * slanted), 0.22 * len(key) + 0.5, 2.8),
        f"The attributes of {short(data.name, 24)}"
        + (f", by {short(data.class_attribute.name)}" if by_class else ""),
        "The height of a bar counts rows." if shown else "No attribute has numbers or labels.",
        "The classes are stacked in the order of the key, from the top." * by_class,
        choice,
    )
    grid = figure.add_gridspec(max(rows, 1), columns + 1, width_ratios=[*[1] * columns, 0.001])
    for place, index in enumerate(shown):
        axes = figure.add_subplot(grid[divmod(place, columns)])
        _draw_column(axes, data.attributes[index], data.column(index), data.weights, slots, key)
    side = figure.add_subplot(grid[:, -1])
    side.set_axis_off()
    if by_class:
        legend(side, key.bars(), short(data.class_attribute.name, 10))
    return figure


def _key(data: Dataset) -> tuple[Key, np.ndarray]:
    labels, weights, unknown = (
        data.class_attribute.values,
        data.class_weights(),
        np.isnan(data.target),
    )
    if unknown.any():
        labels, weights = (*labels, "(missing)"), np.append(weights, np.inf)
    key = Key(labels, weights)
    return key, key.slots[np.where(unknown, -1, data.target).astype(np.intp)]


def _columns(data: Dataset) -> tuple[list[int], str]:
    usable = [index for index, each in enumerate(data.attributes) if each.type != "string"]
    if len(usable) <= MOST_PANELS:
        return usable, ""
    rest = f"of the {len(data.attributes):,} attributes"
    if data.class_index not in usable or not len(data.labelled()):
        return usable[:MOST_PANELS], f"Drawn are the first {MOST_PANELS} {rest}."
    best = most_informative(data.labelled(), MOST_PANELS - 1)
    remark = f"Drawn are the class and the {len(best)} most informative {rest}."
    return [*sorted(best), data.class_position], remark


def _edges(scale: Scale, places: Floats) -> Floats:
    """Round edges, so that rounded measurements fill the bins evenly."""
    if scale.attribute.is_nominal or not len(places):
        return np.arange(scale.low, scale.high + 0.5) if len(places) else np.array([-0.5, 0.5])
    low, high = places.min(), places.max()
    if high - low <= _MOST_BINS and abs(high) < 1e9 and (places == places.round()).all():
        return np.arange(low - 0.5, high + 1)
    bins = int(np.clip(2 * len(places) ** 0.5, 6, _MOST_BINS))
    locator = MaxNLocator(bins, steps=[1, 2, 5, 10])
    return np.array(locator.tick_values(*((low, high) if low < high else (scale.low, scale.high))))


def _draw_column(
    axes: Axes, attribute: Attribute, cells: Floats, weights: Floats, slots: np.ndarray, key: Key
) -> None:
    scale = Scale(attribute, cells)
    places = scale.places(cells)
    known = ~np.isnan(places)
    edges = _edges(scale, places[known])
    width, size = edges[1] - edges[0], len(edges) - 1
    bins = ((places[known] - edges[0]) / width + 1e-9).astype(np.intp).clip(0, size - 1)
    counts = np.bincount(slots[known] * size + bins, weights[known], len(key) * size)
    by_slot, bottom = counts.reshape(len(key), size), np.zeros(size)
    inset, tallest = 0.12 * attribute.is_nominal, by_slot.sum(axis=0).max()
    for slot in reversed(range(len(key))):
        used = np.flatnonzero(by_slot[slot])
        left, low, high = edges[used] + inset, bottom[used], (bottom + by_slot[slot])[used]
        right = left + width - 2 * inset
        corners = np.array([[left, low], [right, low], [right, high], [left, high]])
        # A white edge would hide a bar of a few rows.
        style = key.fill(slot)
        style["lw"] = np.where(high - low > tallest / 40, style["lw"], 0).tolist() or 0
        axes.add_collection(PolyCollection(list(corners.transpose(2, 0, 1)), **style))
        bottom += by_slot[slot]
    scale.label(axes, "x", _PANEL_WIDTH - 0.6, small=True)
    missing = int(np.isnan(cells).sum())
    axes.set_title(axes.get_xlabel() + f"\n{missing:,} missing" * bool(missing), size=10)
    axes.set(xlabel="", ylim=(0, tallest * 1.05 or 1))
    if not attribute.is_nominal:
        axes.set_xlim(edges[0] - width / 2, edges[-1] + width / 2)
    if attribute.type == "numeric" and width == 1:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    axes.tick_params(axis="y", labelsize=8)
