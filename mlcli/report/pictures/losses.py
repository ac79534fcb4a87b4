"""Loss along an axis: against a setting for `tune`, and against the number of rows for `curve`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mlcli.core.arrays import Floats
from mlcli.core.options import OptionValue, value_text
from mlcli.experiments.curve import Curves, Point
from mlcli.experiments.trials import Summary
from mlcli.experiments.tune import Candidate, Tuning
from mlcli.report.losses import is_share, loss_text, loss_title
from mlcli.report.pictures.scale import slant_if_crowded
from mlcli.report.pictures.style import (
    COLOURS,
    INK,
    MARKERS,
    MUTED,
    Entry,
    canvas,
    drawable,
    legend,
    mark,
    plain_log,
    show_percent,
)
from mlcli.report.pictures.text import distinct, inches, short, subject

MOST_SERIES = 6
_MOST_MARKS = 30
_PARTS: dict[str, dict[str, Any]] = {
    "train": {"ls": "--", "lw": 1.3, "mfc": "white"},
    "validation": {"ls": "-", "lw": 2},
    "crossval": {"ls": "-", "lw": 2},
    "test": {"ls": ":", "lw": 1.6},
}
_PART_NAMES = {"train": "training", "crossval": "cross-validation"}

Series = tuple[Floats, list[dict[str, Summary]]]
"""Places along the axis, and the results at each."""


def draw_tuning(tuning: Tuning, spec: str) -> Figure:
    selection, best = tuning.selection, tuning.best
    values = {
        name: list(dict.fromkeys(each.setting.options[name] for each in tuning.candidates))
        for name in best.setting.options
    }
    along = max(values, key=lambda name: len(values[name]))
    numeric = all(type(value) in (int, float) for value in values[along])
    places = {value: value if numeric else i for i, value in enumerate(values[along])}
    groups: dict[str, list[Candidate]] = {}
    for each in sorted(tuning.candidates, key=lambda each: places[each.setting.options[along]]):  # type: ignore[arg-type, return-value]
        rest = (f"{k}={value_text(v)}" for k, v in each.setting.options.items() if k != along)
        groups.setdefault(",".join(rest), []).append(each)

    def promise(name: str) -> tuple[bool, float]:
        leader = selection.choose(groups[name])
        return leader is not best, selection.badness(leader)[0]

    shown = sorted(groups, key=promise)[:MOST_SERIES]
    series = {
        name: (
            np.array([places[each.setting.options[along]] for each in group], np.float64),
            [each.results for each in group],
        )
        for name, group in groups.items()
        if name in shown
    }
    chosen = short(str(best.setting), 18)
    measure = selection.by or selection.loss
    against = "the threshold" if along == "threshold" else "complexity"
    shown_of = subject(spec, selection.parts["train"].name)
    figure = _canvas(
        f"{selection.by or 'Error'} against {against}: {shown_of}",
        [*distinct(list(series), 18), chosen],
        _band_remark(series),
        f"The best {len(shown)} of {len(groups):,} combinations of the other options are drawn."
        * (len(groups) > len(shown)),
    )
    axes = figure.subplots()
    entries = _draw_series(axes, series, measure)
    loss = best.results[selection.judge].loss
    ring = {"mfc": "none", "ms": 15, "mew": 1.6}
    axes.plot(places[best.setting.options[along]], drawable([loss]), "o", color=INK, **ring)  # type: ignore[arg-type]
    entries.append((mark("o", INK, **ring), f"chosen: {loss_text(measure, loss)}\n{chosen}"))
    _label_settings(axes, values[along], numeric)
    axes.set_xlabel(short(along) + _direction(groups[shown[0]]))
    legend(axes, entries)
    return figure


def _direction(group: list[Candidate]) -> str:
    """Which end of the axis has the simpler models, if they are in order."""
    ranks = [(each.size, each.setting.recipe.learner.complexity()) for each in group]
    sizes = [size for size, _ in ranks]
    order: list[Any] = sizes if len(set(sizes)) > 1 else ranks
    if order[0] < order[-1] and order == sorted(order):
        return "  (more complex →)"
    if order[0] > order[-1] and order == sorted(order, reverse=True):
        return "  (← more complex)"
    return ""


def _label_settings(axes: Axes, values: list[OptionValue], numeric: bool) -> None:
    if numeric:
        _label_numbers(axes, np.array(values, np.float64))
        return
    step = len(values) // _MOST_MARKS + 1
    # From the end, where words such as `all` stand after the numbers.
    ticks = range(len(values) - 1, -1, -step)
    names = distinct([value_text(values[tick]) for tick in ticks], 12)
    axes.set_xticks(ticks, names)
    slant_if_crowded(axes, names, 5)


def _label_numbers(axes: Axes, values: Floats) -> None:
    """Values that were spaced by factors get a logarithmic axis."""
    low, high = values.min(), values.max()
    if low > 0 and high >= 50 * low and np.median(values) < high / 5:
        plain_log(axes, "x")
    elif (values == values.round()).all():
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def draw_curves(curves: Curves, spec: str, data_name: str) -> Figure:
    groups: dict[str, list[Point]] = {}
    for point in curves.points:
        groups.setdefault(str(point.setting), []).append(point)
    # Evenly through the settings, so that both extremes stay.
    picks = np.unique(np.linspace(0, len(groups) - 1, MOST_SERIES).round().astype(int))
    shown = dict(list(groups.items())[pick] for pick in picks)
    series = {
        name: (np.array([p.rows for p in points], np.float64), [p.results for p in points])
        for name, points in shown.items()
    }
    figure = _canvas(
        f"Learning curve{'s' * (len(shown) > 1)} of {subject(spec, data_name)}",
        distinct(list(series), 18) if len(series) > 1 else [],
        _band_remark(series),
        f"{len(shown)} of the {len(groups):,} settings are drawn." * (len(groups) > len(shown)),
        height=7 if curves.resamples else 4.3,
    )
    panels = figure.subplots(1 + bool(curves.resamples), sharex=True, squeeze=False)[:, 0]
    legend(panels[0], _draw_series(panels[0], series, curves.loss))
    if curves.resamples:
        parts = {"bias": "validation", "variance": "test"}
        split = {
            name: (
                series[name][0],
                [
                    {part: Summary(getattr(p, term), None, {}) for term, part in parts.items()}
                    for p in points
                ],
            )
            for name, points in shown.items()
        }
        names = {"validation": "bias² + noise", "test": "variance"}
        legend(panels[1], _draw_series(panels[1], split, curves.loss, names)[-2:])
    _label_numbers(panels[-1], next(iter(series.values()))[0])
    panels[-1].set_xlabel("training rows")
    return figure


def _canvas(title: str, names: Sequence[str], *remarks: str, height: float = 4.3) -> Figure:
    return canvas(6.7 + max(inches(names), 1.1), height, title, *remarks)


def _band_remark(series: dict[str, Series]) -> str:
    results = next(iter(series.values()))[1][0]
    banded = len(series) == 1 and any(each.spread is not None for each in results.values())
    return "A band is one standard deviation over the folds." * banded


def _draw_series(
    axes: Axes, series: dict[str, Series], loss: str, names: dict[str, str] = _PART_NAMES
) -> list[Entry]:
    """The dashes tell the parts apart. Colours do too, unless they are needed for the series."""
    alone, losses = len(series) == 1, []
    by_series: list[Entry] = []
    by_part: dict[str, Entry] = {}
    for slot, name in enumerate(distinct(list(series), 18)):
        x, results = list(series.values())[slot]
        for place, part in enumerate(results[0]):
            colour, marker = COLOURS[place if alone else slot], MARKERS[place if alone else slot]
            y, style = drawable([each[part].loss for each in results]), _PARTS[part]
            every = len(x) // _MOST_MARKS + 1
            axes.plot(
                x, y, color=colour, marker=marker, ms=5, markevery=every, clip_on=False, **style
            )
            if alone and results[0][part].spread is not None:
                spread = drawable([each[part].spread or 0 for each in results])
                axes.fill_between(x, y - spread, y + spread, color=colour, alpha=0.15, lw=0)
            handle = mark(marker * alone, colour if alone else MUTED, ms=5, **style)
            by_part[part] = handle, names.get(part, part)
            losses.append(y)
        by_series.append((mark(MARKERS[slot], COLOURS[slot], ls="-", ms=5), name))
    _label_losses(axes, np.concatenate(losses), loss)
    return ([] if alone else by_series) + list(by_part.values())


def _label_losses(axes: Axes, losses: Floats, loss: str) -> None:
    axes.set_ylabel(loss_title(loss))
    axes.grid(axis="y")
    positive = losses[losses > 0]
    if is_share(loss):
        show_percent(axes.yaxis)
    elif len(positive) and positive.max() > 30 * np.median(positive):
        # One wild fit would flatten all the others.
        plain_log(axes, "y")
        axes.set_ylim(max(positive.min(), np.median(positive) / 1000) / 2, positive.max() * 2)
        for line in axes.lines:
            line.set_clip_on(True)
        return
    if not (losses < 0).any():
        axes.set_ylim(0, None if len(positive) else 1)
