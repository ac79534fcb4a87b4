from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from tables import numeric_table, table

import mlcli
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, Note
from mlcli.core.learner import Context
from mlcli.core.threads import using_jobs
from mlcli.learners.catalogue import LEARNERS
from mlcli.learners.linear.perceptron_kernel import Epoch

BOTH = pytest.mark.parametrize("spec", ["logistic", "perceptron"])


def fit(data, spec, seed=1):
    model = LEARNERS.parse(spec).fit(data, Context(seed))
    model.check(data.attributes)
    return model


def noisy(rows, columns, labels):
    random = np.random.default_rng(rows)
    x = random.normal(size=(rows, columns))
    scores = x @ random.normal(size=(columns, labels)) + random.gumbel(size=(rows, labels))
    return numeric_table(x * np.arange(1, columns + 1) + 5, scores.argmax(axis=1), labels)


def reference(x, data, ridge):
    model = LogisticRegression(C=1 / (2 * ridge), solver="newton-cg", tol=1e-10)
    return model.fit(x, data.target, data.weights).predict_proba(x)


@pytest.mark.parametrize("shape", [(200, 3, 2), (300, 4, 5), (20_000, 3, 3), (100, 150, 4)])
def test_logistic_agrees_with_scikit_learn(shape):
    data = noisy(*shape)
    x = data.features.T / data.features.std(axis=1, ddof=1)
    found = fit(data, "logistic:ridge=0.5,tolerance=0").predict(data)
    assert found == pytest.approx(reference(x - x.mean(axis=0), data, 0.5), abs=1e-4)


def test_logistic_takes_weights_and_makes_nominal_values_binary():
    random = np.random.default_rng(1)
    codes = random.integers(0, 3, size=(200, 3))
    data = table([["abc"[code] for code in row] for row in codes], weights=random.random(200))
    binary = np.eye(3)[codes[:, :2]].reshape(200, 6)
    assert fit(data, "logistic").predict(data) == pytest.approx(
        reference(binary, data, 0.1), abs=1e-6
    )


