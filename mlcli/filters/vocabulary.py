"""The words that `words` chose, and the columns that they make."""

from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.attribute import Attribute, AttributeType, numeric_attributes
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.filter import Transform
from mlcli.core.sparse import Sparse
from mlcli.filters.bags import Bags, Gaps, Splitter
from mlcli.filters.columns import missing_rows, replace_by_sparse, stored_columns

TEXT_TYPES: tuple[AttributeType, ...] = ("string", "nominal")


@dataclass(frozen=True, eq=False)
class Vocabulary(Transform):
    """The words of each column, and the factor by which each one's count is multiplied.

    A `length` above 0 is the Euclidean length that each text's values are then scaled to. `pooled`
    columns are one text, with the one list of words.
    """

    columns: Ints
    words: tuple[tuple[str, ...], ...]
    factors: tuple[Floats, ...]
    counted: bool
    lowercase: bool
    gaps: Gaps = "spaces"
    ngrams: int = 1
    stop: tuple[str, ...] = ()
    log: bool = False
    length: float = 0.0
    missing_is_empty: bool = False
    pooled: bool = False
    edges: tuple[int, ...] = ()
    prefix: str = ""

    def apply(self, data: Dataset) -> Dataset:
        lists = () if self.pooled else (self.words,)
        old = stored_columns(data, self.columns, TEXT_TYPES, *lists)
        require(self._is_sound, "a filter's vocabulary is damaged")
        if self.pooled:
            from mlcli.filters.words_weka import pooled_table

            return pooled_table(self, data)
        key = tuple(attribute.name for attribute in old)
        if key not in self._attributes:
            self._attributes[key] = [
                numeric_attributes([f"{name}:{word}" for word in words], is_word=True)
                for name, words in zip(key, self.words, strict=True)
            ]

        def cells(k: int) -> Sparse:
            index = int(self.columns[k])
            values = self.values(self.counts(data, index, k), k)
            return values if self.missing_is_empty else missing_rows(values, data, index)

        return replace_by_sparse(data, self.columns, self._attributes[key], cells)

    @property
    def splitter(self) -> Splitter:
        return Splitter(self.lowercase, self.gaps, self.ngrams, self.stop, self.edges)

    def counts(self, data: Dataset, index: int, k: int) -> Sparse:
        """How often each row's text has each of `words[k]`."""
        bags, words = self.splitter.bags(data.attributes[index]), self.words[k]
        # The spare last place takes the words that these texts lack.
        place_of = np.full(len(bags.words) + 1, -1, np.int32)
        numbers = np.fromiter(map(bags.number_of.get, words, repeat(-1)), np.intp, len(words))
        place_of[numbers] = np.arange(len(words))
        return bags.counts.renumbered(place_of[:-1], len(words), text_numbers(data, index, bags))

    def values(self, counts: Sparse, k: int) -> Sparse:
        values = counts.values if self.counted else np.ones(len(counts.values))
        values = np.log1p(values) if self.log else values
        if (self.factors[k] != 1).any():
            values = values * self.factors[k][counts.indices]
        matrix = counts if values is counts.values else counts.with_values(values)
        if not self.length:
            return matrix
        norms = np.sqrt(matrix.squared_norms())
        scales = np.divide(self.length, norms, out=norms, where=norms > 0)
        return matrix.with_values(matrix.values * np.repeat(scales, np.diff(matrix.starts)))

    @cached_property
    def _attributes(self) -> dict[tuple[str, ...], list[list[Attribute]]]:
        return {}

    @cached_property
    def _is_sound(self) -> bool:
        return (
            0 <= self.length < 1e100
            and len(self.words) == len(self.factors) > 0
            and all(
                factors.shape == (len(words),) and ((factors > -1e-9) & (factors < 1e100)).all()
                for words, factors in zip(self.words, self.factors, strict=True)
            )
        )


def text_numbers(data: Dataset, index: int, bags: Bags) -> Ints:
    """Each row's line in `bags`; a missing text has the last, which is empty."""
    return np.asarray(np.fmin(data.column(index), len(bags.counts) - 1), np.int32)
