import math
from collections import Counter
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from tables import numeric_table, table

import mlcli
from mlcli.core.learner import Context
from mlcli.learners.catalogue import LEARNERS
from mlcli.learners.tree.grow import _normal_quantile
from mlcli.learners.tree.learner import Tree
from mlcli.model.file import model_bytes

XOR = [("0", "0", "even"), ("0", "1", "odd"), ("1", "0", "odd"), ("1", "1", "even")]


def noisy(rows, columns=4, seed=0):
    random = np.random.default_rng(seed)
    features = random.normal(size=(rows, columns)).astype(np.float32).astype(float)
    return features, features[:, 0] + features[:, 1] ** 2 + random.normal(size=rows)


def test_iris():
    iris = mlcli.read("@iris")
    model = mlcli.train(iris)
    assert (model.predictor.size, mlcli.test(model, iris).correct) == (5, 147)
    assert mlcli.crossval(iris).confusion.tolist() == [[49, 1, 0], [0, 47, 3], [0, 2, 48]]


def test_the_weather_tree_of_the_textbooks():
    assert str(mlcli.train(mlcli.read("@weather"), "id3")).splitlines() == [
        "outlook = sunny",
        "|   humidity = high: no (3 rows)",
        "|   humidity = normal: yes (2 rows)",
        "outlook = overcast: yes (4 rows)",
        "outlook = rainy",
        "|   windy = TRUE: no (2 rows)",
        "|   windy = FALSE: yes (3 rows)",
    ]


@pytest.mark.parametrize("as_numbers", [False, True])
def test_id3_learns_xor_and_c45_does_not(as_numbers):
    data = table([(float(a), float(b), y) if as_numbers else (a, b, y) for a, b, y in XOR])
    assert mlcli.train(data, "id3").predict(data) == ["even", "odd", "odd", "even"]
    assert mlcli.train(data, "tree").predictor.size == 1


@pytest.mark.parametrize(("ours", "theirs"), [("info_gain", "entropy"), ("gini", "gini")])
@pytest.mark.parametrize("weighted", [False, True])
def test_agrees_with_scikit_learn(ours, theirs, weighted):
    features, signal = noisy(3000)
    labels = np.digitize(signal, [0, 1.5])
    weights = np.random.default_rng(1).uniform(1, 3, len(labels)) if weighted else np.ones(3000)
    data = numeric_table(features, labels, 3).reweighted(weights)
    model = mlcli.train(data, f"id3:criterion={ours},max_depth=4")
    peer = DecisionTreeClassifier(criterion=theirs, max_depth=4).fit(features, labels, weights)
    np.testing.assert_allclose(model.probabilities(data), peer.predict_proba(features), atol=1e-12)


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-9, 0), (1, 1e7)])
def test_regression_agrees_with_scikit_learn_in_any_unit(scale, shift):
    features, target = noisy(2000)
    data = numeric_table(features, target * scale + shift)
    model = mlcli.train(data, "id3:max_depth=5,min_leaf=10")
    peer = DecisionTreeRegressor(max_depth=5, min_samples_leaf=10).fit(features, target)
    ours = (np.array(model.predict(data)) - shift) / scale
    np.testing.assert_allclose(ours, peer.predict(features), atol=1e-6)


def entropy(labels):
    return -sum(n / len(labels) * math.log2(n / len(labels)) for n in Counter(labels).values())


IMPURITY = {
    "info_gain": entropy,
    "gini": lambda labels: 1 - sum((n / len(labels)) ** 2 for n in Counter(labels).values()),
    "accuracy": lambda labels: 1 - max(Counter(labels).values()) / len(labels),
}
small_rows = st.lists(
    st.tuples(
        st.sampled_from([-2.5, 0.0, 1.0, 7.0]), st.sampled_from("pqr"), st.sampled_from("abc")
    ),
    min_size=2,
    max_size=30,
)


