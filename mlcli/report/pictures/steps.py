"""The loss after each step of training: by epoch for a network, by tree for boosting."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mlcli.core.learner import LossCurve
from mlcli.report.pictures.style import (
    COLOURS,
    INK,
    Entry,
    canvas,
    drawable,
    legend,
    mark,
    plain_log,
)
from mlcli.report.pictures.text import short

_MOST_MARKS = 30
_WIDE_RANGE = 100


def draw_steps(curve: LossCurve, subject: str) -> Figure:
    step, loss = short(curve.step), short(curve.loss)
    figure = canvas(8, 4.3, f"Loss by {step}: {subject}")
    axes = figure.subplots()
    entries: list[Entry] = []
    series = ("training", curve.training, "--"), ("held out", curve.held_out, "-")
    for colour, (name, losses, dashes) in zip(COLOURS, series, strict=False):
        if len(losses):
            steps, marker = np.arange(1, len(losses) + 1), "." * (len(losses) <= _MOST_MARKS)
            axes.plot(steps, drawable(losses), color=colour, ls=dashes, marker=marker)
            entries.append((mark("", colour, ls=dashes), name))
    if len(curve.held_out):
        axes.axvline(curve.kept, color=INK, ls=":")
        entries.append((mark("", INK, ls=":"), f"best: {step} {curve.kept:,}"))
    known = drawable(np.concatenate([curve.training, curve.held_out]))
    known = known[np.isfinite(known)]
    if len(known) and 0 < _WIDE_RANGE * known.min() < known.max():
        plain_log(axes, "y")
    else:
        axes.set_ylim(bottom=known.min(initial=0))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel=step, ylabel=loss)
    axes.grid(axis="y")
    if entries:
        legend(axes, entries)
    return figure
