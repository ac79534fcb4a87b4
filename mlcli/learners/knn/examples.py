"""The training rows that k-NN remembers, with how it measures between them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints
from mlcli.core.errors import require
from mlcli.core.learner import Schema
from mlcli.core.sparse import Sparse

Metric = Literal["euclidean", "manhattan", "chebyshev", "cosine", "edit"]


@dataclass(frozen=True, eq=False)
class Examples:
    """`cells` leaves the class out. `row_numbers` are places in the training data, from 0.

    `value_counts` is 0 for a numeric attribute, and `classes` is 0 for a numeric class. For edit
    distance, `texts` has the values of each attribute. If the rows are `sparse`, `cells` has none.
    """

    cells: Floats
    target: Floats
    weights: Floats
    row_numbers: Ints
    classes: int
    value_counts: Ints
    texts: tuple[tuple[str, ...], ...]
    metric: Metric
    scaled: bool
    feature_weights: Floats
    sparse: Sparse | None = None
    words: Bools | None = None
    """The attributes that are never scaled, since they share a unit already."""

    def __len__(self) -> int:
        return len(self.target)

    def used_columns(self) -> np.ndarray:
        return np.flatnonzero(self.feature_weights)

    def _check_sparse(self, rows: Sparse) -> None:
        rows.check()
        require(
            (len(rows), rows.width) == (len(self), len(self.cells)) and self.metric != "edit",
            "the stored rows have the wrong shapes",
        )
        counts = self.value_counts[rows.indices]
        is_no_label = (counts > 0) & ((rows.values < 0) | (rows.values >= counts))
        require(not (np.isinf(rows.values) | is_no_label).any(), "a stored cell is impossible")

    def check(self, schema: Schema) -> None:
        width, size = len(schema) - 1, len(self)
        require(
            size
            and self.cells.shape == (width, size if self.sparse is None else 0)
            and self.target.shape == self.weights.shape == self.row_numbers.shape == (size,)
            and self.feature_weights.shape == (width,)
            and (self.words is None or self.words.shape == (width,))
            and self.value_counts.tolist() == [len(each.values) for each in schema[:-1]]
            and self.classes == len(schema[-1].values)
            and len(self.texts) == (width if self.metric == "edit" else 0),
            "the stored rows have the wrong shapes",
        )
        if self.sparse is not None:
            self._check_sparse(self.sparse)
        numbers = (self.target, self.weights, self.feature_weights)
        require(
            all(np.isfinite(array).all() for array in numbers)
            and not np.isinf(self.cells).any()
            and (self.weights > 0).all()
            and (self.feature_weights >= 0).all(),
            "the stored rows hold impossible numbers",
        )
        counts = [len(texts) for texts in self.texts] or self.value_counts.tolist()
        columns = zip((*self.cells, self.target), (*counts, self.classes), schema, strict=True)
        for column, count, attribute in columns:
            require(
                attribute.is_number or not ((column < 0) | (column >= count)).any(),
                "a stored row has a value that is not there",
            )
        for j in self.used_columns():
            allowed = ("string", "nominal") if self.texts else ("numeric", "date", "nominal")
            require(schema[j].type in allowed, "the metric does not fit the attributes")
