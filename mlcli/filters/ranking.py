"""The attributes in order of what they say about the class, with the counts behind each score."""

from dataclasses import dataclass, replace
from typing import Literal, cast

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, listing, note
from mlcli.core.prose import are_phrases
from mlcli.filters.mdl import CutRule, Supervisor
from mlcli.filters.scores import MEASURES, Measure, Tally, best_first, scorable, supervise, tally
from mlcli.filters.selection import Select, criterion_for

Cuts = Literal["auto", "mdl", "best"]

# MDL charges several bits for a cut, which so few rows may be unable to pay however they lie.
FEW_ROWS = 100
# Among more rows, a cut that cannot pay gains too little to be worth a second search.
MOST_ROWS_FOR_REFUSED_CUTS = 10_000
# Each step of cfs takes a pass over the rows.
USUAL_CFS_STEPS = 100


@dataclass(frozen=True)
class Scored:
    """`refused` is the best cut of a number that MDL would not cut, with the score it would get.

    `sign` is that of a correlation between two numbers, and otherwise 0.
    """

    attribute: Attribute
    score: float
    cuts: Floats
    tally: Tally | None = None
    refused: tuple[float, float] | None = None
    sign: int = 0


@dataclass(frozen=True)
class Ranking:
    """A numeric class has one weight. `cuts` is None for a score that shows none."""

    target: Attribute
    class_weights: Floats
    by: str
    cuts: Literal["mdl", "best"] | None
    attributes: list[Scored]


def rank(
    data: Dataset,
    by: str = "auto",
    cuts: Cuts = "auto",
    keep_tallies: bool = False,
    top: int | None = None,
) -> Ranking:
    data = scorable(_without_texts(data))
    by = criterion_for(by, data)
    if by in MEASURES:
        ranking = _by_counts(data, cast(Measure, by), cuts, keep_tallies)
        return replace(ranking, attributes=ranking.attributes[:top])
    if keep_tallies or cuts != "auto":
        raise UsageError(f"--explain and --cuts are for {', '.join(MEASURES)}; not for {by}")
    weights = data.class_weights() if data.task != "regression" else data.weights.sum(keepdims=True)
    entries = _by_steps(data, top) if by == "cfs" else _by_scores(data, by)[:top]
    return Ranking(data.class_attribute, weights, by, None, entries)


def _by_steps(data: Dataset, top: int | None) -> list[Scored]:
    from mlcli.filters.cfs import cfs_of

    cfs = cfs_of(data)
    merits = Select(by="cfs").stepwise(cfs, data, top or USUAL_CFS_STEPS)
    if top is None and len(merits) < len(cfs.columns):
        note(f"the first {len(merits)} steps are shown; --top asks for more")
    return [Scored(data.attributes[index], merit, np.empty(0)) for index, merit in merits.items()]


def _by_scores(data: Dataset, by: str) -> list[Scored]:
    attributes, no_cuts = data.feature_attributes, np.empty(0)
    if by == "correlation":
        from mlcli.filters.correlation import Correlations

        correlations = Correlations(data)
        scores, signs = correlations.with_class(), correlations.signs()
    else:
        scores, signs = Select(by=by).scores(data), np.zeros(len(attributes))
    return [
        Scored(attributes[k], float(scores[k]), no_cuts, sign=int(signs[k]))
        for k in best_first(scores)
    ]


def _by_counts(data: Dataset, by: Measure, cuts: Cuts, keep_tallies: bool) -> Ranking:
    """`auto` is MDL, unless that leaves a small table with no attribute that gains anything."""
    supervisor = supervise(data)
    columns = supervisor.data.feature_indices
    used: Literal["mdl", "best"] = "best" if cuts == "best" else "mdl"

    def scored(indices: list[int], rule: CutRule) -> dict[int, Scored]:
        def score(index: int, found: Floats) -> Scored:
            counted = tally(supervisor, index, found)
            attribute = supervisor.data.attributes[index]
            return Scored(attribute, counted.score(by), found, counted if keep_tallies else None)

        return dict(zip(indices, supervisor.each(indices, rule, score), strict=True))

    results = scored(columns, "best" if cuts == "best" else "mdl_candidates")
    uncut = [i for i, each in results.items() if each.attribute.is_number and not len(each.cuts)]
    look_again = used == "mdl" and len(supervisor.data) <= MOST_ROWS_FOR_REFUSED_CUTS
    best = scored(uncut, "best") if look_again else {}
    best = {index: each for index, each in best.items() if len(each.cuts)}
    if cuts == "auto" and best and _too_small(supervisor, by, list(results.values())):
        note(
            f"{len(supervisor.data)} rows are too few for the MDL test to accept any cut, so each "
            "number is scored at its best cut; --cuts mdl gives WEKA's scores"
        )
        results, used = results | best, "best"
    else:
        for index, each in best.items():
            refused = float(each.cuts[0]), each.score
            results[index] = replace(results[index], refused=refused)
    entries = list(results.values())
    scores = np.array([each.score for each in entries])
    hopes = np.array([each.refused[1] if each.refused else each.score for each in entries])
    ordered = [entries[place] for place in best_first(scores, hopes)]
    return Ranking(data.class_attribute, supervisor.class_weights, by, used, ordered)


def _too_small(supervisor: Supervisor, by: Measure, results: list[Scored]) -> bool:
    nothing = Tally(supervisor.class_weights[None], np.empty(0), 0.0).score(by)
    return len(supervisor.data) < FEW_ROWS and all(
        not len(each.cuts) and each.score <= nothing + 1e-12 for each in results
    )


def _without_texts(data: Dataset) -> Dataset:
    """Sentences are ranked by their words, and other strings not at all."""
    if strings := [each for each in data.feature_attributes if each.type == "string"]:
        from mlcli.filters.words import Words

        if any(are_phrases(each.values) for each in strings):
            vocabulary = Words().fit(data)
            names = listing(repr(data.attributes[index].name) for index in vocabulary.columns)
            note(f"the commonest words of {names} are ranked; for all, give -f words:top=all")
            data = vocabulary.apply(data)
    texts = {i for i in data.feature_indices if data.attributes[i].type == "string"}
    if texts:
        names = listing(data.attributes[index].name for index in sorted(texts))
        note(f"string attributes are not ranked ({names}); -f words ranks their words")
    return data.select([index for index in range(len(data.attributes)) if index not in texts])
