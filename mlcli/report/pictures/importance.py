"""Permutation importance as bars, highest first."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from mlcli.evaluate.importance import Importance
from mlcli.report.losses import is_share
from mlcli.report.pictures.style import BLUE, INK, canvas, drawable, show_percent
from mlcli.report.pictures.text import distinct, inches, short

MOST_BARS = 30


def draw_importance(found: Importance, subject: str, change: str, remarks: Sequence[str]) -> Figure:
    shown, total = found.attributes[:MOST_BARS], len(found.attributes)
    names = distinct([each.name for each in shown], 20)
    figure = canvas(
        inches(names) + 6.5,
        0.28 * len(shown) + 1,
        f"What the model relies on: {subject}",
        *remarks,
        f"The highest {len(shown)} of {total:,} attributes are drawn." * (total > len(shown)),
    )
    axes = figure.subplots()
    scores, spreads = drawable([e.score for e in shown]), drawable([e.std for e in shown])
    axes.barh(range(len(shown)), scores, 0.68, color=BLUE)
    axes.errorbar(scores, range(len(shown)), xerr=spreads, fmt="none", ecolor=INK, lw=1, capsize=2)
    axes.axvline(0, color=INK, lw=1)
    axes.set_yticks(range(len(shown)), names)
    axes.set(xlabel=f"{short(change, 30)} when shuffled", ylim=(len(shown) - 0.4, -0.6))
    axes.grid(axis="x")
    axes.tick_params(axis="y", length=0)
    if is_share(found.figure):
        show_percent(axes.xaxis)
    return figure
