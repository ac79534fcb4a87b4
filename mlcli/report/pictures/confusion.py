"""The confusion matrix beside the ROC curve of each class."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mlcli.core.arrays import Floats
from mlcli.evaluate.classification import Classification
from mlcli.evaluate.evaluation import ratio
from mlcli.report.document import percent
from mlcli.report.pictures.probabilities import MOST_CURVES, draw_roc, labels_with_curves
from mlcli.report.pictures.scale import slant_if_crowded
from mlcli.report.pictures.style import GREY, INK, canvas
from mlcli.report.pictures.text import distinct, ems, inches

MOST_CLASSES = 26
_WORST_CLASSES = 15


def draw_confusion(result: Classification, title: str) -> Figure:
    matrix, names, cut = _matrix(result)
    curves = labels_with_curves(result)
    side = float(np.clip(0.32 * len(names), 3.6, 7))
    words = inches(names)
    figure = canvas(
        side + words + 1 + 4.7 * bool(len(curves)),
        max(side + 0.8 + 0.7 * words * (words * len(names) > side), 4.4),
        title,
        "A cell is shaded by its share of the actual class.",
        cut,
        "Each curve is one class against the rest; its mark is where the model's answers lie."
        if len(curves)
        else "ROC curves need rows of two classes.",
        f"The {MOST_CURVES} with the least area are named." * (len(curves) > MOST_CURVES),
    )
    ratios = [side, 3.8] if len(curves) else [side]
    left, *right = figure.subplots(1, len(ratios), width_ratios=ratios, squeeze=False)[0]
    _draw_matrix(left, matrix, names, side)
    left.set_title(f"Confusion matrix: accuracy {percent(result.accuracy).text}")
    for axes in right:
        draw_roc(axes, result, curves, roomy=side > 5)
    return figure


def _matrix(result: Classification) -> tuple[Floats, list[str], str]:
    """The counts, the names of their columns, and a remark if classes had to be merged."""
    matrix, labels, remark = result.confusion.astype(np.float64), list(result.labels), ""
    rejected = result.rejected_by_class
    names = distinct(labels, 13)
    if len(labels) > MOST_CLASSES:
        errors = matrix.sum(axis=0) + result.class_rows - 2 * matrix.diagonal()
        kept = np.sort(np.argsort(-errors, kind="stable")[:_WORST_CLASSES])
        slots = np.full(len(labels), len(kept))
        slots[kept] = np.arange(len(kept))
        merged = np.zeros((len(kept) + 1,) * 2)
        np.add.at(merged, (slots[:, None], slots), matrix)
        matrix, rejected = merged, np.bincount(slots, rejected).astype(np.float64)
        names = [*(names[label] for label in kept), f"({len(labels) - len(kept):,} others)"]
        remark = (
            f"Shown are the {len(kept)} classes in the most errors; "
            "the last cell holds both right and wrong answers among the others."
        )
    if result.rejected:
        return np.column_stack([matrix, rejected]), [*names, "(rejected)"], remark
    return matrix, names, remark


def _count_text(weight: float) -> str:
    if weight >= 1e5:
        return f"{weight / 1e3:.0f}k" if weight < 1e7 else f"{weight:.1e}"
    return f"{weight:.0f}" if weight >= 100 else f"{weight:.3g}"


def _draw_matrix(axes: Axes, matrix: Floats, names: list[str], side: float) -> None:
    rows, columns = matrix.shape
    shares = np.nan_to_num(ratio(matrix, matrix.sum(axis=1, keepdims=True)))
    edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    axes.pcolormesh(*edges, shares, cmap="Blues", vmin=0, vmax=1.1, ec="white", lw=0.8)
    texts = {(i, j): _count_text(n) for (i, j), n in np.ndenumerate(matrix) if n or rows <= 8}
    for (i, j), text in texts.items():
        size = min(14, side * 72 / columns * 0.8 / max(1.8, ems(text)))
        colour = "white" if shares[i, j] > 0.6 else INK if matrix[i, j] else GREY
        axes.text(j, i, text, ha="center", va="center", size=size, color=colour)
    axes.set_xticks(range(columns), names)
    axes.set_yticks(range(rows), names[:rows])
    slant_if_crowded(axes, names, side)
    axes.set(xlabel="predicted", ylabel="actual", ylim=(rows - 0.5, -0.5))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
