"""Naive Bayes, the linear learners and k-NN on sparse data and on words."""

import re
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import MultinomialNB
from sparse_tables import LABELS, awkward, fit, held_sparse, texts

import mlcli
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import SparseTable
from mlcli.learners.sums import sparse as holding

SETTINGS = [
    *(("bayes", 3), ("bayes:compat=weka", 2), ("logistic", 2), ("logistic", 3)),
    *(("perceptron:epochs=3", 2), ("perceptron:epochs=3", 3), ("linear", 0), ("linear:ridge=1", 0)),
    *(("knn:k=3", 3), ("knn:k=4,metric=manhattan,votes=inverse", 0), ("knn:metric=chebyshev", 2)),
    *(("knn:k=3,metric=cosine,votes=inverse", 3), ("knn:k=5,scale=none", 3)),
    ("knn:k=3,feature_weights=info_gain", 3),
]


@pytest.mark.parametrize(("spec", "labels"), SETTINGS)
def test_the_sparse_path_agrees_with_the_dense_one(spec, labels, monkeypatch):
    dense = awkward(labels)
    train, test = np.arange(120, dtype=np.int32), np.arange(120, 150, dtype=np.int32)
    models = [fit(form.take(train), spec) for form in (held_sparse(dense), dense)]
    answers = [m.predict(form.take(test)) for m in models for form in (held_sparse(dense), dense)]
    for each in answers[1:]:
        np.testing.assert_allclose(each, answers[0], atol=1e-9)
    monkeypatch.setattr(holding, "FEWEST_COLUMNS", 10**9)
    expected = fit(dense.take(train), spec).predict(dense.take(test))
    np.testing.assert_allclose(answers[0], expected, atol=0.01 if spec == "logistic" else 1e-8)


@pytest.mark.parametrize("spec", ["knn:k=3", "knn:metric=cosine,k=2"])
def test_sparse_leave_one_out_equals_refitting(spec):
    data = held_sparse(awkward(rows=40))
    quick, slow = (mlcli.crossval(data, spec, folds=folds) for folds in ("loo", 40))
    np.testing.assert_allclose(
        quick.predictions.probabilities[np.argsort(quick.tested_rows)],
        slow.predictions.probabilities[np.argsort(slow.tested_rows)],
    )


