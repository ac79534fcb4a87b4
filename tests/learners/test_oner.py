import dataclasses
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import numeric_table, table

import mlcli
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError
from mlcli.core.learner import Context
from mlcli.learners.oner import OneR


def fit(data, **options):
    model = OneR(**options).fit(data, Context())
    model.check(data.attributes)
    return model


def answers(model, data, *values):
    test = Dataset(data.attributes, np.array([values, np.zeros(len(values))]))
    return model.predict(test).argmax(axis=1).tolist()


def test_iris_gives_wekas_rule():
    data = mlcli.read("@iris")
    model = fit(data)
    assert (model.attribute, model.cuts.tolist(), model.correct) == (3, [0.8, 1.75], 144)
    assert (
        model.explain(data, data.attributes)[50]
        == f"0.8 <= {data.names[3]} < 1.75 -> Iris-versicolor"
    )


@pytest.mark.parametrize("missing", [[], [(None, "a")]])
def test_rules_and_reasons(missing):
    data = table([("u", "a"), ("v", "b"), ("v", "b"), ("v", "b"), *missing])
    model = mlcli.train(data, "oner")
    assert list(model.predictor.rules(model.schema).lines()) == [
        "if x1 = u then y = a",
        "else if x1 = v then y = b",
        *["else if x1 is missing then y = a"] * len(missing),
        "else y = b",
    ]
    assert model.explain(table([("v", "a"), ("new", "a"), (None, "a")])) == [
        "x1 = v -> b",
        "no other rule holds -> b",
        "x1 is missing -> a" if missing else "no other rule holds -> b",
    ]


@pytest.mark.parametrize(
    ("name", "correct"), [("@credit-g", 661), ("@diabetes", 549), ("@soybean", 273), ("@vote", 416)]
)
def test_cross_validation_matches_weka(name, correct):
    assert mlcli.crossval(mlcli.read(name), "oner:compat=weka").correct == correct


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 2)), min_size=1), st.integers(1, 4))
def test_buckets_agree_with_a_plain_version(rows, least):
    buckets = []
    for value, same in groupby(sorted(rows), lambda row: row[0]):
        counts = np.bincount([label for _, label in same], minlength=3)
        last = buckets[-1][1] if buckets else None
        if last is not None and (last.argmax() == counts.argmax() or last.max() < least):
            buckets[-1][0].append(value)
            last += counts
        else:
            buckets.append(([value], counts))
    data = numeric_table(np.array(rows)[:, :1], np.array(rows)[:, 1], 3)
    model = fit(data, min_bucket=least)
    for values, counts in buckets:
        assert set(answers(model, data, *values)) == {counts.argmax()}
    assert model.correct == sum(counts.max() for _, counts in buckets)
    assert np.diff(model.labels).all()


def test_unseen_and_missing_values_get_the_first_class_only_in_weka():
    data = table([("u", "rare"), ("v", "common"), ("w", "common")])
    assert answers(fit(data), data, 0, 3, np.nan) == [0, 1, 1]
    assert answers(fit(data, compat="weka"), data, 1, 3, np.nan) == [1, 0, 0]


def test_weights_count_and_missing_is_a_value():
    data = table([("u", "a"), ("u", "a"), ("u", "b"), (None, "a")], weights=[1, 1, 5, 1])
    assert list(fit(data).describe(data.attributes)) == [
        "x1 = u: b",
        "x1 is missing: a",
        "otherwise: b",
    ]


def test_a_cut_separates_neighbouring_floats():
    data = table([(1.0, "a"), (np.nextafter(1, 2), "b"), (2.0, "b")])
    assert fit(data, min_bucket=1).predict(data).tolist() == [[1, 0], [0, 1], [0, 1]]


@pytest.mark.parametrize(
    "changes", [{"attribute": 1}, {"default": 2}, {"missing": -1}, {"cuts": None}]
)
def test_check_refuses_a_rule_that_does_not_fit(changes):
    data = table([(1, "a"), (2, "b")])
    with pytest.raises(DataError):
        dataclasses.replace(fit(data), **changes).check(data.attributes)
