"""Sparse matrices and data sets against the same cells held dense."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError
from mlcli.core.limits import cell_limit
from mlcli.core.rounding import levelled
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import SparseTable

seeded = lambda test: settings(max_examples=40, deadline=None, derandomize=True)(  # noqa: E731
    given(st.integers(0, 10**6))(test)
)


def example(seed, missing=0.0):
    random = np.random.default_rng(seed)
    shape = random.integers(2, 9), random.integers(1, 12)
    cells = random.normal(size=shape) * (random.random(shape) < 0.4)
    cells[random.random(shape) < missing] = np.nan
    return random, cells, random.integers(0, shape[1], random.integers(1, 9)).astype(np.int32)


@seeded
def test_products_and_norms(seed):
    random, cells, rows = example(seed)
    matrix, x = Sparse.of_dense(cells), cells.T[rows]
    for k in ((), (3,)):
        right, left = random.normal(size=(len(cells), *k)), random.normal(size=(len(rows), *k))
        assert_allclose(matrix.times(right, rows), x @ right, atol=1e-12)
        assert_allclose(matrix.transposed_times(left, rows), x.T @ left, atol=1e-12)
    assert_allclose(matrix.squared_norms(rows), (x * x).sum(axis=1))


@seeded
def test_moments_and_extremes_count_zeros_but_not_missing_cells(seed):
    random, cells, rows = example(seed, 0.2)
    weights, groups = random.random(len(rows)), random.integers(0, 2, len(rows)).astype(np.int32)
    moments = Sparse.of_dense(cells).moments(weights, rows, groups, 2)
    for j, group in np.ndindex(len(cells), 2):
        used = (groups == group) & ~np.isnan(cells[j, rows])
        x, w = cells[j, rows][used], weights[used]
        mean = np.average(x, weights=w) if used.any() else 0
        found = moments.weights[j, group], moments.means[j, group], moments.squares[j, group]
        assert_allclose(found, (w.sum(), mean, w @ (x - mean) ** 2), atol=1e-12)
    expected = np.fmin.reduce(cells[:, rows], axis=1), np.fmax.reduce(cells[:, rows], axis=1)
    assert_array_equal(Sparse.of_dense(cells).extremes(rows), expected)


@seeded
def test_a_sparse_data_set_has_the_cells_of_a_dense_one(seed):
    random, cells, rows = example(seed, 0.1)
    attributes = [Attribute(f"x{j}") for j in range(len(cells))]
    table = SparseTable.of(Sparse.of_dense(cells)).with_dense([0])
    columns = random.permutation(len(cells))[1:].tolist()
    target = random.normal(size=len(rows))
    for change in (
        lambda data: data,
        lambda data: data.take(rows),
        lambda data: data.select(columns),
        lambda data: data.take(rows).with_class(2).class_last(),
        lambda data: data.take(rows).retargeted(Attribute("y"), target).select(columns),
        lambda data: data.take(rows).replacing([1], target[None]),
    ):
        dense, sparse = change(Dataset(attributes, cells)), change(Dataset(attributes, table))
        sparse.sparse.block.check()
        assert_array_equal(sparse.cells, dense.cells)
        assert_array_equal(sparse.stored.matrix().dense(), dense.cells)
        assert_array_equal([sparse.column(j) for j in range(len(dense.cells))], dense.cells)


def test_making_data_dense_is_refused_past_the_limit_with_advice():
    table = SparseTable.of(Sparse.of_dense(np.eye(20)))
    data = Dataset([Attribute(f"x{j}") for j in range(20)], table)
    with cell_limit(399), pytest.raises(DataError, match=r"20 x 20 cells.*select:top"):
        _ = data.shared_cells


def test_a_sparse_column_that_varies_only_by_rounding_is_levelled():
    cells = np.array([[0.3, 0.1 + 0.2, np.nan], [0, 1, 0], [1, 2, 3]])
    data = Dataset(list(map(Attribute, "abc")), SparseTable.of(Sparse.of_dense(cells)))
    assert_array_equal(levelled(data).cells, [[0.3, 0.3, np.nan], [0, 1, 0], [1, 2, 3]])


@pytest.mark.parametrize(
    ("starts", "indices"),
    [([0, 2], [1, 0]), ([0, 2], [1, 1]), ([0, 2], [0, 3]), ([0, 3], [0, 1]), ([0, 3, 2], [0, 1])],
)
def test_a_damaged_matrix_is_refused(starts, indices):
    with pytest.raises(DataError, match="damaged"):
        Sparse(np.array(starts), np.array(indices, np.int32), np.ones(2), 3).check()