@pytest.mark.parametrize("spec", ["bayes", "logistic", "perceptron", "knn", "linear"])
def test_memory_follows_the_stored_cells(spec):
    random, (rows, width) = np.random.default_rng(0), (2_000, 10_000)
    places = np.unique(random.integers(0, rows * width, 10 * rows))
    block = Sparse.of_cells(*divmod(places, width), np.ones(len(places)), (rows, width + 1))
    table = SparseTable.of(block).with_dense([width], random.integers(0, 2, (1, rows)) / 1)
    target = Attribute("y") if spec == "linear" else Attribute("y", "nominal", LABELS[:2])
    data = Dataset([*(Attribute(f"x{j}") for j in range(width)), target], table)
    tracemalloc.start()
    fit(data, spec).predict(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows * width


def test_bayes_is_multinomial_on_words():
    data, x, y = texts()
    theirs = MultinomialNB(alpha=0.5).fit(x, y).predict_proba(x)
    plain = Dataset([replace(each, is_word=False) for each in data.attributes], data.cells)
    for rows, numeric in (data, "auto"), (plain, "multinomial"):
        ours = fit(rows, f"bayes:smoothing=0.5,prior=frequency,numeric={numeric}").predict(rows)
        np.testing.assert_allclose(ours, theirs, atol=1e-12)
    np.testing.assert_allclose(
        fit(data, "bayes:numeric=normal").predict(data),
        fit(plain, "bayes").predict(plain),
        atol=1e-9,
    )


def test_the_multinomial_gives_wekas_probabilities():
    """Recorded from NaiveBayesMultinomial in WEKA 3.9.6. The class d has no rows."""
    rows = [
        "21722",
        "24101",
        "12211",
        "41300",
        "10320",
        "31300",
        "60000",
        "31210",
        "51100",
        "11102",
        "13211",
        "02122",
    ]
    attributes = [*map(Attribute, "wxyz"), Attribute("class", "nominal", tuple("abcd"))]
    data = Dataset(attributes, np.array([list(row) for row in rows]).astype(float).T)
    wekas = [[0.104138, 0.026649, 0.846189, 0.023025], [0.052387, 0.851157, 0.056744, 0.039712]]
    ours = fit(data, "bayes:numeric=multinomial,compat=weka").predict(data)
    np.testing.assert_allclose(ours[:2], wekas, atol=5e-7)


def test_the_multinomial_refuses_negative_counts():
    with pytest.raises(DataError, match=r"needs counts, but 'x.*' has negative values"):
        fit(awkward(), "bayes:numeric=multinomial")


def test_linear_learners_leave_words_unstandardised():
    data, x, y = texts()
    theirs = LogisticRegression(C=5, tol=1e-10, max_iter=9999).fit(x, y).predict_proba(x)
    ours = fit(data, "logistic:ridge=0.1,tolerance=0").predict(data)
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
    data, x, y = texts(labels=0)
    np.testing.assert_allclose(
        fit(data, "linear:ridge=3").predict(data), Ridge(3).fit(x, y).predict(x)
    )


@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize("spec", ["bayes", "logistic:ridge=1", "perceptron"])
def test_the_telling_words_are_shown_and_explain_a_row(spec, labels, tmp_path):
    data, x, _ = texts(labels)
    mlcli.train(data, spec).save(tmp_path / "model")
    model = mlcli.load(tmp_path / "model")
    for word, label in enumerate(LABELS[:labels]):
        assert re.search(rf"Most telling for {label} .*\n.* text:w{word}\n", str(model))
    row = x[:, 1].argmax()
    named = re.findall(r"\(text:w(\d+)\)", model.explain(data)[row])
    assert named[0] == "1" and x[row, list(map(int, named))].all() and len(named) > 3


@pytest.mark.parametrize("spec", ["bayes", "bayes:compat=weka"])
@pytest.mark.parametrize("data", ["@weather", "@iris", awkward(2)])
def test_bayes_explains_with_parts_that_add_up_to_its_log_odds(spec, data):
    data = mlcli.read(data) if isinstance(data, str) else data
    model = mlcli.train(data, spec)
    second, best = np.sort(model.probabilities(data))[:, -2:].T.clip(1e-200)
    for line, label, odds in zip(
        model.explain(data), model.predict(data), best / second, strict=True
    ):
        total, parts = line.split(": ", 1)[1].split(" = ")
        assert line.startswith(f"log odds of {label} against")
        assert min(float(total), 99) == pytest.approx(min(np.log(odds), 99), rel=1e-5, abs=1e-9)
        amounts = re.findall(r"([-+]? ?[\d.e+-]+) \(", parts)
        assert sum(float(each.replace(" ", "")) for each in amounts) == pytest.approx(
            float(total), abs=0.01, rel=1e-5
        )


def test_knn_leaves_words_unscaled():
    data = texts()[0]
    default, unscaled = (
        fit(data, spec).predict(data) for spec in ("knn:k=5", "knn:k=5,scale=none")
    )
    np.testing.assert_array_equal(default, unscaled)


def test_bayes_drops_words_of_a_single_text_only_from_a_large_vocabulary():
    def vocabulary(rows):
        sentences = tuple(f"this is the text that says only{row}" for row in range(rows))
        attributes = [Attribute("text", "string", sentences), Attribute("y", "nominal", LABELS)]
        data = Dataset(attributes, np.array([np.arange(rows), np.arange(rows) % 3], float))
        return len(mlcli.train(data, "bayes", filters=["words"]).schema) - 1

    assert (vocabulary(30), vocabulary(1200)) == (36, 6)
