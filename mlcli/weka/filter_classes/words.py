"""StringToWordVector."""

import re
from dataclasses import dataclass, replace

from mlcli.core.dataset import Dataset
from mlcli.core.limits import MAX_ATTRIBUTES
from mlcli.filters.words import Words
from mlcli.weka.files import marked
from mlcli.weka.filter_classes.ranges import INVERT, Range, Text, numbers
from mlcli.weka.filter_declaration import Batch, FilterSetup, WekaFilter, through_steps
from mlcli.weka.flags import Flags, unescaped
from mlcli.weka.scheme import Flag, Inert, Nested, Options, Part, Refused, Switch, Value
from mlcli.weka.text import in_full

_USUAL = " \r\n\t.,;:'\"()?!"


@dataclass(frozen=True)
class _Delimiters(Flag):
    """NGramTokenizer takes them as a regular expression's set, and WordTokenizer `literally`."""

    literally: bool
    argument: str = "CHARACTERS"
    controls: tuple[str, ...] = ("delimiters",)

    def read(self, text: str, flags: Flags) -> Options:
        # WEKA reads the backslashes once more, so scripts work at either depth of quoting.
        text = unescaped(text)
        if text in ("", _USUAL):
            return {}
        # An option's value loses its outer blanks, and a comma could end it.
        unsafe = r"[\0-/:-@[-`{-\x7f]" if self.literally else r"\\?[\0- ,]"
        coded = re.sub(unsafe, lambda match: f"\\x{ord(match[0][-1]):02x}", text)
        return {"delimiters": coded, self.name: text}

    def spell(self, options: Options) -> list[str]:
        return [self.name, str(options.get(self.name, options["delimiters"] or _USUAL))]


@dataclass(frozen=True)
class _Weighting(Flag):
    """-C and -I together choose the one `value`."""

    values: tuple[str, ...]
    controls: tuple[str, ...] = ("value",)

    def read(self, text: str, flags: Flags) -> Options:
        return {"value": "tfidf" if "-C" in flags and "-I" in flags else self.values[0]}

    def spell(self, options: Options) -> list[str]:
        return [self.name] * (options["value"] in self.values)


@dataclass(frozen=True)
class _Count(Value):
    """Any number past the option's limits has the effect of the limit."""

    def read(self, text: str, flags: Flags) -> Options:
        count = flags.number(self.name, 1, low=int(self.option == "top"))
        most = MAX_ATTRIBUTES if self.option == "top" else count
        return {self.option: max(min(count, most), 1), self.name: count}

    def spell(self, options: Options) -> list[str]:
        return [self.name, str(options.get(self.name, options[self.option]))]


@dataclass(frozen=True)
class _PruneRate(Flag):
    argument: str = "X"

    def read(self, text: str, flags: Flags) -> Options:
        if 0 < (rate := flags.number(self.name, -1.0)) < 100:
            raise flags.error(
                f"{self.name} {text} (forgetting rare words on the way) is not supported"
            )
        return {self.name: rate}

    def spell(self, options: Options) -> list[str]:
        return [self.name, in_full(float(options.get(self.name, -1) or 0))]


@dataclass(frozen=True)
class _Length(Value):
    """WEKA's 2 does what its 1 does."""

    def read(self, text: str, flags: Flags) -> Options:
        return {**super().read(text, flags), self.name: text}

    def spell(self, options: Options) -> list[str]:
        return [self.name, str(options.get(self.name) or super().spell(options)[1])]


@dataclass(frozen=True)
class _Part(Nested):
    """Here WEKA leaves no blank after a name without flags."""

    def spell(self, options: Options) -> list[str]:
        return [word.strip() for word in super().spell(options)]


@dataclass(frozen=True)
class _Columns(Range):
    def spell(self, options: Options) -> list[str]:
        return super().spell(options) or [self.name, ""]


def _texts(setup: FilterSetup, data: Dataset) -> list[int]:
    (step,) = setup.steps
    assert isinstance(step, Words)
    return step.text_columns(data)


def _seen(setup: FilterSetup, data: Dataset) -> FilterSetup:
    """The range comes to list just the strings."""
    texts, inverted = set(_texts(setup, data)), "-V" in setup.flags
    listed = (i for i in range(len(data.attributes)) if (i in texts) != inverted)
    return replace(setup, options={**setup.options, "columns": numbers(listed)})


def _alone(setup: FilterSetup, batch: Batch) -> Batch:
    filtered = through_steps(setup, batch) if _texts(setup, batch[0]) else batch
    return [marked(each, sparse_rows=True) for each in filtered]


_TOKENIZERS = [
    Part(
        "weka.core.tokenizers.WordTokenizer",
        {"ngrams": 1},
        [_Delimiters("-delimiters", literally=True)],
    ),
    Part(
        "weka.core.tokenizers.NGramTokenizer",
        {"ngrams": 3},
        [Value("-max", "ngrams"), Value("-min", "shortest"), _Delimiters("-delimiters", False)],
    ),
    Part("weka.core.tokenizers.AlphabeticTokenizer", {"ngrams": 1, "delimiters": "^A-Za-z"}),
]
_STOP_WORDS = [
    Part("weka.core.stopwords.Null", {"stop": "none"}),
    Part("weka.core.stopwords.WordsFromFile", {}, [Text("-stopwords", "stop", "FILE")]),
]
STRING_TO_WORD_VECTOR = WekaFilter(
    "weka.filters.unsupervised.attribute.StringToWordVector",
    "words:top=1000,value=presence,lowercase=false,compat=weka",
    (
        *(
            _Columns("-R"),
            INVERT,
            Text("-P", "prefix"),
            _Count("-W", "top"),
            _PruneRate("-prune-rate"),
        ),
        _Weighting("-C", ("count", "tfidf")),
        Switch("-T", "log"),
        _Weighting("-I", ("idf", "tfidf")),
        _Length("-N", "length", "0|1|2", {"0": "none", "1": "mean", "2": "mean"}, only=True),
        Switch("-L", "lowercase"),
        _Part("-stemmer", "stemmer", [Part("weka.core.stemmers.NullStemmer")]),
        _Part("-stopwords-handler", "stop list", _STOP_WORDS),
        _Count("-M", "min_rows"),
        Switch("-O", "per_class", False),
        _Part("-tokenizer", "tokenizer", _TOKENIZERS),
        Refused("-dictionary", "saving the dictionary", "FILE"),
        Inert("-binary-dict"),
    ),
    alone=_alone,
    seen=_seen,
)
