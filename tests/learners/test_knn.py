import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from tables import numeric_table, table

import mlcli
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.learner import Context
from mlcli.learners.catalogue import LEARNERS


def by_brute_force(train, test, k, metric, votes):
    """The definition, one pair of rows at a time."""
    low, high = np.fmin.reduce(train.features, 1), np.fmax.reduce(train.features, 1)
    gaps = []
    for j, attribute in enumerate(train.feature_attributes):
        ours, theirs = test.features[j][:, None], train.features[j][None, :]
        if attribute.is_nominal:
            gaps.append((ours != theirs) * 1.0)
            continue
        span = high[j] - low[j] if high[j] > low[j] else np.inf
        ours, theirs = ((side - np.nan_to_num(low[j])) / span for side in (ours, theirs))
        known = np.fmax(ours, theirs)
        far = np.nan_to_num(np.maximum(known, 1 - known), nan=1)
        gaps.append(np.where(np.isnan(ours - theirs), far, abs(ours - theirs)))
    if metric == "euclidean":
        compared = sum(gap * gap for gap in gaps)
    else:
        compared = sum(gaps) if metric == "manhattan" else np.max(gaps, axis=0)
    near = compared <= np.sort(compared, axis=1)[:, [min(k, len(train)) - 1]]
    distance = (np.sqrt(compared) if metric == "euclidean" else compared) / math.sqrt(len(gaps))
    strength = {
        "equal": 1,
        "inverse": 1 / (distance + 0.001),
        "similarity": np.maximum(1 - distance, 1e-12),
    }[votes]
    labels = np.eye(len(train.class_attribute.values))[train.target.astype(int)]
    totals = (near * strength * train.weights) @ labels + 1 / len(train)
    return totals / totals.sum(axis=1, keepdims=True)


def mixed(rows, numeric, nominal, missing, levels, seed):
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(numeric, rows))
    cells = np.vstack([np.round(numbers * levels) / 10, random.integers(0, 4, (nominal, rows))])
    cells[random.random(cells.shape) < missing] = np.nan
    attributes = [Attribute(f"x{j}") for j in range(numeric)]
    attributes += [Attribute(f"n{j}", "nominal", tuple("pqrs")) for j in range(nominal)]
    attributes.append(Attribute("y", "nominal", tuple("abc")))
    weights = random.choice([1.0, 2.5], rows)
    return Dataset(attributes, np.vstack([cells, random.integers(0, 3, rows)]), weights)


@given(
    rows=st.sampled_from([3, 40, 200, 1300]),
    shape=st.sampled_from([(1, 0), (3, 0), (0, 5), (2, 3), (30, 0)]),
    missing=st.sampled_from([0, 0, 0.1, 0.6]),
    levels=st.sampled_from([1, 3, 1000]),
    k=st.sampled_from([1, 2, 5, 50]),
    metric=st.sampled_from(["euclidean", "manhattan", "chebyshev"]),
    votes=st.sampled_from(["equal", "inverse", "similarity"]),
    seed=st.integers(0, 99),
)
def test_exact_with_ties(rows, shape, missing, levels, k, metric, votes, seed):
    train = mixed(rows, *shape, missing, levels, seed)
    test = mixed(30, *shape, missing or 0.02, 2 * levels, seed + 100)
    model = mlcli.train(train, f"knn:k={k},metric={metric},votes={votes}")
    expected = by_brute_force(train, test, k, metric, votes)
    np.testing.assert_allclose(model.probabilities(test), expected, rtol=1e-9)


@pytest.mark.parametrize("levels", [1, 1000])
def test_exact_when_matrix_products_do_the_filtering(levels):
    train, test = mixed(4000, 40, 0, 0, levels, 0), mixed(300, 40, 0, 0.01, levels, 1)
    model = mlcli.train(train, "knn:k=3")
    expected = by_brute_force(train, test, 3, "euclidean", "equal")
    np.testing.assert_allclose(model.probabilities(test), expected, rtol=1e-9)
    assert model.predictor._finder._index._products[3] is not None


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "cosine"])
@pytest.mark.parametrize("unit", [1, 1e-40, 1e40])
def test_agrees_with_scikit_learn(metric, unit):
    random = np.random.default_rng(0)
    features, labels = random.normal(size=(700, 5)), random.integers(0, 2, 700)
    spec = f"knn:k=5,scale=none,metric={metric}"
    for classes, peer in (2, KNeighborsClassifier), (None, KNeighborsRegressor):
        data = numeric_table(features * unit, labels, classes)
        ours = mlcli.train(data.take(np.arange(600)), spec).predictions(data).predicted
        theirs = peer(5, metric=metric).fit(features[:600], labels[:600]).predict(features)
        np.testing.assert_allclose(ours, theirs)


