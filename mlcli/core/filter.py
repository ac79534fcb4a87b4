"""What a filter is, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Self

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.options import Configurable, OptionValue


class Transform(ABC):
    """A fitted filter: a frozen dataclass that is saved in the model, as a `Predictor` is."""

    @abstractmethod
    def apply(self, data: Dataset) -> Dataset:
        """Change the columns, row by row, keeping every row and its weight.

        The columns are those of training, but a nominal attribute may have gained unseen values
        at its end, a string attribute has texts of its own, and there may be no rows at all.
        The fields may come from any file, so compiled code must not trust them.
        """

    def restore(self, output: Floats) -> Floats:
        """Answers in the class's own units, where `apply` changed those."""
        return output

    def class_formula(self, name: str) -> str:
        """What stands in place of the class `name`, such as `ln name`."""
        return name

    def remarks(self) -> list[str]:
        """What a reader must know to make sense of the model behind this filter."""
        return []


@dataclass(frozen=True)
class Filter(Configurable, ABC):
    """A frozen dataclass of options."""

    purpose: ClassVar[str]
    transform: ClassVar[type[Transform]]
    takes_strings: ClassVar[bool] = True

    @abstractmethod
    def fit(self, data: Dataset) -> Transform:
        """Learn the transform from training rows. The class may be anywhere, or absent."""

    def prepare(self, data: Dataset) -> None:
        """Do once, for data about to be divided, the work that involves no learning."""

    def suiting(self, word_options: Mapping[str, OptionValue]) -> Self:
        """With the options that were left open chosen by a learner's `word_options`."""
        return self

    def training_rows(self, data: Dataset, seed: int) -> Dataset:
        """The rows to learn from. Only training calls this, so held-out rows never change."""
        return data

    @property
    def uses_class(self) -> bool:
        return False


@dataclass(frozen=True)
class Unchanged(Transform):
    def apply(self, data: Dataset) -> Dataset:
        return data


@dataclass(frozen=True)
class RowFilter(Filter):
    """A filter that changes only `training_rows`, and so does nothing to later data."""

    transform = Unchanged

    def fit(self, data: Dataset) -> Unchanged:
        return Unchanged()
