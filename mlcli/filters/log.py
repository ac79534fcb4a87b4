"""Logarithms, for numbers with a long tail."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import listing, require
from mlcli.core.filter import Transform
from mlcli.core.limits import MAX_TARGET
from mlcli.filters.columns import ColumnFilter, known_values, replace_columns, stored_columns


@dataclass(frozen=True, eq=False)
class Logarithms(Transform):
    """ln x where a column's `least` training value is positive, and else ±ln(1 + |x|).

    `class_place` is where the class stands among `columns`, if it does.
    """

    columns: Ints
    names: tuple[str, ...]
    least: Floats
    class_place: int | None

    def apply(self, data: Dataset) -> Dataset:
        old = stored_columns(data, self.columns, ["numeric"], self.names, self.least.tolist())
        places = self.columns.tolist()
        place = places.index(data.class_index) if data.class_index in places else None
        require(self.least.ndim == 1 and place == self.class_place, "a filter's class is damaged")

        def fill(k: int, column: Floats, out: Floats) -> None:
            if self.least[k] > 0:
                # A later value without a logarithm counts as the least that training saw.
                out[0] = np.log(np.where(column <= 0, self.least[k], column))
            else:
                out[0] = np.sign(column) * np.log1p(np.abs(column))

        return replace_columns(data, self.columns, [[Attribute(a.name)] for a in old], fill)

    def restore(self, output: Floats) -> Floats:
        if self.class_place is None:
            return output
        most = np.log(MAX_TARGET)
        if self.least[self.class_place] > 0:
            return np.asarray(np.exp(np.minimum(output, most)))
        return np.asarray(np.sign(output) * np.expm1(np.minimum(np.abs(output), most)))

    def class_formula(self, name: str) -> str:
        if self.class_place is None:
            return name
        return f"ln {name}" if self.least[self.class_place] > 0 else f"±ln(1 + |{name}|)"

    def remarks(self) -> list[str]:
        lines = []
        for positive, formula in (True, "ln x"), (False, "ln(1 + |x|), with the sign of x,"):
            chosen = zip(self.names, self.least > 0, strict=True)
            if names := [name for name, is_positive in chosen if is_positive == positive]:
                lines.append(f"Below, {formula} stands in place of {listing(names)}.")
        return lines


@dataclass(frozen=True)
class Log(ColumnFilter):
    name = "log"
    purpose = (
        "Take logarithms. The class is changed only if it is listed, "
        "and its answers come back in its own units."
    )
    transform = Logarithms
    types = ("numeric",)
    may_change_class = True

    def fit(self, data: Dataset) -> Logarithms:
        columns = self.chosen(data)
        values = [known_values(data, index)[0] for index in columns]
        return Logarithms(
            np.array(columns, np.int32),
            tuple(data.attributes[index].name for index in columns),
            np.array([each.min() if len(each) else 0.0 for each in values]),
            columns.index(data.class_index) if data.class_index in columns else None,
        )
