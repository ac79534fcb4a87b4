"""Boosting against hand-worked cases, brute force and scikit-learn."""

import itertools
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from tables import numeric_table, table

import mlcli
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import Note
from mlcli.core.learner import Context
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import SparseTable
from mlcli.core.threads import using_jobs
from mlcli.learners.boost import learner
from mlcli.learners.boost.binned import Binned
from mlcli.learners.boost.binning import Bins
from mlcli.learners.boost.learner import Boost
from mlcli.learners.boost.rounds import Plan

TEXTBOOK = Boost(
    patience=None,
    sample=None,
    features=1,
    rows_per_cut=0,
    min_leaf=0,
    ridge=0,
    smoothing=0,
    charge=0,
)
STUMP = replace(TEXTBOOK, trees=1, rate=1, leaves=2)


def fit(boost, data, **context):
    return boost.fit(data, Context(**context))


def arrays(model):
    return [array.tolist() for part in (model.bins, model.trees) for array in fields_of(part)]


def fields_of(part):
    return [getattr(part, name) for name in part.__dataclass_fields__]


def problem(rows=300, classes=0, seed=0, missing=0.1, columns=4):
    """Few enough distinct numbers for each to have its own bin."""
    random = np.random.default_rng(seed)
    features = random.integers(-15, 16, (rows, columns)) / 5
    target = features[:, 0] + features[:, 1] * features[:, 2] / 2 + random.normal(size=rows)
    if classes:
        target = np.searchsorted(np.quantile(target, np.arange(1, classes) / classes), target)
    features[random.random(features.shape) < missing] = np.nan
    return numeric_table(features, target, classes)


def with_nominal(data, values, seed=0):
    """A first column more, which says something about the class."""
    random = np.random.default_rng(seed)
    column = (random.integers(0, 3, len(data)) + np.round(data.target * 5)) % values
    attribute = Attribute("kind", "nominal", tuple(f"v{i}" for i in range(values)))
    return Dataset([attribute, *data.attributes], np.vstack([column, data.cells]))


def test_two_rounds_by_hand():
    """From the mean, 4, each round closes half of the gap to 1 and to 7."""
    data = table([(1, 0), (2, 2), (3, 6), (4, 8)])
    model = fit(replace(STUMP, trees=2, rate=0.5, min_leaf=2), data)
    assert model.predict(data) == pytest.approx([1.75, 1.75, 6.25, 6.25])
    assert model.predict(table([(2.5, 0), (2.51, 0)])) == pytest.approx([1.75, 6.25])
    assert model.training_loss == pytest.approx([1 + 1.5**2, 1 + 0.75**2])


def test_a_newton_step_by_hand():
    """Each side has G = 2 * 1/2 and H = 2 * 1/4, so with a ridge of 1/2 the log odds are 1."""
    data = table([(1, "a"), (2, "a"), (3, "b"), (4, "b")])
    found = fit(replace(STUMP, ridge=0.5), data).predict(data)[:, 0]
    assert found == pytest.approx(1 / (1 + np.exp([-1, -1, 1, 1])))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_agrees_with_scikit_learn(classes, weighted):
    data = problem(600, classes)
    weights = np.random.default_rng(1).uniform(0.2, 3, len(data)) if weighted else data.weights
    data = data.reweighted(weights / weights.mean())
    kind = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
    peer = kind(
        max_iter=8, learning_rate=0.2, max_leaf_nodes=6, min_samples_leaf=1, l2_regularization=2
    ).fit(data.features.T, data.target, data.weights)
    expected = (peer.predict_proba if classes else peer.predict)(data.features.T)
    found = fit(replace(TEXTBOOK, trees=8, rate=0.2, leaves=6, ridge=2), data).predict(data)
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_min_leaf_is_scikit_learns_for_numbers():
    data = problem(400)
    peer = HistGradientBoostingRegressor(max_iter=5, min_samples_leaf=20)
    expected = peer.fit(data.features.T, data.target).predict(data.features.T)
    found = fit(replace(TEXTBOOK, trees=5, rate=0.1, min_leaf=20), data).predict(data)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.booleans())
