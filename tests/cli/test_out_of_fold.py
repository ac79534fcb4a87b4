"""`crossval --predictions`: each row's answer from the model that did not train on it."""

import csv
import io
import sys
from pathlib import Path

import numpy as np
import pytest

import mlcli
from mlcli.core.folds import folds

ROWS = [f"{i:03},{i * 7 % 13},{'ab'[i * 5 % 3 % 2]}" for i in range(24)]
KNN = "-l", "knn", "--ignore", "code", "--folds", 3


def write(rows):
    Path("d.csv").write_text("\n".join(["code,x,kind", *rows]) + "\n")
    return "d.csv"


def answers(cli, *arguments):
    run = cli("crossval", *arguments, "--predictions", "out.csv")
    assert run.status == 0, run.err
    return list(csv.DictReader(Path("out.csv").read_text().splitlines()))


def test_each_row_is_answered_by_the_model_of_its_fold(cli):
    data, wanted = mlcli.read("@diabetes"), {}
    for train, test in folds(data, 3, 5):
        said = mlcli.train(data.take(train), "knn").predict(data.take(test))
        wanted |= dict(zip(test.tolist(), said, strict=True))
    assert answers(cli, "@diabetes", "-l", "knn", "--folds", 3, "--seed", 5) == [
        {"row": str(row + 1), "actual": cells[-1], "predicted": wanted[row]}
        for row, cells in enumerate(data.to_rows())
    ]


@pytest.mark.parametrize(
    "how", [(), ("--folds", "loo"), ("--vary", "k=1,3"), ("--group", "x", "-l", "majority")]
)
def test_empty_rows_keep_their_place_and_change_no_fold(cli, how):
    plain = answers(cli, write(ROWS), *KNN, *how, "--keep", "code")
    assert [(row["code"], row["actual"]) for row in plain] == [(r[:3], r[-1]) for r in ROWS]
    arguments = write([",,", *ROWS[:5], ",,", "", *ROWS[5:], ",,"]), *KNN, *how
    empty = {"code": "?", "actual": "", "predicted": ""}
    assert answers(cli, *arguments, "--keep", "code") == [empty, *plain[:5], empty, *plain[5:]]
    assert [row["row"] for row in answers(cli, *arguments)] == [str(i) for i in range(1, 27)]
    report = cli("crossval", *arguments).out
    correct = int(cli("crossval", *arguments, "--metric", "correct").out)
    for keep in (), ("--keep", "code"):
        assert cli("crossval", *arguments, *keep, "--predictions", "out.csv").out == report
        (graded,) = cli("grade", "d.csv", "out.csv", "--format", "json").json["submissions"]
        assert graded["correct"] == correct


def test_a_row_without_a_class_is_answered_too(cli):
    last = answers(cli, write([*ROWS, "099,4,?"]), *KNN)[-1]
    assert (last["row"], last["actual"]) == ("25", "") and last["predicted"] in ("a", "b")


def test_probabilities_give_the_log_loss(cli):
    rows = answers(cli, "@iris", "-l", "bayes", "--probabilities")
    loss = -np.mean([np.log(float(row[f"p({row['actual']})"])) for row in rows])
    assert float(cli("crossval", "@iris", "-l", "bayes", "--metric", "log_loss").out) == (
        pytest.approx(loss)
    )


def test_standard_input_is_read_once(cli, monkeypatch):
    content = Path(write(ROWS)).read_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert answers(cli, "-", *KNN, "--keep", "1") == answers(cli, "d.csv", *KNN, "--keep", "1")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (("--predictions", "old.csv", "--repeats", 2), 2, "--repeats"),
        (("--predictions", "old.csv", "--keep", "kode"), 2, "'code'"),
        (("--predictions", "old.csv", "--require", "accuracy>1"), 3, "accuracy"),
        (
            ("--predictions", "old.csv", "-c", "x", "--task", "regression", "--probabilities"),
            2,
            "numeric",
        ),
        (("--predictions", "d.csv"), 2, "also an input"),
        (("--predictions", "-"), 2, "standard output"),
        (("--keep", "code"), 2, "--predictions"),
    ],
)
def test_a_refusal_writes_nothing(cli, arguments, status, cause):
    Path("old.csv").write_text("old")
    write(ROWS)
    before = {path: path.read_text() for path in Path().iterdir()}
    run = cli("crossval", "d.csv", *KNN, *arguments)
    assert run.status == status and cause in run.err
    assert {path: path.read_text() for path in Path().iterdir()} == before
