"""Every WEKA filter, by name, and the ranges of columns that filters and tools take."""

import re
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from mlcli.core.filter import Filter
from mlcli.weka.flags import Flags, resolve

if TYPE_CHECKING:
    from mlcli.weka.filter_declaration import WekaFilter

# Each is declared in a module of `filter_classes/`, which is imported when it is used.
_DECLARED = {
    "supervised.attribute.AttributeSelection": "selection:ATTRIBUTE_SELECTION",
    "supervised.attribute.Discretize": "values:SUPERVISED_DISCRETIZE",
    "unsupervised.attribute.Discretize": "values:DISCRETIZE",
    "unsupervised.attribute.NominalToBinary": "values:NOMINAL_TO_BINARY",
    "unsupervised.attribute.Normalize": "values:NORMALIZE",
    "unsupervised.attribute.NumericToNominal": "values:NUMERIC_TO_NOMINAL",
    "unsupervised.attribute.PrincipalComponents": "selection:PRINCIPAL_COMPONENTS",
    "unsupervised.attribute.Remove": "columns:REMOVE",
    "unsupervised.attribute.ReplaceMissingValues": "values:REPLACE_MISSING_VALUES",
    "unsupervised.attribute.Standardize": "values:STANDARDIZE",
}
WEKA_FILTERS = {f"weka.filters.{name}": place for name, place in _DECLARED.items()}
_PLACE = r"(first|last|\d+)"


def filter_named(name: str) -> "WekaFilter":
    """`name` is a full name or its end."""
    module, _, constant = WEKA_FILTERS[resolve(name, WEKA_FILTERS, "filter")].partition(":")
    declared: WekaFilter = getattr(import_module(f"mlcli.weka.filter_classes.{module}"), constant)
    return declared


def filters_giving(step: Filter) -> Iterator["WekaFilter"]:
    return (kind for kind in map(filter_named, WEKA_FILTERS) if kind.covers(step))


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