def test_a_stump_is_the_best_of_all_splits(seed, nominal):
    random = np.random.default_rng(seed)
    column = np.repeat(random.choice([np.nan, 0, 1, 2, 3, 4], 9), 2)
    target, weights = random.normal(size=18), random.uniform(0.5, 2, 18)
    attribute = Attribute("x", "nominal", tuple("abcde")) if nominal else Attribute("x")
    data = Dataset([attribute, Attribute("y")], np.vstack([column, target]), weights)
    if nominal:
        subsets = itertools.product([False, True], repeat=6)
        sides = [np.array(each)[np.nan_to_num(column, nan=5).astype(int)] for each in subsets]
    else:
        sides = [side for cut in range(-1, 5) for side in (column <= cut, column > cut)]

    def error(rows):
        mean = np.average(target[rows], weights=weights[rows]) if rows.any() else 0
        return (weights * (target - mean) ** 2)[rows].sum()

    found = (weights * (fit(STUMP, data).predict(data) - target) ** 2).sum()
    assert found == pytest.approx(min(error(side) + error(~side) for side in sides))


@pytest.mark.parametrize("kinds", [("a", "b", "new"), (1, 2, None), (2, 1, None)])
def test_what_training_never_saw_goes_with_the_heavier_side(kinds):
    light, heavy, odd = kinds
    data = table([(light, 0)] * 2 + [(heavy, 10)] * 5 + [(odd, 0), (None, 0)])
    model = fit(STUMP, data.take(np.arange(7)))
    assert model.predict(data) == pytest.approx([0] * 2 + [10] * 7, abs=1e-6)


def test_an_unseen_value_is_not_a_missing_one():
    data = table([(None, 0)] * 2 + [("a", 10)] * 5 + [("new", 0)])
    found = fit(STUMP, data.take(np.arange(7))).predict(data)
    assert found == pytest.approx([0] * 2 + [10] * 6, abs=1e-6)


def test_names_teach_nothing():
    data = table([(f"row {i}", i) for i in range(60)])
    assert len(fit(TEXTBOOK, data).trees) == 0


@pytest.mark.parametrize("values", [5, 40, 400])
def test_predictions_are_those_that_training_reached(values):
    data = with_nominal(problem(1500), values)
    model = fit(Boost(trees=20, rate=0.3, patience=None), data)
    assert model.bins.nominal[model.trees.column].any()
    assert model.training_loss[-1] == pytest.approx(
        np.mean((model.predict(data) - data.target) ** 2)
    )


def test_a_sample_is_right_on_average():
    """Rows are drawn unevenly, so only their new weights bring a leaf back to its mean."""
    target = np.tile([0, 0, 0, 0, 10, 20, 20, 20, 20, 30], 1000)
    data = numeric_table((target > 15)[:, None], target)
    found = fit(replace(STUMP, sample=0.3), data).predict(data)
    assert found[[0, 9]] == pytest.approx([2, 22], abs=0.3)
    assert found[0] != pytest.approx(2, abs=1e-4)


def test_bins_hold_equal_shares_beside_a_common_value():
    column = np.concatenate([np.zeros(700), np.arange(1, 301)])
    data = numeric_table(column[:, None], column)
    binned = Binned(Bins.of(data, 4), [data])
    assert np.bincount(binned.by_column[0]).tolist() == [0, 700, 100, 100, 100]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.floats(allow_infinity=False), min_size=1, max_size=40), st.integers(2, 9))
def test_any_numbers_are_binned_in_order(numbers, most):
    column = np.array(numbers)
    data = numeric_table(column[:, None], np.zeros(len(column)))
    bins = Bins.of(data, most)
    if len(bins):
        found = Binned(bins, [data]).by_column[0]
        expected = np.where(np.isnan(column), 0, 1 + np.searchsorted(bins.marks, column))
        assert found.tolist() == expected.tolist()
        assert set(found) - {0} == set(range(1, len(bins.marks) + 2)) and found.max() <= most


def test_rows_outside_the_fold_change_nothing():
    data, rows = with_nominal(problem(classes=3), 6), np.arange(200)
    cells = data.cells.copy()
    cells[0, 200:], cells[1:-1, 200:] = 0, cells[1:-1, 200:] * 7.3
    one, other = (fit(Boost(), d.take(rows)) for d in (data, Dataset(data.attributes, cells)))
    assert arrays(one) == arrays(other)


def test_validation_rows_choose_only_the_number_of_rounds():
    data, validation = problem(), problem(seed=1)
    validation = Dataset(validation.attributes, validation.cells + 0.03)
    model = fit(Boost(patience=10), data, validation=validation)
    assert len(model.held_out_loss) < Boost().trees
    assert model.rounds == model.held_out_loss.argmin() + 1
    loss = np.mean((model.predict(validation) - validation.target) ** 2)
    assert loss == pytest.approx(model.held_out_loss.min())
    assert arrays(model) == arrays(fit(Boost(trees=model.rounds, patience=None), data))


