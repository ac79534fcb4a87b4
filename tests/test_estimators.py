import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.utils.estimator_checks import parametrize_with_checks

import mlcli
from mlcli.estimators import Classifier, Regressor


@parametrize_with_checks([Classifier(), Regressor()])
def test_scikit_learn_s_own_checks(estimator, check):
    check(estimator)


def test_a_frame_keeps_its_text_and_is_matched_by_name():
    frame = pd.DataFrame({"colour": ["red", "blue", None] * 6, "size": np.arange(18.0)})
    labels = np.array(["stop", "go", "go"] * 6)
    fitted = Classifier("id3").fit(frame, labels)
    assert fitted.feature_names_in_.tolist() == ["colour", "size"]
    assert fitted.predict(frame[["size", "colour"]][:2]).tolist() == ["stop", "go"]


def test_a_class_without_weight_keeps_its_column():
    features, labels = load_iris(return_X_y=True)
    fitted = Classifier().fit(features, labels, sample_weight=labels != 1)
    assert fitted.predict_proba(features[[0, -1]]).tolist() == [[1, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize("labels", [[0, 1], [0, 1, np.nan], [0.5, 1, 2], ["a", None, "b"]])
def test_bad_labels_are_an_error_of_both_libraries(labels):
    with pytest.raises(mlcli.DataError) as caught:
        Classifier().fit([[1], [2], [3]], labels)
    assert isinstance(caught.value, ValueError)


def test_a_bad_learner_is_still_a_usage_error():
    with pytest.raises(mlcli.UsageError):
        Regressor("nothing").fit([[1], [2]], [1, 2])
