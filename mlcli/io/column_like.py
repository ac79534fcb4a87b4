"""Reading a column of later data as a model's training file had it."""

import re
from collections.abc import Sequence

import numpy as np

from mlcli.core.align import TRUTH_VALUES
from mlcli.core.attribute import Attribute
from mlcli.core.errors import DataError
from mlcli.io import numbers
from mlcli.io.column import Column
from mlcli.io.column_types import case_twins, read_as_dates, read_as_numbers
from mlcli.io.options import ReadOptions


def read_like(
    column: Column,
    like: Attribute,
    kind: str | None,
    options: ReadOptions,
    mark: str | None,
    declared: bool,
) -> None:
    """Give the column the type of `like`, whose training column was of this `kind`.

    `declared` labels are never missing words such as NA.
    """
    if like.type == "numeric":
        if kind == "empty":
            _leave_empty(column, like)
        else:
            _read_in_unit(column, like.unit, kind, options, mark)
    elif like.type == "date":
        if not column.attribute.is_number and not read_as_dates(column, options, like):
            wrong = ~column.markers() & (column.counts() > 0)
            if wrong.any():
                raise column.error(
                    wrong, f"is not a date such as {like.date_format}, as the model needs"
                )
            column.recode(np.full(len(column.texts), np.nan), like)
        if np.isnan(column.cells).all():
            column.attribute = like
    else:
        column.as_labels()
        if like.is_nominal:
            _respell(column, like, declared)
        column.attribute = Attribute(like.name, like.type, column.texts)


def _leave_empty(column: Column, like: Attribute) -> None:
    """A column with no value in training has no type to hold later data to, and taught nothing."""
    if column.attribute.type != "numeric":
        if not np.isnan(column.cells).all():
            column.note("had no value in training, so it is not used")
        column.cells[:], column.attribute = np.nan, like


def _read_in_unit(
    column: Column, unit: str, kind: str | None, options: ReadOptions, mark: str | None
) -> None:
    if any(text.lower() in TRUTH_VALUES for text in column.texts[:20]):
        column.relabel([TRUTH_VALUES.get(text.lower(), text) for text in column.texts])
    if unit.isalpha() and column.texts:
        column.relabel([re.sub(rf"(?<=[\d.])\s*{unit}$", "", text) for text in column.texts])
    read_as_numbers(column, options, mark, ", as it must be")
    if unit and column.unit not in ("", unit):
        cause = f"is in {column.unit}, but training was in {unit}"
        raise column.error_at(~np.isnan(column.cells), cause)
    if column.unit == "%" and not unit and kind in ("whole", "numbers"):
        cause = "has percentages, but training had plain numbers above 1; write them as it did"
        raise DataError(f"column {column.name} {cause}", column.file)
    large = column.cells > 1
    if unit == "%" and not column.unit and large.sum() > (column.cells <= 1).sum():
        raise column.error_at(large, "was a percentage in training; write 51% or 0.51, not 51")


def _respell(column: Column, like: Attribute, declared: bool) -> None:
    """A spreadsheet turns the label `007` into `7`, and pandas turns `1` into `1.0`."""
    known = set(like.values)
    if known.issuperset(column.texts):
        return
    meant: dict[float, list[str]] = {}
    for label in filter(numbers.PLAIN["."].fullmatch, like.values):
        if not numbers.is_long_code(label):
            meant.setdefault(float(label), []).append(label)

    by_case = {} if declared else _labels_by_case(column.texts, like.values)

    def respelled(text: str) -> str | None:
        if text in known or numbers.is_long_code(text):
            return text
        if not declared and text in numbers.MARKERS:
            return None
        labels = meant.get(numbers.parse_number(text, "."), []) if meant else []
        return labels[0] if len(labels) == 1 else by_case.get(text, text)

    column.relabel([respelled(text) for text in column.texts])


def _labels_by_case(texts: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    """For each text that is one of `labels` typed in another letter case, that label."""
    known = set(labels)
    twins = case_twins(list(dict.fromkeys([*labels, *texts])))
    return {text: group[0] for group in twins if len(known & set(group)) == 1 for text in group}