def test_validation_may_hold_a_class_that_training_lacks():
    data = problem(classes=3)
    model = fit(Boost(), data.take(np.flatnonzero(data.target != 1)), validation=data)
    found = model.predict(data)
    assert not found[:, 1].any() and (found.argmax(axis=1) == data.target).mean() > 0.55


def test_noise_stops_early():
    random = np.random.default_rng(0)
    model = fit(Boost(), numeric_table(random.normal(size=(500, 5)), random.normal(size=500)))
    curve = model.losses_by_step()
    assert curve.kept < 50 and len(curve.held_out) <= curve.kept + 50


def test_the_held_out_rows_are_learnt_in_the_end():
    """Each group has a value of its own, which a model that never saw the group cannot know."""
    data = numeric_table(np.arange(400)[:, None] // 20, np.arange(400) // 20)
    data.groups = data.target
    model = fit(Boost(rate=0.5, rows_per_cut=0, patience=200, sample=None), data)
    assert model.held_out_loss.min() > 0.1
    means = model.predict(data).reshape(20, 20).mean(axis=1)
    assert (np.diff(means) > 0.3).all()


def test_a_handful_of_rows_is_learnt_without_a_hold_out():
    data = table([(i, "low" if i < 4 else "high") for i in range(10)])
    model = fit(Boost(), data)
    assert model.rounds == 100 and model.predict(data).argmax(axis=1).tolist() == [0] * 4 + [1] * 6


def test_many_rows_are_fitted_once(monkeypatch):
    monkeypatch.setattr(learner, "MOST_HELD_OUT", 40)
    model = fit(Boost(), problem(1000))
    assert model.rounds == model.held_out_loss.argmin() + 1 > 10


def test_only_the_ratios_of_weights_matter():
    data = problem(classes=2)
    assert arrays(fit(Boost(), data)) == arrays(fit(Boost(), data.reweighted(data.weights / 2**40)))


def test_a_step_in_log_odds_is_bounded():
    """Newton's step for a class of 1 row in 100 is 100, from which no later tree could return."""
    data = table([(0, "rare")] + [(1, "usual")] * 99)
    rare, usual = fit(STUMP, data).predict(data)[0]
    assert np.log(rare / usual) == pytest.approx(np.log(1 / 99) + 2)


@pytest.mark.parametrize("patience", [None, 5])
@pytest.mark.parametrize("classes", [0, 3])
def test_a_sweep_fits_once_and_answers_as_separate_fits(classes, patience, monkeypatch):
    data, test = problem(classes=classes), problem(classes=classes, seed=1)
    settings = [Boost(trees=trees, rate=0.3, patience=patience) for trees in (30, 1, 7, 100)]
    assert len({each.sweep_key() for each in settings}) == 1
    separate = [fit(each, data) for each in settings]
    runs, boost = [], learner.boost
    monkeypatch.setattr(learner, "boost", lambda *given: runs.append(1) or boost(*given))
    swept = Boost.sweep(settings, data, [test], Context())
    for model, (size, [found]) in zip(separate, swept, strict=True):
        assert size == model.size
        np.testing.assert_array_equal(found, model.predict(test))
    assert len(runs) == (1 if patience is None else 2)


def held_sparse(data):
    nominal = [i for i, each in enumerate(data.attributes) if each.is_nominal]
    return Dataset(data.attributes, SparseTable.of(Sparse.of_dense(data.cells)).with_dense(nominal))


def mostly_zeros(seed):
    data = problem(classes=3, seed=seed, missing=0.02, columns=12)
    cells = data.cells.copy()
    cells[:-1][np.random.default_rng(seed).random(cells[:-1].shape) < 0.7] = 0
    return with_nominal(Dataset(data.attributes, cells), 20)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(Plan, "block_rows", 64)
    monkeypatch.setattr(Plan, "least_shared", 40)


@pytest.mark.parametrize("forms", list(itertools.product([False, True], repeat=2))[1:])
def test_sparse_rows_give_the_dense_model(forms, small_blocks):
    dense = mostly_zeros(0), mostly_zeros(1)
    data, other = (held_sparse(d) if form else d for d, form in zip(dense, forms, strict=True))
    rows = np.arange(280)[::-1]
    with using_jobs(1):
        expected = fit(Boost(trees=15), dense[0].take(rows), validation=dense[1])
        found = fit(Boost(trees=15), data.take(rows), validation=other)
    assert arrays(found) == arrays(expected)
    np.testing.assert_array_equal(found.held_out_loss, expected.held_out_loss)
    np.testing.assert_array_equal(found.predict(other), expected.predict(dense[1]))


def test_memory_follows_the_stored_cells():
    rows, width = 4000, 30_000
    words = np.random.default_rng(0).integers(0, 3000, (rows, 10)) + np.arange(10) * 3000
    words[::2, 0] = 0
    block = Sparse.of_cells(
        np.arange(rows).repeat(10), words.ravel(), np.ones(words.size), (rows, width + 1)
    )
    target = (words[:, 0] == 0).astype(float)
    attributes = [Attribute(f"w{i}") for i in range(width + 1)]
    data = Dataset(attributes, SparseTable.of(block).with_dense([width], target[None]))
    tracemalloc.start()
    found = fit(Boost(trees=3, rate=1, features=1), data).predict(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows * width / 3 and found == pytest.approx(target, abs=0.01)


@pytest.mark.parametrize("form", [lambda data: data, held_sparse])
def test_shared_work_gives_the_same_model(form, small_blocks):
    models = []
    for jobs in (1, 3):
        with using_jobs(jobs):
            models.append(fit(Boost(trees=5), form(mostly_zeros(0))))
    assert arrays(models[0]) == arrays(models[1])


DAMAGE = [
    ("trees", "leaf", lambda array: array + 1),
    ("trees", "column", lambda array: array + 1),
    ("trees", "column", lambda array: array - 1),
    ("trees", "cut", lambda array: array + 255),
    ("trees", "first", lambda array: array[::-1]),
    ("trees", "first", lambda array: array[[0, -1]]),
    ("trees", "subset", lambda array: array[:, :1]),
    ("trees", "value", lambda array: array[1:]),
    ("trees", "value", lambda array: array * np.nan),
    ("bins", "attributes", lambda array: array + 1),
    ("bins", "first_mark", lambda array: array + 1),
    ("bins", "nominal", lambda array: ~array),
    ("outputs", "labels", lambda array: array + 1),
    ("outputs", "start", lambda array: array[1:]),
]


@pytest.mark.parametrize(("part", "field", "change"), DAMAGE)
def test_a_damaged_model_is_refused(part, field, change):
    data = with_nominal(problem(classes=3), 20)
    data = Dataset(data.attributes, np.vstack([np.arange(300) % 20, data.cells[1:]]))
    model = fit(replace(TEXTBOOK, trees=4), data)
    model.check(data.attributes)
    whole = getattr(model, part)
    damaged = replace(model, **{part: replace(whole, **{field: change(getattr(whole, field))})})
    with pytest.raises(mlcli.DataError):
        damaged.check(data.attributes)


def test_an_explanation_by_hand():
    """From the mean of 6.5, x1 moves a row by 5 either way, and then x2 by 1 or 2."""
    data = table([(0, 0, 0.5), (0, 1, 2.5), (1, 0, 9.5), (1, 1, 13.5)])
    lines = fit(replace(STUMP, leaves=4), data).explain(data, data.attributes)
    assert lines[0] == "x1 = 0 (-5), x2 = 0 (-1)" and lines[3] == "x1 = 1 (+5), x2 = 1 (+2)"


@pytest.mark.parametrize("labels", ["ab", "abc"])
def test_an_explanation_argues_for_the_predicted_class(labels):
    data = table([(label.upper(), label) for label in labels] * 10)
    lines = fit(STUMP, data).explain(data, data.attributes)
    for label, line in zip(labels, lines, strict=False):
        assert line.startswith(f"log odds of {label}: x1 = {label.upper()} (+")


def test_very_many_classes_get_advice():
    data = numeric_table(np.arange(400)[:, None], np.arange(400) // 2, 200)
    with pytest.warns(Note, match="a tree for each of the 200 classes"):
        Boost().check(data)


def test_the_description_names_what_matters():
    data = table([(i % 7, i % 2, 10 * (i % 2)) for i in range(100)], ["noise", "signal", "y"])
    lines = list(fit(Boost(features=1), data).describe(data.attributes))
    assert lines[0].startswith("On held-out rows") and lines[2] == " 100.0%  signal"
