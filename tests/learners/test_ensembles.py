"""The ensembles, against scikit-learn and hand-worked cases."""

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier
from tables import numeric_table, table

import mlcli
from mlcli.core.attribute import Attribute
from mlcli.core.folds import folds
from mlcli.core.learner import Context
from mlcli.core.roles import grouped_by
from mlcli.learners.catalogue import LEARNERS
from mlcli.learners.pipeline import Pipeline


def numbers(rows=200, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 4)).astype(np.float32).astype(float)
    return x, x[:, 0] + x[:, 1] ** 2 + 0.5 * random.normal(size=rows)


@pytest.mark.parametrize("labels", [2, 4])
def test_adaboost_is_samme(labels):
    x, y = numbers()
    y = np.searchsorted(np.quantile(y, np.arange(1, labels) / labels), y)
    theirs = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=20).fit(x, y)
    ours = mlcli.train(numeric_table(x, y, labels), "adaboost:members=20")
    np.testing.assert_allclose(ours.predictor.votes, theirs.estimator_weights_)
    assert ours.probabilities(x).argmax(axis=1).tolist() == theirs.predict(x).tolist()


def test_adaboost_keeps_a_perfect_member_and_stops():
    model = mlcli.train(table([(x, "ab"[x > 4]) for x in range(10)]), "adaboost")
    assert len(model.predictor.members) == 1
    assert model.predict([[0], [9]]) == ["a", "b"]


def test_additive_regression_is_gradient_boosting_of_the_squared_loss():
    x, y = numbers()
    theirs = GradientBoostingRegressor(n_estimators=30, learning_rate=0.5, max_depth=1).fit(x, y)
    ours = mlcli.train(numeric_table(x, y), "additive:members=30,rate=0.5")
    np.testing.assert_allclose(ours.predict(x), theirs.predict(x), atol=1e-9)


def test_one_round_of_logitboost_by_hand():
    """At p = 1/2 the responses are ±2, so the scores are ±1 and p = e / (e + 1/e)."""
    model = mlcli.train(table([(0, "a"), (1, "b")] * 2), "additive:members=1,rate=1")
    assert model.probabilities([[0]])[0, 0] == pytest.approx(1 / (1 + np.exp(-2)))


def test_logitboost_of_lines_reaches_logistic_regression():
    x, y = numbers()
    data = numeric_table(x, y > 1, 2)
    boosted = mlcli.train(data, "additive:base=linear,members=30,rate=1,max_response=1e6")
    expected = mlcli.train(data, "logistic:ridge=0").probabilities(x)
    np.testing.assert_allclose(boosted.probabilities(x), expected, atol=1e-4)


@pytest.mark.parametrize("name", LEARNERS.places)
def test_a_class_beside_the_cells_teaches_as_one_among_them(name):
    x, y = numbers(60)
    pipeline = Pipeline.parse(name)
    labels = 0 if "regression" in pipeline.learner.tasks else 2
    if "members" in pipeline.options():
        pipeline = pipeline.with_options({"members": 3})
    whole = numeric_table(x, y > 1 if labels else y, labels)
    beside = numeric_table(x, np.arange(60) % 3, 3).retargeted(whole.class_attribute, whole.target)
    rows = np.arange(5, 60, dtype=np.int32)
    for part in (lambda data: data), (lambda data: data.take(rows)):
        found, expected = (pipeline.fit(part(d), Context()).predict(d) for d in (beside, whole))
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(("rule", "expected"), [("mean", 4), ("median", 3), ("min", 0), ("max", 9)])
def test_rules_for_numbers(rule, expected):
    """At x = 0 the nearest row says 0, the nearest two 3, and all three 9."""
    data = table([(0, 0.0), (1, 6.0), (5, 21.0)])
    model = mlcli.train(data, f"vote:of=knn+knn+majority,of.2.k=2,rule={rule}")
    assert model.predict([[0]]) == [pytest.approx(expected)]


@pytest.mark.parametrize("rule", ["mean", "median", "min", "max", "product", "majority"])
def test_rules_for_labels(rule):
    data = mlcli.read("@iris")
    said = np.array([mlcli.train(data, n).probabilities(data) for n in ("tree", "bayes", "knn")])
    if rule == "majority":
        pooled = np.eye(3)[said.argmax(axis=2)].sum(axis=0)
    else:
        pooled = getattr(np, {"product": "prod"}.get(rule, rule))(said, axis=0)
    found = mlcli.train(data, f"vote:rule={rule}").probabilities(data)
    np.testing.assert_allclose(found, pooled / pooled.sum(axis=1, keepdims=True), atol=1e-3)


