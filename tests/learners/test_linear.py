import dataclasses
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.preprocessing import PolynomialFeatures
from tables import numeric_table, table

import mlcli
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError
from mlcli.core.learner import Context
from mlcli.core.order_kernel import weka_order
from mlcli.core.threads import using_jobs
from mlcli.learners.catalogue import LEARNERS
from mlcli.learners.linear.least_squares import Linear


def fit(data, **options):
    model = Linear(**options).fit(data, Context())
    model.check(data.attributes)
    return model


def coefficients(model):
    intercepts, slopes = model.equations.in_user_units()
    return np.append(slopes[0], intercepts)


def lstsq(x, y, weights=None):
    roots = np.ones(len(y)) if weights is None else np.sqrt(weights)
    matrix = np.column_stack([x, np.ones(len(y))])
    solution = np.linalg.lstsq(matrix * roots[:, None], y * roots)[0]
    return solution, matrix @ solution


def exact_solution(x, y):
    """The normal equations, solved in fractions."""
    rows = np.array(
        [[Fraction(v) for v in (*row, 1, last)] for row, last in zip(x, y, strict=True)]
    )
    system = rows[:, :-1].T @ rows
    for i in range(len(system)):
        pivot = system[i] / system[i, i]
        system -= np.outer(system[:, i], pivot)
        system[i] = pivot
    return system[:, -1].astype(float)


def test_one_input_follows_the_closed_form():
    x, y = np.array([1.0, 2, 4, 7]), np.array([2.0, 3, 9, 11])
    slope = ((x * y).mean() - x.mean() * y.mean()) / x.var()
    found = coefficients(fit(numeric_table(x[:, None], y)))
    assert found == pytest.approx([slope, y.mean() - slope * x.mean()], rel=1e-13)


@given(st.integers(0, 10**6), st.integers(1, 40), st.integers(1, 25))
def test_weighted_fit_agrees_with_lstsq_at_any_shape(seed, rows, columns):
    random = np.random.default_rng(seed)
    x, y = random.normal(size=(rows, columns)), random.normal(size=rows)
    data = numeric_table(x, y).reweighted(random.uniform(0.1, 3, rows))
    assert fit(data).predict(data) == pytest.approx(lstsq(x, y, data.weights)[1], abs=1e-8)


@pytest.mark.parametrize("noise", [1e-1, 1e-2, 1e-3, 1e-4, 1e-6])
def test_nearly_collinear_columns_agree_with_exact_arithmetic(noise):
    random = np.random.default_rng(1)
    trend = np.arange(16.0)[:, None]
    x = (trend + noise * random.normal(size=(16, 5))) * [1, 1e4, 10, 1e-3, 1] + [0, 2e5, 0, 0, 1947]
    y = x @ [2, 1e-3, -1, 500, 30] + random.normal(size=16)
    assert coefficients(fit(numeric_table(x, y))) == pytest.approx(exact_solution(x, y), rel=1e-8)


def test_copied_and_constant_columns_are_harmless():
    random = np.random.default_rng(2)
    x, y = random.normal(size=(9000, 2)), random.normal(size=9000)
    data = numeric_table(np.column_stack([x, 1.8 * x[:, 0] + 32, np.full(9000, 0.1)]), y)
    model = fit(data)
    assert model.predict(data) == pytest.approx(lstsq(x, y)[1], abs=1e-10)
    assert np.abs(coefficients(model)).max() < 1


@pytest.mark.parametrize(("unit", "origin"), [(1e-200, 0), (1e200, 0), (1, 1.7e15)])
def test_units_do_not_matter(unit, origin):
    x, y = np.array([[0.0], [1], [2], [5], [9], [11]]), np.array([1.0, 0, 4, 3, 8, 8])
    data = numeric_table(x * unit + origin, y * unit)
    assert fit(data).predict(data) / unit == pytest.approx(lstsq(x, y)[1], rel=1e-10)


@pytest.mark.parametrize(
    "x", [np.arange(1990.0, 2020), 10.0 ** np.arange(8), np.random.default_rng(3).random(15)]
)
def test_degree_n_minus_one_interpolates_n_points(x):
    y = np.random.default_rng(4).normal(size=len(x))
    data = numeric_table(x[:, None], y)
    assert fit(data, degree=len(x) - 1).predict(data) == pytest.approx(y, abs=1e-7)


