"""Texts as bags of words."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints, Longs, offsets
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.filter import Transform
from mlcli.core.limits import MAX_ATTRIBUTES
from mlcli.core.options import option
from mlcli.filters.columns import ColumnFilter, known_values, replace_columns, stored_columns

# All but space and punctuation: `\w` would break words at the vowel signs of Indic scripts.
WORD = re.compile(r"[^\s\x00-/:-@\[-`{-\xbf\u060c\u061f\u0964\u0965\u2000-\u206f\u3000-\u303f]+")


@dataclass(frozen=True, eq=False)
class Bags:
    """Text `t` has the words `words[starts[t]:starts[t + 1]]`, each `counts` times."""

    number_of: dict[str, int]
    starts: Longs
    words: Longs
    counts: Floats

    def entries(self, texts: Longs) -> tuple[Longs, Longs]:
        """The entries of these texts, and for each the place in `texts` that it came from."""
        sizes = self.starts[texts + 1] - self.starts[texts]
        owners = np.repeat(np.arange(len(texts)), sizes)
        return np.arange(len(owners)) + (self.starts[texts] - offsets(sizes)[:-1])[owners], owners


def _bags(data: Dataset, index: int, lowercase: bool) -> Bags:
    """Each text is split once for all folds. Only the rows given to `fit` choose the words."""
    key = f"words {index} {lowercase}"
    if not isinstance(bags := data.shared_cache.get(key), Bags):
        number_of: dict[str, int] = {}
        sizes, words, counts = [], list[int](), list[int]()
        for text in data.attributes[index].values:
            text = unicodedata.normalize("NFC", text.lower() if lowercase else text)
            bag = Counter(WORD.findall(text))
            sizes.append(len(bag))
            words += [number_of.setdefault(word, len(number_of)) for word in bag]
            counts += bag.values()
        bags = data.shared_cache[key] = Bags(
            number_of,
            offsets(np.array(sizes, np.int64)),
            np.array(words, np.int64),
            np.array(counts, np.float64),
        )
    return bags


@dataclass(frozen=True, eq=False)
class Vocabulary(Transform):
    """The words of each column, and the factor by which each one's count is multiplied."""

    columns: Ints
    words: tuple[tuple[str, ...], ...]
    factors: tuple[Floats, ...]
    counted: bool
    lowercase: bool

    def apply(self, data: Dataset) -> Dataset:
        old = stored_columns(data, self.columns, Words.types, self.words, self.factors)
        require(
            all(
                factors.shape == (len(words),) and (np.abs(factors) < 1e100).all()
                for words, factors in zip(self.words, self.factors, strict=True)
            ),
            "a filter's vocabulary is damaged",
        )

        def fill(k: int, column: Floats, out: Floats) -> None:
            bags = _bags(data, int(self.columns[k]), self.lowercase)
            # The spare last place takes the words that these texts lack.
            place_of = np.full(len(bags.number_of) + 1, -1)
            place_of[[bags.number_of.get(word, -1) for word in self.words[k]]] = range(len(out))
            rows = np.flatnonzero(~np.isnan(column))
            entries, owners = bags.entries(column[rows].astype(np.int64))
            places = place_of[bags.words[entries]]
            kept = places >= 0
            amounts = bags.counts[entries[kept]] if self.counted else 1.0
            out[:] = np.where(np.isnan(column), np.nan, 0.0)
            out[places[kept], rows[owners[kept]]] = amounts * self.factors[k][places[kept]]

        new = [
            [Attribute(f"{attribute.name}:{word}") for word in words]
            for attribute, words in zip(old, self.words, strict=True)
        ]
        return replace_columns(data, self.columns, new, fill)


def _holds_text(data: Dataset, index: int) -> bool:
    """A CSV file's texts arrive as nominal values: long ones, or phrases that seldom repeat."""
    attribute = data.attributes[index]
    if not attribute.is_nominal:
        return True
    cells = known_values(data, index)[0]
    used = np.unique(cells).astype(np.intp).tolist()
    length = sum(len(attribute.values[value].split()) for value in used) / max(len(used), 1)
    return length >= 5 or (length > 1.5 and len(used) > len(cells) / 2)


@dataclass(frozen=True)
class Words(ColumnFilter):
    name = "words"
    purpose = "Turn each text into a column per word."
    transform = Vocabulary
    types = ("string", "nominal")

    top: int = option(1000, "Keep the words found in most rows", low=1, high=MAX_ATTRIBUTES)
    min_rows: int = option(1, "Leave out words found in fewer training rows", low=1)
    value: str = option(
        "presence",
        "0 or 1, the word's count, or its count times ln(rows / rows with the word)",
        choices=("presence", "count", "tfidf"),
    )
    lowercase: bool = option(True, "Ignore the difference between capital and small letters")

    def fit(self, data: Dataset) -> Vocabulary:
        columns = self.chosen(data)
        if self.columns is None:
            columns = [index for index in columns if _holds_text(data, index)]
        if not columns:
            raise data.error("words found no column of text; name one, as in words:columns=NAME")
        words, factors = zip(*(self._vocabulary(data, index) for index in columns), strict=True)
        counted = self.value != "presence"
        return Vocabulary(np.array(columns, np.int32), words, factors, counted, self.lowercase)

    def _vocabulary(self, data: Dataset, index: int) -> tuple[tuple[str, ...], Floats]:
        bags = _bags(data, index, self.lowercase)
        texts, weights = known_values(data, index)
        text_weights = np.bincount(texts.astype(np.intp), weights, len(bags.starts) - 1)
        entry_weights = np.repeat(text_weights, np.diff(bags.starts))
        rows_with = np.bincount(bags.words, entry_weights, len(bags.number_of))
        least = self.min_rows if self.min_rows > 1 else 0
        if len(rows_with) > self.top:
            least = max(least, np.partition(rows_with, -self.top)[-self.top])
        spelling = list(bags.number_of)
        frequent = np.flatnonzero((rows_with >= least) & (rows_with > 0)).tolist()
        # Ties go by spelling, since the words' numbers depend on texts outside the training rows.
        frequent.sort(key=lambda word: (-rows_with[word], spelling[word]))
        kept = sorted(frequent[: self.top], key=spelling.__getitem__)
        tfidf = self.value == "tfidf"
        factors = np.log(weights.sum() / rows_with[kept]) if tfidf else np.ones(len(kept))
        return tuple(spelling[word] for word in kept), factors