def test_members_that_contradict_each_other_leave_no_row_unanswered():
    data = table([(0, 0, "a"), (1, 1, "b")] * 2)
    spec = "vote:of=id3+id3,of.1.filters=keep,of.1.columns=1,of.2.filters=keep,of.2.columns=2"
    for rule in "product", "min":
        model = mlcli.train(data, f"{spec},rule={rule}")
        assert model.probabilities([[0, 1]]).tolist() == [[0.5, 0.5]]


def test_stack_learns_from_out_of_fold_answers():
    x, y = numbers()
    data, answers = numeric_table(x, y), np.empty((len(y), 2))
    for train, test in folds(data, 5, 1):
        for column, name in enumerate(["knn", "linear"]):
            answers[test, column] = mlcli.train(data.take(train), name).predict(data.take(test))
    later = numbers(seed=1)[0]
    said = np.array([mlcli.train(data, name).predict(later) for name in ("knn", "linear")]).T
    found = mlcli.train(data, "stack:of=knn+linear").predict(later)
    np.testing.assert_allclose(found, LinearRegression().fit(answers, y).predict(said))


def twins():
    """Each row three times over, with a class that nothing predicts but its twin."""
    random = np.random.default_rng(0)
    x = np.repeat(random.normal(size=(100, 3)), 3, axis=0)
    ids, y = np.repeat(np.arange(100), 3), np.repeat(random.normal(size=100), 3)
    return numeric_table(np.column_stack([ids, x]), y)


def test_stack_keeps_groups_together():
    def trust(data):
        combiner = mlcli.train(data, "stack:of=knn").predictor.combiner
        answers = mlcli.Dataset([Attribute("1.knn"), Attribute("y")], np.array([[0, 1], [0, 0]]))
        return np.diff(combiner.predict(answers))[0]

    assert trust(twins().without([0])) > 0.9
    assert abs(trust(grouped_by(twins(), 1))) < 0.3


@pytest.mark.parametrize("spec", ["bag:base=knn", "forest"])
def test_the_out_of_bag_loss_keeps_groups_together(spec):
    assert mlcli.train(twins().without([0]), spec).predictor.out_of_bag < 0.3
    assert mlcli.train(grouped_by(twins(), 1), spec).predictor.out_of_bag > 0.9


def test_bag_is_a_forest_that_draws_every_attribute():
    x, y = numbers()
    data = numeric_table(x[:, :1], y)
    bag = mlcli.train(data, "bag:members=10,base=id3").predictor
    forest = mlcli.train(data, "forest:trees=10").predictor
    np.testing.assert_allclose(bag.predict(data), forest.predict(data))
    assert bag.out_of_bag == pytest.approx(forest.out_of_bag)


def test_neighbouring_seeds_share_no_sample():
    data = numeric_table(*numbers())
    one, two = (mlcli.train(data, "bag:base=majority", seed=seed).predictor for seed in (1, 2))
    means = [{float(each.predictor.answer) for each in bag.members} for bag in (one, two)]
    assert not means[0] & means[1]


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("vote", "tree: Iris-setosa; bayes: Iris-setosa; knn: Iris-setosa"),
        ("bag:members=9", "of 9 members, 9 answer Iris-setosa"),
    ],
)
def test_an_answer_is_explained(spec, reason):
    data = mlcli.read("@iris")
    assert mlcli.train(data, spec).explain(data)[0] == reason


def test_choose_takes_the_candidate_that_cross_validates_best():
    data, candidates = mlcli.read("@diabetes"), ["knn:k=1", "bayes", "majority"]
    errors = [mlcli.crossval(data, each, folds=5).incorrect / len(data) for each in candidates]
    model = mlcli.train(data, "choose:of=knn+bayes+majority,of.1.k=1")
    assert model.predictor.losses == pytest.approx(errors)
    assert model.predict(data) == mlcli.train(data, "bayes").predict(data)


def test_a_member_keeps_a_seed_of_its_own():
    data = mlcli.read("@diabetes")
    alone = mlcli.train(data, "randomtree:max_depth=3", seed=7).predict(data)
    held = mlcli.train(data, "vote:of=randomtree,of.1.max_depth=3,of.1.seed=7", seed=2)
    assert held.predict(data) == alone
    assert "of.1.seed=7" in held.spec()
    assert mlcli.train(data, "vote:of=randomtree,of.1.max_depth=3", seed=2).predict(data) != alone
