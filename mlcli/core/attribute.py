"""The description of one column."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

AttributeType = Literal["numeric", "nominal", "string", "date"]
Value = float | str | datetime | None

EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Attribute:
    """A column's name and type, which say what its cells mean.

    Every cell is a float, and NaN is missing. A nominal or string cell is an index into `values`.
    A date cell counts milliseconds since 1970, UTC; `date_format` is its Java-style pattern.
    `unit` is what a CSV file wrote beside the numbers, which test data must not contradict.
    `is_word` marks a numeric column that says how much of some word a text has.
    `weight` is an ARFF file's, which only WEKA's naive Bayes heeds.
    """

    name: str
    type: AttributeType = "numeric"
    values: tuple[str, ...] = ()
    date_format: str = ""
    unit: str = field(default="", compare=False)
    is_word: bool = field(default=False, compare=False)
    weight: float = field(default=1.0, compare=False)

    @property
    def is_nominal(self) -> bool:
        return self.type == "nominal"

    @property
    def is_number(self) -> bool:
        """Learners take dates as numbers."""
        return self.type in ("numeric", "date")

    @cached_property
    def cache(self) -> dict[object, object]:
        """What has been worked out from `values` alone, such as the words of each text."""
        return {}

    def declaration(self) -> "Attribute":
        """What a model remembers of the column: a string column's texts are data, so not those."""
        return replace(self, values=()) if self.type == "string" else self

    def value(self, cell: float) -> Value:
        if cell != cell:
            return None
        if self.type == "date":
            return EPOCH + timedelta(milliseconds=cell)
        return float(cell) if self.type == "numeric" else self.values[int(cell)]

    def text(self, cell: float) -> str:
        """The cell as a report shows it."""
        value = self.value(cell)
        if isinstance(value, datetime):
            return value.isoformat(" ").removesuffix(" 00:00:00")
        if isinstance(value, float):
            return f"{value:.12g}"
        return "?" if value is None else value


def numeric_attributes(names: Iterable[str], is_word: bool = False) -> list[Attribute]:
    """Many at once, several times as fast as one by one: the other fields keep their defaults."""
    attributes = []
    for name in names:
        attributes.append(attribute := object.__new__(Attribute))
        object.__setattr__(attribute, "name", name)
        object.__setattr__(attribute, "is_word", is_word)
    return attributes
