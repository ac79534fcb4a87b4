import os
import pickle
import shutil
from pathlib import Path

import pytest

import mlcli


@pytest.fixture
def grade(cli):
    cli("split", "@iris", "--ratios", "60/40", "-o", "iris")
    Path("in").mkdir()
    cli("train", "iris.train.arff", "-o", "in/ann.model")

    def run(*more):
        found = cli("grade", "iris.test.arff", "in", "--format", "json", *more).json["submissions"]
        return {Path(each["file"]).name: each for each in found}

    return run


@pytest.fixture
def predictions(cli, grade):
    return cli("predict", "in/ann.model", "iris.test.arff").out.splitlines()


def test_models_and_predictions_get_the_figures_of_test(cli, grade, predictions):
    header, *rows = predictions
    Path("in/bob.csv").write_text("\n".join([header, *reversed(rows)]))
    expected = cli("test", "in/ann.model", "iris.test.arff", "--format", "json").json["results"][
        "test"
    ]
    graded = grade()
    for each in graded.values():
        assert (each["status"], each["confusion"]) == ("ok", expected["confusion"])
    assert graded["ann.model"]["roc_area"] == expected["roc_area"]
    assert [each["learner"] for each in graded.values()] == ["tree", "predictions"]


def test_a_file_s_own_actual_column_is_ignored(grade):
    rows = [f"{row},Iris-setosa,Iris-setosa" for row in range(1, 61)]
    Path("in/sly.csv").write_text("\n".join(["row,actual,predicted", *rows]))
    assert grade()["sly.csv"]["correct"] == 20


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda lines: lines[:-1], "missing rows: 60"),
        (lambda lines: [*lines, lines[5]], "repeated rows: 5"),
        (lambda lines: [*lines[:-1], lines[5]], "missing rows: 60; repeated rows: 5"),
        (lambda lines: [*lines, "61,,Iris-setosa"], "extra rows: 61"),
        (lambda lines: [line.split(",")[2] for line in lines[:-1]], "59 predictions for 60"),
        (lambda lines: [line.replace("row", "rank") for line in lines], "no column named row"),
        (lambda lines: ["id,actual,predicted", *lines[2:], lines[2]], "missing rows: 1"),
        (lambda lines: ["row,actual", "1,2"], "column named predicted"),
        (
            lambda lines: ["row,predicted", *(f"{i + 1},0" for i in range(60))],
            "no prediction is a label",
        ),
    ],
)
def test_partial_predictions_are_not_scored(grade, predictions, change, reason):
    Path("in/bad.csv").write_text("\n".join(change(predictions)))
    graded = grade()["bad.csv"]
    assert reason in graded["status"] and graded["accuracy"] is None


class Trap:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_nothing_stops_the_batch(cli, grade):
    Path("in/trap.model").write_bytes(pickle.dumps(Trap()))
    Path("in/cut.model").write_bytes(Path("in/ann.model").read_bytes()[:-9])
    Path("in/empty.csv").touch()
    Path("in/huge.model").write_bytes(bytes(2**20 + 1))
    Path("in/nobody").mkdir()
    cli("train", "@weather", "-o", "in/other.model")
    cli("train", "iris.train.arff", "-l", "forest", "-o", "in/slow.model")
    reasons = {
        "trap.model": "not an mlcli model",
        "cut.model": "cut short",
        "empty.csv": "empty",
        "huge.model": "--max-size",
        "nobody": "no files",
        "other.model": "predicts",
        "slow.model": "--max-work",
        "absent": "no such file",
        "ann.model": "ok",
    }
    if hasattr(os, "mkfifo"):
        os.mkfifo("in/pipe.csv")
        reasons["pipe.csv"] = "not an ordinary file"
    graded = grade("absent", "--max-size", "1", "--max-work", "10000")
    assert graded.keys() == reasons.keys() and not Path("ran").exists()
    for name, reason in reasons.items():
        assert reason in graded[name]["status"]


def test_a_model_never_sees_the_answers(grade, monkeypatch):
    seen = []
    honest = mlcli.Model.predictions
    monkeypatch.setattr(mlcli.Model, "predictions", lambda m, d: seen.append(d) or honest(m, d))
    assert grade()["ann.model"]["correct"] > 50
    assert [len(data.labelled()) for data in seen] == [0]


def test_copies_and_peeking_are_flagged(cli, grade):
    shutil.copy("in/ann.model", "in/copy.model")
    cli("train", "@iris", "-o", "in/peek.model")
    graded = grade()
    assert [Path(name).name for name in graded["copy.model"]["identical_to"]] == ["ann.model"]
    assert not graded["peek.model"]["identical_to"]
    assert [name for name, each in graded.items() if each["trained_on_test"]] == ["peek.model"]


