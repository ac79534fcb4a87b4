"""The forest's importances, random cuts and bins."""

from collections import Counter

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor
from tables import numeric_table, table

from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.learner import Context
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import SparseTable
from mlcli.learners.catalogue import LEARNERS


def fit(spec, data):
    return LEARNERS.parse(spec).fit(data, Context())


def smooth(rows, seed=0, classes=0):
    random = np.random.default_rng(seed)
    features = random.normal(size=(rows, 4))
    signal = features[:, 0] + features[:, 1] ** 2 + random.normal(size=rows) / 2
    return numeric_table(features, signal > 1, 2) if classes else numeric_table(features, signal)


def squared_error(predictor, data):
    return np.mean((predictor.predict(data) - data.target) ** 2)


@pytest.mark.parametrize("labels", [("no", "yes"), ()])
def test_noise_with_many_values_is_not_important(labels):
    random = np.random.default_rng(0)
    sex, noise, code = random.integers(0, 2, 900), random.random(900), random.integers(0, 40, 900)
    attributes = [
        Attribute("noise"),
        Attribute("code", "nominal", tuple(map(str, range(40)))),
        Attribute("sex", "nominal", ("f", "m")),
        Attribute("y", "nominal" if labels else "numeric", labels),
    ]
    data = Dataset(
        attributes, np.array([noise, code, sex, sex ^ (random.random(900) < 0.25)], float)
    )
    forest = fit("forest:trees=50", data)
    assert (abs(forest.importance[:2]) < forest.importance[2] / 4).all()
    assert list(forest.describe(attributes))[2].endswith("%  sex")


def test_every_attribute_is_drawn_as_often():
    data = numeric_table(np.tile(np.arange(8.0)[:, None], 5), np.arange(8) > 3, 2)
    roots = Counter(tree.attribute[0] for tree in fit("forest:trees=1000,extra=true", data).trees)
    assert all(155 < roots[a] < 245 for a in range(5))


def test_random_cuts_are_uniform_and_every_tree_gets_all_rows():
    trees = fit("forest:trees=400,extra=true", table([(2.0, "a"), (3.0, "a"), (10.0, "b")])).trees
    assert {tree.weight[0] for tree in trees} == {3}
    cuts = np.sort([tree.cut[0] for tree in trees])
    np.testing.assert_allclose(cuts, np.linspace(2, 10, 400), atol=0.7)


def test_extra_trees_are_as_good_as_scikit_learns():
    data, test = smooth(1500), smooth(1500, seed=1)
    theirs = ExtraTreesRegressor(30, random_state=0).fit(data.features.T, data.target)
    expected = np.mean((theirs.predict(test.features.T) - test.target) ** 2)
    found = squared_error(fit("forest:trees=30,extra=true", data), test)
    assert found == pytest.approx(expected, rel=0.05)


def test_bins_cost_no_accuracy_and_every_row_can_still_be_fitted():
    data, test = smooth(10_000), smooth(4000, seed=1)
    binned, exact = (fit(f"forest:trees=6,bins={bins}", data) for bins in ("true", "false"))
    assert binned.trees[0].cut[0] != exact.trees[0].cut[0]
    assert squared_error(binned, test) == pytest.approx(squared_error(exact, test), rel=0.04)
    # No two rows share a value, so each one drawn ends in a leaf of its own.
    assert binned.size == exact.size


def test_bins_depend_on_neither_held_out_rows_nor_storage():
    cells = smooth(12_000, classes=2).cells.copy()
    cells[1, ::7] = np.nan
    changed = cells.copy()
    changed[:-1, 10_000:] /= 3
    attributes, rows = smooth(9, classes=2).attributes, np.arange(10_000, dtype=np.int32)
    expected, *others = (
        fit("forest:trees=1", Dataset(attributes, each).take(rows)).trees[0]
        for each in (cells, changed, SparseTable.of(Sparse.of_dense(cells)))
    )
    for other in others:
        np.testing.assert_array_equal(other.cut, expected.cut)


@pytest.mark.parametrize("classes", [0, 2])
def test_a_row_gets_the_same_answer_alone_as_among_many(classes):
    """Many rows walk packed nodes together, and stop at a missing value; a few do not."""
    forest, data = fit("forest:trees=3", smooth(600, classes=classes)), smooth(700, 1, classes)
    data.cells[:-1][np.random.default_rng(0).random((4, 700)) < 0.1] = np.nan
    alone = [forest.predict(data.take(np.array([row], np.int32))) for row in range(700)]
    assert np.array_equal(np.concatenate(alone), forest.predict(data))