def test_polynomial_coefficients_are_in_the_users_units():
    random = np.random.default_rng(5)
    x, y = random.normal(3, 2, size=(80, 3)), random.normal(size=80)
    expanded = PolynomialFeatures(3, include_bias=False).fit_transform(x)
    found = coefficients(fit(numeric_table(x, y), degree=3))
    assert found == pytest.approx(lstsq(expanded, y)[0], abs=1e-9)


def test_equation_and_explanation():
    rows = [(x, c, 2 * x * x - 3 * (c == "b") + 1) for x in range(4) for c in "ab"]
    data = table(rows, ["x", "kind", "y"])
    model = fit(data, degree=2)
    assert list(model.describe(data.attributes)) == ["y = 0 * x + 2 * x^2 - 3 * [kind=b] + 1"]
    assert model.explain(data, data.attributes)[-1] == "16 = 2 * 9 (x^2) - 3 (kind=b) + 1"


def test_exploding_terms_are_refused():
    data = numeric_table(np.random.default_rng(6).normal(size=(5, 100)), np.arange(5))
    with pytest.raises(DataError, match="176,850 terms; the limit is 5,000"):
        fit(data, degree=3)


@pytest.mark.parametrize("rows", [5, 60])
def test_ridge_agrees_with_scikit_learn_on_standardised_columns(rows):
    random = np.random.default_rng(7)
    x, y = random.normal(size=(rows, 8)) * np.arange(1, 9), random.normal(size=rows)
    standardised = x / x.std(axis=0, ddof=1)
    data = numeric_table(x, y)
    expected = Ridge(3).fit(standardised, y).predict(standardised)
    assert fit(data, ridge=3).predict(data) == pytest.approx(expected, abs=1e-10)


def test_missing_and_unseen_values_count_as_the_average():
    data = table([(1, "a", 1), (3, "a", 3), (1, "b", 11), (3, "b", 13)])
    cells = np.array([[np.nan, 3, 3], [1, np.nan, 2], [0, 0, 0]])
    assert fit(data).predict(Dataset(data.attributes, cells)) == pytest.approx([12, 8, 8])


def test_an_attribute_with_thousands_of_values_agrees_with_the_within_estimator():
    random = np.random.default_rng(8)
    group, x = np.arange(9000) % 3000, random.normal(size=9000)
    y = 2 * x + random.normal(size=3000)[group] + random.normal(size=9000)
    attributes = [Attribute("g", "nominal", tuple(map(str, range(3000)))), *map(Attribute, "xy")]
    data = Dataset(attributes, np.array([group, x, y]))
    dx, dy = (each - (np.bincount(group, each) / 3)[group] for each in (x, y))
    expected = y - dy + dx * (dx @ dy) / (dx @ dx)
    assert fit(data).predict(data) == pytest.approx(expected, abs=1e-8)


def test_many_blocks_give_the_same_bits_on_any_number_of_threads():
    random = np.random.default_rng(9)
    x = random.normal(size=(60_000, 20))
    data = numeric_table(x, x.sum(axis=1) + random.normal(size=len(x)))
    found = []
    for jobs in (1, 3):
        with using_jobs(jobs):
            found.append(fit(data).predict(data))
    assert np.array_equal(*found)
    assert found[0] == pytest.approx(lstsq(x, data.target)[1], abs=1e-10)


@given(st.lists(st.integers(0, 5), max_size=40))
def test_weka_order_sorts(values):
    order = weka_order(np.array(values, float)).tolist()
    assert sorted(order) == list(range(len(values)))
    assert [values[i] for i in order] == sorted(values)


