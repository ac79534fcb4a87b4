"""WEKA's attribute filters, each as flags over a native filter."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from mlcli.core.filter import Filter
from mlcli.filters.catalogue import FILTERS
from mlcli.weka.flags import Flags
from mlcli.weka.scheme import Flag, Options, Scheme, Switch, Value, as_double

_PLAIN = "weka.filters.unsupervised.attribute."
SUPERVISED_DISCRETIZE = "weka.filters.supervised.attribute.Discretize"
_ALL = "first-last"
_PLACE = r"(first|last|\d+)"


def range_text(flags: Flags, flag: str) -> str:
    """A list of columns such as `1,3-5,last`."""
    text = flags.given[flag].replace(" ", "")
    if not all(re.fullmatch(f"{_PLACE}(-{_PLACE})?", item) for item in text.split(",") if item):
        raise flags.error(f"{flag} needs columns such as 1,3-5,last, not {flags.given[flag]!r}")
    return text


def by_position(columns: str, names: Sequence[str]) -> str:
    """A native range that counts columns, as WEKA's do, even where one is called `3` or `last`."""

    def place(match: re.Match[str]) -> str:
        word = match[0]
        if word in names:
            word = {"first": "1", "last": str(len(names))}.get(word, word)
        while word in names:
            word = f"0{word}"
        return word

    return re.sub(_PLACE, place, columns)


def on_columns(step: Filter, names: Sequence[str]) -> Filter:
    columns = step.options().get("columns")
    return step.with_options({"columns": by_position(str(columns), names)}) if columns else step


@dataclass(frozen=True)
class _Range(Flag):
    argument: str = "COLUMNS"
    controls: tuple[str, ...] = ("columns",)

    def read(self, text: str, flags: Flags) -> Options:
        return {"columns": range_text(flags, self.name)}

    def spell(self, options: Options) -> list[str]:
        columns = _ALL if options["columns"] is None else str(options["columns"])
        return [self.name, re.sub(r"\b0+(?=\d)", "", columns)] if columns else []


@dataclass(frozen=True)
class _Invert(Switch):
    """Natively, all columns are chosen when none is listed, inverted or not."""

    def read(self, text: str, flags: Flags) -> Options:
        everything = "-R" not in flags and flags.owner != "Remove"
        return {"invert": True} | ({"columns": _ALL} if everything else {})


@dataclass(frozen=True)
class _Criterion(Switch):
    def read(self, text: str, flags: Flags) -> Options:
        flags.exclusive("-E", "-K")
        return super().read(text, flags)


_COLUMNS, _INVERT = _Range("-R"), _Invert("-V", "invert")
_LABELS = Switch("-D", "binary"), Switch("-Y", "numbered")
_PRECISION = Value("-precision", "decimals")

_SCHEMES = (
    Scheme(f"{_PLAIN}Remove", FILTERS, "remove:columns=", (_INVERT, _COLUMNS)),
    Scheme(
        f"{_PLAIN}Normalize",
        FILTERS,
        "normalize",
        (Value("-S", "scale", "X", text=as_double), Value("-T", "offset", "X", text=as_double)),
    ),
    Scheme(f"{_PLAIN}Standardize", FILTERS, "standardize"),
    Scheme(
        f"{_PLAIN}NominalToBinary",
        FILTERS,
        "binarize",
        (Switch("-N", "nominal"), Switch("-A", "every_value"), _COLUMNS, _INVERT),
    ),
    Scheme(f"{_PLAIN}NumericToNominal", FILTERS, f"nominal:columns={_ALL}", (_COLUMNS, _INVERT)),
    Scheme(f"{_PLAIN}ReplaceMissingValues", FILTERS, "impute"),
    Scheme(
        SUPERVISED_DISCRETIZE,
        FILTERS,
        "discretize:method=mdl,compat=weka",
        (
            *_LABELS,
            _Criterion("-E", "criterion", "candidates"),
            _Criterion("-K", "criterion", "kononenko"),
            *(_INVERT, _COLUMNS, _PRECISION),
        ),
    ),
    Scheme(
        f"{_PLAIN}Discretize",
        FILTERS,
        "discretize:compat=weka",
        (
            *_LABELS,
            Switch("-F", "method", "frequency"),
            Switch("-O", "find_bins"),
            _INVERT,
            Value("-B", "bins"),
            Value("-M", "bin_weight", "X", {"-1.0": None}, text=as_double),
            *(_COLUMNS, _PRECISION),
        ),
    ),
)
COLUMN_FILTERS: dict[str, Scheme[Filter]] = {scheme.name: scheme for scheme in _SCHEMES}


def filter_of(step: Filter) -> Scheme[Filter] | None:
    return next((scheme for scheme in _SCHEMES if scheme.covers(step)), None)


def relation_after(relation: str, name: str, words: Sequence[str]) -> str:
    """WEKA records each filter in the relation's name."""
    return f"{relation}-{name}{''.join(words)}"
