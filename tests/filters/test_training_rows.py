"""`balance`, which changes training rows only, and `log`, which can change the class's units."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import numeric_table, table

import mlcli
from mlcli.filters.catalogue import FILTERS

METHODS = ["weights", "under", "over", "smote"]


def rare(rows=400, seed=0):
    """Labels that have nothing to do with the attributes; one row in eight is c1."""
    random = np.random.default_rng(seed)
    return numeric_table(random.normal(size=(rows, 5)), np.arange(rows) % 8 == 0, 2)


def balanced(data, method, seed=1):
    return FILTERS.parse(f"balance:method={method}").training_rows(data, seed)


@pytest.mark.parametrize(("method", "rows"), list(zip(METHODS, [400, 100, 700, 700], strict=True)))
def test_the_classes_weigh_the_same(method, rows):
    data = balanced(rare(), method)
    assert len(data) == rows
    assert data.class_weights().tolist() == pytest.approx([rows / 2] * 2)


@pytest.mark.parametrize("method", METHODS)
def test_random_labels_cross_validate_at_chance(method):
    result = mlcli.crossval(rare(2000), "knn", filters=f"balance:method={method}")
    assert len(result.predictions) == 2000
    assert result.figures()["balanced_accuracy"] == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("method", ["over", "smote"])
def test_an_inner_hold_out_sees_no_copy_of_its_rows(method):
    data = balanced(rare(), method)
    assert set(data.groups[400:]) <= set(data.groups[:400][data.target[:400] == 1])
    if method == "over":
        assert (
            mlcli.train(rare(), "forest", filters="balance:method=over").predictor.out_of_bag > 0.3
        )


@given(st.lists(st.integers(0, 50), min_size=1, max_size=6, unique=True), st.integers(0, 99))
def test_smote_makes_points_between_a_row_and_its_nearest(places, seed):
    rows = [(x, 2 * x, "red", "few") for x in places] + [(99, 0, "blue", "many")] * 20
    data = FILTERS.parse("balance:method=smote,k=1").training_rows(table(rows), seed)
    for (x, y, colour, label), source in zip(
        data.to_rows()[len(rows) :], data.groups[len(rows) :], strict=True
    ):
        start = places[int(source)]
        reach = min((abs(other - start) for other in places if other != start), default=0)
        assert (colour, label, y) == ("red", "few", pytest.approx(2 * x))
        assert abs(x - start) <= reach + 1e-9
        assert min(places) <= x + 1e-9 <= max(places) + 2e-9


def test_smote_takes_missing_values_and_an_unused_label():
    data = table([(1, None, "a"), (None, "p", "a"), *[(x, "q", "b") for x in range(5)]])
    assert balanced(data, "smote").class_weights().tolist() == [5, 5]


def test_balance_needs_labels():
    with pytest.raises(mlcli.DataError, match="balance needs a nominal class"):
        mlcli.train(mlcli.read("@cpu"), filters="balance")


def test_convert_resamples_only_the_training_file(cli, tmp_path):
    cli("convert", "@weather-numeric", "train.arff")
    cli("convert", "@weather-numeric", "test.arff")
    for name, rows in ("train", 18), ("test", 14):
        flags = "-f", "balance:method=over", "--fit-on", "train.arff"
        assert cli("convert", f"{name}.arff", "out.arff", *flags).status == 0
        assert len(mlcli.read(tmp_path / "out.arff")) == rows


def test_log_fits_a_power_law_and_answers_in_the_units_of_the_class(cli):
    data = table([(x, 3.0 * x**2) for x in range(1, 21)])
    model = mlcli.train(data, "linear", filters="log:columns=1-2")
    model.save("m")
    assert mlcli.load("m").predict([[100]]) == [pytest.approx(30_000)]
    assert "ln x stands in place of x1, y" in str(model)


@pytest.mark.parametrize("command", [["crossval"], ["compare", "-l", "linear", "-l", "majority"]])
def test_losses_are_in_the_units_of_the_class(cli, tmp_path, command):
    """Left out in turn, 1, 10 and 100 are answered by the geometric mean of the other two."""
    (tmp_path / "d.csv").write_text("x,y\n1.5,1\n1.5,10\n1.5,100\n")
    flags = "--task", "regression", "-f", "log:columns=y", "--folds", "loo", "--format", "json"
    expected = np.mean((np.sqrt([1000, 100, 10]) - [1, 10, 100]) ** 2)
    assert f"{expected:.6f}"[:-1] in cli(*command, "d.csv", *flags).out


@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=5))
def test_log_is_undone_for_any_sign(values):
    data = table([(1, value) for value in values])
    transform = FILTERS.parse("log:columns=y").fit(data)
    restored = transform.restore(transform.apply(data).target)
    assert restored.tolist() == pytest.approx(values)


def test_a_later_value_without_a_logarithm_counts_as_the_least():
    transform = FILTERS.parse("log").fit(table([(2, "a"), (8, "b")]))
    later = transform.apply(table([(0, "a"), (-5, "b"), (None, "b"), (1, "a")]))
    np.testing.assert_allclose(later.column(0), np.log([2, 2, np.nan, 1]))


def test_figures_in_logarithms_say_so():
    x = np.arange(20.0)[:, None]
    data = mlcli.from_arrays(x, np.exp(x[:, 0] / 3 - 200), names=["x", "price"])
    model = mlcli.train(data, "bag:base=linear,members=3", filters="log:columns=price")
    assert model.summary().endswith(", for ln price")
    assert model.explain(data)[0].endswith(", for ln price")
    np.testing.assert_allclose(model.predict(data), data.target, rtol=1e-5)
    assert "ln" not in mlcli.train(data, "linear", filters="log").summary()
