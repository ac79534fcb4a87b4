"""Texts as bags of words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError
from mlcli.core.limits import MAX_ATTRIBUTES
from mlcli.core.options import OptionValue, compat_option, option
from mlcli.core.prose import are_phrases, are_sentences
from mlcli.filters.bags import MAX_NGRAMS, Splitter
from mlcli.filters.columns import ColumnFilter
from mlcli.filters.vocabulary import TEXT_TYPES, Vocabulary, text_numbers

_USUAL_WORDS = 1000
_MOST_STOP_BYTES = 1 << 24


def holds_text(data: Dataset, index: int) -> bool:
    """Whether a string or nominal column has sentences, and not labels, names, codes or paths."""
    attribute = data.attributes[index]
    if attribute.is_nominal:
        return are_sentences(attribute.values, len(data))
    if "phrases" not in attribute.cache:
        attribute.cache["phrases"] = are_phrases(attribute.values)
    return bool(attribute.cache["phrases"])


@dataclass(frozen=True)
class Words(ColumnFilter):
    name = "words"
    purpose = "Turn each text into a column per word."
    transform = Vocabulary
    types = TEXT_TYPES
    keeps_sparse = True

    top: int | str = option(
        "auto",
        "Keep the words found in most rows; `repeated` is all but, if there are over 1,000, those "
        "of a single row; `auto` suits the learner, and is otherwise 1,000",
        choices=("auto", "all", "repeated"),
        low=1,
        high=MAX_ATTRIBUTES,
    )
    min_rows: int = option(1, "Leave out words found in fewer training rows", low=1)
    value: str = option(
        "auto",
        "0 or 1, the word's count, or one of these times ln(rows / rows with the word); "
        "`auto` suits the learner, with `log` and `length`, and is otherwise `presence`",
        choices=("auto", "presence", "count", "idf", "tfidf"),
    )
    lowercase: bool = option(True, "Ignore the difference between capital and small letters")
    ngrams: int = option(1, "The longest run of words that is counted", low=1, high=MAX_NGRAMS)
    stop: str = option("none", "A file of words to leave out", choices=("none",), file=True)
    log: bool = option(False, "Take ln(1 + count) for the count", advanced=True)
    length: float | str = option(
        "none",
        "Scale each text's values to this Euclidean length, or to the training texts' mean",
        choices=("none", "mean"),
        above=0,
        high=1e6,
        advanced=True,
    )
    compat: str = compat_option(
        "cuts, chooses and names words as StringToWordVector does: `top` and `min_rows` count "
        "occurrences within each class, and all texts of a row are one. The options below need it"
    )
    per_class: bool = option(True, "Let each class choose its own words", advanced=True)
    prefix: str | None = option(None, "The start of each word's name", advanced=True)
    shortest: int = option(
        1, "The shortest run of words that is counted", low=1, high=MAX_NGRAMS, advanced=True
    )
    delimiters: str | None = option(
        None, "What ends a word, as between [ and ] in a regular expression", advanced=True
    )

    def idle_options(self) -> dict[str, str]:
        return self.weka_only("per_class", "prefix", "shortest", "delimiters")

    @property
    def uses_class(self) -> bool:
        return self.compat == "weka"

    def suiting(self, word_options: Mapping[str, OptionValue]) -> Self:
        if self.compat == "weka":
            return self
        open_to = ["top"] * (self.top == "auto")
        if self.value == "auto":
            open_to += ["value", "log", "length"]
        own, defaults = self.options(), type(self)().options()
        unset = [name for name in open_to if name in word_options and own[name] == defaults[name]]
        return self.with_options({name: word_options[name] for name in unset})

    @property
    def most_words(self) -> int:
        if isinstance(self.top, int):
            return self.top
        return _USUAL_WORDS if self.top == "auto" else MAX_ATTRIBUTES

    def text_columns(self, data: Dataset) -> list[int]:
        """Unless columns are listed, those with sentences or, failing that, the strings."""
        columns = self.chosen(data)
        strings = [index for index in columns if data.attributes[index].type == "string"]
        if self.compat == "weka":
            return strings
        if self.columns is not None:
            return columns
        return [index for index in columns if holds_text(data, index)] or strings

    def prepare(self, data: Dataset) -> None:
        for index in self.text_columns(data):
            self._splitter.bags(data.attributes[index])

    @cached_property
    def _splitter(self) -> Splitter:
        if self.compat != "weka":
            return Splitter(self.lowercase, "scripts", self.ngrams, self._stop_words)
        from mlcli.filters.words_weka import gap_edges

        return Splitter(self.lowercase, "weka", self.ngrams, (), gap_edges(self.delimiters))

    def fit(self, data: Dataset) -> Vocabulary:
        columns = self.text_columns(data)
        if not columns:
            raise data.error("words found no column of text; name one, as in words:columns=NAME")
        vocabulary = Vocabulary(
            np.array(columns, np.int32),
            words=(),
            factors=(),
            counted=self.value in ("count", "tfidf"),
            lowercase=self.lowercase,
            gaps=self._splitter.gaps,
            ngrams=self.ngrams,
            stop=self._splitter.stop,
            edges=self._splitter.edges,
            log=self.log,
            missing_is_empty=True,
        )
        if self.compat == "weka":
            from mlcli.filters.words_weka import fit_pooled

            return fit_pooled(self, vocabulary, data)
        chosen = [self._choose(data, index, len(columns)) for index in columns]
        words, factors = zip(*chosen, strict=True)
        vocabulary = replace(vocabulary, words=words, factors=factors)
        if self.length != "mean":
            return replace(vocabulary, length=0.0 if self.length == "none" else float(self.length))
        norms = [
            np.sqrt(vocabulary.values(vocabulary.counts(data, index, k), k).squared_norms())
            for k, index in enumerate(columns)
        ]
        mean = (np.mean(norms, axis=0) * data.weights).sum() / (data.weights.sum() or 1)
        return replace(vocabulary, length=float(mean))

    def _choose(self, data: Dataset, index: int, columns: int) -> tuple[tuple[str, ...], Floats]:
        """The words found in most training rows, in alphabetical order, which also breaks ties."""
        bags = self._splitter.bags(data.attributes[index])
        rows_with = bags.counts.power_sums(0, data.weights, text_numbers(data, index, bags))[:, 0]
        least = self.min_rows if self.min_rows > 1 else 0
        kept = np.flatnonzero((rows_with >= least) & (rows_with > 0))
        if self.top == "repeated" and len(kept) > _USUAL_WORDS:
            kept = kept[rows_with[kept] > data.weights[data.weights > 0].min()]
        room = max(MAX_ATTRIBUTES - len(data.attributes), 0) // columns
        if len(kept) > (most := min(self.most_words, room)):
            kept = np.sort(kept[np.argsort(-rows_with[kept], kind="stable")[:most]])
        factors = np.ones(len(kept))
        if self.value in ("idf", "tfidf"):
            rows = data.weights[~np.isnan(data.column(index))].sum()
            factors = np.maximum(np.log(rows / rows_with[kept]), 0)
        return tuple(map(bags.words.__getitem__, kept.tolist())), factors

    @cached_property
    def stop_lines(self) -> list[str]:
        if self.stop == "none":
            return []
        try:
            if not Path(self.stop).is_file():
                raise DataError("there is no such file of stop words", self.stop)
            with Path(self.stop).open("rb") as file:
                content = file.read(_MOST_STOP_BYTES + 1)
            if len(content) > _MOST_STOP_BYTES:
                raise DataError("the list of stop words is past the limit of 16 MiB", self.stop)
            return content.decode("utf-8-sig").splitlines()
        except OSError as error:
            raise DataError((error.strerror or str(error)).lower(), self.stop) from None
        except UnicodeError:
            raise DataError("the list of stop words is not UTF-8 text", self.stop) from None

    @property
    def _stop_words(self) -> tuple[str, ...]:
        """Any white space divides them, and `#` starts a comment."""
        if not (lines := self.stop_lines):
            return ()
        listed = Attribute("stop", "string", tuple(line.partition("#")[0] for line in lines))
        # Cut as the texts are, `don't` stops both `don` and `t`.
        return tuple(Splitter(self.lowercase, "spaces").bags(listed).words)
