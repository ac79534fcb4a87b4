"""The attributes as bars, best first."""

from matplotlib.figure import Figure

from mlcli.filters.ranking import Ranking
from mlcli.report.pictures.style import BLUE, INK, canvas
from mlcli.report.pictures.text import distinct, inches, short

MOST_BARS = 30
_MEASURES = {
    "info_gain": "information gain, in bits",
    "gain_ratio": "gain ratio",
    "accuracy": "training accuracy of one split",
    "uncertainty": "symmetrical uncertainty",
    "chi_squared": "chi-squared",
    "correlation": "strength of correlation",
    "relief": "ReliefF",
    "cfs": "merit of the attributes down to this one",
}


def draw_ranking(ranking: Ranking) -> Figure:
    shown, total = ranking.attributes[:MOST_BARS], len(ranking.attributes)
    names, scores = distinct([each.attribute.name for each in shown], 20), [e.score for e in shown]
    by_accuracy = ranking.by == "accuracy"
    figure = canvas(
        inches(names) + 6,
        0.28 * len(shown) + 0.9,
        f"What each attribute says about {short(ranking.target.name)}",
        "The dotted line is the accuracy with no split." * by_accuracy,
        f"The best {len(shown)} of {total:,} attributes are drawn." * (total > len(shown)),
    )
    axes = figure.subplots()
    bars = axes.barh(range(len(shown)), scores, 0.68, color=BLUE)
    axes.bar_label(bars, [f"{score:.4f}" for score in scores], padding=4, size=9)
    if by_accuracy:
        weights = ranking.class_weights
        axes.axvline(weights.max() / weights.sum(), color=INK, lw=1.2, ls=":")
    axes.set_yticks(range(len(shown)), names)
    axes.set(xlabel=_MEASURES[ranking.by], ylim=(len(shown) - 0.4, -0.6))
    low, high = min([0, *scores]), max([0, *scores])
    room = (high - low) * 0.13 or 1
    axes.set_xlim(low - room * (low < 0), high + room)
    axes.tick_params(axis="y", length=0)
    return figure
