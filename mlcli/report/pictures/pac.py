"""A PAC bound against what the simulation found."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from mlcli.core.arrays import Floats
from mlcli.learners.rectangle.box import Box, tightest
from mlcli.report.pictures.sampling import MOST_POINTS, sample_remark
from mlcli.report.pictures.style import (
    BLUE,
    INK,
    MUTED,
    RED,
    Entry,
    canvas,
    legend,
    mark,
    point_size,
    show_percent,
    tint,
)
from mlcli.theory.pac import Bound, pac_bound
from mlcli.theory.simulation import Simulation

_STEPS = 400


def draw_pac(bound: Bound, simulation: Simulation | None) -> Figure:
    """One trial, if it lies in the plane; the errors of all trials; and the bound."""
    errors = None if simulation is None else simulation.errors
    panels = 1 if simulation is None else 2 + (len(simulation.sample) == 2)
    figure = canvas(
        max(4.3 * panels, 7.5),
        4.2,
        f"PAC bound for {bound.hypotheses.name}, with {bound.examples:,} examples",
        sample_remark(bound.examples) * (panels == 3),
    )
    *left, right = figure.subplots(1, panels, squeeze=False)[0]
    if simulation and panels == 3:
        _draw_first_trial(left[0], simulation)
    end = min(max(1.3 * bound.epsilon, 0 if errors is None else 1.05 * errors.max()), 1)
    x = np.linspace(0, end, _STEPS + 1)[1:-1]
    allowed = [pac_bound(bound.hypotheses, e, None, bound.examples).delta for e in x.tolist()]
    right.plot(x, allowed, color=RED, ls="--", lw=2)
    right.plot(bound.epsilon, bound.delta, "o", color=INK, clip_on=False)
    entries: list[Entry] = [(mark("", RED, ls="--", lw=2), "at most, by the bound")]
    if errors is not None:
        exceeding = 1 - np.searchsorted(np.sort(errors), x, "right") / len(errors)
        right.plot(x, exceeding, color=BLUE, lw=2)
        entries.append((mark("", BLUE, ls="-", lw=2), "in the simulation"))
        _draw_trials(left[-1], errors, bound.epsilon, end)
    entries.append((mark("o", INK), f"ε = {bound.epsilon:.3g}, δ = {bound.delta:.3g}"))
    right.set(title="The chance of a true error above ε", xlabel="ε")
    right.set(xlim=(0, end), ylim=(-0.02, 1.02))
    right.grid(axis="y")
    show_percent(right.yaxis)
    legend(right, entries, loc="best")
    return figure


def _draw_trials(axes: Axes, errors: Floats, epsilon: float, end: float) -> None:
    # Epsilon is an edge of the bars, so that none mixes failures with successes.
    step = epsilon / np.ceil(50 * epsilon / end)
    bins = np.arange(min(np.ceil(end / step), 1000) + 1) * step
    failed = errors > epsilon
    for chosen, colour in (~failed, BLUE), (failed, RED):
        axes.hist(
            errors[chosen].clip(max=bins[-1]), bins.tolist(), color=colour, ec="white", lw=0.4
        )
    axes.axvline(epsilon, color=INK, lw=1.2)
    axes.text(epsilon, 0.98, " ε", va="top", size=12, transform=axes.get_xaxis_transform())
    axes.set_title(f"{failed.sum():,} of {len(errors):,} trials err by more than ε")
    axes.set(xlabel="true error of S", ylabel="trials", xlim=(0, end))


def _draw_first_trial(axes: Axes, simulation: Simulation) -> None:
    def outline(box: Box, colour: str, dashes: str) -> Rectangle:
        shape = Rectangle(tuple(box.low), *(box.high - box.low), fc=tint(colour, 0.3), ls=dashes)
        shape.set(ec=INK, lw=1.2)
        axes.add_patch(shape)
        return shape

    inside = simulation.target.contains(simulation.sample)
    entries: list[Entry] = [(outline(simulation.target, RED, "--"), "true concept")]
    if inside.any():
        entries.append((outline(tightest(simulation.sample[:, inside]), BLUE, "-"), "S"))
    (x, y), inside = simulation.sample[:, :MOST_POINTS], inside[:MOST_POINTS]
    size = point_size(len(x)) * 0.45
    axes.scatter(x[inside], y[inside], size, BLUE, lw=0, zorder=3)
    axes.scatter(x[~inside], y[~inside], size, "white", marker="s", ec=MUTED, lw=0.5)
    axes.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[])
    axes.set_title(f"The first trial: true error {simulation.errors[0]:.4f}")
    axes.spines[:].set_visible(True)
    legend(axes, entries, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