@given(small_rows, st.sampled_from(list(IMPURITY)), st.booleans())
def test_the_root_test_is_the_best_by_brute_force(rows, criterion, binary):
    def left_over(branch_of):
        groups = [[r[2] for r in rows if branch_of(r) == b] for b in set(map(branch_of, rows))]
        return sum(len(group) * IMPURITY[criterion](group) for group in groups)

    tests = [lambda row, cut=cut: row[0] <= cut for cut in (-2.5, 0, 1)]
    tests += [lambda row, v=v: row[1] == v for v in "pqr"] if binary else [lambda row: row[1]]
    model = mlcli.train(table(rows), f"id3:max_depth=1,criterion={criterion},binary={binary}")
    nodes = model.predictor.nodes
    leaves = [nodes.tally(n) for n in np.flatnonzero(nodes.attribute < 0)]
    groups = [[label for label, n in tally.items() for _ in range(round(n))] for tally in leaves]
    found = sum(len(group) * IMPURITY[criterion](group) for group in groups)
    assert found == pytest.approx(min(map(left_over, tests)))


@given(small_rows)
def test_id3_fits_every_row_that_can_be_fitted(rows):
    by_features = {}
    for *features, label in rows:
        by_features.setdefault(tuple(features), Counter())[label] += 1
    data = table(rows)
    best = sum(max(counts.values()) for counts in by_features.values())
    assert mlcli.test(mlcli.train(data, "id3"), data).correct == best


def test_a_missing_value_is_shared_by_weight():
    data = table([("p", "a")] * 6 + [("q", "b")] * 2 + [(None, "b")])
    model = mlcli.train(data, "tree:prune=none")
    assert str(model) == "x1 = p: a (6.75 rows, 0.75 wrong)\nx1 = q: b (2.25 rows)"
    np.testing.assert_allclose(model.probabilities(data)[-1], [6 / 9, 3 / 9])


def test_an_unseen_value_gets_the_answer_of_its_node():
    model = mlcli.train(table([("p", "a")] * 2 + [("q", "b")] * 3), "id3")
    np.testing.assert_allclose(model.probabilities(table([("new", "a")])), [[0.4, 0.6]])


def test_thresholds_are_training_values_unless_midpoints_are_asked_for():
    data = table([(1.0, "a"), (2.0, "a"), (10.0, "b"), (11.0, "b")])
    three = table([(3.0, "a")])
    assert mlcli.train(data, "tree").predict(three) == ["b"]
    assert mlcli.train(data, "tree:midpoint=true").predict(three) == ["a"]


def test_a_threshold_never_comes_from_a_held_out_row():
    data = table([(1.0, "a"), (2.0, "a"), (10.0, "b"), (11.0, "b"), (5.0, "a")])
    assert str(mlcli.train(data.take(np.arange(4)))).startswith("x1 <= 2:")


def test_units_matter_only_to_weka():
    data = table([(1e-6, "a"), (2e-6, "a"), (10e-6, "b"), (11e-6, "b")])
    assert mlcli.train(data, "tree").predictor.size == 2
    assert mlcli.train(data, "tree:compat=weka").predictor.size == 1


def test_pre_pruning():
    iris = mlcli.read("@iris")
    assert mlcli.train(iris, "id3:max_depth=2").predictor.nodes.depth() == 2
    assert mlcli.train(iris, "id3:min_leaf=20").predictor.nodes.weight.min() >= 20
    # The root has 1.58 bits, and the node with two species 1.
    assert mlcli.train(iris, "id3:min_entropy=1.1").predictor.size == 2
    assert str(mlcli.train(iris, "stump")) == str(mlcli.train(iris, "tree:max_depth=1"))


def test_pruning_on_validation_rows_never_raises_their_error():
    features, signal = noisy(900)
    data = numeric_table(features, signal > 1, 2)
    train, validation = data.take(np.arange(600)), data.take(np.arange(600, 900))
    full = mlcli.train(train, "id3")
    pruned = mlcli.train(train, "id3:prune=validation", validation=validation)
    assert pruned.predictor.size < full.predictor.size / 2
    assert pruned.predictor.nodes.weight[0] == 600
    assert mlcli.test(pruned, validation).correct > mlcli.test(full, validation).correct
    assert mlcli.train(train, "id3:prune=validation").predictor.nodes.weight[0] == 400


@pytest.mark.parametrize("compat", ["none", "weka"])
def test_the_hold_out_keeps_groups_together(compat):
    features, signal = noisy(90)
    data = numeric_table(features, signal > 1, 2)
    data.groups = np.arange(90.0) // 3
    growing, held_out = Tree(prune="validation", compat=compat)._hold_out(data, Context())
    assert (len(growing), len(held_out)) == (60, 30)
    assert not set(growing.groups) & set(held_out.groups)


