"""Where a model came from, and whether rows that it is tested on came from there too."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mlcli.core.arrays import Floats, Longs
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.hashes import row_hashes, text_checksums
from mlcli.core.threads import parallel_map

_SAVED_HASHES = 131_072
_SAMPLE_ROWS = 2000
_MOST_SPELT_TEXTS = 10_000
_SAMPLE_COLUMNS = 100
_FALSE_ALARMS = 0.001
_NO_COINCIDENCE = 1e-4
_DEPENDENCE = 10
"""Columns depend on each other, so rows are equal more often than the columns alone suggest."""


@dataclass(frozen=True)
class Traces:
    """What is known of the training rows without the rows themselves.

    `sketch` is the smallest `capacity` hashes of single rows, sorted: a sample that any order of
    the rows gives. `twins` is the share of rows that equal another, and `coincidence` estimates
    the chance that two unrelated rows are equal. Later rows must be hashed as these were: as
    `sparse` data or not, and with very many texts `spelt` out or not. The defaults are format 1's.
    """

    sha256: str
    sketch: Longs
    capacity: int = 512
    twins: float = 0.4
    coincidence: float = 1.0
    sparse: bool = False
    spelt: bool = True


@dataclass(frozen=True)
class Origin:
    """Most models are never saved, so hashing the training data waits until it is needed."""

    relation: str
    rows: int
    seed: int
    training: Dataset | Traces

    @staticmethod
    def of(data: Dataset, seed: int = 1) -> "Origin":
        return Origin(data.name, len(data), seed, data)

    @cached_property
    def sha256(self) -> str:
        known = self.training
        if isinstance(known, Traces):
            return known.sha256
        return _fingerprint(known, sparse=known.sparse is not None, spelt=False)

    def traces(self) -> Traces:
        known = self.training
        if isinstance(known, Traces):
            return known
        sketch = self._all_traces.sketch[:_SAVED_HASHES]
        return replace(self._all_traces, sha256=self.sha256, sketch=sketch, capacity=_SAVED_HASHES)

    @cached_property
    def _all_traces(self) -> Traces:
        known = self.training
        return known if isinstance(known, Traces) else _traces(known, "", self.rows + 1)

    def trained_rows(self, data: Dataset) -> int:
        """How many rows of aligned `data` are training rows; 0 if chance explains the matches.

        Where only a sample of the training rows' hashes is kept, the number is an estimate.
        """
        known = self.training
        if isinstance(known, Dataset) and known.shares_cells(data):
            return int(np.isin(data.cell_rows(), known.cell_rows()).sum())
        traces = self._all_traces
        if len(data) == self.rows and self.sha256 == _fingerprint(
            data, sparse=traces.sparse, spelt=traces.spelt
        ):
            return self.rows
        if not len(traces.sketch):
            return 0
        hashes = row_hashes(data, across_tables=True, as_sparse=traces.sparse)
        if len(traces.sketch) >= traces.capacity:
            hashes = hashes[hashes <= traces.sketch[-1]]
        found = traces.sketch.take(np.searchsorted(traces.sketch, hashes), mode="clip") == hashes
        if not found.any() or not _beyond_chance(hashes[found], len(hashes), self.rows, traces):
            return 0
        return round(int(found.sum()) * len(data) / len(hashes))


def _beyond_chance(found: Longs, tested: int, trained: int, traces: Traces) -> bool:
    """A new row equals a training row about as often as one training row equals another."""
    matches, distinct = len(found), len(np.unique(found, return_counts=True)[0])
    # In a Poisson distribution, the chance of k events or more is at most mean^k / k!.
    mean = _DEPENDENCE * tested * trained * traces.coincidence
    log_chance = distinct * math.log(mean) - math.lgamma(distinct + 1) if mean > 0 else -math.inf
    if log_chance < math.log(_NO_COINCIDENCE) and matches > 3 * tested * traces.twins:
        return True
    # Fisher's exact test of the two shares. Twins come in pairs, so they are half the evidence.
    pairs, twin_pairs = (trained + 1) // 2, math.ceil(traces.twins * trained / 2)
    hits, total = matches + twin_pairs, tested + pairs
    if matches * pairs <= twin_pairs * tested:
        return False
    chance = 0.0
    for ours in range(matches, min(hits, tested) + 1):
        ways = _log_choose(tested, ours) + _log_choose(pairs, hits - ours)
        chance += (term := math.exp(ways - _log_choose(total, hits)))
        if term < 1e-9:
            break
    return chance < _FALSE_ALARMS


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _traces(data: Dataset, sha256: str, capacity: int) -> Traces:
    distinct, counts = np.unique(row_hashes(data, across_tables=True), return_counts=True)
    twins = float(counts[counts > 1].sum() / max(len(data), 1))
    rows = slice(None, None, 1 + len(data) // _SAMPLE_ROWS)
    coincidence = math.prod(
        _coincidence(data.column(index, rows), attribute.is_number)
        for index, attribute in enumerate(data.attributes[:_SAMPLE_COLUMNS])
    )
    sparse = data.sparse is not None
    return Traces(sha256, distinct[:capacity], capacity, twins, coincidence, sparse, spelt=False)


def _coincidence(cells: Floats, is_number: bool) -> float:
    """The chance that two cells of a column are equal."""
    levels, counts = np.unique(cells, return_counts=True)
    pairs, equal = len(cells) * (len(cells) - 1) / 2, (counts * (counts - 1)).sum() / 2
    if is_number and pairs and not equal and np.isfinite(levels).all():
        # No two are equal, so their decimals tell how many values there could be.
        with np.errstate(all="ignore"):
            decimals = next((d for d in range(12) if (levels.round(d) == levels).all()), 12)
            return float(1 / max((levels[-1] - levels[0]) * 10**decimals, pairs))
    return float((equal + 1) / (pairs + 1))


def _fingerprint(data: Dataset, *, sparse: bool, spelt: bool) -> str:
    """A SHA-256 hash of the names, labels, cells and weights."""
    import hashlib

    def digest(index: int) -> bytes:
        column = data.column(index) if index >= 0 else data.weights
        # NaN has many spellings in bits.
        if len(column) and np.isnan(column.min()):
            column = np.fmin(column, np.inf)
        return hashlib.sha256(np.ascontiguousarray(column, "<f8").data).digest()

    def values(attribute: Attribute) -> object:
        if spelt or attribute.type != "string" or len(attribute.values) <= _MOST_SPELT_TEXTS:
            return attribute.values
        return hashlib.sha256(text_checksums(attribute).astype("<f8").data).hexdigest()

    columns = range(-1, len(data.attributes))
    if sparse:
        digests = [digest(-1), row_hashes(data, as_sparse=True).astype("<i8").tobytes()]
    else:
        digests = parallel_map(digest, columns) if len(data) > 50_000 else [*map(digest, columns)]
    header = ascii([(each.name, each.type, values(each)) for each in data.attributes])
    return hashlib.sha256(b"".join([header.encode(), *digests])).hexdigest()
