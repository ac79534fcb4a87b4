"""The ranking of attributes, and the sums behind it as a student would write them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.filters.ranking import Ranking, Scored
from mlcli.filters.scores import Tally, entropy
from mlcli.report.document import Block, Cell, Pictures, Report, Table, Verbatim, count

MOST_TERMS = 8
MOST_VALUES = 30
_SIGNS = {1: "positive", -1: "negative", 0: ""}
MEASURE_NAMES = {
    "info_gain": "information gain, in bits,",
    "gain_ratio": "gain ratio",
    "accuracy": "the training accuracy of one split",
    "uncertainty": "symmetrical uncertainty",
    "chi_squared": "the chi-squared statistic",
    "correlation": "strength of correlation",
    "relief": "ReliefF",
    "cfs": "the order in which CFS adds them,",
}


def rank_report(ranking: Ranking) -> Report:
    rows = count(ranking.class_weights.sum()).text
    spread = f", entropy {entropy(ranking.class_weights):.4f}" * ranking.target.is_nominal
    blocks: list[Block] = [
        f"Attributes by {MEASURE_NAMES[ranking.by]} for the class {ranking.target.name} "
        f"({rows} rows{spread})",
        _table(ranking),
    ]
    if any(each.refused for each in ranking.attributes):
        blocks.append(
            "A number is cut only where the gain pays for describing the cut (MDL). "
            "--cuts best scores each at its best cut."
        )
    if ranking.by == "cfs":
        blocks.append(
            "Each score is the merit of the attributes down to that one. "
            "Those that say nothing about the class are left out."
        )
    explained = [(each, each.tally) for each in ranking.attributes if each.tally]
    if explained:
        blocks.append(Verbatim(list(_class_sums(ranking)), ranking.target.name))
    for each, tally in explained:
        blocks.append(Verbatim(list(_attribute_sums(ranking, each, tally)), each.attribute.name))
    sheet: list[list[Cell]] = [
        [k + 1, each.attribute.name, each.score] for k, each in enumerate(ranking.attributes)
    ]

    def pictures() -> Pictures:
        from mlcli.report.pictures.ranking import draw_ranking

        yield draw_ranking(ranking)

    return Report(blocks, lambda: _json(ranking), Table(["rank", "name", "score"], sheet), pictures)


def _table(ranking: Ranking) -> Table:
    entries, remarks = ranking.attributes, {}
    if ranking.cuts and any(each.attribute.is_number for each in entries):
        remarks["cut at"] = [_cuts_text(each) for each in entries]
    if any(each.sign for each in entries):
        remarks["sign"] = [_SIGNS[each.sign] for each in entries]
    rows: list[list[Cell]] = [
        [place + 1, each.attribute.name, each.score, *(texts[place] for texts in remarks.values())]
        for place, each in enumerate(entries)
    ]
    return Table(["rank", "attribute", ranking.by, *remarks], rows)


def _cuts_text(scored: Scored) -> str:
    attribute = scored.attribute
    if scored.refused:
        cut, score = scored.refused
        return f"none ({attribute.text(cut)} would score {score:.4f})"
    if len(scored.cuts) > 5:
        return f"{len(scored.cuts)} places"
    return ", ".join(map(attribute.text, scored.cuts)) or "none" * attribute.is_number


def _branches(scored: Scored) -> list[str]:
    attribute = scored.attribute
    if attribute.is_nominal:
        return [f"{attribute.name} = {value}" for value in attribute.values] or ["missing"]
    cuts = [attribute.text(cut) for cut in scored.cuts]
    if not cuts:
        return ["all rows"]
    between = [f"{low} < {attribute.name} <= {high}" for low, high in pairwise(cuts)]
    return [f"{attribute.name} <= {cuts[0]}", *between, f"{attribute.name} > {cuts[-1]}"]


def _joined(terms: Sequence[str], sign: str) -> str:
    return sign.join([*terms[:MOST_TERMS], "..."] if len(terms) > MOST_TERMS else terms)


def _shares(counts: Floats) -> list[str]:
    """The first non-zero counts as fractions: one more than is shown, to mark a cut-off sum."""
    total = count(counts.sum()).text
    return [f"{count(each).text}/{total}" for each in counts[counts > 0][: MOST_TERMS + 1]]


def _entropy_sum(counts: Floats) -> str:
    terms = [f"{share} log2({share})" for share in _shares(counts)]
    return f"-{_joined(terms, ' - ')} = {entropy(counts):.4f}"


def _counts_text(counts: Floats, target: Attribute) -> str:
    present = np.flatnonzero(counts)[: MOST_TERMS + 1]
    return _joined([f"{target.values[k]}: {count(counts[k]).text}" for k in present], ", ")


def _class_sums(ranking: Ranking) -> Iterator[str]:
    counts = ranking.class_weights
    yield f"all rows ({_counts_text(counts, ranking.target)})"
    if ranking.by == "accuracy":
        right, total = count(counts.max()).text, count(counts.sum()).text
        yield f"  accuracy with no split = {right}/{total} = {counts.max() / counts.sum():.4f}"
    elif ranking.by != "chi_squared":
        yield f"  H({ranking.target.name}) = {_entropy_sum(counts)}"


def _attribute_sums(ranking: Ranking, scored: Scored, tally: Tally) -> Iterator[str]:
    name, target = scored.attribute.name, ranking.target
    sizes = tally.counts.sum(axis=1)
    used = np.flatnonzero(sizes)
    if scored.refused:
        cut = scored.attribute.text(scored.refused[0])
        yield f"the best cut, at {cut}, gains too little for the MDL test, so there is none"
    if tally.missing:
        yield f"rows with no value ({count(tally.missing).text}) are shared among the values"
    branches = _branches(scored)
    for value in used[:MOST_VALUES]:
        counts = tally.counts[value]
        yield f"{branches[value]} ({_counts_text(counts, target)})"
        if ranking.by == "accuracy":
            yield f"  say {target.values[counts.argmax()]}: {count(counts.max()).text} right"
        elif ranking.by == "chi_squared":
            expected = ranking.class_weights * (sizes[value] / sizes.sum())
            yield f"  expected ({_counts_text(expected, target)})"
        else:
            yield f"  H = {_entropy_sum(counts)}"
    if len(used) > MOST_VALUES:
        yield f"... and {len(used) - MOST_VALUES} more values"
    shown = tally.counts[used[: MOST_TERMS + 1]]
    if ranking.by == "accuracy":
        right = _joined([count(counts.max()).text for counts in shown], " + ")
        yield f"accuracy = ({right})/{count(sizes.sum()).text} = {scored.score:.4f}"
        return
    if ranking.by == "chi_squared":
        yield f"chi-squared = the sum of (count - expected)^2 / expected = {scored.score:.4f}"
        return
    terms = [f"{s} * {entropy(c):.4f}" for s, c in zip(_shares(sizes), shown, strict=True)]
    before = entropy(ranking.class_weights)
    yield f"H({target.name} | {name}) = {_joined(terms, ' + ')} = {tally.remainder:.4f}"
    yield f"gain = {before:.4f} - {tally.remainder:.4f} = {tally.gain:.4f}"
    if ranking.by in ("gain_ratio", "uncertainty"):
        yield f"H({name}) = {_entropy_sum(sizes)}"
    if ranking.by == "uncertainty":
        entropies = f"{tally.split_entropy:.4f} + {before:.4f}"
        yield f"uncertainty = 2 * {tally.gain:.4f} / ({entropies}) = {scored.score:.4f}"
    if ranking.by == "gain_ratio":
        quotient = f"{tally.gain:.4f} / {tally.split_entropy:.4f} = " * (len(used) > 1)
        yield f"gain ratio = {quotient}{scored.score:.4f}"


def _json(ranking: Ranking) -> dict[str, Any]:
    return {
        "class": ranking.target.name,
        "labels": ranking.target.values,
        "entropy": entropy(ranking.class_weights) if ranking.target.is_nominal else None,
        "by": ranking.by,
        "cuts": ranking.cuts,
        "attributes": [_attribute_json(each, bool(ranking.cuts)) for each in ranking.attributes],
    }


def _attribute_json(scored: Scored, has_cuts: bool) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": scored.attribute.name, "score": scored.score}
    if scored.sign:
        entry["sign"] = scored.sign
    if has_cuts and scored.attribute.is_number:
        entry["cuts"] = scored.cuts
    if scored.refused:
        entry["refused"] = dict(zip(("cut", "score"), scored.refused, strict=True))
    if scored.tally:
        entry["branches"] = [
            {"branch": branch, "counts": counts, "entropy": entropy(counts)}
            for branch, counts in zip(_branches(scored), scored.tally.counts, strict=True)
        ]
        entry["conditional_entropy"] = scored.tally.remainder
    return entry
