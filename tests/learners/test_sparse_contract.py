"""Every learner and filter gives sparse data the results of the same data held dense."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mlcli
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError
from mlcli.core.limits import cell_limit
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import SparseTable
from mlcli.evaluate.description import describe
from mlcli.filters import binarize
from mlcli.filters.catalogue import FILTERS
from mlcli.filters.ranking import rank
from mlcli.learners.catalogue import LEARNERS

pytestmark = pytest.mark.filterwarnings("ignore::mlcli.core.errors.Note")

SMALLER = {
    "forest": "forest:trees=5",
    "bag": "bag:members=5",
    "adaboost": "adaboost:members=5",
    "additive": "additive:members=5",
}
FILTER_OPTIONS = {
    "remove": ["columns=2,5"],
    "keep": ["columns=7,3,1"],
    "words": ["columns=colour"],
    "select": ["top=3"],
    "normalize": ["", "offset=-1,scale=2"],
    "discretize": ["", "method=mdl", "method=mdl,criterion=candidates"],
    "log": ["columns=1-4"],
    "balance": ["", "method=smote"],
}


def twins(task, *, words=False, labels=True, rows=90, share=0.35):
    """Counts, signed numbers with gaps, and beside them a dense number and a label."""
    random = np.random.default_rng(3)
    cells = random.integers(1, 4, (8, rows)) * (random.random((8, rows)) < share) * 1.0
    signal = cells[0] - cells[1] + random.normal(0, 0.4, rows)
    attributes = [Attribute(f"x{j}", is_word=words and j < 4) for j in range(8)]
    cells[4:] *= random.normal(size=(4, rows))
    cells[6:][random.random((2, rows)) < share / 5] = np.nan
    cells[5] = random.normal(size=rows)
    if labels:
        attributes.append(Attribute("colour", "nominal", ("red", "green", "blue")))
        cells = np.vstack([cells, random.integers(0, 3, rows)])
    if task == "classification":
        attributes.append(Attribute("y", "nominal", ("a", "b", "c")))
        signal = np.digitize(signal, [-0.6, 0.6])
    else:
        attributes.append(Attribute("y"))
    cells, weights = np.vstack([cells, signal]), random.integers(1, 3, rows) * 1.0
    table = SparseTable.of(Sparse.of_dense(cells)).with_dense([5, 8])
    return Dataset(attributes, cells, weights), Dataset(attributes, table, weights)


def fold(data):
    return data.take(np.arange(len(data) - 1, 19, -1, dtype=np.int32))


@pytest.mark.parametrize("words", [False, True], ids=["numbers", "words"])
@pytest.mark.parametrize(
    ("name", "task"), [(name, task) for name in LEARNERS.places for task in LEARNERS[name].tasks]
)
def test_a_learner_gives_the_dense_answers(name, task, words, tmp_path):
    dense, sparse = twins(task, words=words, labels=name != "rectangle")

    def output(model, data):
        return model.probabilities(data) if task == "classification" else model.predict(data)

    from_dense, from_sparse = (
        mlcli.train(fold(d), SMALLER.get(name, name)) for d in (dense, sparse)
    )
    from_sparse.save(tmp_path / "m.model")
    expected = output(from_dense, dense)
    assert_allclose(output(from_dense, sparse), expected, atol=1e-4)
    # Solvers stop within a tolerance, which rounding moves.
    assert_allclose(output(mlcli.load(tmp_path / "m.model"), sparse), expected, atol=5e-3)
    assert_allclose(output(from_sparse, dense), expected, atol=5e-3)


@pytest.mark.parametrize(
    "spec", [f"{name}:{each}" for name in FILTERS.places for each in FILTER_OPTIONS.get(name, [""])]
)
def test_a_filter_gives_the_dense_cells(spec):
    step = FILTERS.parse(spec)
    for pick in (lambda data: data, lambda data: step.training_rows(data, 1)):
        dense, sparse = (step.fit(fold(d)).apply(pick(d)) for d in twins("classification"))
        assert sparse.attributes == dense.attributes
        assert_allclose(sparse.cells, dense.cells, atol=1e-9)


@pytest.mark.parametrize("spec", ["remove:columns=2", "normalize", "impute", "select", "binarize"])
def test_a_filter_that_keeps_zeros_stays_within_the_stored_cells(spec):
    attributes = [*(Attribute(f"x{j}") for j in range(300)), Attribute("y", "nominal", ("a", "b"))]
    cells = np.vstack([np.eye(300), np.arange(300) % 2])
    data = Dataset(attributes, SparseTable.of(Sparse.of_dense(cells)))
    with cell_limit(2000):
        assert FILTERS.parse(spec).fit(data).apply(data).sparse.stored <= 600
        with pytest.raises(DataError, match=r"standardize cannot keep .* 300 x 300 cells"):
            FILTERS.parse("standardize").fit(data)


@pytest.mark.parametrize("options", ["", "every_value=true"])
def test_wide_indicators_are_sparse(options, monkeypatch):
    sizes = 400, 2, 1
    attributes = [Attribute(f"n{n}", "nominal", tuple(map(str, range(n)))) for n in sizes]
    cells = np.array([np.arange(400.0) % n for n in sizes])
    cells[:, 7] = np.nan
    data = Dataset(attributes, cells, class_index=None)
    transform = FILTERS.parse(f"binarize:{options}").fit(data)
    sparse = transform.apply(data)
    assert sparse.sparse.stored < 2000
    monkeypatch.setattr(binarize, "is_worth_sparse", lambda *_: False)
    assert_allclose(sparse.cells, transform.apply(data).cells)


@pytest.mark.parametrize("cuts", ["mdl", "best"])
@pytest.mark.parametrize("by", ["info_gain", "gain_ratio", "accuracy"])
@pytest.mark.parametrize("scale", [1, 0.7])
def test_rank_gives_the_dense_scores(by, cuts, scale):
    tables = (fold(d.reweighted(d.weights * scale)) for d in twins("classification", rows=400))
    dense, sparse = (rank(data, by, cuts, keep_tallies=True).attributes for data in tables)
    assert len(dense[0].cuts)
    for ours, theirs in zip(sparse, dense, strict=True):
        assert (ours.attribute, ours.score) == (theirs.attribute, pytest.approx(theirs.score))
        assert_allclose(ours.cuts, theirs.cuts)
        assert_allclose(ours.tally.counts, theirs.tally.counts, atol=1e-9)


def test_info_gives_the_dense_summaries():
    dense, sparse = map(describe, twins("classification", rows=3000, share=0.008))
    for ours, theirs in zip(sparse.columns, dense.columns, strict=True):
        assert (ours.missing, ours.distinct) == (theirs.missing, theirs.distinct)
        assert not ours.spread or vars(ours.spread) == pytest.approx(vars(theirs.spread))
