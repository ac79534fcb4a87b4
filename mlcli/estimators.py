"""Any learner as a scikit-learn estimator, for `Pipeline`, `cross_val_score` and the rest."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, check_is_fitted, column_or_1d, validate_data

from mlcli.api import train
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset, Task
from mlcli.core.errors import DataError, UsageError
from mlcli.core.predictions import Predictions
from mlcli.core.threads import blocks, parallel_map, using_jobs
from mlcli.io.tables import from_arrays

_BLOCK_CELLS, _LEAST_BLOCK_ROWS = 250_000, 1000
# Numbers, text and missing values are left as they are, for mlcli to read.
_ANY_CELLS = {"dtype": None, "accept_sparse": True, "ensure_all_finite": False}


class BadInput(DataError, ValueError):
    """Bad data, under the names that both mlcli and scikit-learn have for it."""


@contextmanager
def _refusing_bad_input() -> Iterator[None]:
    try:
        yield
    except UsageError:
        raise
    except (DataError, ValueError) as error:
        raise BadInput(str(error)) from error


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
        tags.input_tags.sparse = True
        return tags

    def _fit(self, X: Any, y: Any, weights: Any, task: Task) -> Self:
        X = validate_data(self, X, skip_check_array=_is_frame(X), **_ANY_CELLS)
        data = from_arrays(X, y, weights=weights, task=task)
        if not data.weights.any():
            raise DataError("every sample weight is zero")
        if not data.weights.all():
            # To scikit-learn, a row of weight 0 is absent, so it must not even place a cut.
            data = data.take(np.flatnonzero(data.weights).astype(np.int32))
        self.model_ = train(data, self.learner, filters=self.filters, seed=self.seed)
        return self

    def _answers(self, X: Any, pick: Callable[[Predictions], Any]) -> Any:
        check_is_fitted(self)
        with _refusing_bad_input():
            # A frame's columns are found by name, in any order.
            if not _is_frame(X):
                X = validate_data(self, X, reset=False, ensure_min_samples=0, **_ANY_CELLS)
            return self._answers_in_blocks(X, pick)

    def _answers_in_blocks(self, X: Any, pick: Callable[[Predictions], Any]) -> Any:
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


def _is_frame(X: Any) -> bool:
    return hasattr(X, "columns")


def _are_plain_numbers(X: Any, attributes: Sequence[Attribute]) -> bool:
    return (
        isinstance(X, np.ndarray)
        and X.dtype.kind in "fiu"
        and X.size > 0
        and all(each.type == "numeric" for each in attributes[:-1])
    )


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        with _refusing_bad_input():
            y = column_or_1d(y, warn=True)
            try:
                assert_all_finite(y, input_name="y")
                check_classification_targets(y)
            except TypeError:
                raise DataError("y has a missing label, or labels of several types") from None
            self.classes_, codes = np.unique(y, return_inverse=True)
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
        with _refusing_bad_input():
            return self._fit(X, column_or_1d(y, warn=True), sample_weight, "regression")

    def predict(self, X: Any) -> Any:
        return self._answers(X, lambda said: said.predicted)
