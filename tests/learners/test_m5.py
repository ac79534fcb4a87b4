"""`m5`. WEKA's own trees and rules are in tests/weka/recorded."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import numeric_table, table

import mlcli
from mlcli.core.learner import Context
from mlcli.learners.linear.least_squares import Linear
from mlcli.learners.m5.learner import M5


def fitted_values(learner, data):
    return learner.fit(data, Context()).predict(data)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(0, 999))
def test_a_node_regresses_as_linear_does_with_the_same_selection(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(6, 80)) + random.normal(size=80)
    data = numeric_table(x.T, x[0] - 2 * x[3] + 0.2 * x[4] + random.normal(size=80))
    found, expected = (
        fitted_values(each, data) for each in (M5(min_leaf=99), Linear(selection="m5"))
    )
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("rules", [False, True])
def test_two_planes_are_recovered(rules):
    x = np.random.default_rng(0).integers(0, 10, (2, 400)).astype(float)
    data = numeric_table(x.T, np.where(x[0] < 6, 2 * x[1], 90 - x[1]))
    model = M5(rules=rules).fit(data, Context())
    assert model.size == 2
    np.testing.assert_allclose(model.predict(data), data.target, atol=1e-5)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([1] * 20 + [0] * 80, [100] * 20 + [0] * 80),
        (range(1, 21), [0] * 10 + [100] * 10),
        (np.arange(1, 21) * 1e-7, range(1, 21)),
    ],
    ids=["a fifth of the rows", "a clean step", "a tiny unit"],
)
def test_what_m5p_cannot_fit(x, y):
    data = numeric_table(np.array([x], float).T, np.array(y, float))
    np.testing.assert_allclose(fitted_values(M5(), data), data.target, atol=1e-5)
    assert np.abs(fitted_values(M5(min_leaf=4, compat="weka"), data) - data.target).max() > 5


def test_min_leaf_is_the_size_of_a_leaf():
    assert M5(min_leaf=10, prune=False).fit(mlcli.read("@cpu"), Context()).weights.min() >= 10


def colours():
    rows = [
        (c, float(x), x + 50.0 * (c != "red")) for c in ("red", "tan", "blue") for x in range(9)
    ]
    return table(rows + rows[:9], ["colour", "x", "y"])


def test_tests_on_a_nominal_attribute_name_its_values():
    data = colours()
    rules = M5(linear=False, smoothing=0, min_leaf=18).fit(data, Context()).rules(data.attributes)
    assert list(map(str, rules.rules)) == [
        "colour = red -> 4 (18 rows)",
        "colour in {tan, blue} -> 54 (18 rows)",
    ]


def test_an_unknown_value_counts_as_the_commonest():
    model = mlcli.train(colours(), "m5")
    new = table([(c, 3.0, 0.0) for c in ("red", "pink", None)], ["colour", "x", "y"])
    assert model.predict(new) == pytest.approx([3, 3, 3], abs=1e-5)


def test_too_many_columns_are_refused():
    with pytest.raises(mlcli.DataError, match="2,001 columns"):
        mlcli.train(table([(f"id{i}", float(i)) for i in range(2002)]), "m5")


def test_weka_refuses_row_weights():
    with pytest.raises(mlcli.DataError, match="row weights"):
        mlcli.train(colours().reweighted(np.full(36, 2.0)), "m5:compat=weka")


@pytest.mark.parametrize(
    "damage",
    [
        lambda m: replace(m, premises=replace(m.premises, attribute=m.premises.attribute + 6)),
        lambda m: replace(m, premises=replace(m.premises, sign=m.premises.sign + 1)),
        lambda m: replace(m, weights=m.weights[1:]),
        lambda m: replace(m, errors=m.errors * np.nan),
        lambda m: replace(m, equations=replace(m.equations, intercepts=np.zeros(99))),
    ],
)
def test_a_damaged_model_is_refused(damage):
    data = mlcli.read("@cpu")
    model = M5().fit(data, Context())
    model.check(data.attributes)
    with pytest.raises(mlcli.DataError):
        damage(model).check(data.attributes)
