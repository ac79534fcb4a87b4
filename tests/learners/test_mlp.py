"""The multilayer perceptron."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.neural_network import MLPClassifier
from tables import numeric_table, table

import mlcli
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import Note
from mlcli.core.learner import Context
from mlcli.core.random_kernel import Random
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import SparseTable
from mlcli.learners.mlp import learner, training
from mlcli.learners.mlp.blas import sgemm_address
from mlcli.learners.mlp.gradient_kernel import Backpropagation
from mlcli.learners.mlp.learner import Mlp
from mlcli.learners.mlp.row_kernel import RowNetwork
from mlcli.learners.mlp.rows import Rows
from mlcli.learners.mlp.shape import Shape
from mlcli.learners.mlp.training import Examples

FUNCTIONS = {
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
}


def outputs_by_hand(shape, weights, inputs):
    for layer, matrix in enumerate(shape.matrices(weights)):
        inputs = matrix[0] + (FUNCTIONS[shape.activation](inputs) if layer else inputs) @ matrix[1:]
    return inputs


def loss_by_hand(shape, weights, inputs, examples):
    outputs = outputs_by_hand(shape, weights, inputs)
    if examples.classifies:
        own = outputs[np.arange(len(outputs)), examples.targets.astype(int)]
        return np.mean(examples.weights * (np.log(np.exp(outputs).sum(axis=1)) - own))
    return np.mean(examples.weights * (outputs[:, 0] - examples.targets) ** 2 / 2)


def rows_of(inputs, dense, dtype):
    cells = Sparse.of_dense(inputs[:, dense:].T)
    beside = np.ascontiguousarray(inputs[:, :dense], dtype)
    return Rows(beside, cells.starts, cells.indices, cells.values.astype(dtype))


def problem(hidden, activation, classes, dense, sparse, rows=7):
    random = np.random.default_rng(0)
    shape = Shape((dense + sparse, *hidden, classes or 1), activation)
    inputs = random.normal(size=(rows, dense + sparse))
    inputs[:, dense:] *= random.random((rows, sparse)) < 0.4
    targets = random.integers(0, classes or 3, rows).astype(float)
    row_weights = random.uniform(0.5, 2, rows)
    examples = Examples(rows_of(inputs, dense, np.float32), targets, row_weights, bool(classes))
    return shape, random.normal(0, 0.7, shape.weight_count), inputs, examples


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.integers(1, 5), max_size=3),
    st.sampled_from(list(FUNCTIONS)),
    st.sampled_from([0, 2, 4]),
    st.integers(0, 3),
    st.integers(0, 3),
    st.booleans(),
)
def test_gradient_against_finite_differences(hidden, activation, classes, dense, sparse, blas):
    shape, weights, inputs, examples = problem(hidden, activation, classes, dense, sparse)
    gradient, sgemm = np.zeros(len(weights), np.float32), sgemm_address() * blas
    passes = Backpropagation(shape, weights.astype(np.float32), gradient, examples, 9, sgemm)
    passes.differentiate(np.arange(3, dtype=np.int32))  # It must leave nothing behind.
    total = passes.differentiate(np.arange(7, dtype=np.int32))
    touched, lines = np.array(passes.touched)[: passes.touched_count], shape.matrices(gradient)[0]
    packed, lines[1 + dense :] = lines[1 + dense :][: len(touched)].copy(), 0
    lines[1 + dense + touched] = packed

    def loss(change):
        return loss_by_hand(shape, weights + change, inputs, examples)

    slopes = [(loss(step) - loss(-step)) / 2e-6 for step in np.eye(len(weights)) * 1e-6]
    np.testing.assert_allclose(gradient, slopes, rtol=1e-3, atol=1e-5)
    assert [total / 7, passes.mean_loss()] == pytest.approx([loss(0)] * 2, rel=1e-4)
    answers = np.empty((7, classes or 1))
    RowNetwork(shape, weights, rows_of(inputs, dense, float), False).answer(answers)
    np.testing.assert_allclose(answers, outputs_by_hand(shape, weights, inputs))


@pytest.mark.parametrize("activation", FUNCTIONS)
def test_gradient_under_dropout(activation):
    shape, weights, _, examples = problem([6, 5], activation, 3, 3, 0)

    def differentiate(weights, share=0.4):
        gradient = np.zeros(len(weights), np.float32)
        passes = Backpropagation(shape, weights.astype(np.float32), gradient, examples, 7, 0)
        passes.use_dropout(share, Random(1))
        return passes.differentiate(np.arange(7, dtype=np.int32)) / 7, gradient

    steps = np.eye(len(weights)) * 1e-3
    slopes = [(differentiate(weights + s)[0] - differentiate(weights - s)[0]) / 2e-3 for s in steps]
    np.testing.assert_allclose(differentiate(weights)[1], slopes, atol=2e-3)
    assert differentiate(weights)[0] != differentiate(weights, 0)[0]


def test_blas_is_found():
    assert sgemm_address()


@pytest.mark.parametrize("spec", ["mlp", "mlp:hidden=16x8,activation=tanh"])
def test_xor_needs_a_hidden_layer(spec):
    data = table([(0.0, 0.0, "n"), (0.0, 1.0, "y"), (1.0, 0.0, "y"), (1.0, 1.0, "n")])
    assert mlcli.train(data, spec).predict(data) == list("nyyn")
    np.testing.assert_allclose(
        mlcli.train(data, "mlp:hidden=0").probabilities(data), 0.5, atol=0.02
    )


def waves(rows=400, noise=0.0, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(-2, 2, (rows, 2))
    return numeric_table(x, np.sin(2 * x[:, 0]) * x[:, 1] + noise * random.normal(size=rows))


def test_a_curved_surface_is_learnt():
    result = mlcli.test(mlcli.train(waves(), "mlp:hidden=64x32"), waves(seed=1))
    assert result.loss() < 0.15 * result.baseline_loss()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_as_accurate_as_scikit_learn():
    data = mlcli.read("@segment")
    x = data.features.T - data.features.mean(axis=1)
    x /= x.std(axis=0) + 1e-12
    theirs = MLPClassifier(random_state=0).fit(x[:600], data.target[:600])
    ours = mlcli.train(data.take(np.arange(600)), "mlp")
    error = mlcli.test(ours, data.take(np.arange(600, len(data)))).loss()
    assert error < 1 - theirs.score(x[600:], data.target[600:]) + 0.01


def test_the_best_epoch_on_the_validation_rows_is_kept():
    data, validation = waves(80, noise=1), waves(200, noise=1, seed=1)
    network = Mlp(patience=7, rate=0.02).fit(data, Context(validation=validation))
    curve = network.losses_by_step()
    assert network.epochs == curve.kept == curve.held_out.argmin() + 1 == len(curve.held_out) - 7
    error = np.mean((network.predict(validation) - validation.target) ** 2)
    assert error == pytest.approx(curve.held_out.min(), rel=1e-4)


def test_a_small_set_is_refitted_on_all_its_rows():
    data = waves(100, noise=1)
    stopped = Mlp(rate=0.05).fit(data, Context())
    assert stopped.epochs == 2 * stopped.curve.kept
    plain = Mlp(epochs=stopped.epochs, rate=0.05, patience=None).fit(data, Context())
    np.testing.assert_array_equal(stopped.weights, plain.weights)
    assert (len(plain.curve.training), len(plain.curve.held_out)) == (stopped.epochs, 0)


def test_copies_of_a_row_do_not_pass_for_held_out_rows():
    random = np.random.default_rng(0)
    noise = numeric_table(random.normal(size=(60, 20)), random.integers(0, 2, 60), labels=2)
    data = noise.take(np.repeat(np.arange(60), 5))
    assert Mlp().fit(data, Context()).curve.held_out.min() < 0.05
    data.groups = np.repeat(np.arange(60.0), 5)
    assert Mlp().fit(data, Context()).curve.held_out.min() > 0.3


def test_validation_rows_of_a_class_that_training_lacks_are_passed_over():
    iris = mlcli.read("@iris")
    data = iris.take(np.arange(100))
    found, expected = (Mlp().fit(data, Context(validation=rows)) for rows in (iris, data))
    np.testing.assert_array_equal(found.weights, expected.weights)
    assert not found.predict(iris)[:, 2].any()


def test_how_the_work_is_cut_into_calls_changes_nothing(monkeypatch):
    expected = Mlp(dropout=0.1).fit(waves(100, noise=1), Context())
    monkeypatch.setattr(training, "_PRODUCTS_PER_CALL", 1)
    found = Mlp(dropout=0.1).fit(waves(100, noise=1), Context())
    np.testing.assert_array_equal(found.weights, expected.weights)


def test_divergence_is_recovered_from_or_reported():
    with pytest.warns(Note, match="diverged at rate=30, so it was trained at rate=0"):
        model = mlcli.train(waves(), "mlp:rate=30")
    result = mlcli.test(model, waves(seed=1))
    assert result.loss() < result.baseline_loss()
    with pytest.raises(mlcli.DataError, match="diverged at rate=30; choose a lower"):
        mlcli.train(waves(), "mlp:rate=30,restart=false")


def test_a_diverged_weka_network_does_not_pass_in_silence():
    spec = "mlp:compat=weka,hidden=0,rate=1,momentum=0.9,patience=none,epochs="
    with pytest.warns(Note, match="WEKA keeps such a network"):
        mlcli.train(mlcli.read("@cpu"), spec + "2")
    with pytest.raises(mlcli.DataError, match="diverged at rate=1;"):
        mlcli.train(mlcli.read("@cpu"), spec + "500,restart=false")


def wide(rows, columns, per_row):
    """Sparse numbers whose first column gives the class, and a nominal attribute beside them."""
    random = np.random.default_rng(0)
    labels = random.integers(0, 2, rows)
    places = np.unique(random.integers(0, rows * columns, rows * per_row))
    row, column = np.divmod(places[places % columns > 0], columns)
    telling = np.flatnonzero(labels)[::3]
    cells = Sparse.of_cells(
        np.concatenate([row, telling, np.arange(rows), np.arange(rows)]),
        np.concatenate([column, 0 * telling, np.repeat([columns, columns + 1], rows)]),
        np.concatenate(
            [random.normal(size=len(row)), 5 + 0 * telling, np.arange(rows) % 3, labels]
        ),
        (rows, columns + 2),
    )
    attributes = [Attribute(f"x{i}") for i in range(columns)]
    attributes += [
        Attribute("k", "nominal", ("u", "v", "w")),
        Attribute("y", "nominal", ("a", "b")),
    ]
    return Dataset(attributes, SparseTable.of(cells).with_dense([columns]))


def test_sparse_rows_give_the_results_of_dense_ones():
    sparse = wide(150, 300, 6).take(np.arange(10, 150))
    dense = Dataset(sparse.attributes, sparse.cells.copy())
    one, other = (Mlp(hidden="8", patience=None).fit(data, Context()) for data in (sparse, dense))
    assert len(one.coding.inputs) == 3
    np.testing.assert_array_equal(one.weights, other.weights)
    np.testing.assert_array_equal(one.predict(dense), other.predict(sparse))
    assert (one.predict(sparse).argmax(axis=1) == sparse.target).mean() > 0.95


def test_memory_follows_the_stored_cells():
    data, mlp = wide(4000, 20_000, 10), Mlp(hidden="8", epochs=2)
    sgemm_address()
    tracemalloc.start()
    mlp.fit(data, Context()).predict(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6  # Dense, the inputs alone would take 320 MB.


def test_an_attribute_with_many_values_is_held_sparse():
    data = table([(f"v{i % 200}", "ab"[i % 200 < 70]) for i in range(1000)])
    model = mlcli.train(data, "mlp:hidden=8")
    assert (len(model.predictor.coding), len(model.predictor.coding.inputs)) == (200, 0)
    assert mlcli.test(model, data).loss() == 0
    unknown = model.probabilities(table([("new", "a"), (None, "b")]))
    np.testing.assert_array_equal(unknown[0], unknown[1])


def test_the_printed_formulas_give_the_predictions():
    data = waves(60)
    model = mlcli.train(data, "mlp:hidden=3x2,activation=tanh,patience=none")
    names = dict(zip(("x1", "x2"), model.predictor.coding.rows(data).dense.T, strict=True))
    for line in reversed(str(model).splitlines()[1:]):
        name, formula = line.replace("h1.", "a").replace("h2.", "b").split(" = ")
        names[name] = eval(formula, {"tanh": np.tanh}, names)
    np.testing.assert_allclose(names["y"], model.predict(data), atol=0.01)


@pytest.mark.parametrize("hidden", ["", "-3", "8x0", "8,4", "1.5", "8x", "1" + "x1" * 100])
def test_bad_layers_are_refused(hidden):
    with pytest.raises(mlcli.UsageError, match="hidden"):
        Mlp(hidden=hidden)


@pytest.mark.parametrize("options", ["binarize=false", "compat=weka,dropout=0.5", "momentum=1"])
def test_options_of_the_other_way_to_train_are_refused(options):
    with pytest.raises(mlcli.UsageError, match="compat=weka"):
        mlcli.train(waves(), f"mlp:{options}")


def test_a_hopeless_size_is_refused_up_front():
    with pytest.raises(mlcli.DataError, match=f"the limit is {learner.MAX_WEIGHTS:,}"):
        mlcli.train(waves(), "mlp:hidden=100000x100000")


@pytest.mark.parametrize(
    "damage",
    [
        lambda n: {"weights": n.weights[:-1]},
        lambda n: {"weights": n.weights * np.nan},
        lambda n: {"shape": Shape((n.shape.sizes[0], 0, 2), "relu"), "weights": np.zeros(2)},
        lambda n: {"shape": Shape((1, 2), "relu"), "weights": np.zeros(4)},
        lambda n: {"shape": replace(n.shape, activation="other")},
        lambda n: {"labels": n.labels + 1},
        lambda n: {"coding": None},
        lambda n: {"coding": replace(n.coding, used=n.coding.used + 300)},
        lambda n: {"coding": replace(n.coding, sparse_numbers=n.coding.sparse_numbers + 1)},
        lambda n: {"coding": replace(n.coding, scales=n.coding.scales[1:])},
        lambda n: {"fallback": np.ones(2)},
        lambda n: {"curve": replace(n.curve, kept=9)},
    ],
)
def test_a_damaged_network_is_refused(damage):
    data = wide(40, 300, 6)
    network = Mlp(hidden="2", epochs=1).fit(data, Context())
    network.check(data.attributes)
    with pytest.raises(mlcli.DataError):
        replace(network, **damage(network)).check(data.attributes)


def test_show_draws_the_loss_by_epoch(cli, tmp_path):
    assert cli("train", "@iris", "-l", "mlp", "-o", tmp_path / "model").status == 0
    assert cli("show", tmp_path / "model", "--plot", tmp_path / "loss.svg").status == 0
    assert "Loss by epoch" in (tmp_path / "loss.svg").read_text()
