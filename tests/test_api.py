import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_iris
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mlcli
from mlcli.estimators import Classifier, Regressor
from mlcli.learners.catalogue import LEARNERS


def test_every_public_name_exists():
    assert all(callable(getattr(mlcli, name)) for name in mlcli.__all__)


def test_reprs_are_readable():
    iris = mlcli.read("@iris")
    assert repr(iris) == "<Dataset 'iris': 150 rows, 5 columns, class 'class'>"
    assert repr(mlcli.train(iris)) == "<Model tree for 'class': 5 leaves, 9 nodes, depth 4>"
    assert repr(mlcli.crossval(iris)).startswith(
        "<Classification rows=150, correct=144, accuracy=0.96"
    )


def test_a_frame_gives_the_file_s_result():
    vote = mlcli.read("@vote")
    frame = pd.DataFrame(vote.to_rows(), columns=vote.names)
    model = mlcli.train(vote)
    assert mlcli.crossval(mlcli.read(frame)).correct == mlcli.crossval(vote).correct
    assert model.predict(mlcli.read(frame.iloc[:, -2::-1], like=model)) == model.predict(vote)


CLASSIFIERS = [name for name in LEARNERS.places if "classification" in LEARNERS[name].tasks]


@pytest.mark.parametrize("name", [name for name in CLASSIFIERS if name != "majority"])
def test_every_classifier_works_in_a_pipeline(name):
    features, labels = load_iris(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), Classifier(name))
    assert cross_val_score(pipeline, features, np.array([10, 9, -1])[labels]).mean() > 0.6


def test_probabilities_follow_classes():
    features, labels = np.arange(48.0)[:, None], np.array(list("lkjihgfedcba")).repeat(4)
    fitted = Classifier("knn").fit(features, labels)
    assert (fitted.classes_[fitted.predict_proba(features).argmax(axis=1)] == labels).all()


def test_regression_and_grid_search():
    features, target = load_diabetes(return_X_y=True)
    ours, theirs = (cross_val_score(e, features, target) for e in (Regressor(), LinearRegression()))
    np.testing.assert_allclose(ours, theirs)
    search = GridSearchCV(Regressor(), {"learner": ["majority", "linear"]}).fit(features, target)
    assert search.best_params_ == {"learner": "linear"}


def test_a_large_array_is_answered_as_a_frame_is():
    features = np.random.default_rng(0).normal(size=(200_000, 2))
    fitted = Regressor().fit(features, features[:, 0] ** 3)
    frame = pd.DataFrame(features, columns=["x1", "x2"])
    np.testing.assert_array_equal(fitted.predict(features), fitted.predict(frame))


def test_functions_take_paths_frames_and_arrays():
    iris = mlcli.read("@iris")
    frame, model = pd.DataFrame(iris.to_rows(), columns=iris.names), mlcli.train("@iris")
    assert str(mlcli.train(frame)) == str(model)
    assert model.predict(frame) == model.predict(iris.features.T) == model.predict(iris)
    assert (mlcli.test(model, frame).correct, mlcli.crossval(frame).correct) == (147, 144)
    with pytest.raises(mlcli.UsageError, match="from_arrays"):
        mlcli.train(iris.features.T)