def test_all_neighbours_are_the_majority_baseline():
    for name in "@diabetes", "@cpu":
        data = mlcli.read(name)
        ours, baseline = (mlcli.crossval(data, spec) for spec in ("knn:k=all", "majority"))
        np.testing.assert_allclose(ours.predictions.predicted, baseline.predictions.predicted)


def test_only_weka_lets_a_test_row_change_the_next():
    train = table([(0.0, 0.0, "a"), (1.0, 1.0, "b")])
    test = table([(10.0, 0.0, "a"), (0.9, 0.3, "b")])
    assert mlcli.train(train, "knn").predict(test)[1] == "b"
    assert mlcli.train(train, "knn:compat=weka").predict(test)[1] == "a"


@pytest.mark.parametrize(
    "spec",
    ["knn:k=3", "knn:votes=inverse,k=4", "knn:compat=weka", "knn:metric=cosine", "knn:k=99"],
)
@pytest.mark.parametrize("regression", [False, True])
def test_one_pass_leave_one_out_equals_refitting(spec, regression):
    data = mixed(60, 2, 1, 0.1, 3, seed=4)
    data = data.with_class("x1") if regression else data
    quick, slow = (mlcli.crossval(data, spec, folds=folds) for folds in ("loo", len(data)))
    assert quick.loss() == pytest.approx(slow.loss())
    assert quick.baseline_loss() == pytest.approx(slow.baseline_loss())


def words_with_one_long():
    texts = ("walk", "talk", "tall", "incomprehensibilities", "wall", "ball", "bull")
    attributes = [Attribute("word", "string", texts), Attribute("y", "nominal", ("a", "b"))]
    return Dataset(attributes, np.array([range(7), [0, 0, 1, 1, 0, 1, 0]], float))


@pytest.mark.parametrize(
    ("spec", "data"),
    [
        ("knn:k=3,feature_weights=info_gain", mixed(40, 0, 5, 0, 3, seed=4)),
        ("knn:k=9,choose_k=absolute", mixed(40, 0, 5, 0, 3, seed=4)),
        ("knn:k=3,metric=edit,votes=similarity", words_with_one_long()),
    ],
)
def test_leave_one_out_learns_nothing_from_the_row_left_out(spec, data):
    rows = np.arange(len(data), dtype=np.int32)
    models = (mlcli.train(data.take(np.delete(rows, row)), spec) for row in rows)
    refitted = [model.probabilities(data)[row] for row, model in enumerate(models)]
    quick = mlcli.crossval(data, spec, folds="loo")
    np.testing.assert_allclose(
        quick.predictions.probabilities, np.array(refitted)[quick.tested_rows]
    )


def test_a_row_counter_stays_if_the_weights_file_weighs_it(tmp_path):
    (tmp_path / "rows.csv").write_text(
        "id,x,y\n" + "".join(f"{i},{i * 7 % 5},{'ab'[i > 20]}\n" for i in range(1, 41))
    )
    (tmp_path / "weights.csv").write_text("attribute,weight\nid,1\nx,0.001\n")
    model = mlcli.train(tmp_path / "rows.csv", f"knn:feature_weights={tmp_path / 'weights.csv'}")
    assert [each.name for each in model.attributes] == ["id", "x", "y"]


def test_scale_cannot_be_varied_under_edit_distance(cli):
    result = cli("tune", "@vote", "-l", "knn:metric=edit", "--vary", "scale=range,none")
    assert "would change nothing" in result.err


def test_edit_distance_needs_no_features():
    def words(*rows):
        texts, labels = zip(*rows, strict=True)
        attributes = [
            Attribute("word", "string", texts),
            Attribute("y", "nominal", ("verb", "noun")),
        ]
        return Dataset(attributes, np.array([range(len(rows)), labels], float))

    model = mlcli.train(words(("walking", 0), ("singing", 0), ("nation", 1)), "knn:metric=edit")
    test = words(("station", 1), ("talking", 0))
    assert model.predict(test) == ["noun", "verb"]
    assert model.explain(test)[0] == "training row 3 'nation' (noun) at 2"


