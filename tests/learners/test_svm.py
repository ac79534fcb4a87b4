"""The support vector machine against scikit-learn's, and its own guards."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_classification, make_friedman1
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, SVR
from tables import numeric_table, table

import mlcli
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import Note
from mlcli.core.learner import Context
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import SparseTable
from mlcli.learners.catalogue import LEARNERS
from mlcli.learners.svm import gram, learner, smo
from mlcli.learners.svm.calibration import HeldOut
from mlcli.learners.svm.dual import Dual
from mlcli.model.file import model_bytes

KERNELS = {
    "rbf": {"gamma": 0.2},
    "linear": {},
    "poly": {"gamma": 0.2, "degree": 2, "coef0": 1},
}


def fit(options, data):
    return LEARNERS.parse(f"svm:{options}").fit(data, Context())


def outputs(svm, data):
    return svm.each_output(data, len(svm.machines), np.transpose)


def standard(numbers):
    return (numbers - numbers.mean(axis=0)) / numbers.std(axis=0, ddof=1)


def blobs(rows, classes=2, seed=0):
    x, y = make_classification(rows, 6, n_informative=4, n_classes=classes, random_state=seed)
    return standard(x), y


def our_dual(svm, targets, points, kernel, epsilon=0):
    """The dual objective, from the saved support vectors and scikit-learn's kernel."""
    vectors, betas = svm.machines.vectors.dense().T, svm.machines.coefficients.values
    rows = np.linalg.norm(vectors[:, None] - points, axis=2).argmin(axis=1)
    return dual(betas, targets[rows], vectors, kernel, epsilon)


def dual(betas, targets, vectors, kernel, epsilon=0):
    values = pairwise_kernels(vectors, metric=kernel, **KERNELS[kernel])
    return betas @ targets - epsilon * np.abs(betas).sum() - betas @ values @ betas / 2


# Few rows are one working set. Many need several, or coordinate descent if the kernel is linear.
@pytest.mark.parametrize("rows", [150, 1100])
@pytest.mark.parametrize("kernel", KERNELS)
def test_two_classes_match_svc(kernel, rows):
    x, y = blobs(rows)
    data = numeric_table(x, y, 2)
    svm = fit(f"kernel={kernel},gamma=0.2,degree=2,c=2,tolerance=0.001", data)
    peer = SVC(kernel=kernel, C=2, tol=1e-6, **KERNELS[kernel]).fit(x, y)
    np.testing.assert_allclose(-outputs(svm, data)[:, 0], peer.decision_function(x), atol=0.02)
    assert (svm.predict(data).argmax(axis=1) != peer.predict(x)).sum() <= 1
    if kernel != "linear":
        best = dual(peer.dual_coef_[0], 2 * y[peer.support_] - 1, peer.support_vectors_, kernel)
        assert our_dual(svm, 1 - 2 * y, x, kernel) == pytest.approx(best, rel=1e-5)
    assert svm.machines.support == pytest.approx(len(peer.support_), abs=3)


@pytest.mark.parametrize("rows", [150, 1100])
@pytest.mark.parametrize("kernel", KERNELS)
def test_numbers_match_svr(kernel, rows):
    x, y = make_friedman1(rows, 6, noise=1, random_state=0)
    x, scaled = standard(x), (y - y.mean()) / y.std()
    data = numeric_table(x, y)
    svm = fit(f"kernel={kernel},gamma=0.2,degree=2,epsilon=0.2,tolerance=1e-4", data)
    peer = SVR(kernel=kernel, epsilon=0.2, tol=1e-6, **KERNELS[kernel]).fit(x, scaled)
    np.testing.assert_allclose((svm.predict(data) - y.mean()) / y.std(), peer.predict(x), atol=0.01)
    if kernel != "linear":
        best = dual(peer.dual_coef_[0], scaled[peer.support_], peer.support_vectors_, kernel, 0.2)
        assert our_dual(svm, scaled, x, kernel, 0.2) == pytest.approx(best, rel=1e-5)


