from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from tables import numeric_table, table

from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import SparseTable
from mlcli.filters import pca
from mlcli.filters.catalogue import FILTERS
from mlcli.io.read import read


def components(spec, data, test=None):
    return FILTERS.parse(spec).fit(data).apply(data if test is None else test).features.T


def mixed(rows, columns):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, columns)) * random.uniform(0.2, 9, columns)
    return (x + random.normal(size=(rows, 1)) * 3) * (random.random(x.shape) < 0.5)


def with_gaps():
    data = read("@credit-g").take(np.arange(57, dtype=np.int32))
    cells = data.cells[:4].copy()
    cells[np.random.default_rng(0).random(cells.shape) < 0.1] = np.nan
    return data.replacing(range(4), cells)


def standardized(x):
    return (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)


def held(x, sparse):
    data = numeric_table(x, np.arange(len(x)))
    cells = SparseTable.of(Sparse.of_dense(data.cells)).with_dense([1])
    return Dataset(data.attributes, cells) if sparse else data


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("shape", [(200, 8), (12, 40)])
@pytest.mark.parametrize(("option", "kept"), [("variance=0.9", 0.9), ("top=3", 3)])
def test_components_are_scikit_learns(shape, scale, sparse, option, kept):
    x = mixed(*shape)
    expected = PCA(kept, svd_solver="full").fit_transform(standardized(x) if scale else x)
    assert_allclose(components(f"pca:{option},scale={scale}", held(x, sparse)), expected, atol=1e-9)


@pytest.mark.parametrize("sparse", [False, True])
def test_a_large_table_needs_top_and_then_gets_the_same_components(monkeypatch, sparse):
    data = held(mixed(60, 30), sparse)
    expected = components("pca:top=3", data)
    monkeypatch.setattr(pca, "MOST_FOR_ALL", 20)
    assert_allclose(components("pca:top=3", data), expected, atol=1e-7)
    with pytest.raises(DataError, match="60 rows and 30 columns; give pca:top"):
        components("pca", data)


def test_weights_count_as_repeats_and_order_changes_no_sign():
    data, weights = with_gaps(), np.arange(57) % 3
    repeated = data.take(np.repeat(np.arange(57), weights)[::-1].astype(np.int32))
    ours = components("pca:top=4", data.reweighted(weights * 1.0), data)
    assert_allclose(ours, components("pca:top=4", repeated, data), atol=1e-9)


def test_gaps_are_filled_and_values_become_columns():
    data = with_gaps()
    numbers = data
    for spec in ("impute", "binarize"):
        numbers = FILTERS.parse(spec).fit(numbers).apply(numbers)
    x = numbers.features.T
    expected = PCA(4, svd_solver="full").fit_transform(standardized(x[:, x.std(axis=0) > 0]))
    assert_allclose(components("pca:top=4", data), expected, atol=1e-9)


def test_no_component_is_made_of_rounding_errors():
    data = table([(x, 2 * x, 0.1, "a") for x in (0.1, 0.2, 0.7, 1.3)])
    assert components("pca:top=3", data).shape == components("pca:variance=1", data).shape == (4, 1)


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (table([(1, "a"), (1, "b")]), "all are constant"),
        (table([(1, "a")]), "two rows"),
        (table([(1, "a"), (2, "b")], ["x", "pc1"]), "same name"),
    ],
)
def test_hopeless_tables_are_refused(data, problem):
    with pytest.raises(DataError, match=problem):
        components("pca", data)


def forgeries(found):
    coding = found.coding
    yield replace(found, vectors=found.vectors[1:])
    yield replace(found, vectors=found.vectors * np.nan)
    yield replace(found, names=())
    yield replace(found, names=("play",))
    yield replace(found, names=tuple(map(str, range(30))))
    yield replace(found, shares=found.shares[1:])
    yield replace(found, covariances=np.zeros(3))
    for name in ("sizes", "fillers", "units", "means", "factors"):
        values = getattr(coding, name)
        yield replace(found, coding=replace(coding, **{name: values[1:]}))
        yield replace(found, coding=replace(coding, **{name: values[None]}))
        wrong = values + 10**6 if name == "sizes" else values * np.nan
        yield replace(found, coding=replace(coding, **{name: wrong}))
    for columns in (found.columns + 1, found.columns - 1, found.columns * 0):
        yield replace(found, columns=columns, coding=replace(coding, columns=columns))


def test_forged_components_are_refused():
    data = read("@weather-numeric")
    for forged in forgeries(FILTERS.parse("pca").fit(data)):
        with pytest.raises(DataError, match="filter"):
            forged.apply(data)
