import numpy as np
from sklearn.preprocessing import StandardScaler

from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.learners.inputs import Inputs, TargetScale

NAN = np.nan
SCHEMA = [
    Attribute("x", "numeric"),
    Attribute("same", "numeric"),
    Attribute("colour", "nominal", ("red", "green", "blue", "never")),
    Attribute("y", "nominal", ("a", "b")),
]


def rows(*cells):
    return Dataset(SCHEMA, np.array(cells, float).T)


def test_missing_is_typical_and_unseen_is_the_average_row():
    training = rows([1, 5, 0, 0], [3, 5, 0, 1], [5, 5, 1, 0], [NAN, 5, 2, 1])
    inputs = Inputs.of(training)
    assert inputs.names(SCHEMA) == ["x", "colour=red", "colour=green", "colour=blue"]
    found = inputs.matrix(rows([NAN, 9, NAN, 0], [5, 5, 3, 0], [3, 5, 7, 0], [3, 5, 2, 0]))
    average = [0.5, 0.25, 0.25]
    expected = [[0, 1, 0, 0], [1.5**0.5, *average], [0, *average], [0, 0, 0, 1]]
    np.testing.assert_allclose(found, expected)


def test_a_numeric_class_is_standardised_as_by_scikit_learn():
    target = np.array([3.0, 4, 10, -2])
    scale = TargetScale.of(Dataset(SCHEMA[:1], target[None]))
    expected = StandardScaler().fit_transform(target[:, None])[:, 0]
    np.testing.assert_allclose(scale.scaled(target), expected)
    np.testing.assert_allclose(scale.restored(expected), target)
