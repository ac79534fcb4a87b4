"""The multinomial model of counts: a class draws each of a text's words from one distribution."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Schema
from mlcli.core.sparse import Sparse
from mlcli.learners.sums.sparse import filled, sparse_columns


@dataclass(frozen=True, eq=False)
class Multinomial:
    """`counts` is `labels x attributes`: the weighted sum of each attribute over a class's rows."""

    attributes: Ints
    counts: Floats
    smoothing: float

    @staticmethod
    def of(
        data: Dataset, columns: Ints, classes: Ints, labels: int, smoothing: float
    ) -> "Multinomial":
        matrix = sparse_columns(data, columns)
        if (negative := matrix.values < 0).any():
            name = data.attributes[columns[matrix.indices[negative.argmax()]]].name
            raise data.error(f"numeric=multinomial needs counts, but {name!r} has negative values")
        counts = np.ascontiguousarray(matrix.power_sums(1, data.weights, None, classes, labels).T)
        return Multinomial(columns, counts, smoothing)

    def check(self, schema: Schema) -> None:
        """That the attributes are numeric is for the caller to check."""
        require(
            self.attributes.ndim == 1
            and self.counts.shape == (len(schema[-1].values), len(self.attributes))
            and (self.counts >= 0).all()
            and 0 < self.smoothing < np.inf
            and self.is_finite(),
            "the counts do not fit the attributes",
        )

    def is_finite(self) -> bool:
        with np.errstate(all="ignore"):
            return bool(np.isfinite(self.log_likelihoods).all())

    @cached_property
    def log_likelihoods(self) -> Floats:
        """log P(word | label)."""
        return self._log_shares(self.counts)

    def log_ratios(self) -> Floats:
        """How much likelier a word is in a class than in all the others together, as a log."""
        return self.log_likelihoods - self._log_shares(self.counts.sum(axis=0) - self.counts)

    def words_of(self, data: Dataset) -> Sparse:
        """`rows x attributes`. A missing count says nothing."""
        return filled(sparse_columns(data, self.attributes), np.zeros(len(self.attributes)))

    def scores(self, data: Dataset) -> Floats:
        """`labels x rows`: the sum over a row's words of count * log P(word | label)."""
        return self.words_of(data).times(self.log_likelihoods.T).T

    def _log_shares(self, counts: Floats) -> Floats:
        totals = counts.sum(axis=1, keepdims=True) + self.smoothing * counts.shape[1]
        return np.asarray(np.log(counts + self.smoothing) - np.log(totals))
