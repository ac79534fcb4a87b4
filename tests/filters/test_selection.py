from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import chi2_contingency
from scipy.stats.contingency import association, crosstab
from sklearn.feature_selection import f_classif, r_regression
from sklearn.metrics import normalized_mutual_info_score
from tables import numeric_table, table

from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, UsageError
from mlcli.core.limits import cell_limit
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import SparseTable
from mlcli.core.threads import using_jobs
from mlcli.filters import relief
from mlcli.filters.catalogue import FILTERS
from mlcli.filters.cfs import cfs_of
from mlcli.filters.discretize import likeliest_bins
from mlcli.io.read import read
from mlcli.io.write import save

BY = ["correlation", "relief", "cfs"]


def scores(options, data):
    return FILTERS.parse(f"select:{options}").scores(data)


def kept(options, data):
    return FILTERS.parse(f"select:{options}").fit(data).apply(data).names[:-1]


def test_correlations_are_the_textbooks():
    cpu, iris, lenses = read("@cpu"), read("@iris"), read("@contact-lenses")
    assert_allclose(scores("by=auto", cpu), abs(r_regression(cpu.features.T, cpu.target)))
    f = f_classif(iris.features.T, iris.target)[0]
    assert_allclose(scores("by=correlation", iris) ** 2, 2 * f / (2 * f + 147))
    v = [association(crosstab(column, lenses.target).count) for column in lenses.features]
    assert_allclose(scores("by=correlation", lenses)[1:], v[1:])


def test_a_name_for_each_row_does_not_outrank_a_real_predictor():
    data = table([(f"row {k}", k % 7 + k / 10, float(k)) for k in range(50)])
    assert kept("top=1", data) == ["x2"]


def test_a_strong_negative_predictor_is_ranked_first(cli):
    save(table([(k % 3 + k / 9, k % 2 - k, k + 0.5) for k in range(30)]), "d.csv")
    first = cli("rank", "d.csv", "--format", "json").json["attributes"][0]
    assert (first["name"], first["sign"]) == ("x2", -1)


def test_counted_scores_are_scipys():
    data = read("@contact-lenses")
    tables = [crosstab(column, data.target).count for column in data.features]
    expected = [chi2_contingency(each, correction=False).statistic for each in tables]
    assert_allclose(scores("by=chi_squared", data), expected)
    expected = [normalized_mutual_info_score(x, data.target) for x in data.features.astype(int)]
    assert_allclose(scores("by=uncertainty", data), expected)


def test_the_merit_is_halls():
    data = read("@vote")
    data = FILTERS.parse("impute").fit(data).apply(data).select([0, 2, 3, 4, 8, 16])
    cells, cfs = data.cells.astype(int), cfs_of(data)
    r = np.array([[normalized_mutual_info_score(a, b) for b in cells] for a in cells])

    def merit(subset):
        listed = list(subset)
        return r[listed, -1].sum() / np.sqrt(r[np.ix_(listed, listed)].sum()) if listed else 0

    for subset in map(frozenset, [*combinations(range(5), 3), (2,), ()]):
        assert cfs.of(subset) == pytest.approx(merit(subset))
        expected = [merit(subset ^ {k}) for k in range(5)]
        assert cfs.of_neighbours(subset, range(5)) == pytest.approx(expected)


def test_cfs_keeps_independent_attributes_and_drops_copies():
    data = table([(a, a, b, a + b) for a, b in product("pq", repeat=2)] * 5)
    assert kept("by=cfs", data) == ["x1", "x3"]
    assert kept("by=cfs,compat=weka", data) == ["x1"]


@pytest.mark.parametrize("by", BY)
def test_units_change_nothing(by):
    data = read("@cpu")
    scaled = data.replacing(
        range(7), data.cells * 10.0 ** np.array([[9, -9, 0, 200, -200, 1, -8]]).T
    )
    assert kept(f"by={by},top=3", scaled) == kept(f"by={by},top=3", data)


@pytest.mark.parametrize("labels", [2, None])
def test_relief_finds_attributes_that_matter_only_together(labels):
    x = np.random.default_rng(0).random((300, 6))
    data = numeric_table(x, (x[:, 1] > 0.5) ^ (x[:, 4] > 0.5), labels)
    assert kept("by=relief,top=2", data) == ["x2", "x5"]


def test_relief_by_hand():
    # Hits differ by 0.1 and 0.2, twice each, and the nearest misses by 0.8, 0.7, 0.7 and 0.9.
    data = table([(0, "a"), (1, "a"), (8, "b"), (10, "b")])
    assert_allclose(scores("by=relief,neighbours=1", data), [(3.1 - 0.6) / 4])


