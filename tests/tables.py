"""Small data sets, written out in a test."""

import numpy as np

from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset


def table(rows, names=None, weights=None):
    """A column with text in it is nominal, None is missing, and the last column is the class."""
    columns = list(zip(*rows, strict=True))
    names = names or [*(f"x{i + 1}" for i in range(len(columns) - 1)), "y"]
    attributes, cells = [], []
    for name, column in zip(names, columns, strict=True):
        labels = tuple(dict.fromkeys(cell for cell in column if isinstance(cell, str)))
        attributes.append(Attribute(name, "nominal" if labels else "numeric", labels))
        cells.append([labels.index(cell) if cell in labels else cell for cell in column])
    weights = None if weights is None else np.array(weights, float)
    return Dataset(attributes, np.array(cells, float), weights)


def numeric_table(features, target, labels=None):
    """From a `rows x attributes` array; `labels` is the number of classes, if nominal."""
    attributes = [Attribute(f"x{i + 1}") for i in range(features.shape[1])]
    values = tuple(f"c{i}" for i in range(labels or 0))
    attributes.append(Attribute("y", "nominal" if labels else "numeric", values))
    return Dataset(attributes, np.vstack([features.T, target]).astype(float))
