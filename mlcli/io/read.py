"""Reading a data set from wherever it is."""

import os

from mlcli.core.dataset import Dataset
from mlcli.io.arff import read_arff
from mlcli.io.options import ReadOptions
from mlcli.io.source import load

_GUESS_EVERYTHING = ReadOptions()


def read(source: str | os.PathLike[str], options: ReadOptions = _GUESS_EVERYTHING) -> Dataset:
    """Read a file, standard input (`-`) or a bundled data set (`@iris`)."""
    return read_arff(load(os.fspath(source), options.encoding)).with_class(options.class_column)
