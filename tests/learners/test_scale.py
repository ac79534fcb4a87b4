"""Very large, very small and barely varying numbers, in what is learnt and in what is printed."""

import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import numeric_table, table

import mlcli
from mlcli.core.attribute import Attribute
from mlcli.core.digits import Numbers, cell_text
from mlcli.core.rounding import levelled, varies
from mlcli.filters.catalogue import FILTERS

THREE_TENTHS = [0.3, 0.1 + 0.2]
X = Attribute("x")


def numbers_in(text):
    found = re.findall(r"(?<![\w.])(?:- ?)?\d[\d.]*(?:e[-+]\d+)?", text)
    return [float(each.replace(" ", "")) for each in found]


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (*THREE_TENTHS, False),
        (0.999999999999999, 1, False),
        (-1e300, -1e300 * (1 - 2e-16), False),
        (0, 0, False),
        (np.nan, np.nan, False),
        (1.7e9, 1.7e9 + 0.001, True),
        (1.7e15, 1.7e15 + 1, True),
        (1e-300, 2e-300, True),
        (-1e308, 1e308, True),
    ],
)
def test_what_counts_as_variation(low, high, expected):
    assert varies(low, high) == expected


def test_levelling_looks_at_every_row_that_has_weight():
    rows = [(THREE_TENTHS[i % 2], THREE_TENTHS[i % 2], "a") for i in range(100)]
    rows[1], rows[2], rows[3] = (9.0, 0.3, "a"), (0.3, 9.0, "a"), (None, 0.3, "a")
    data = table(rows, weights=[i != 1 for i in range(100)])
    first, second = levelled(data).features
    assert np.isnan(first[3]) and set(np.delete(first, 3)) == {0.3}
    np.testing.assert_array_equal(second, data.features[1])


@pytest.mark.parametrize(
    "spec",
    [
        "normalize",
        "standardize",
        *(f"discretize:method={m}" for m in ("width", "frequency", "mdl")),
    ],
)
def test_filters_leave_last_bits_constant_except_for_weka(spec):
    data = table([(THREE_TENTHS[i % 2], "ab"[i % 2]) for i in range(40)])
    step = FILTERS.parse(spec)
    for compat, distinct in ("none", 1), ("weka", 2):
        filtered = step.with_options({"compat": compat}).fit(data).apply(data)
        if (spec, compat) != ("discretize:method=width", "weka"):
            assert len(set(filtered.column(0))) == distinct


def test_last_bits_make_no_higher_power():
    rows = [(x, 10 * x + i % 3) for i, x in enumerate([*THREE_TENTHS, 1.0, 1.0] * 5)]
    (middle,) = mlcli.train(table(rows), "linear:degree=3").predict(table([(0.65, 0.0)]))
    assert middle == pytest.approx(7.5, abs=0.2)


@pytest.mark.parametrize(
    "others", [[(4.0, "c"), (6.0, "c")], [(5.0, "c")], [(0.3, "b"), (5.0, "c")]]
)
def test_last_bits_make_no_narrow_curve_within_a_class(others):
    noisy, clean = ([(x, "a") for x in xs] + others for xs in (THREE_TENTHS, [0.3, 0.3]))
    test = table([(0.31, "a")])
    found, expected = (mlcli.train(table(r), "bayes").probabilities(test) for r in (noisy, clean))
    np.testing.assert_allclose(found, expected)


@given(
    start=st.sampled_from([0, 1, -1.7e9, 1.7e12]),
    steps=st.lists(st.integers(-500, 500), min_size=2, max_size=9, unique=True),
    unit=st.sampled_from([1, 0.125, 1e-300, 1e200]),
)
def test_numbers_side_by_side_keep_their_order(start, steps, unit):
    values = sorted((start + step) * unit for step in steps)
    shown = Numbers(X, values)
    for text in shown.cell, shown.estimate:
        assert (np.diff([float(text(value)) for value in values]) > 0).all()


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (2.4499999999999997, "2.45"),
        (1 / 3, "0.333333333333"),
        (1712345678901.5, "1712345678901.5"),
        (1 + 5e-13, "1.0000000000005"),
        (2.4499999999999997e300, "2.45e+300"),
    ],
)
def test_a_threshold_alone(cell, text):
    assert cell_text(X, cell) == text


@pytest.mark.parametrize("start", [1.7e9, 1.7e12, 1.7e15])
def test_a_tree_shows_its_leaves_and_cuts(start):
    data = table([(start + 2 * i, start + i) for i in range(4)] * 3, ["x", "y"])
    model = mlcli.train(data, "id3")
    found = model.predictor.rules(model.schema).rules
    assert [float(rule.answer) - start for rule in found] == [0, 1, 2, 3]
    assert numbers_in(found[1].conditions[0]) == [start + 1, start + 3]
    assert {start + i for i in (0, 1, 2, 3, 5)} <= set(numbers_in(str(model)))
    assert numbers_in(model.explain(data)[2])[-2] == start + 2


@pytest.mark.parametrize("spec", ["oner:min_bucket=1", "rectangle", "bayes"])
def test_classifiers_show_where_the_classes_lie(spec):
    start = 1.7e12
    data = table([(start + i, "ab"[i > 1]) for i in range(4)], ["x", "y"])
    expected = {start + 0.5, start + 2.5} if spec == "bayes" else {start + 1.5}
    assert expected <= set(numbers_in(str(mlcli.train(data, spec))))


@pytest.mark.parametrize(("x_start", "y_start"), [(1.7e9, 0), (0, 1.7e9), (0, 1.7e14), (1e7, 1e9)])
def test_a_printed_equation_gives_the_predictions(x_start, y_start):
    steps = np.arange(20.0)
    data = table(list(zip(x_start + steps, y_start + steps / 3, strict=True)), ["x", "y"])
    model = mlcli.train(data, "linear")
    slope, *intercept = numbers_in(str(model))
    printed = slope * data.features[0] + sum(intercept)
    np.testing.assert_allclose(printed, model.predict(data), rtol=0, atol=0.04)
    total, slope, x, intercept = numbers_in(model.explain(data)[7])
    assert x == x_start + 7
    np.testing.assert_allclose([total, slope * x + intercept], y_start + 7 / 3, rtol=0, atol=0.04)


def test_a_printed_boundary_separates_the_classes():
    points = np.random.default_rng(0).random((200, 2))
    data = numeric_table(points + 1.7e9, points[:, 1] > points[:, 0], 2)
    model = mlcli.train(data, "logistic")
    slope, intercept = numbers_in(str(model).splitlines()[-1])
    above = data.features[1] > slope * data.features[0] + intercept
    assert above.tolist() == [label == "c1" for label in model.predict(data)]


@pytest.mark.parametrize(("name", "spec"), [("@cpu", "linear"), ("@diabetes", "logistic")])
def test_json_has_every_digit_of_the_coefficients(cli, name, spec):
    cli("train", name, "-l", spec, "-o", "model")
    shown = json.loads(cli("show", "model", "--format", "json").out)["model"]
    (equation,) = shown.get("equations", [shown])
    data, model = mlcli.read(name), mlcli.load("model")
    assert [each["name"] for each in equation["coefficients"]] == data.names[:-1]
    sums = [each["value"] for each in equation["coefficients"]] @ data.features
    sums += equation["intercept"]
    if spec == "linear":
        np.testing.assert_allclose(sums, model.predict(data), rtol=1e-11)
    else:
        chances = model.probabilities(data)[:, model.labels.index(equation["label"])]
        np.testing.assert_allclose(1 / (1 + np.exp(-sums)), chances, rtol=1e-11)
