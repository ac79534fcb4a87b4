"""Any learner as a scikit-learn estimator, for `Pipeline`, `cross_val_score` and the rest."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from mlcli.api import train
from mlcli.core.arrays import Floats
from mlcli.core.dataset import Task
from mlcli.core.predictions import Predictions
from mlcli.io.tables import from_arrays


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

    def _predictions(self, X: Any) -> Predictions:
        check_is_fitted(self)
        attributes = self.model_.attributes
        names = None if hasattr(X, "columns") else [each.name for each in attributes[:-1]]
        return self.model_.predictions(from_arrays(X, names=names, like=attributes))


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.classes_, codes = np.unique(np.ravel(y), return_inverse=True)
        return self._fit(X, codes, sample_weight, "classification")

    def predict(self, X: Any) -> Any:
        """scikit-learn has no way to reject a row, so such a row gets the majority class."""
        said = self._predictions(X)
        codes = np.where(np.isnan(said.predicted), said.baseline, said.predicted)
        return self.classes_[codes.astype(np.intp)]

    def predict_proba(self, X: Any) -> Floats:
        return np.array(self._predictions(X).probabilities, np.float64)


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self._fit(X, y, sample_weight, "regression")

    def predict(self, X: Any) -> Floats:
        return np.array(self._predictions(X).predicted, np.float64)