@pytest.mark.parametrize(("weight", "label"), [(0, "a"), (1, None)])
def test_a_row_that_teaches_nothing_sets_no_threshold(weight, label):
    rows = [(1.0, "a"), (1.0, "a"), (9.0, "b"), (9.0, "b"), (4.0, label)]
    assert mlcli.train(table(rows, weights=[1, 1, 1, 1, weight])).predictor.nodes.cut[0] == 1


def test_an_option_without_effect_cannot_be_varied(cli):
    refused = cli("tune", "@iris", "-l", "id3", "--vary", "confidence=0.1,0.3")
    assert "confidence would change nothing: it is for prune=pessimistic" in refused.err
    both = "--vary", "confidence=0.1,0.3", "--vary", "prune=none,pessimistic"
    assert "pessimistic" in cli("tune", "@iris", "-l", "id3", *both).out


@pytest.mark.parametrize("spec", ["id3", "randomtree"])
def test_no_cut_parts_numbers_that_differ_by_rounding(spec):
    data = table([(0.3, "a"), (0.3, "a"), (0.1 + 0.2, "b"), (5.5, "b")])
    nodes = mlcli.train(data, spec).predictor.nodes
    assert nodes.cut[nodes.attribute >= 0].tolist() == [pytest.approx(2.9)]


@pytest.mark.parametrize("spec", ["tree", "reptree:compat=weka", "forest:trees=3"])
def test_the_class_comes_from_the_target_alone(spec):
    features, signal = noisy(200)
    numbers = numeric_table(features, signal)
    retargeted = numeric_table(features, signal > 1, 2).retargeted(numbers.class_attribute, signal)
    found, expected = (LEARNERS.parse(spec).fit(each, Context()) for each in (retargeted, numbers))
    np.testing.assert_array_equal(found.predict(retargeted), expected.predict(numbers))


def test_a_very_deep_tree():
    count = 3000
    data = numeric_table(np.arange(count)[:, None], np.arange(count) % 2, 2)
    model = mlcli.train(data, "id3")
    assert model.predictor.nodes.depth() == count - 1
    assert mlcli.test(model, data).correct == count
    assert len(model.predictor.rules(model.schema).rules) == count


def test_threads_do_not_change_a_large_tree():
    features, signal = noisy(80_000)
    data = numeric_table(features, signal > 1, 2)
    assert model_bytes(mlcli.train(data, jobs=1)) == model_bytes(mlcli.train(data, jobs=3))


def test_rules_merge_bounds():
    model = mlcli.train(mlcli.read("@iris"))
    found = model.predictor.rules(model.schema).rules
    assert [(rule.answer, rule.conditions, rule.weight) for rule in found[:3]] == [
        ("Iris-setosa", ("petalwidth <= 0.6",), 50),
        ("Iris-versicolor", ("0.6 < petalwidth <= 1.7", "petallength <= 4.9"), 48),
        ("Iris-versicolor", ("1.5 < petalwidth <= 1.7", "petallength > 4.9"), 3),
    ]
    assert sum(rule.weight for rule in found) == 150


def test_explain_gives_the_path():
    weather = mlcli.read("@weather")
    reason = mlcli.train(weather).explain(weather)[0]
    assert reason == "outlook = sunny and humidity = high -> no (3 rows)"


def test_forest_is_as_good_as_scikit_learn_and_knows_its_error():
    features, signal = noisy(6000, 8)
    labels = (signal > 1).astype(int)
    data = numeric_table(features, labels, 2)
    model = mlcli.train(data.take(np.arange(2000)), "forest")
    error = mlcli.test(model, data.take(np.arange(2000, 6000))).zero_one_loss
    peer = RandomForestClassifier(random_state=0).fit(features[:2000], labels[:2000])
    assert error == pytest.approx(1 - peer.score(features[2000:], labels[2000:]), abs=0.015)
    assert model.predictor.out_of_bag == pytest.approx(error, abs=0.03)


@given(st.floats(0.5, 1 - 1e-6))
def test_the_normal_quantile(probability):
    assert _normal_quantile(probability) == pytest.approx(
        NormalDist().inv_cdf(probability), abs=1e-13
    )
