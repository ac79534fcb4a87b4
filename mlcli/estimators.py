"""Any learner as a scikit-learn estimator, for `Pipeline`, `cross_val_score` and the rest."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from mlcli.api import train
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset, Task
from mlcli.core.errors import DataError
from mlcli.core.predictions import Predictions
from mlcli.core.threads import blocks, parallel_map, using_jobs
from mlcli.io.tables import from_arrays

_BLOCK_CELLS, _LEAST_BLOCK_ROWS = 250_000, 1000


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """`learner` and `filters` are written as on the command line. `model_` is the fitted model."""

    def __init__(
        self, learner: str | None = None, filters: Sequence[str] = (), seed: int = 1
    ) -> None:
        self.learner = learner
        self.filters = filters
        self.seed = seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def _fit(self, X: Any, y: Any, weights: Any, task: Task) -> Self:
        data = from_arrays(X, y, weights=weights, task=task)
        self.model_ = train(data, self.learner, filters=self.filters, seed=self.seed)
        self.n_features_in_ = len(data.attributes) - 1
        return self

    def _answers(self, X: Any, pick: Callable[[Predictions], Any]) -> Any:
        check_is_fitted(self)
        attributes = self.model_.attributes
        if not _are_plain_numbers(X, attributes):
            return np.array(pick(self.model_.predictions(X)))

        # For a quick model, turning rows into columns is most of the work; in blocks it is cached.
        def answer(rows: slice) -> Any:
            cells = np.empty((len(attributes), rows.stop - rows.start))
            cells[:-1], cells[-1] = X[rows].T, np.nan
            if np.isinf(cells).any():
                raise DataError("X holds an infinite number")
            return pick(self.model_.predictions(Dataset(attributes, cells)))

        with using_jobs(None):
            size = max(_LEAST_BLOCK_ROWS, _BLOCK_CELLS // len(attributes))
            return np.concatenate(parallel_map(answer, blocks(len(X), size)))


def _are_plain_numbers(X: Any, attributes: Sequence[Attribute]) -> bool:
    return (
        isinstance(X, np.ndarray)
        and X.dtype.kind in "fiu"
        and X.size > 0
        and X.shape[1:] == (len(attributes) - 1,)
        and all(each.type == "numeric" for each in attributes[:-1])
    )


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.classes_, codes = np.unique(np.ravel(y), return_inverse=True)
        return self._fit(X, codes, sample_weight, "classification")

    def predict(self, X: Any) -> Any:
        """scikit-learn has no way to reject a row, so such a row gets the majority class."""

        def labels(said: Predictions) -> Any:
            codes = np.where(np.isnan(said.predicted), said.baseline, said.predicted)
            return self.classes_.take(codes.astype(np.intp))

        return self._answers(X, labels)

    def predict_proba(self, X: Any) -> Any:
        return self._answers(X, lambda said: said.probabilities)


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self._fit(X, y, sample_weight, "regression")

    def predict(self, X: Any) -> Any:
        return self._answers(X, lambda said: said.predicted)
