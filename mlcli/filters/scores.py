"""How much each attribute says about the class. The gains are WEKA's."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import listing
from mlcli.filters.mdl import CutRule, Supervisor, x_log_x

Measure = Literal["info_gain", "gain_ratio", "accuracy", "uncertainty", "chi_squared"]
MEASURES = ("info_gain", "gain_ratio", "accuracy", "uncertainty", "chi_squared")

# Scores that differ by less than this differ by rounding alone.
DECIMALS = 12
_MOST_REMEMBERED = 128


def entropy(counts: Floats) -> float:
    """-sum p log2 p, for the shares p of these counts."""
    total = counts.sum()
    return max(float(-x_log_x(counts / total).sum()), 0.0) + 0.0 if total > 0 else 0.0


@dataclass(frozen=True, eq=False)
class Tally:
    """Row weights by value (or interval between `cuts`) and class.

    The rows that miss the attribute, `missing` in all, are spread over the values by their sizes.
    """

    counts: Floats
    cuts: Floats
    missing: float

    @property
    def remainder(self) -> float:
        """The entropy of the class once the attribute is known."""
        bits = x_log_x(self.counts.sum(axis=1)).sum() - x_log_x(self.counts).sum()
        return max(float(bits / self.counts.sum()), 0.0)

    @property
    def gain(self) -> float:
        gain = entropy(self.counts.sum(axis=0)) - self.remainder
        return gain if gain > 10.0**-DECIMALS else 0.0

    @property
    def split_entropy(self) -> float:
        return entropy(self.counts.sum(axis=1))

    @property
    def chi_squared(self) -> float:
        expected = np.outer(self.counts.sum(axis=1), self.counts.sum(axis=0) / self.counts.sum())
        possible = expected > 0
        return float(((self.counts - expected)[possible] ** 2 / expected[possible]).sum())

    def score(self, by: Measure) -> float:
        # Rare words have the same few counts over and over.
        score = _score if self.counts.size <= _MOST_REMEMBERED else _score.__wrapped__
        return score(self.counts.tobytes(), self.counts.shape, by)


@lru_cache(4096)
def _score(counts: bytes, shape: tuple[int, ...], by: Measure) -> float:
    tally = Tally(np.frombuffer(counts).reshape(shape), np.empty(0), 0.0)
    if by == "accuracy":
        return float(tally.counts.max(axis=1).sum() / tally.counts.sum())
    gain = tally.gain if len(tally.counts) > 1 else 0.0
    if gain and by == "chi_squared":
        return tally.chi_squared
    if gain and by == "uncertainty":
        return 2 * gain / (tally.split_entropy + entropy(tally.counts.sum(axis=0)))
    return gain / tally.split_entropy if gain and by == "gain_ratio" else gain


def scorable(data: Dataset) -> Dataset:
    """The labelled rows, after refusing data whose attributes cannot be scored."""
    texts = [each.name for each in data.feature_attributes if each.type == "string"]
    if texts:
        raise data.error(
            f"string attributes cannot be scored ({listing(texts)}); "
            "leave them out with --ignore or count their words with -f words"
        )
    if not len(labelled := data.labelled()):
        raise data.error("scoring attributes needs labelled rows, but no row has a class")
    if data.class_attribute.type == "string":
        raise data.error("attributes cannot be scored against a string; choose a class with -c")
    return labelled


def supervise(data: Dataset) -> Supervisor:
    return Supervisor(scorable(data), "this score, unlike correlation, relief and cfs,")


def tally(
    supervisor: Supervisor, index: int, cuts: Floats, missing_is_value: bool = False
) -> Tally:
    if missing_is_value:
        return Tally(supervisor.counts(index, cuts), cuts, 0.0)
    if not len(cuts) and supervisor.data.attributes[index].is_number:
        return Tally(supervisor.class_weights[None], cuts, 0.0)
    counts = supervisor.counts(index, cuts)
    known, missing = counts[:-1], counts[-1]
    if missing.any():
        sizes = known.sum(axis=1)
        known += np.outer(sizes / sizes.sum() if sizes.any() else 1 / len(sizes), missing)
    return Tally(known, cuts, float(missing.sum()))


def attribute_scores(
    data: Dataset, by: Measure, rule: CutRule = "mdl_candidates", missing_is_value: bool = False
) -> Floats:
    """One score for each of `data.feature_indices`; numbers are first cut by `rule`."""
    supervisor = supervise(data)
    scores = supervisor.each(
        data.feature_indices,
        rule,
        lambda index, cuts: tally(supervisor, index, cuts, missing_is_value).score(by),
    )
    return np.array(scores, dtype=np.float64)


def best_first(*scores: Floats) -> list[int]:
    """Positions by falling score. Later scores break ties, and then the order of the columns."""
    return [int(each) for each in np.lexsort(-np.round(scores[::-1], DECIMALS))]
