import dataclasses

import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from tables import table

import mlcli
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError
from mlcli.core.learner import Context
from mlcli.learners.bayes.learner import Bayes


def fit(data, **options):
    model = Bayes(**options).fit(data, Context())
    model.check(data.attributes)
    return model


def first_class(data, *values, **options):
    """The probability of the first class, for each value of the only attribute."""
    test = Dataset(data.attributes, np.array([values, np.zeros(len(values))]))
    return fit(data, **options).predict(test)[:, 0]


@pytest.mark.parametrize(
    ("name", "peer"),
    [
        ("@iris", GaussianNB(var_smoothing=0)),
        ("@diabetes", GaussianNB(var_smoothing=0)),
        ("@contact-lenses", CategoricalNB(alpha=0.5)),
    ],
)
def test_agrees_with_scikit_learn(name, peer):
    data = mlcli.read(name)
    data = data.reweighted(np.random.default_rng(1).uniform(0.5, 2, len(data)))
    expected = peer.fit(data.features.T, data.target, data.weights).predict_proba(data.features.T)
    found = fit(data, prior="frequency", smoothing=0.5).predict(data)
    assert found == pytest.approx(expected, abs=1e-12)


def test_missing_says_nothing_and_unseen_is_a_count_of_zero():
    data = table([("u", "a"), ("u", "a"), ("v", "a"), ("v", "b"), (None, "b")])
    joint = np.array([[4 * 3 / 5, 3 * 1 / 3], [4, 3], [4 * 1 / 5, 3 * 1 / 3]])
    assert first_class(data, 0, np.nan, 2) == pytest.approx(joint[:, 0] / joint.sum(axis=1))


def test_an_outlier_erases_detail_only_in_weka():
    data = table([(1, "a"), (2, "a"), (3, "b"), (4, "b"), (1000, "a"), (1000, "b")])
    assert first_class(data, 1, 4, compat="weka").tolist() == [0.5, 0.5]
    low, high = first_class(data, 1, 4)
    assert low > high


def test_the_upper_tail_is_lost_only_in_weka():
    data = table([(-1, "a"), (0, "a"), (1, "a"), (-2, "b"), (0, "b"), (2, "b")])
    assert first_class(data, -20, 20, compat="weka") == pytest.approx([0, 0.5])
    assert first_class(data, -20, 20) == pytest.approx([0, 0])


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_a_class_without_spread_is_no_spike_in_any_unit(unit):
    data = table([(0, "a"), (0, "a"), (3 * unit, "b"), (5 * unit, "b")])
    assert first_class(data, unit, 2 * unit) == pytest.approx([1 / (1 + np.exp(-4)), 0.5])
    data = table([(0, "a"), (0, "a"), (unit, "b"), (unit, "b")])
    assert first_class(data, 0.1 * unit, 0.9 * unit) == pytest.approx([1, 0], abs=1e-5)


def test_a_value_beyond_every_density_leaves_the_priors():
    data = table([(0, "a"), (1, "a"), (2, "a"), (3, "b"), (5, "b")])
    assert first_class(data, 1e300) == pytest.approx([4 / 7])


def test_estimates_are_those_that_weka_prints():
    gaussians = fit(mlcli.read("@weather-numeric"), compat="weka").gaussians
    assert gaussians.precisions.round(4).tolist() == [1.9091, 3.4444]
    assert gaussians.means.round(4).tolist() == [[72.9697, 78.8395], [74.8364, 86.1111]]
    assert gaussians.deviations.round(4).tolist() == [[5.2304, 9.8023], [7.384, 9.2424]]


@pytest.mark.parametrize(
    ("name", "correct"), [("@credit-g", 754), ("@diabetes", 586), ("@soybean", 635), ("@vote", 392)]
)
def test_cross_validation_matches_weka(name, correct):
    assert mlcli.crossval(mlcli.read(name), "bayes:compat=weka").correct == correct


def test_the_table_shows_each_estimate():
    data = table([(1, "u", "a"), (3, "u", "a"), (4, "v", "b"), (8, "u", "b")])
    assert [" ".join(line.split()) for line in fit(data).describe(data.attributes)] == [
        "y a b",
        "prior 0.5 0.5",
        "x1",
        "mean 2 6",
        "deviation 1 2",
        "x2",
        "P(u) 0.75 0.5",
        "P(v) 0.25 0.5",
    ]


@pytest.mark.parametrize("field", ["priors", "counts"])
def test_check_refuses_tables_of_another_shape(field):
    data = table([(1, "u", "a"), (3, "v", "b")])
    model = fit(data)
    with pytest.raises(DataError):
        dataclasses.replace(model, **{field: getattr(model, field)[1:]}).check(data.attributes)
