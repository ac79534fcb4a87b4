"""Held-out rows stay held out, and what flatters a figure is said."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlcli
from mlcli.core.folds import folds, parts
from mlcli.core.roles import grouped_by

JSON = "--format", "json"


def write(path, header, rows):
    Path(path).write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
    return path


def visits(count=60):
    """Each patient has a class and a height of their own, and neighbours in height differ."""
    noise = np.random.default_rng(0).uniform(0, 0.01, count).round(5)
    rows = [(f"r{i}", i % 12, i % 12 + noise[i], i * 7 % 5, "ab"[i % 2]) for i in range(count)]
    return write("visits.csv", "tag,patient,height,ward,state", rows)


def measurements(count, seed=0):
    cells = np.random.default_rng(seed).normal(size=(count, 3)).round(4)
    return [(*row, "up" if row[0] + row[1] * row[2] > 0 else "down") for row in cells.tolist()]


def test_a_number_counts_the_files_columns_in_every_option(cli):
    arguments = "crossval", visits(), "-l", "knn", "--ignore", "1,4", "--folds", "loo"
    assert cli(*arguments, "--group", 2, "--metric", "accuracy").out == "0.0\n"
    assert "'tag' is a column that is left out" in cli(*arguments, "--group", 1).err
    assert cli("info", "visits.csv", "--ignore", 1, "--format", "csv").out.split()[1][:3] == "2,p"


@pytest.mark.parametrize(
    ("filters", "left"),
    [
        (["remove:columns=3"], ["ward"]),
        (["keep:columns=1-3"], ["height"]),
        (["normalize", "keep:columns=4"], ["ward"]),
        (["keep:columns=4,3", "keep:columns=2"], ["height"]),
    ],
)
def test_a_filter_counts_the_files_columns_until_one_changes_them(cli, filters, left):
    options = [word for each in filters for word in ("-f", each)]
    assert not cli("train", visits(), "--ignore", 1, "--group", 2, *options, "-o", "m").status
    assert [each.name for each in mlcli.load("m").schema[:-1]] == left


def test_the_group_of_an_arff_file_keeps_its_number(cli):
    cli("train", "@weather", "--group", 1, "-f", "keep:columns=2", "-o", "m")
    assert mlcli.load("m").schema[0].name == "temperature"


@pytest.mark.parametrize("how", [["--folds", 6], ["--split", "50/50"], []])
def test_tune_keeps_groups_together(cli, how):
    arguments = "tune", visits(), "-l", "knn", "--vary", "k=1", "--ignore", "1,4", *how, *JSON
    part = "crossval" if "--folds" in how else "validation"
    leaky = cli(*arguments, "--ignore", 2).json["best"]["results"][part]["accuracy"]
    grouped = cli(*arguments, "--group", 2).json["best"]["results"][part]["accuracy"]
    assert leaky > 0.7 and grouped <= 0.5


@given(st.integers(0, 999))
def test_the_seed_changes_folds_of_uneven_groups(seed):
    groups = np.repeat(np.arange(14), np.arange(2, 16))
    data = grouped_by(mlcli.from_arrays(groups[:, None], np.arange(len(groups)) / 7), 1)
    first, second = ({frozenset(groups[test]) for _, test in folds(data, 4, s)} for s in (seed, -1))
    assert first != second and sum(map(len, first)) == 14


def test_repeats_with_the_same_folds_are_run_once(cli):
    arguments = visits(), "--ignore", 1, "--group", 2, "--folds", 12, "--repeats", 5, *JSON
    done = cli("crossval", *arguments)
    assert (done.json["repeats"], done.json["results"]["crossval"]["rows"]) == (1, 60)
    assert "only 1 of the 5 repeats" in done.err
    assert cli("compare", *arguments, "-l", "knn", "-l", "tree").json["repeats"] == 1


@given(st.integers(0, 999))
def test_a_split_is_the_same_whether_the_class_is_read_as_labels_or_numbers(seed):
    x, y = np.arange(50.0)[:, None], np.random.default_rng(seed).integers(3, 9, 50)
    labels, numbers = (mlcli.from_arrays(x, y, task=t) for t in ("classification", "regression"))
    for ours, theirs in zip(parts(labels, [7, 3], seed), parts(numbers, [7, 3], seed), strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("count", [0, 1, 7, 40])
def test_trained_rows_are_counted_however_few(cli, count):
    rows = measurements(3000)
    write("train.csv", "a,b,c,y", rows)
    write("test.csv", "a,b,c,y", [*rows[100 : 100 + count], *measurements(40 - count, seed=1)])
    trained = cli("train", "train.csv", "--test", "test.csv", "-o", "m", *JSON)
    tested = cli("test", "m", "test.csv", *JSON)
    for done in (trained, tested):
        result = done.json["results"]["test"]
        assert (result["trained_rows"], result["used_in_fitting"]) == (count, count == 40)
        assert ("among the training rows" in done.err) == bool(count)
    tuned = cli("tune", "train.csv", "--test", "test.csv", "--vary", "max_depth=2", *JSON)
    assert tuned.json["trained_rows"]["test"] == count


@pytest.mark.parametrize("name", ["@vote", "@iris", "@soybean", "@segment", "@contact-lenses"])
def test_chance_duplicates_raise_no_alarm(cli, name):
    for seed in range(4):
        cli("split", name, "--ratios", "70/30", "--seed", seed, "-o", "p")
        done = cli("train", "p.train.arff", "--test", "p.test.arff", "-l", "majority")
        assert not done.status and "among" not in done.err
    assert not cli("crossval", name, "-l", "majority").err


def test_trained_rows_of_coarse_data_are_flagged(cli):
    cli("split", "@vote", "--ratios", "90/10", "-o", "p")
    cli("train", "@vote", "-o", "m")
    assert "rows are among the training rows" in cli("test", "m", "p.test.arff").err


def numbered(name="Id", step=1):
    noise = np.random.default_rng(0).normal(size=30).round(2)
    rows = [(1 + i * step, noise[i], "ab"[i >= 15]) for i in range(30)]
    return write("sorted.csv", f"{name},x,y", rows)


def learnt_from(cli, *arguments):
    done = cli("train", *arguments, "-o", "m")
    assert not done.status, done.err
    return [each.name for each in mlcli.load("m").attributes[:-1]], done.err


@pytest.mark.parametrize("name", ["id", "PassengerId", "user_ID", "No.", "Row Number", "index"])
def test_a_row_counter_named_like_an_id_is_left_out(cli, name):
    names, notes = learnt_from(cli, numbered(name))
    assert names == ["x"] and f"--numeric '{name}'" in notes
    assert mlcli.read("sorted.csv").names[0] == name
    assert mlcli.crossval("sorted.csv").accuracy < 0.8


@pytest.mark.parametrize(
    ("name", "step"), [("humid", 1), ("year", 1), ("heat_index", 1), ("id", 0)]
)
def test_other_columns_are_learnt_from(cli, name, step):
    assert learnt_from(cli, numbered(name, step))[0] == [name, "x"]


@pytest.mark.parametrize(
    "option", ["--numeric Id", "--nominal 1", "-f remove:columns=Id", "-f normalize:columns=1,x"]
)
def test_an_option_that_names_the_counter_sees_it(cli, option):
    names, notes = learnt_from(cli, numbered(), *option.split())
    assert names == ["Id", "x"] and "left out" not in notes


def test_a_declared_counter_gets_only_the_note(cli):
    cli("convert", numbered(), "sorted.arff")
    names, notes = learnt_from(cli, "sorted.arff")
    assert names == ["Id", "x"] and "'Id' only numbers the rows; to leave it out" in notes


@pytest.mark.parametrize("command", ["train", "crossval"])
@pytest.mark.parametrize("count", [50, 5000])
def test_a_column_that_gives_the_class_away_is_named(cli, command, count):
    rows = [(*row[:3], f"went {row[3]}", row[3]) for row in measurements(count)]
    assert (
        "'told' alone gives the class away"
        in cli(command, write("d.csv", "a,b,c,told,y", rows)).err
    )
    assert not cli(command, "d.csv", "--ignore", "told").err


def test_copied_rows_are_named_where_they_spoil_the_figure(cli):
    rows = [(f"p{i}", *row) for i, row in enumerate(measurements(100))]
    write("d.csv", "who,a,b,c,y", rows + rows[:50])
    for command in (["crossval"], ["train", "--split", "70/30"]):
        assert "50 of the 150 rows are duplicates" in cli(*command, "d.csv", "--ignore", 1).err
    assert not cli("train", "d.csv", "--ignore", 1).err
    assert not cli("crossval", "d.csv", "--group", 1).err


@pytest.mark.parametrize(
    ("name", "is_left_out"), [("case", True), ("Participant", True), ("day", False)]
)
def test_a_counter_named_after_what_it_counts(cli, name, is_left_out):
    assert learnt_from(cli, numbered(name))[0] == [name, "x"][is_left_out:]
