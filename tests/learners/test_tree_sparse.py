"""Trees and forests on sparse data are those on the same data held dense."""

import tracemalloc

import numpy as np
import pytest

from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.learner import Context
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import SparseTable
from mlcli.learners.catalogue import LEARNERS


def both_forms(seed, classes, rows=400, width=70):
    """With negative, missing and nominal cells, weights, and rows that stand twice."""
    random = np.random.default_rng(seed)
    cells = random.integers(-2, 5, (width, rows)) * random.choice([1, 0.37], (width, rows))
    cells *= random.random((width, rows)) < random.random((width, 1)) ** 3
    cells[0] = random.integers(0, 3, rows)
    signal = cells[:9].sum(axis=0) + random.normal(size=rows)
    cells[random.random(cells.shape) < 0.01 * (seed % 2)] = np.nan
    cells = np.vstack([cells, np.digitize(signal, [1, 4]) if classes else signal])
    attributes = [
        Attribute("kind", "nominal", ("u", "v", "w")),
        *(Attribute(f"x{a}") for a in range(1, width)),
        Attribute("y", "nominal", ("a", "b", "c")) if classes else Attribute("y"),
    ]
    weights = random.choice([1, 1, 2.5], rows)
    stored = SparseTable.of(Sparse.of_dense(cells)).with_dense([0])
    return [Dataset(attributes, each, weights) for each in (cells, stored)]


@pytest.mark.parametrize("classes", [True, False])
@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(
    "spec",
    [
        "tree",
        "tree:binary=true,missing=branch,criterion=gini,prune=validation",
        "id3",
        "randomtree",
        "forest:trees=3",
        "forest:trees=3,features=5,extra=true",
    ],
)
def test_the_same_trees_and_answers(spec, seed, classes):
    dense, sparse = both_forms(seed, classes)
    rows = np.random.default_rng(0).integers(0, 300, 300).astype(np.int32)
    expected, found = (
        LEARNERS.parse(spec).fit(each.take(rows), Context()) for each in (dense, sparse)
    )
    trees = (getattr(each, "trees", None) or [each.nodes] for each in (expected, found))
    for one, other in zip(*trees, strict=True):
        assert len(one) > 1
        np.testing.assert_array_equal(one.attribute, other.attribute)
        np.testing.assert_array_equal(one.cut, other.cut)
    np.testing.assert_array_equal(found.predict(sparse), expected.predict(dense))
    assert "cells" not in sparse.shared_cache


@pytest.mark.parametrize("spec", ["tree", "forest:trees=3"])
def test_memory_follows_the_stored_cells(spec):
    rows, width = 500, 20_000
    columns = np.random.default_rng(0).integers(0, width // 10, (rows, 10)) * 10 + np.arange(10)
    block = Sparse.of_cells(
        np.repeat(np.arange(rows), 10), columns.ravel(), np.ones(10 * rows), (rows, width + 1)
    )
    target = Attribute("y", "nominal", ("a", "b"))
    table = SparseTable.of(block).with_dense([width], np.arange(rows)[None] % 2.0)
    data = Dataset([*(Attribute(f"x{a}") for a in range(width)), target], table)
    learner = LEARNERS.parse(spec)
    tracemalloc.start()
    learner.fit(data, Context()).predict(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * rows * width / 3