def test_edit_distance_keeps_the_text_of_unseen_labels():
    model = mlcli.train(table([("walking", "verb"), ("nation", "noun")]), "knn:metric=edit")
    assert model.predict(table([("station", "noun"), ("talking", "verb")])) == ["noun", "verb"]


def test_feature_weights_silence_noise(tmp_path):
    random = np.random.default_rng(0)
    features = random.random((300, 12))
    data = numeric_table(features, features[:, 0] > 0.5, 2)
    lines = ["attribute;weight", "x1;0,5", *(f"x{j};0" for j in range(2, 13))]
    (tmp_path / "weights.csv").write_text("\n".join(lines))
    assert mlcli.crossval(data, "knn").accuracy < 0.85
    for weights in "info_gain", "gain_ratio", tmp_path / "weights.csv":
        assert mlcli.crossval(data, f"knn:feature_weights={weights}").accuracy > 0.98
    mlcli.train(data, f"knn:feature_weights={weights}").save(tmp_path / "model")
    assert str(tmp_path).encode() not in (tmp_path / "model").read_bytes()


def test_a_ranking_serves_as_feature_weights(cli, tmp_path):
    (tmp_path / "weights.csv").write_text(cli("rank", "@vote", "--format", "csv").out)
    vote = mlcli.read("@vote")
    saved, learnt = (
        mlcli.train(vote, f"knn:feature_weights={w}") for w in ("weights.csv", "info_gain")
    )
    np.testing.assert_array_equal(saved.probabilities(vote), learnt.probabilities(vote))


def test_leave_one_out_refuses_what_ten_folds_refuse():
    with pytest.raises(mlcli.DataError, match="no attribute is a string or nominal"):
        mlcli.crossval("@iris", "knn:metric=edit", folds="loo")


@pytest.mark.parametrize("first_use", ["fit", "pickle"])
def test_a_weights_file_is_read_once_and_travels_with_the_learner(tmp_path, first_use):
    data, file = table([(0.0, 1.0, "a"), (1.0, 0.0, "b")]), tmp_path / "weights.csv"
    file.write_text("x1,3\nx2,0.5\n")
    learner = LEARNERS.parse(f"knn:feature_weights={file}")
    if first_use == "fit":
        mlcli.train(data, learner)
    else:
        learner = pickle.loads(pickle.dumps(learner))
    file.unlink()
    mlcli.train(data, learner.with_options({"k": 2})).save(tmp_path / "model")
    assert mlcli.load(tmp_path / "model").predictor.examples.feature_weights.tolist() == [3, 0.5]


def test_a_missing_weights_file_is_reported_by_the_fit_not_the_pickler(tmp_path):
    sent = pickle.dumps(LEARNERS.parse(f"knn:feature_weights={tmp_path / 'absent.csv'}"))
    with pytest.raises(mlcli.DataError, match=r"absent\.csv"):
        mlcli.train("@iris", pickle.loads(sent))


def test_similarities_with_no_positive_sum_stay_undivided_as_in_weka():
    spec = "knn:votes=similarity,scale=none,compat=weka"
    model = mlcli.train(table([(0.0, 5.0), (10.0, 7.0)]), spec)
    assert model.predict(table([(x, 0.0) for x in (0.5, 1.0, 2.0, 4.0)])) == [5, 0, -5, -15]
    model = mlcli.train(table([(0.0, "p"), (10.0, "q")]), spec)
    found = model.probabilities(table([(x, "p") for x in (1.2, 2.0, 4.0)]))
    np.testing.assert_allclose(found, [[0.375, 0.625], [-0.5, 0.5], [-2.5, 0.5]])


@pytest.mark.parametrize("spec", ["knn", "knn:compat=weka"])
@pytest.mark.parametrize("regression", [False, True])
def test_a_count_that_goes_on_to_a_larger_k_equals_a_new_one(spec, regression):
    data = mixed(80, 2, 1, 0.1, 3, seed=5)
    data = data.with_class("x1").class_last() if regression else data
    for weights in np.ones(80), np.random.default_rng(0).random(80) + 0.1:
        train, test = data.reweighted(weights), data.take(np.arange(20, dtype=np.int32))
        settings = [
            LEARNERS.parse(spec).with_options({"k": k, "votes": votes})
            for k in (1, 2, 3, 9, 4, 4, 30, 500)
            for votes in ("equal", "inverse")
        ]
        swept = settings[0].sweep(settings, train, [test], Context())
        for learner, (_, (output,)) in zip(settings, swept, strict=True):
            np.testing.assert_allclose(output, learner.fit(train, Context()).predict(test), 1e-12)
