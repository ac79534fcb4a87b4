"""Numbers as labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints, looked_up
from mlcli.core.attribute import Attribute, AttributeType
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.filter import Transform
from mlcli.core.options import option, value_text
from mlcli.filters.columns import NUMBERS, ColumnFilter, replace_columns, stored_columns

DECIMALS = 6


def _rounded_text(number: float, decimals: int) -> str:
    """Rounded half up, without trailing zeros."""
    if abs(number) < 2**40 and math.ldexp(number, decimals + 1) % 2 == 1:
        number = math.nextafter(number, math.copysign(math.inf, number))
    text = f"{number:.{decimals}f}"
    return text.rstrip("0").removesuffix(".") if decimals else text


def number_labels(numbers: Sequence[float], decimals: int = DECIMALS) -> list[str]:
    """WEKA's labels for distinct numbers, or all the digits where those would be ambiguous."""
    labels = [_rounded_text(number, decimals) for number in numbers]
    if len(set(map(float, labels))) == len(labels):
        return labels
    return [value_text(number) for number in numbers]


def recoded(column: Floats, values: Sequence[str], labels: Sequence[str]) -> Floats:
    """Cells that number `values`, as numbers of `labels`; missing where those lack the value."""
    place_of = {label: place for place, label in enumerate(labels)}
    return looked_up(column, [place_of.get(value, np.nan) for value in values])


def in_order_met(column: Floats, values: Sequence[str]) -> tuple[str, ...]:
    met = dict.fromkeys(column[~np.isnan(column)].astype(np.intp).tolist())
    return tuple(dict.fromkeys(values[code] for code in met))


@dataclass(frozen=True, eq=False)
class Labelling(Transform):
    """Each column's ascending `values` with their `labels`. Any other value becomes missing.

    A string column has only `labels`, which are its texts.
    """

    columns: Ints
    values: tuple[Floats, ...]
    labels: tuple[tuple[str, ...], ...]

    def apply(self, data: Dataset) -> Dataset:
        old = stored_columns(data, self.columns, (*NUMBERS, "string"), self.values, self.labels)
        require(
            all(
                len(set(t)) == len(t) and v.shape == (len(t) * a.is_number,)
                for a, v, t in zip(old, self.values, self.labels, strict=True)
            ),
            "a filter's labels do not fit its values",
        )

        def fill(k: int, column: Floats, out: Floats) -> None:
            if not old[k].is_number:
                out[0] = recoded(column, old[k].values, self.labels[k])
                return
            places = np.searchsorted(self.values[k], column)
            out[0] = np.where(np.append(self.values[k], np.nan)[places] == column, places, np.nan)

        new = [[Attribute(a.name, "nominal", t)] for a, t in zip(old, self.labels, strict=True)]
        return replace_columns(data, self.columns, new, fill)


@dataclass(frozen=True)
class Nominal(ColumnFilter):
    name = "nominal"
    purpose = "Read numbers as labels; one that training did not see becomes missing."
    transform = Labelling
    may_change_class = True

    strings: bool = option(False, "Work on string attributes instead, each text being a label")

    @property
    def types(self) -> tuple[AttributeType, ...]:  # type: ignore[override]
        return ("string",) if self.strings else NUMBERS

    def fit(self, data: Dataset) -> Labelling:
        columns = self.chosen(data)
        values, labels = [], []
        for index in columns:
            attribute, column = data.attributes[index], data.column(index)
            if self.strings:
                values.append(np.empty(0))
                labels.append(in_order_met(column, attribute.values))
                continue
            distinct = np.unique(column[~np.isnan(column)] + 0.0)
            values.append(distinct)
            if attribute.type == "date":
                labels.append(tuple(map(attribute.text, distinct.tolist())))
            else:
                labels.append(tuple(number_labels(distinct.tolist())))
        return Labelling(np.array(columns, np.int32), tuple(values), tuple(labels))