def test_relief_visits_a_bounded_sample_with_the_same_result_on_any_threads(monkeypatch):
    x = np.random.default_rng(0).random((1500, 2))
    data, visits, distances = numeric_table(x, x[:, 0] > 0.5, 2), [], relief.Differences.distances
    with using_jobs(3):
        threaded = scores("by=relief", data)
    monkeypatch.setattr(
        relief.Differences,
        "distances",
        lambda own, rows: visits.extend(rows) or distances(own, rows),
    )
    with using_jobs(1):
        assert (scores("by=relief", data) == threaded).all()
    assert len(set(visits)) == len(visits) == 1000


@pytest.mark.parametrize("labels", [3, None])
@pytest.mark.parametrize("by", BY)
def test_sparse_data_gets_the_dense_scores_within_its_stored_cells(by, labels):
    random = np.random.default_rng(1)
    x = random.integers(-1, 4, (240, 300)) * (random.random((240, 300)) < 0.05) * 1.0
    x[:, :3] = random.integers(0, 3, (240, 3))
    y = np.digitize(x[:, :3].sum(axis=1), [2.5, 3.5])
    x[::9, 1] = np.nan
    dense = numeric_table(x, y, labels).reweighted(random.integers(1, 3, 240) * 1.0)
    sparse = Dataset(dense.attributes, SparseTable.of(Sparse.of_dense(dense.cells)), dense.weights)
    dense, sparse = (each.take(np.arange(200, 10, -1, dtype=np.int32)) for each in (dense, sparse))

    def figures(data):
        if by != "cfs":
            return scores(f"by={by}", data)
        return list(FILTERS.parse("select:by=cfs").stepwise(cfs_of(data), data, 4).items())

    expected = figures(dense)
    with cell_limit(10_000):
        assert_allclose(figures(sparse), expected, atol=1e-7)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("compat", ["none", "weka"])
@pytest.mark.parametrize("by", BY)
@pytest.mark.parametrize(
    "rows",
    [
        [(1, "k", "a")],
        [(None, "k", 2), (None, None, 2), (None, "k", None)],
        [(-1.7e308, None, "a"), (1.7e308, "k", "b"), (1.6e308, "j", "b")],
        [(-1.7e308, None, 1), (1.7e308, "k", 2), (1.6e308, "j", 4)],
    ],
)
def test_odd_tables_are_taken(rows, by, compat):
    assert set(kept(f"by={by},compat={compat}", table(rows))) <= {"x1", "x2"}


def test_top_threshold_and_order():
    data = read("@iris")
    assert kept("threshold=0.5", data) == ["sepallength", "petallength", "petalwidth"]
    assert kept("threshold=0.5,top=1", data) == ["petallength"]
    assert kept("by=cfs,top=3,order=rank", data) == ["petalwidth", "petallength", "sepallength"]


@pytest.mark.parametrize("options", ["top=0", "neighbours=3", "by=cfs,threshold=0", "local=false"])
def test_senseless_options_are_refused(options):
    with pytest.raises(UsageError):
        kept(options, read("@iris"))


def test_forged_scores_are_refused():
    data = read("@iris")
    found = FILTERS.parse("select:compat=weka,top=2").fit(data)
    forgeries = {"scores": [None, np.ones(3), found.scores * np.nan], "ranked": [found.ranked + 9]}
    for name, values in forgeries.items():
        for value in values:
            with pytest.raises(DataError, match="damaged"):
                replace(found, **{name: value}).apply(data)


@pytest.mark.parametrize("by", [*BY, "uncertainty", "chi_squared"])
def test_rank_reports_each_score(cli, by):
    run = cli("rank", "@iris", "--by", by, "--top", "2", "--format", "json")
    assert {each["name"] for each in run.json["attributes"]} == {"petallength", "petalwidth"}
    explained = cli("rank", "@weather", "--by", by, "--explain")
    assert explained.status == (2 if by in BY else 0)


@pytest.mark.parametrize("seed", range(12))
def test_the_likeliest_bins_are_those_of_a_full_search(seed):
    random = np.random.default_rng(seed)
    x = random.beta(1 + seed % 3, 1, 150).round(2 + seed % 2)
    weights = random.choice([0.4, 1, 3], 150) if seed % 4 else np.ones(150)

    def likelihood(bins):
        cuts = x.min() + np.ptp(x) / bins * np.arange(1, bins)
        sizes = np.bincount(np.searchsorted(cuts, x), weights, bins)
        return (sizes * np.log((sizes - 1) * bins)).sum() if sizes.min() >= 2 else -np.inf

    # A search of every number up to this limit would never end.
    assert likeliest_bins(x, weights, 10**9) == max(range(1, 200), key=likelihood)
