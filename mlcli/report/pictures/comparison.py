"""Learners side by side on each data set, with intervals."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mlcli.evaluate.crossval import Plan
from mlcli.evaluate.evaluation import SHARES
from mlcli.evaluate.significance import SIGNIFICANCE
from mlcli.experiments.compare import Contest
from mlcli.report.pictures.style import (
    BLUE,
    INK,
    MUTED,
    RED,
    canvas,
    drawable,
    legend,
    mark,
    show_percent,
)
from mlcli.report.pictures.text import distinct, inches, short

MOST_PANELS = 24
_OUTCOMES = {
    "first": ("s", INK, "baseline"),
    "win": ("^", BLUE, "better"),
    "tie": ("o", MUTED, "no clear difference"),
    "loss": ("v", RED, "worse"),
    "": ("x", MUTED, "not tested"),
}


def draw_comparison(contests: Sequence[Contest], learners: Sequence[str], plan: Plan) -> Figure:
    names, shown = distinct(learners, 18), contests[:MOST_PANELS]
    columns = 2 if len(shown) == 4 else min(len(shown), 3)
    rows = math.ceil(len(shown) / columns)
    figure = canvas(
        inches(names) + 0.5 + max(3.1 * columns, 6),
        rows * (0.36 * len(names) + 1.05) + 0.4,
        f"Learners compared by {plan.describe()} cross-validation",
        "A line is the 95% interval of the mean, corrected for overlapping training sets.",
        f"The marks give the paired test against {names[0]} (p ≤ {SIGNIFICANCE}), "
        "which can tell learners apart although their intervals overlap." * (len(names) > 1),
        f"The first {MOST_PANELS} of {len(contests)} data sets are drawn."
        * (len(contests) > len(shown)),
    )
    grid = figure.add_gridspec(rows + 1, columns, height_ratios=[*[1] * rows, 0.001])
    for place, contest in enumerate(shown):
        axes = figure.add_subplot(grid[divmod(place, columns)])
        _draw_contest(axes, contest)
        axes.set_yticks(range(len(names)), names if place % columns == 0 else [""] * len(names))
    footer = figure.add_subplot(grid[-1, :])
    footer.set_axis_off()
    if len(names) > 1:
        entries = [(mark(marker, colour), text) for marker, colour, text in _OUTCOMES.values()]
        if all(each.outcome or each.reason for c in shown for each in c.standings[1:]):
            entries.pop()
        legend(footer, entries, loc="center", ncols=5, columnspacing=0.8, handletextpad=0.2)
    return figure


def _draw_contest(axes: Axes, contest: Contest) -> None:
    is_share = contest.figure in SHARES
    means = drawable([standing.mean for standing in contest.standings])
    margins = drawable([each.margin for each in contest.standings])
    lows, highs = drawable(means - margins), drawable(means + margins)
    if is_share:
        lows, highs = lows.clip(0, 1), highs.clip(0, 1)
        show_percent(axes.xaxis)
    if not math.isnan(means[0]):
        axes.axvline(means[0], color=MUTED, lw=0.8, ls=":")
    for place, standing in enumerate(contest.standings):
        if standing.reason:
            where = axes.get_yaxis_transform()
            axes.text(0.02, place, "not scored", va="center", color=MUTED, transform=where)
            continue
        marker, colour, _ = _OUTCOMES[standing.outcome if place else "first"]
        axes.plot([lows[place], highs[place]], [place, place], color=colour, lw=1.8)
        axes.plot(means[place], place, marker, color=colour, ms=8)
    axes.set(title=short(contest.name), xlabel=contest.figure, ylim=(len(means) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")
    axes.tick_params(axis="y", length=0)