# Coefficients of WEKA 3.9.6's Logistic -R 1, the intercept last.
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("@weather-numeric", [[-0.8042, 1.2047, -0.2666, -0.024, -0.0439, 0.9153, 5.5998]]),
        (
            "@iris",
            [
                [-1.6646, 2.6049, -1.2385, -2.7264, 9.7813],
                [-0.1618, -0.5934, -0.5034, -2.234, 8.872],
            ],
        ),
    ],
)
def test_logistic_gives_wekas_coefficients(name, expected):
    equations = fit(mlcli.read(name), "logistic:ridge=1,compat=weka").equations
    intercepts, slopes = equations.in_user_units()
    found = np.column_stack([slopes[:, equations.order()], intercepts])
    assert found == pytest.approx(np.array(expected), abs=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("spec", ["logistic", "logistic:ridge=0", "perceptron"])
def test_separable_rows_are_all_right(spec):
    for rows in (
        [(0, 0, "no"), (0, 1, "no"), (1, 0, "no"), (1, 1, "yes")],
        [(1, "a"), (2, "a"), (5, "b"), (6, "b"), (9, "c"), (10, "c")],
        [("u", "a"), ("v", "b"), ("w", "c"), ("u", "a"), (None, "a")],
    ):
        data = table(rows)
        assert fit(data, spec).predict(data).argmax(axis=1).tolist() == data.target.tolist()


def test_logistic_says_when_it_stops_early():
    with pytest.warns(Note, match="not converged at iterations=1;"):
        fit(noisy(200, 3, 3), "logistic:iterations=1")


@BOTH
def test_the_printed_boundary_is_where_the_prediction_changes(spec):
    data = noisy(300, 2, 2)
    model = fit(data, spec)
    words = list(model.describe(data.attributes))[-1].split(": ")[1].split()
    assert words[:2] + words[3:5] == ["x2", "=", "*", "x1"]
    slope, intercept = float(words[2]), float(words[5] + words[6])
    points = np.array([[x, slope * x + intercept + up] for x in (0, 9) for up in (0.01, -0.01)])
    expected = [0, 1, 0, 1] if words[-1] == "above)" else [1, 0, 1, 0]
    assert model.predict(numeric_table(points, np.zeros(4), 2)).argmax(axis=1).tolist() == expected


@BOTH
@pytest.mark.parametrize("labels", [2, 3])
def test_an_explanation_adds_up(spec, labels):
    data = noisy(40, 3, labels)
    for line in fit(data, spec).explain(data, data.attributes):
        total, terms = line.split(": ")[1].split(" = ")
        parts = terms.replace("- ", "+ -").split(" + ")
        found = sum(np.prod(np.array(part.split(" (")[0].split(" * "), float)) for part in parts)
        assert found == pytest.approx(float(total), abs=2e-3)


@BOTH
def test_many_blocks_give_the_same_bits_on_any_number_of_threads(spec):
    data, found = noisy(40_000, 20, 3), []
    for jobs in (1, 3):
        with using_jobs(jobs):
            found.append(fit(data, spec).equations.coefficients)
    assert np.array_equal(*found)


@BOTH
def test_too_many_coefficients_are_refused(spec):
    names = tuple(map(str, range(3000)))
    attributes = [Attribute(name, "nominal", names) for name in "xy"]
    with pytest.raises(DataError, match="the limit is 5,000,000"):
        fit(Dataset(attributes, np.tile(np.arange(3000.0), (2, 1))), spec)


@pytest.mark.parametrize("labels", [2, 4])
def test_an_epoch_follows_the_textbook_rule_and_its_average(labels):
    random = np.random.default_rng(2)
    x = random.integers(-3, 4, size=(50, 3)).astype(np.float32)
    y, steps = random.integers(0, labels, 50, np.int32), random.integers(1, 3, 50) / 1
    history = [np.zeros((4, labels))]
    for row, own, step in zip(np.column_stack([x, np.ones(50)]), y, steps, strict=True):
        history.append(history[-1].copy())
        scores = row @ history[-1]
        rival = np.where(np.arange(labels) == own, -np.inf, scores).argmax()
        if scores[own] <= scores[rival]:
            history[-1][:, [own, rival]] += np.outer(row, [step, -step])
    count = 1 if labels == 2 else labels
    weights, lags = np.zeros((2, 4, count))
    order = np.arange(50, dtype=np.int32)
    bias = np.full((50, 1), 3, np.int32)
    rows = SimpleNamespace(terms=x, moves=x, stored=None, active=bias, classes=y, steps=steps)
    Epoch(rows, weights, lags, 0).run(order[:1], order, True)
    assert np.array_equal(weights, history[-1][:, :count])
    assert weights - lags / 50 == pytest.approx(np.mean(history[1:], axis=0)[:, :count])


def test_the_perceptron_settles_on_noisy_rows_whatever_the_seed():
    data = noisy(2000, 5, 3)
    data = data.take(np.argsort(data.target))
    best = (fit(data, "logistic").predict(data).argmax(axis=1) == data.target).mean()
    models = [fit(data, "perceptron", seed) for seed in (1, 2)]
    assert not np.array_equal(*(model.equations.coefficients for model in models))
    for model in models:
        assert (model.predict(data).argmax(axis=1) == data.target).mean() > best - 0.02


@pytest.mark.parametrize(
    ("spec", "varied"), [("perceptron", "rate=0.1,1"), ("logistic:compat=weka", "tolerance=0,1")]
)
def test_varying_an_option_without_effect_is_refused(cli, spec, varied):
    assert "would change nothing" in cli("tune", "@iris", "-l", spec, "--vary", varied).err
    iris, (name, values) = mlcli.read("@iris"), varied.split("=")
    learners = (LEARNERS.parse(spec).with_options({name: each}) for each in values.split(","))
    np.testing.assert_array_equal(*(mlcli.train(iris, e).probabilities(iris) for e in learners))


def test_two_classes_are_stated_for_the_positive_one_whatever_the_order_of_rows():
    rows = [(0.0, "no"), (1.0, "yes"), (0.0, "no"), (0.0, "yes"), (1.0, "no"), (1.0, "yes")]
    models = [mlcli.train(table(each), "logistic:ridge=0") for each in (rows, rows[::-1])]
    assert models[0].labels != models[1].labels
    for model in models:
        # The odds of yes are 1 to 2 at x = 0, and 2 to 1 at x = 1.
        equation, rule, head, ratio = model.describe()
        assert equation.startswith("score = 1.38629 * ") and equation.endswith("- 0.693147")
        assert rule.startswith("yes if") and "ratios for yes" in head and ratio.split()[0] == "4"
        assert model.explain(table(rows))[1].startswith("score for yes against no: 0.693147")
        assert model.predict(table(rows))[:2] == ["no", "yes"]


def test_compat_weka_stops_where_wekas_optimiser_does():
    """Recorded from WEKA 3.9.6, on data whose optimum is flat."""
    spec = "logistic:ridge=1e-8,compat=weka"
    intercepts = mlcli.train("@iris", spec).predictor.equations.in_user_units()[0]
    assert intercepts == pytest.approx([8.1743, 42.637], abs=1e-3)
    assert mlcli.crossval("@contact-lenses", spec).accuracy == pytest.approx(16 / 24)


@pytest.mark.parametrize("spec", ["logistic", "svm:kernel=linear"])
def test_rare_columns_of_a_wide_table_do_not_drown_the_telling_one(spec):
    random = np.random.default_rng(0)
    features = (random.random((80, 300)) < 0.03) * 1.0
    features[:, 0] = np.arange(80) % 2
    data = mlcli.from_arrays(features, np.array(["a", "b"] * 40))
    assert mlcli.crossval(data, spec).correct == 80
