"""Where a model came from, and whether rows that it is tested on came from there too."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlcli.core.arrays import Longs
from mlcli.core.dataset import Dataset
from mlcli.core.threads import parallel_map

_SKETCH_SIZE = 512
_MOST_ROWS_HASHED = 50_000
_LEAST_EVIDENCE = 10
_MOSTLY = 0.9


@dataclass(frozen=True)
class Traces:
    """`sketch` is the smallest hashes of single rows, sorted: a sample that any order gives.

    It is empty where many rows are alike, since held-out rows then match by chance.
    """

    sha256: str
    sketch: Longs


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
        return known.sha256 if isinstance(known, Traces) else _fingerprint(known)

    @cached_property
    def sketch(self) -> Longs:
        known = self.training
        return known.sketch if isinstance(known, Traces) else _sketch(known)

    def contains(self, data: Dataset) -> bool:
        """Whether the rows of aligned `data` are, nearly all, training rows."""
        if isinstance(self.training, Dataset) and self.training.shared_cells is data.shared_cells:
            return bool(np.isin(data.cell_rows(), self.training.cell_rows()).mean() >= _MOSTLY)
        if not len(self.sketch):
            return len(data) == self.rows and _fingerprint(data) == self.sha256
        hashes = _row_hashes(data)
        is_sample = len(self.sketch) == _SKETCH_SIZE
        hashes = hashes[hashes <= self.sketch[-1]] if is_sample else hashes
        if len(hashes) < min(_LEAST_EVIDENCE, self.rows):
            return False
        found = self.sketch.take(np.searchsorted(self.sketch, hashes), mode="clip") == hashes
        return bool(found.mean() >= _MOSTLY)


def _fingerprint(data: Dataset) -> str:
    """A SHA-256 hash of the names, labels, cells and weights."""
    import hashlib

    def digest(index: int) -> bytes:
        column = data.column(index) if index >= 0 else data.weights
        # NaN has many spellings in bits.
        if len(column) and np.isnan(column.min()):
            column = np.fmin(column, np.inf)
        return hashlib.sha256(np.ascontiguousarray(column, "<f8").data).digest()

    columns = range(-1, len(data.attributes))
    digests = (
        parallel_map(digest, columns) if len(data) > _MOST_ROWS_HASHED else map(digest, columns)
    )
    header = ascii([(each.name, each.type, each.values) for each in data.attributes])
    return hashlib.sha256(b"".join([header.encode(), *digests])).hexdigest()


def _sketch(data: Dataset) -> Longs:
    hashes = np.sort(_row_hashes(data))
    distinct = hashes[np.append(True, hashes[1:] != hashes[:-1])]
    return np.array(distinct[: _SKETCH_SIZE if len(distinct) >= 0.8 * len(hashes) else 0])


def _row_hashes(data: Dataset) -> Longs:
    """Of the first rows, if there are very many. Saved sketches rely on these exact steps."""
    if len(data) > _MOST_ROWS_HASHED:
        data = data.take(np.arange(_MOST_ROWS_HASHED, dtype=np.int32))
    hashes = np.zeros(len(data), np.uint64)
    for index, attribute in enumerate(data.attributes):
        column = np.fmin(data.column(index), np.inf) + 0.0
        if attribute.type == "string":
            from zlib import crc32

            texts = [crc32(text.encode(errors="replace")) for text in attribute.values]
            column = np.array([*texts, np.inf])[np.fmin(column, len(texts)).astype(np.intp)]
        hashes ^= column.view(np.uint64)
        hashes ^= hashes >> 32
        hashes *= np.uint64(0x9E3779B97F4A7C15)
    return hashes.view(np.int64)
