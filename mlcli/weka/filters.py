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
    "AllFilter": "several:ALL_FILTER",
    "MultiFilter": "several:MULTI_FILTER",
    "supervised.attribute.AddClassification": "answers:ADD_CLASSIFICATION",
    "supervised.attribute.AttributeSelection": "selection:ATTRIBUTE_SELECTION",
    "supervised.attribute.Discretize": "values:SUPERVISED_DISCRETIZE",
    "supervised.attribute.NominalToBinary": "values:SUPERVISED_NOMINAL_TO_BINARY",
    "supervised.instance.ClassBalancer": "rows:CLASS_BALANCER",
    "supervised.instance.Resample": "rows:SUPERVISED_RESAMPLE",
    "supervised.instance.SMOTE": "rows:SMOTE",
    "supervised.instance.SpreadSubsample": "rows:SPREAD_SUBSAMPLE",
    "supervised.instance.StratifiedRemoveFolds": "rows:STRATIFIED_REMOVE_FOLDS",
    "unsupervised.attribute.Center": "values:CENTER",
    "unsupervised.attribute.ClassAssigner": "columns:CLASS_ASSIGNER",
    "unsupervised.attribute.Discretize": "values:DISCRETIZE",
    "unsupervised.attribute.NominalToBinary": "values:NOMINAL_TO_BINARY",
    "unsupervised.attribute.NominalToString": "values:NOMINAL_TO_STRING",
    "unsupervised.attribute.Normalize": "values:NORMALIZE",
    "unsupervised.attribute.NumericToNominal": "values:NUMERIC_TO_NOMINAL",
    "unsupervised.attribute.PrincipalComponents": "selection:PRINCIPAL_COMPONENTS",
    "unsupervised.attribute.Remove": "columns:REMOVE",
    "unsupervised.attribute.RemoveByName": "columns:REMOVE_BY_NAME",
    "unsupervised.attribute.RemoveType": "columns:REMOVE_TYPE",
    "unsupervised.attribute.Reorder": "columns:REORDER",
    "unsupervised.attribute.ReplaceMissingValues": "values:REPLACE_MISSING_VALUES",
    "unsupervised.attribute.Standardize": "values:STANDARDIZE",
    "unsupervised.attribute.StringToNominal": "values:STRING_TO_NOMINAL",
    "unsupervised.attribute.StringToWordVector": "words:STRING_TO_WORD_VECTOR",
    "unsupervised.instance.NonSparseToSparse": "sparse:NON_SPARSE_TO_SPARSE",
    "unsupervised.instance.Randomize": "rows:RANDOMIZE",
    "unsupervised.instance.RemovePercentage": "rows:REMOVE_PERCENTAGE",
    "unsupervised.instance.RemoveWithValues": "rows:REMOVE_WITH_VALUES",
    "unsupervised.instance.Resample": "rows:RESAMPLE",
    "unsupervised.instance.SparseToNonSparse": "sparse:SPARSE_TO_NON_SPARSE",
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
