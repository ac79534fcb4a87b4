"""Filtering one table with what was learnt from another."""

from collections.abc import Sequence

import numpy as np

from mlcli.core.align import align
from mlcli.core.dataset import Dataset
from mlcli.core.errors import listing, note
from mlcli.core.filter import Filter


def filter_batch(
    steps: Sequence[Filter], train: Dataset, data: Dataset, same_labels: bool
) -> Dataset:
    """`data` with the columns that `train` gets. With `same_labels`, other labels go missing.

    A filter that changes training rows changes `data` only if that is `train` itself.
    """
    if data is not train:
        data = align(data, train.attributes, train.class_index)
    for step in steps:
        rows = step.training_rows(train, seed=1)
        train, data = rows, rows if data is train else data
        transform = step.fit(train)
        filtered = transform.apply(train)
        train, data = filtered, filtered if data is train else transform.apply(data)
    if data is train:
        return data
    attributes = list(data.attributes)
    grown = [
        index
        for index, known in enumerate(train.attributes)
        if same_labels and known.is_nominal and known != attributes[index]
    ]
    if grown:
        cells = np.array([data.column(index) for index in grown])
        for index, column in zip(grown, cells, strict=True):
            attributes[index] = train.attributes[index]
            column[column >= len(attributes[index].values)] = np.nan
        data = data.replacing(grown, cells)
        names = listing(repr(attributes[index].name) for index in grown)
        note(f"to keep the header of {train.source}, the unseen values of {names} are written as ?")
    return Dataset(
        attributes,
        data.stored,
        data.weights,
        class_index=data.class_index,
        name=train.name,
        source=data.source,
    )
