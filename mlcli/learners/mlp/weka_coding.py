"""The inputs of WEKA's MultilayerPerceptron."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Schema
from mlcli.core.limits import check_cells
from mlcli.learners.mlp.rows import Rows
from mlcli.learners.sums.blocks import window

AS_IT_IS = -1


def _indicated(count: int) -> Sequence[int]:
    """Which of so many values get an input. Of two, the second is enough."""
    return [AS_IT_IS] if count < 2 else [1] if count == 2 else range(count)


def middles_and_halves(cells: Floats) -> tuple[Floats, Floats]:
    """The centre and half the range of each line. Without a known cell, both are 0."""
    low, high = np.nan_to_num([np.fmin.reduce(cells, axis=1), np.fmax.reduce(cells, axis=1)])
    return high / 2 + low / 2, high / 2 - low / 2


@dataclass(frozen=True, eq=False)
class RangeCoding:
    """An input is an attribute, or whether it has one of `values`, as `(x - middle) / half`.

    A missing cell gives 0.
    """

    attributes: Ints
    values: Ints
    middles: Floats
    halves: Floats

    @staticmethod
    def of(data: Dataset, *, binarize: bool, scale: bool) -> "RangeCoding":
        pairs = [
            (index, value)
            for index, each in enumerate(data.feature_attributes)
            for value in _indicated(len(each.values) if binarize else 0)
        ]
        check_cells(len(data), len(pairs), "a column for each number and value", data.source)
        attributes, values = np.array(pairs, np.int32).reshape(-1, 2).T.copy()
        coding = RangeCoding(attributes, values, np.zeros(len(pairs)), np.ones(len(pairs)))
        if not scale:
            return coding
        middles, halves = middles_and_halves(coding._unscaled(data.cells))
        return replace(coding, middles=middles, halves=np.where(halves == 0, 1, halves))

    def __len__(self) -> int:
        return len(self.attributes)

    def check(self, schema: Schema) -> None:
        parts = self.attributes, self.values, self.middles, self.halves
        require(
            all(each.shape == (self.attributes.size,) and np.isfinite(each).all() for each in parts)
            and all(
                0 <= index < len(schema) - 1 and AS_IT_IS <= value < len(schema[index].values)
                for index, value in zip(self.attributes.tolist(), self.values.tolist(), strict=True)
            ),
            "the inputs do not fit the attributes",
        )

    def names(self, schema: Schema) -> list[str]:
        return [
            schema[index].name + ("" if value == AS_IT_IS else f"={schema[index].values[value]}")
            for index, value in zip(self.attributes.tolist(), self.values.tolist(), strict=True)
        ]

    def reader(self, data: Dataset) -> Callable[[slice], Rows]:
        """A function from a run of rows to their inputs."""

        def read(rows: slice) -> Rows:
            cells, start = window(data, rows)
            unscaled = self._unscaled(cells[:, start : start + rows.stop - rows.start])
            with np.errstate(all="ignore"):
                inputs = np.nan_to_num((unscaled.T - self.middles) / self.halves, copy=False)
            return Rows.of_dense(np.ascontiguousarray(inputs))

        return read

    def _unscaled(self, cells: Floats) -> Floats:
        own, values = cells[self.attributes], self.values[:, None]
        return np.where((values == AS_IT_IS) | np.isnan(own), own, own == values)
