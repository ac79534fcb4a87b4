"""What a classifier's probabilities are worth: ROC, precision-recall and calibration curves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from mlcli.core.arrays import Floats
from mlcli.evaluate.calibration import Calibration
from mlcli.evaluate.classification import Classification
from mlcli.report.pictures.style import COLOURS, GREY, INK, MARKERS, Entry, canvas, legend, mark
from mlcli.report.pictures.text import distinct

MOST_CURVES = 7
_MOST_GREY_CURVES = 40
_CURVE_POINTS = 400
_REMARKS = {
    "roc": "The diagonal is a guess, and a mark is where the model's answers lie.",
    "pr": "A dotted line is the precision of a guess, and a mark is where the model's answers lie.",
    "calibration": "On the diagonal, probabilities come true as often as they say. "
    "A point is a tenth of their range, and is larger the more rows it has.",
}


def labels_with_curves(result: Classification) -> list[int]:
    """Of many, the worst ranked come first."""
    areas = result.class_roc_area
    labels = np.flatnonzero(~np.isnan(areas))
    if len(labels) > MOST_CURVES:
        labels = labels[np.argsort(areas[labels], kind="stable")]
    return list(labels.tolist())


def curve_labels(result: Classification) -> list[int]:
    """Of those, the positive class or else all."""
    return [i for i in labels_with_curves(result) if result.predictions.positive in (None, i)]


def draw_probabilities(result: Classification, kinds: Sequence[str], title: str) -> Figure:
    """A panel for each of `kinds`."""
    labels = curve_labels(result)
    figure = canvas(
        1.2 + 4.8 * len(kinds),
        4.8,
        title,
        *(_REMARKS[kind] for kind in kinds),
        "A curve pools the folds, but its area compares rows within them."
        * bool(result.folds and set(kinds) != {"calibration"}),
        f"The {MOST_CURVES} classes with the least ROC area are drawn."
        * (len(labels) > MOST_CURVES),
    )
    drawers = {"roc": draw_roc, "pr": _draw_precision_recall, "calibration": _draw_calibration}
    for axes, kind in zip(figure.subplots(1, len(kinds), squeeze=False)[0], kinds, strict=True):
        drawers[kind](axes, result, labels[:MOST_CURVES])
    return figure


def roc_points(result: Classification, label: int) -> tuple[Floats, Floats]:
    """False and true positive rates, thinned to what a picture can show."""
    ranking = result.ranking(label)
    x, y = ranking.negatives / ranking.negatives[-1], ranking.positives / ranking.positives[-1]
    moved = np.diff(((x + y) * _CURVE_POINTS).astype(int)) > 0
    kept = np.append(moved, True) | np.append(True, moved)
    return x[kept], y[kept]


def precision_recall_points(result: Classification, label: int) -> tuple[Floats, Floats]:
    """Recall and precision as the threshold falls, thinned to what a picture can show."""
    ranking = result.ranking(label)
    accepted = ranking.positives + ranking.negatives
    hits, accepted = ranking.positives[accepted > 0], accepted[accepted > 0]
    points = np.array([hits / hits[-1], hits / accepted])
    moved = np.diff((points * _CURVE_POINTS).astype(int)).any(axis=0)
    recall, precision = points[:, np.append(moved, True) | np.append(True, moved)]
    return np.append(0, recall), np.append(precision[0], precision)


def _styles(result: Classification, labels: list[int]) -> list[tuple[int, str, str, str]]:
    """Each label with its name, and the colour and shape that it has in other pictures."""
    names = distinct(result.labels, 11)
    slots = labels if len(names) <= len(COLOURS) else range(len(labels))
    return [(i, names[i], COLOURS[s], MARKERS[s]) for i, s in zip(labels, slots, strict=True)]


def _mark_answers(axes: Axes, x: float, y: float, colour: str, marker: str) -> Line2D:
    """Mark where the model's answers lie on a curve. Returns the curve's sign in a legend."""
    axes.plot(x, y, marker, color=colour, mec=INK, mew=0.5, ms=7, zorder=3)
    return mark(marker, colour, ls="-", lw=1.8, mec=INK, mew=0.5, ms=7)


def draw_roc(axes: Axes, result: Classification, labels: list[int], *, roomy: bool = False) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, lw=1, ls=":")
    rest = labels[MOST_CURVES:]
    for label in rest[:: len(rest) // _MOST_GREY_CURVES + 1]:
        axes.plot(*roc_points(result, label), color=GREY, lw=0.5)
    totals, confusion, entries = result.class_rows, result.confusion, []
    for label, name, colour, marker in _styles(result, labels[:MOST_CURVES]):
        axes.plot(*roc_points(result, label), color=colour, lw=1.8)
        hits = confusion[label, label]
        false_rate = (confusion[:, label].sum() - hits) / (totals.sum() - totals[label])
        handle = _mark_answers(axes, false_rate, hits / totals[label], colour, marker)
        entries.append((handle, f"{result.class_roc_area[label]:.3f}  {name}"))
    axes.set(xlabel="false positive rate", ylabel="true positive rate", title="ROC curves")
    if roomy:
        axes.set_box_aspect(1)
        axes.set_anchor("N")
    frame = {"frameon": True, "edgecolor": "none", "framealpha": 0.85}
    _finish(axes, entries, "area under the curve", "lower right", **frame)


def _draw_precision_recall(axes: Axes, result: Classification, labels: list[int]) -> None:
    entries: list[Entry] = []
    for label, name, colour, marker in _styles(result, labels):
        axes.axhline(result.class_rows[label] / result.rows, color=colour, lw=1, ls=":")
        axes.step(*precision_recall_points(result, label), where="pre", color=colour, lw=1.8)
        answers = result.class_recall[label], result.class_precision[label]
        handle = _mark_answers(axes, *answers, colour, marker)
        entries.append((handle, f"{result.class_pr_area[label]:.3f}  {name}"))
    axes.set(xlabel="recall", ylabel="precision", title="Precision against recall")
    _finish(axes, entries, "average precision")


def _draw_calibration(axes: Axes, result: Classification, labels: list[int]) -> None:
    rows, entries = result.predictions, []
    assert rows.probabilities is not None
    axes.plot([0, 1], [0, 1], color=GREY, lw=1, ls=":")
    for label, name, colour, marker in _styles(result, labels):
        # A label that training never saw has no column.
        said = rows.probabilities[:, label : label + 1].sum(axis=1)
        found = Calibration.of(said, rows.actual == label, rows.weights)
        sizes = 10 + 140 * np.sqrt(found.weights / found.weights.sum())
        axes.plot(found.said, found.happened, color=colour, lw=1.4)
        axes.scatter(
            found.said, found.happened, sizes, colour, marker=marker, ec=INK, lw=0.5, zorder=3
        )
        entries.append((mark(marker, colour, ls="-", mec=INK, mew=0.5), name))
    axes.set(xlabel="predicted probability", ylabel="actual share", title="Calibration")
    _finish(axes, entries, None)


def _finish(
    axes: Axes, entries: Sequence[Entry], title: str | None, loc: str = "best", **frame: Any
) -> None:
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    legend(axes, entries, title, loc=loc, fontsize=9, **frame)