def test_weighted_pairs_of_classes_match_svc():
    x, y = blobs(200, classes=4)
    weights = np.random.default_rng(0).uniform(0.5, 3, len(y))
    data = numeric_table(x, y, 4).reweighted(weights)
    svm = fit("gamma=0.2,scale=none,calibrate=false", data)
    peer = SVC(gamma=0.2, tol=1e-7, decision_function_shape="ovo").fit(x, y, weights)
    np.testing.assert_allclose(outputs(svm, data), peer.decision_function(x), atol=1e-4)
    np.testing.assert_array_equal(svm.predict(data).argmax(axis=1), peer.predict(x))


def test_the_widest_margin_by_hand():
    data = table([(0, "a"), (1, "a"), (5, "b"), (9, "b")], ["x", "y"])
    model = mlcli.train(data, "svm:kernel=linear,c=1000")
    assert "2 support vectors of 4 rows" in model.summary()
    assert "output(a against b) = -0.5 * x + 1.5" in str(model)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([None, 0.0, 0.3]), st.sampled_from([0.01, 1, 50]))
def test_the_solution_is_feasible_and_closes_the_duality_gap(seed, epsilon, c):
    random = np.random.default_rng(seed)
    points = random.integers(-2, 3, (20, 2)).astype(float)
    targets = random.normal(size=20) if epsilon is not None else np.resize([1.0, -1, -1], 20)
    caps, values = c * random.uniform(0.5, 2, 20), points @ points.T
    solver = smo.Smo(Dual(targets, caps, epsilon), values)
    assert solver.solve(1e-9)
    betas = solver.betas
    assert abs(betas.sum()) < 1e-8 and (np.abs(betas) <= caps).all()
    errors = values @ betas + solver.intercept - targets
    losses = np.maximum(-targets * errors if epsilon is None else np.abs(errors) - epsilon, 0)
    length = betas @ values @ betas
    lower = betas @ targets - (epsilon or 0) * np.abs(betas).sum() - length / 2
    assert length / 2 + caps @ losses == pytest.approx(lower, abs=1e-5)


@pytest.mark.parametrize("classes", [2, 4])
def test_probabilities_are_as_good_as_from_five_refits(classes):
    from sklearn.calibration import CalibratedClassifierCV

    x, y = blobs(1600, classes)
    svm = fit("c=10", numeric_table(x[:600], y[:600], classes))
    found = svm.predict(numeric_table(x[600:], y[600:], classes))
    peer = CalibratedClassifierCV(SVC(C=10), ensemble=False).fit(x[:600], y[:600])
    assert log_loss(y[600:], found) < 1.05 * log_loss(y[600:], peer.predict_proba(x[600:]))


def test_a_machine_that_learns_noise_by_heart_is_not_confident():
    random = np.random.default_rng(0)
    data = numeric_table(random.normal(size=(300, 40)), random.integers(0, 2, 300), 2)
    svm = fit("c=100", data)
    assert (svm.predict(data).argmax(axis=1) == data.target).all()
    assert svm.predict(data).max() < 0.65


def test_each_row_is_held_out_once_when_they_are_few():
    shares = HeldOut.of(np.arange(30, dtype=np.int32) % 3, np.resize([1.0, 7, 0.2], 30)).shares
    np.testing.assert_allclose(shares.sum(axis=0), 1)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_many_rows_give_the_same_bytes_on_any_threads(kernel, monkeypatch):
    monkeypatch.setattr(gram, "_CELLS_PER_THREAD", 2**15)
    data = numeric_table(*blobs(1300), 2)
    one, two = (model_bytes(mlcli.train(data, f"svm:kernel={kernel}", jobs=n)) for n in (1, 3))
    assert one == two


