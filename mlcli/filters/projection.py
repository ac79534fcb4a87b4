"""The components that `pca` found, and the columns that they make."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.attribute import numeric_attributes
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.filter import Transform
from mlcli.core.limits import check_cells
from mlcli.filters.coding import Coding


@dataclass(frozen=True, eq=False)
class Projection(Transform):
    """The coded `columns` times the first of the `vectors`, one for each of the `names`.

    `vectors` has a line per coded column. `shares` are their parts of the `total` variance.
    """

    columns: Ints
    coding: Coding
    vectors: Floats
    shares: Floats
    total: float
    names: tuple[str, ...]
    formulas: tuple[str, ...]
    covariances: Floats | None = None

    def apply(self, data: Dataset) -> Dataset:
        count = len(self.names)
        require(
            np.array_equal(self.columns, self.coding.columns)
            and data.class_index not in self.columns.tolist(),
            "a filter does not fit the attributes",
        )
        self.coding.check(data)
        rest = np.setdiff1d(np.arange(len(data.attributes)), self.columns).tolist()
        attributes = [*numeric_attributes(self.names), *(data.attributes[i] for i in rest)]
        require(
            self.shares.shape == (len(self.formulas),)
            and self.vectors.shape == (len(self.coding.means), len(self.shares))
            and 0 < count <= len(self.shares)
            and all((np.abs(each) <= 2).all() for each in (self.vectors, self.shares))
            and (self.covariances is None or self.covariances.ndim == 2)
            and len({each.name for each in attributes}) == len(attributes),
            "a filter's components are damaged",
        )
        check_cells(len(data), len(attributes), "the filtered table", data.source)
        cells = np.empty((len(attributes), len(data)))
        cells[:count] = self.coding.coded(data).times(self.vectors[:, :count]).T
        for line, index in zip(cells[count:], rest, strict=True):
            line[:] = data.column(index)
        at = None if data.class_index is None else count + rest.index(data.class_index)
        return data.with_columns(attributes, cells, at)

    def remarks(self) -> list[str]:
        parts = zip(self.names, self.shares.tolist(), self.formulas, strict=False)
        return [f"{name} ({share:.1%} of the variance) = {text}" for name, share, text in parts]
