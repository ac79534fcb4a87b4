"""Reading data that comes after training, in the way that the training data was read."""

from dataclasses import replace
from typing import Any, Protocol

from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.reading import Reading
from mlcli.io.options import ReadOptions
from mlcli.io.read import read


class Trained(Protocol):
    """A model, or training data."""

    @property
    def attributes(self) -> tuple[Attribute, ...]: ...

    @property
    def reading(self) -> Reading: ...


def options_like(known: Trained, options: ReadOptions | None = None) -> ReadOptions:
    """`options`, with the columns and their types left to what is `known`."""
    return replace(
        options or ReadOptions(),
        class_column=None,
        task=None,
        ignore=(),
        nominal=(),
        numeric=(),
        like=known.attributes,
        trained=known.reading,
    )


def read_later(source: Any, known: Trained, options: ReadOptions | None = None) -> Dataset:
    return read(source, options_like(known, options))
