import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import TimeSeriesSplit

import mlcli
from mlcli.core import folds as dividing
from mlcli.core.folds import folds, parts
from mlcli.core.learner import Context
from mlcli.core.roles import ordered_by
from mlcli.learners.stopping import hold_out
from mlcli.model.recipe import Recipe


def timed(times):
    times = np.array(times, float)
    labels = np.where(np.arange(len(times)) % 2, "a", "b")
    return ordered_by(mlcli.from_arrays(times[:, None], labels, names=["day", "y"]), "day")


@pytest.fixture
def series(tmp_path):
    """A curved trend, written in a shuffled order."""
    random = np.random.default_rng(0)
    day, x = random.permutation(120), random.normal(size=120).round(3)
    y = (day**2 / 50 + x).round(3)
    lines = [",".join(map(str, row)) for row in zip(day, x, y, strict=True)]
    (tmp_path / "s.csv").write_text("\n".join(["day,x,y", *lines]))
    return np.column_stack([day, x, y])[day.argsort()]


@pytest.mark.parametrize(("rows", "count"), [(11, 10), (100, 4), (103, 7)])
def test_the_folds_are_those_of_scikit_learn(rows, count):
    times = np.random.default_rng(1).permutation(rows)
    ours = [[times[part].tolist() for part in fold] for fold in folds(timed(times), count, 1)]
    assert ours == [[p.tolist() for p in fold] for fold in TimeSeriesSplit(count).split(times)]


@given(st.lists(st.integers(0, 8), min_size=1, max_size=40), st.integers(2, 5))
def test_equal_times_stay_on_one_side(times, count):
    data, times = timed(times), np.array(times)
    if len(set(times)) <= count:
        with pytest.raises(mlcli.DataError, match="different times"):
            list(folds(data, count, 1))
        return
    divided = list(folds(data, count, 1))
    assert len(divided) == count
    for train, test in divided:
        assert times[train].max() < times[test].min()
        assert sorted([*train, *test]) == np.flatnonzero(times <= times[test].max()).tolist()


def test_a_cut_moves_to_the_nearest_change_of_time():
    data = timed([1] * 3 + [2] * 3 + [3] * 3 + [4])
    assert [len(part) for part in parts(data, [70, 30], 1)] == [6, 4]
    assert [len(part) for part in parts(data, [80, 20], 1)] == [9, 1]


def test_crossval_and_compare_give_the_error_of_scikit_learn(cli, series):
    X, y = series[:, :2], series[:, 2]
    errors = [
        LinearRegression().fit(X[train], y[train]).predict(X[test]) - y[test]
        for train, test in TimeSeriesSplit(5).split(X)
    ]
    rmse = pytest.approx(np.sqrt(np.mean(np.square(errors))), rel=1e-5)
    options = ["s.csv", "--order", "day", "--folds", 5, "-l", "linear"]
    assert (
        float(cli("crossval", *options, "--metric", "rmse", "--predictions", "p.csv").out) == rmse
    )
    assert mlcli.crossval("s.csv", "linear", folds=5, order="day").rmse == rmse
    compared = cli("compare", *options, "--format", "csv").out
    assert float(next(csv.DictReader(compared.splitlines()))["mean"]) == rmse
    with Path("p.csv").open() as file:
        assert sum(row["predicted"] == "" for row in csv.DictReader(file)) == 20


def test_split_train_and_tune_cut_in_time(cli, series):
    assert cli("split", "s.csv", "--order", "day", "-o", "p").status == 0
    for name, days in ("train", range(60)), ("validation", range(60, 90)), ("test", range(90, 120)):
        assert mlcli.read(f"p.{name}.csv").column(0).tolist() == list(days)
    options = ["s.csv", "--order", "day", "-l", "majority", "--metric", "mae"]
    expected = pytest.approx(np.abs(series[90:, 2] - series[:90, 2].mean()).mean())
    assert float(cli("train", *options, "--split", "75/25").out) == expected
    assert float(cli("tune", *options, "-f", "log", "--vary", "columns=day,x").out) == expected


@pytest.mark.parametrize(
    "command",
    [
        "train -l stack:of=knn+linear",
        "train -l auto:effort=0.1",
        "train -l boost:trees=5 -f standardize",
        "train -l reptree",
        "train -l reptree:compat=weka",
        "tune -l reptree --vary min_leaf=2,3",
        "tune -l reptree --vary min_leaf=2,3 --validation s.csv",
        "crossval -l knn --vary k=1,2 --folds 2",
        "curve -l knn --folds 2 --sizes 5,10",
    ],
)
def test_no_inner_division_is_shuffled(cli, series, monkeypatch, command):
    def forbidden(*_):
        raise AssertionError("rows were shuffled to be divided")

    cuts, cut_in_time = [], dividing._cut_in_time
    monkeypatch.setattr(dividing, "shuffled", forbidden)
    monkeypatch.setattr(dividing, "_cut_in_time", lambda *a: cuts.append(a) or cut_in_time(*a))
    done = cli(*command.split(), "s.csv", "--order", "day")
    assert done.status == 0 and cuts, done.err


def test_early_stopping_watches_the_latest_rows():
    _, held = hold_out(timed(range(20, 0, -1)), Context(1), 0.2)
    assert sorted(held.order) == [17, 18, 19, 20]


def test_auto_learns_from_the_latest_rows(series):
    data = mlcli.from_arrays(series[:, :2], series[:, 2])
    members = mlcli.train(data, "auto:effort=0.1", order=1).predictor.members
    for each in members:
        on_all_rows = each.pipeline.fit(ordered_by(data, 1), Context())
        np.testing.assert_allclose(each.predict(data), on_all_rows.predict(data))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("crossval s.csv --order day --group x", "not both"),
        ("crossval s.csv --order day --repeats 2", "leave out --repeats"),
        ("compare s.csv -l knn --order day --repeats 10", "leave out --repeats"),
        ("crossval s.csv --order day --folds loo", "needs --folds K"),
        ("crossval s.csv --order y", "the class cannot"),
        ("crossval @weather --order outlook", "numbers or dates"),
        ("split gap.csv --order day -o p", "missing in 1 of the 3 rows, first in row 2"),
    ],
)
def test_refusals(cli, series, tmp_path, command, cause):
    (tmp_path / "gap.csv").write_text("day,y\n2020-01-01,a\n,b\n2020-01-03,a\n")
    done = cli(*command.split())
    assert done.status and cause in done.err


@pytest.mark.parametrize("step", ["words", "binarize", "pca", "balance:method=smote", "select"])
def test_filters_keep_each_row_s_time(step):
    rows = range(12)
    columns = {"day": rows, "text": [f"on day {i} it rained hard" for i in rows]}
    frame = pd.DataFrame(columns | {"y": [*"aab"] * 4})
    data = ordered_by(mlcli.read(frame, ignore=() if step == "words" else "text"), "day")
    _, ready = Recipe.parse("tree", step).pipeline.fit_filters(data, 1, False)
    assert len(ready.order) == len(ready) and ready.order[:12].tolist() == list(rows)


def test_choose_averages_over_the_rows_that_it_tested():
    """Of the times 0, 1 and 2, the last two are tested: the mean so far misses by 2, then by 3."""
    days = np.arange(3.0)
    data = mlcli.from_arrays(days[:, None], 2 * days + 0.5)
    for spec in "choose:of=majority,folds=2", "choose:of=majority":
        assert mlcli.train(data, spec, order=1).predictor.losses.tolist() == [6.5]