def test_a_small_cache_bounds_memory_and_changes_no_answer(monkeypatch):
    data = numeric_table(*blobs(2500), 2)
    expected = outputs(fit("c=1", data), data)
    monkeypatch.setattr(gram, "_CACHE_BYTES", 2**19)
    tracemalloc.start()
    svm = fit("c=1", data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * len(data) ** 2 / 5
    np.testing.assert_allclose(outputs(svm, data), expected, atol=0.01)


def texts(rows, classes, is_word=True, words=600):
    """Each class favours some words. Also a number and a label; held dense, and sparse."""
    random = np.random.default_rng(1)
    y = random.integers(0, classes or 3, rows)
    counts = random.poisson(0.01 + 0.3 * (np.arange(words)[:, None] // 8 == y)) / 3
    cells = np.vstack([counts, random.normal(size=rows), random.integers(0, 3, rows), y])
    attributes = [Attribute(f"t:w{j}", is_word=is_word) for j in range(words)]
    attributes += [Attribute("size"), Attribute("kind", "nominal", ("p", "q", "r"))]
    attributes.append(Attribute("y", "nominal" if classes else "numeric", tuple("abcd"[:classes])))
    stored = SparseTable.of(Sparse.of_dense(cells)).with_dense([words + 1])
    return Dataset(attributes, cells), Dataset(attributes, stored)


@pytest.mark.parametrize(("rows", "classes"), [(90, 3), (90, 0), (1050, 2)])
@pytest.mark.parametrize("kernel", KERNELS)
def test_sparse_rows_give_what_dense_ones_do(kernel, rows, classes):
    dense, sparse = texts(rows, classes, is_word=rows < 100)
    expected = fit(f"kernel={kernel}", dense).predict(dense)
    svm = fit(f"kernel={kernel}", sparse)
    for asked in sparse, dense:
        np.testing.assert_array_equal(svm.predict(asked), expected)


@pytest.mark.parametrize("kernel", KERNELS)
def test_words_are_not_standardised(kernel):
    data = texts(1050, 2)[1].without([600, 601])
    x, y = data.features.T, data.target
    svm = fit(f"kernel={kernel},gamma=0.2,degree=2,tolerance=0.001", data)
    peer = SVC(kernel=kernel, tol=1e-5, **KERNELS[kernel]).fit(x, y)
    np.testing.assert_allclose(-outputs(svm, data)[:, 0], peer.decision_function(x), atol=0.02)


def test_text_is_linear_and_shows_its_telling_words():
    model = mlcli.train(texts(400, 3)[1], "svm")
    assert "linear kernel" in model.summary()
    lines = str(model).splitlines()
    top = lines.index("words that raise output(b against the rest) most:") + 1
    assert {line.split()[-1] for line in lines[top : top + 8]} == {f"t:w{j}" for j in range(8, 16)}


@pytest.mark.parametrize("options", ["kernel=linear", "kernel=linear,compat=weka", "kernel=rbf"])
def test_an_explanation_gives_the_output_of_the_closest_contest(options):
    data = mlcli.read("@iris")
    svm = fit(options, data)
    head, _, total = svm.explain(data, data.attributes)[70].partition(": ")
    assert head == "output(Iris-versicolor against Iris-virginica)"
    assert float(total.split()[0]) == pytest.approx(outputs(svm, data)[70, 2], abs=1e-4)


def test_the_picture_marks_the_support_vectors():
    from mlcli.report.pictures.regions import draw_regions
    from mlcli.report.pictures.view import View

    x, y = blobs(60)
    data = numeric_table(x[:, :2], y, 2)
    model = mlcli.train(data, "svm:c=10")
    (axes,) = draw_regions(View(model, {"train": data}, [])).axes
    assert {"margin", "support vector"} <= {t.get_text() for t in axes.get_legend().get_texts()}
    (marks,) = (
        each for each in axes.collections if each.get_zorder() == 2 and len(each.get_offsets()) > 1
    )
    assert len(marks.get_offsets()) == model.predictor.machines.support


def test_hopeless_jobs_get_advice(monkeypatch):
    data = numeric_table(*blobs(80), 2)
    with pytest.raises(mlcli.DataError, match="kernel's values are too large"):
        fit("kernel=poly,degree=100,gamma=100", data)
    with pytest.raises(mlcli.UsageError, match="degree must be a whole number"):
        mlcli.train(data, "svm:kernel=poly,degree=1.5")
    with pytest.raises(mlcli.DataError, match="undefined for negative inputs"):
        fit("kernel=poly,degree=0.5,compat=weka", data)
    with pytest.raises(mlcli.DataError, match="has 301 classes"):
        mlcli.train(numeric_table(np.zeros((602, 1)), np.arange(602) // 2, 301), "svm")
    with monkeypatch.context() as patch, pytest.warns(Note, match="kernel=linear or boost"):
        patch.setattr(learner, "_MANY_ROWS", 79)
        fit("c=1", data)
    monkeypatch.setattr(smo, "_STEPS_PER_ROUND", 2)
    monkeypatch.setattr(smo, "_STEPS_PER_ROW", 0)
    monkeypatch.setattr(smo, "_LEAST_STEP_LIMIT", 4)
    with pytest.warns(Note, match="limit of steps"):
        fit("c=1", data)


def test_a_damaged_model_is_refused():
    data = mlcli.read("@iris")
    svm, weka = fit("c=1", data), fit("compat=weka", data)
    machines, coefficients = svm.machines, svm.machines.coefficients
    past_the_vectors = replace(coefficients, indices=coefficients.indices + 1)
    for damaged in (
        replace(svm, machines=replace(machines, coefficients=past_the_vectors)),
        replace(svm, machines=replace(machines, vectors=replace(machines.vectors, width=5))),
        replace(svm, machines=replace(machines, vectors=None)),
        replace(svm, machines=replace(machines, intercepts=machines.intercepts[1:])),
        replace(svm, machines=replace(machines, kernel=replace(machines.kernel, gamma=-1.0))),
        replace(svm, labels=svm.labels + 1),
        replace(svm, sharpness=svm.sharpness[1:]),
        replace(svm, space=replace(svm.space, others=svm.space.others[1:])),
        replace(weka, weka=replace(weka.weka, calibrators=weka.weka.calibrators[1:])),
    ):
        with pytest.raises(mlcli.DataError):
            damaged.check(data.attributes)


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        (["SMO", "-K", "Puk"], "kernel Puk is not supported"),
        (["SMO", "-P", "0.1"], "-P 0.1 is not supported"),
        (["SMOreg", "-I", "RegSMOImproved -L 0.1"], "without -V"),
        (["LibSVM", "-S", "1"], "-S must be 0"),
        (["LibSVM", "-W", "1 2 1"], "-W (class weights)"),
    ],
)
def test_wekas_other_settings_are_refused_by_name(cli, words, problem):
    result = cli("weka", *words, "-t", "@iris")
    assert result.status == 2 and problem in result.err


def test_libsvms_defaults_are_those_of_svc(cli):
    data = mlcli.read("@diabetes")
    peer = SVC(gamma="auto").fit(data.features.T, data.target)
    result = cli("weka", "LibSVM", "-t", "@diabetes", "-no-cv")
    assert f"{len(peer.support_)} support vectors" in result.out and "exp(-0.125 *" in result.out


@pytest.mark.parametrize(
    "words",
    [["SMO", "-M", "-t", "@iris"], ["SMOreg", "-I", "RegSMOImproved -L 0.1 -V", "-t", "@cpu"]],
)
def test_a_saved_model_prints_as_it_did_when_trained(cli, words):
    trained = cli("weka", *words, "-no-cv", "-d", "saved.model").out
    text = trained.partition("===\n\n")[2].partition("Time taken")[0].strip()
    assert text.startswith(f"{words[0]}\n")
    assert text in cli("weka", words[0], "-l", "saved.model", "-T", words[-1]).out


def test_the_default_kernel_is_the_rbf_of_a_column_for_every_label():
    from sklearn.svm import SVC

    data = mlcli.read("@weather-numeric")
    columns = [
        np.eye(len(each.values))[cells.astype(int)]
        if each.is_nominal
        else ((cells - cells.mean()) / cells.std(ddof=1))[:, None]
        for each, cells in zip(data.feature_attributes, data.features, strict=True)
    ]
    points = np.hstack(columns)
    peer = SVC(gamma=1 / points.var(axis=0).sum(), tol=1e-9).fit(points, data.target)
    fitted = mlcli.train(data, "svm").predictor
    assert fitted.machines.kernel.gamma == pytest.approx(peer.gamma)
    outputs = fitted.machines.outputs(fitted.space.points(data))[0]
    np.testing.assert_allclose(-outputs, peer.decision_function(points), atol=1e-5)
