"""What all pictures share: settings, colours and shapes, titles and legends."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, NullFormatter

from mlcli.core.arrays import Floats
from mlcli.report.pictures.text import FONT, distinct, wrapped

INK, MUTED, GREY, FAINT = "#222222", "#555555", "#a6a6a6", "#e6e6e6"
# Okabe and Ito's colours, then three of Paul Tol's: both sets suit colour-blind readers.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#882255", "#999933"),
)
BLUE, ORANGE, RED = COLOURS[0], COLOURS[1], COLOURS[5]
MARKERS = "os^DvPX<>*p"
MOST_CLASSES = 20
LARGEST = 1e150
"""Past this, the sums that lay out an axis overflow."""

SETTINGS: dict[Any, Any] = {
    "font.family": [FONT, "sans-serif"],
    "font.sans-serif": [FONT, "Verdana"],
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.labelsize": 11,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.limits": (-4, 8),
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "hatch.linewidth": 0.6,
    "legend.frameon": False,
    "legend.title_fontsize": 10,
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "svg.hashsalt": "mlcli",
}

Entry = tuple[Artist, str]
"""A line of a legend."""


def canvas(width: float, height: float, title: str, *remarks: str) -> Figure:
    """An empty picture with `height` inches left between its title and the remarks under it."""
    title = wrapped(title, (width - 0.3) * 72 / 13 / 1.15)
    caption = wrapped(" ".join(filter(None, remarks)), (width - 0.3) * 72 / 9 / 1.04)
    extra = 0.22 * len(title.splitlines()) + 0.15 * len(caption.splitlines()) + 0.3
    figure = Figure((width, height + extra))
    figure.set_layout_engine("constrained", w_pad=0.1, h_pad=0.08)
    left = 0.12 / width
    figure.suptitle(title, x=left, ha="left", size=13, weight="bold")
    if caption:
        figure.supxlabel(caption, x=left, ha="left", size=9, color=MUTED)
    return figure


def legend(axes: Axes, entries: Sequence[Entry], title: str | None = None, **place: Any) -> Legend:
    """By default, to the right of the axes."""
    place = place or {"loc": "upper left", "bbox_to_anchor": (1.02, 1), "borderaxespad": 0}
    handles = [handle for handle, _ in entries]
    box = axes.legend(handles, ["-"] * len(entries), title=title, alignment="left", **place)
    # Set afterwards, because matplotlib would drop a label that starts with an underscore.
    for text, (_, label) in zip(box.get_texts(), entries, strict=True):
        text.set_text(label)
    return box


def mark(marker: str, colour: str, **style: Any) -> Line2D:
    """A point for a legend."""
    style = {"ls": "", "ms": 7, **style}
    return Line2D([], [], marker=marker, color=colour, **style)


def tint(colour: str, strength: float = 0.22) -> tuple[float, float, float]:
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return red, green, blue


def drawable(values: Sequence[float] | Floats) -> Floats:
    """NaN, which leaves a gap, in place of what no axis can hold."""
    numbers = np.array(values, np.float64)
    numbers[np.abs(numbers) > LARGEST] = np.nan
    return numbers


def point_size(points: int) -> float:
    return float(np.clip(520 / max(points, 1) ** 0.5, 11, 60))


def show_percent(axis: Axis) -> None:
    axis.set_major_formatter(FuncFormatter(lambda share, _: f"{round(100 * share, 8) + 0:g}%"))


def plain_log(axes: Axes, side: str) -> None:
    """A logarithmic `x` or `y` axis whose labels need no mathtext."""
    axes.set(**{f"{side}scale": "log"})
    axis = axes.xaxis if side == "x" else axes.yaxis
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


class Key:
    """A colour and a shape for each class. Of very many, all but the commonest are grey."""

    def __init__(self, labels: Sequence[str], weights: Floats) -> None:
        shown = np.arange(len(labels))
        if len(labels) > MOST_CLASSES:
            shown = np.sort(np.argsort(-weights, kind="stable")[: len(COLOURS)])
        names = distinct(labels)
        self.names = [names[label] for label in shown.tolist()]
        self.colours = [COLOURS[slot % len(COLOURS)] for slot in range(len(shown))]
        self.markers = [MARKERS[slot % len(MARKERS)] for slot in range(len(shown))]
        self.hatches = ["////" * (slot >= len(COLOURS)) for slot in range(len(shown))]
        self.slots = np.full(len(labels), len(shown))
        """Each label's place in the other lists."""
        self.slots[shown] = np.arange(len(shown))
        if others := len(labels) - len(shown):
            self.names.append(f"({others:,} others)")
            self.colours.append(GREY)
            self.markers.append(".")
            self.hatches.append("")

    def __len__(self) -> int:
        return len(self.names)

    def fill(self, slot: int) -> dict[str, Any]:
        """The style of the class's bars."""
        return {"fc": self.colours[slot], "hatch": self.hatches[slot], "ec": "white", "lw": 0.5}

    def points(self) -> list[Entry]:
        return [
            (mark(self.markers[slot], self.colours[slot], mec=INK, mew=0.4), name)
            for slot, name in enumerate(self.names)
        ]

    def bars(self) -> list[Entry]:
        return [(Patch(**self.fill(slot)), name) for slot, name in enumerate(self.names)]