@pytest.mark.parametrize(
    ("part", "changes"),
    [
        ("terms", {"attributes": np.array([0, 9], np.int32)}),
        ("terms", {"attributes": np.array([0, 1], np.int32)}),
        ("terms", {"parents": np.array([-1, 1], np.int32)}),
        ("terms", {"scales": np.ones(1)}),
        ("indicators", {"values": np.array([7], np.int32)}),
        ("indicators", {"known": np.ones(1, bool)}),
    ],
)
def test_check_refuses_parts_that_do_not_fit(part, changes):
    data = table([(1, "a", 1), (2, "a", 3), (4, "b", 11), (3, "b", 13)])
    equations = fit(data, degree=2).equations
    broken = dataclasses.replace(getattr(equations, part), **changes)
    with pytest.raises(DataError):
        dataclasses.replace(equations, **{part: broken}).check(data.attributes, 1)


# Coefficients of WEKA 3.9.6's LinearRegression on the cpu data, the intercept last.
WEKA_DEFAULT = [0.049113085, 0.015180363, 0.0055616044, 0.629824, 0, 1.4598768, -56.075018]
WEKA_RIDGE_5 = [0.045141179, 0.014941237, 0.0054595436, 0.6401569, 0, 1.4411891, -53.294782]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"selection": "m5", "drop_collinear": True, "ridge": 1e-8}, WEKA_DEFAULT),
        ({"selection": "greedy", "drop_collinear": True, "ridge": 1e-8}, WEKA_DEFAULT),
        ({"selection": "m5", "ridge": 5}, WEKA_RIDGE_5),
    ],
)
def test_selection_gives_wekas_coefficients(options, expected):
    assert coefficients(fit(mlcli.read("@cpu"), **options)) == pytest.approx(expected, rel=1e-7)


def test_numbers_whose_differences_overflow_are_refused():
    with pytest.raises(DataError, match="'x1' has numbers too large"):
        fit(table([(1e308, 1), (1e308, 2), (-1e308, 3)]))


def test_collinear_columns_that_cancel_are_dropped():
    random = np.random.default_rng(10)
    common, difference = random.normal(size=(2, 50))
    data = numeric_table(np.column_stack([common, common + difference / 100]), difference)
    assert fit(data).size == 3
    assert fit(data, drop_collinear=True).size == 2


def test_ordered_coding_steps_up_through_the_values():
    data = table([("b", 5), ("b", 7), ("c", 10), ("a", 1), (None, 5.75)])
    model = fit(data, coding="ordered")
    assert list(model.describe(data.attributes)) == ["y = 5 * [x1=b,c] + 4 * [x1=c] + 1"]
    assert model.predict(data) == pytest.approx([6, 6, 10, 1, 5.75])


@pytest.mark.parametrize(
    ("spec", "flaw", "is_closed"),
    [
        *(("linear", flaw, True) for flaw in (None, "weights", "collinear", "unlabelled")),
        *(
            (f"linear:{options}", None, True)
            for options in ("degree=2", "ridge=3", "coding=ordered")
        ),
        *((f"linear:{options}", None, False) for options in ("selection=m5", "lasso=2")),
        ("linear:ridge=3,degree=2", None, False),
        ("linear:ridge=3,coding=ordered", None, False),
        ("linear:ridge=3", "weights", False),
        ("linear", "missing", False),
    ],
)
def test_leave_one_out_in_closed_form_equals_refitting(spec, flaw, is_closed):
    random = np.random.default_rng(3)
    cells = np.vstack([random.normal(size=(3, 40)), random.integers(0, 3, 40), random.random(40)])
    # One row alone has a label, and another alone makes a column vary.
    cells[3, 0], cells[2] = 3, np.arange(40) == 1
    if flaw == "collinear":
        cells[1] = 2 * cells[0]
    if flaw in ("missing", "unlabelled"):
        cells[0 if flaw == "missing" else -1, 5] = np.nan
    attributes = [
        *map(Attribute, "uvw"),
        Attribute("kind", "nominal", tuple("abcd")),
        Attribute("y"),
    ]
    data = Dataset(attributes, cells, random.random(40) + 1 if flaw == "weights" else None)
    learner, rows = LEARNERS.parse(spec), np.arange(40, dtype=np.int32)
    quick = learner.leave_one_out(data, Context())
    assert (quick is not None) == is_closed
    if is_closed:
        models = (learner.fit(data.take(np.delete(rows, row)), Context()) for row in rows)
        np.testing.assert_allclose(quick, [m.predict(data)[row] for row, m in enumerate(models)])