def test_status_and_gradebook(cli, grade):
    require = "--require", "accuracy>=0.8"
    assert cli("grade", "iris.test.arff", "in", *require).status == 0
    Path("=cmd.csv").write_text("nonsense")
    run = cli("grade", "iris.test.arff", "in", "=cmd.csv", *require, "--format", "csv")
    assert run.status == 3 and run.out.splitlines()[2].startswith("'=cmd.csv,,,,,,fail,")
    assert cli("grade", "iris.test.arff", "in", "--require", "rmse<1").status == 2
    assert cli("grade", "iris.test.arff", "mistyped").status == 1


def test_abstaining_earns_nothing(grade, predictions):
    header, *rows = predictions
    Path("in/shy.csv").write_text("\n".join([header, *rows[:6], *(f"{i},," for i in range(7, 61))]))
    shy = grade()["shy.csv"]
    assert shy["rejected"] == 54 and shy["kappa"] < 0.1


def test_a_few_trained_rows_are_counted(cli):
    rows = [f"{i * 0.37:.2f},{i * i % 101 / 7:.3f},{'ab'[i % 2]}\n" for i in range(120)]
    Path("key.csv").write_text("x,y,c\n" + "".join(rows[:40]))
    for name, start in ("fair", 40), ("peek", 37):
        Path("train.csv").write_text("x,y,c\n" + "".join(rows[start:]))
        cli("train", "train.csv", "-o", name)
    found = cli("grade", "key.csv", "fair", "peek", "--format", "json").json["submissions"]
    assert [each["trained_rows"] for each in found] == [0, 3]
    assert "trained on 3 test rows" in cli("grade", "key.csv", "peek").out


def test_each_model_reads_the_test_file_in_its_own_way(cli):
    Path("train.csv").write_text("x,y\n1,10.5\n2,20.5\n3,30.5\n")
    Path("key.csv").write_text("x,y\n1,10.5\n-999,20.5\n")
    cli("train", "train.csv", "-o", "plain")
    cli("train", "train.csv", "--missing", "-999", "-o", "told")
    plain, told = cli("grade", "key.csv", "plain", "told", "--format", "json").json["submissions"]
    assert told["rmse"] < 1e-3 and plain["rmse"] > 1000


@pytest.fixture
def hand_ins(cli):
    Path("key.csv").write_text("x,c\n1,ham\n2,ham\n3,ham\n4,spam\n")
    Path("in").mkdir()
    answers = {"a": "ham ham ham spam", "b": "ham ham spam spam", "c": "spam spam spam spam"}
    for name, text in (answers | {"d": "ham"}).items():
        Path("in", name).write_text(text.replace(" ", "\n"))
    return lambda *more: cli("grade", "key.csv", "in", *more)


def test_the_report_opens_with_a_summary(hand_ins):
    assert hand_ins("--format", "json").json["summary"] == {
        **{"handed_in": 4, "scored": 3, "refused": 1, "passed": None, "figure": "accuracy"},
        **{"lowest": 0.25, "median": 0.75, "highest": 1, "baseline": 0.75},
    }
    first, _, second, *_, last = hand_ins("--require", "accuracy>0.5").out.splitlines()
    assert first.endswith("3 scored, 1 refused, 2 passed")
    assert "from 25.00% to 100.00%" in second and "1 predictions for 4" in last


def test_the_test_file_chooses_the_positive_class_for_all(cli, hand_ins):
    Path("train.csv").write_text("x,c\n1,ham\n2,ham\n3,spam\n4,spam\n5,spam\n6,spam\n")
    cli("train", "train.csv", "-l", "knn:k=1", "-o", "in/b.model")
    for more, positive, precision in ((), "spam", 0.5), (("--positive", "ham"), "ham", 1):
        found = hand_ins("--format", "json", *more).json
        assert found["positive"] == positive and f"is '{positive}'" in hand_ins(*more).out
        assert [each["precision"] for each in found["submissions"][1:3]] == [precision] * 2
    assert hand_ins("--positive", "eggs").status == 2


def test_many_copies_are_counted_and_few_are_named(hand_ins):
    for number in range(30):
        shutil.copy("in/a", f"in/copy{number}")
    last = hand_ins("--format", "json").json["submissions"][-2]
    assert (last["copies"], len(last["identical_to"])) == (30, 10)
    assert Path(last["identical_to"][0]).name == "a"
