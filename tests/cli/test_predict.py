"""`predict`: its rows, the columns that it keeps, and what a spreadsheet makes of its cells."""

import csv
import gzip
import io
import os
import sys
from pathlib import Path

import numpy as np
import pytest

from mlcli.core.attribute import Attribute
from mlcli.core.predictions import Predictions
from mlcli.io.options import ReadOptions
from mlcli.io.typed import read_keeping
from mlcli.report.predictions import Places, prediction_file

NEW = "code,height,price\n007,1,1.10\n010,9,NA\n"


@pytest.fixture
def predict(cli):
    Path("train.csv").write_text("code,height,size\n1,1,low\n2,2,low\n3,8,high\n4,9,high\n")
    assert cli("train", "train.csv", "--ignore", "code", "-o", "m").status == 0

    def run(text, *more):
        Path("new.csv").write_text(text)
        return cli("predict", "m", "new.csv", *more)

    return run


def test_an_empty_row_keeps_its_place(predict):
    lines = predict("code,height\n1,9\n,\n3,1\n4,9\n,\n").out.splitlines()
    assert (len(lines), lines[1], lines[3:]) == (5, "1,high", ["3,low", "4,high"])
    assert predict("code,height\n1,9\n,\n3,1\n", "--keep", "code").out.endswith("\n3,low\n")


@pytest.mark.parametrize("keep", [["price,code"], ["3,1"], ["last", "--keep", "code"]])
def test_kept_columns_are_as_typed_though_the_model_lacks_them(predict, keep):
    rows = list(csv.reader(predict(NEW, "--keep", *keep).out.splitlines()))
    assert rows == [["price", "code", "predicted"], ["1.10", "007", "low"], ["NA", "010", "high"]]


def test_a_nameless_index_counts_and_can_be_kept(predict):
    text = ",height,tag\n17,1,a\n4,9,b\n"
    assert predict(text, "--keep", "3").out == "tag,predicted\na,low\nb,high\n"
    assert predict(text, "--keep", "1").out == "column1,predicted\n17,low\n4,high\n"


def test_an_unknown_column_is_refused(predict):
    run = predict(NEW, "--keep", "prize", "-o", "out.csv")
    assert run.status == 2 and "'price'" in run.err and not Path("out.csv").exists()


def test_a_kept_column_gives_way_to_the_answers(predict):
    text = "Predicted,input_predicted,height\na,b,1\nc,d,9\n"
    assert predict(text, "--keep", "1-2").out.splitlines()[:2] == [
        "input_input_Predicted,input_predicted,predicted",
        "a,b,low",
    ]


def test_standard_input_is_kept_too(cli, predict, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(NEW.encode("utf-16"))))
    run = cli("predict", "m", "-", "--keep", "code", "--encoding", "utf-16")
    assert run.out == "code,predicted\n007,low\n010,high\n"


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="needs /dev/fd")
def test_a_pipe_is_kept_too(cli, predict):
    reader, writer = os.pipe()
    os.write(writer, NEW.encode())
    os.close(writer)
    run = cli("predict", "m", f"/dev/fd/{reader}", "--keep", "code")
    os.close(reader)
    assert run.out == "code,predicted\n007,low\n010,high\n"


def test_the_model_s_missing_word_is_remembered(cli):
    Path("train.csv").write_text("x,y\n1,10.5\n2,20.5\n3,30.5\n")
    Path("new.csv").write_text("x\n-999\n3\n")
    cli("train", "train.csv", "--missing", "-999", "-o", "m")
    first, _ = cli("predict", "m", "new.csv", "--keep", "x", "--format", "json").json["predictions"]
    assert first == {"x": "-999", "predicted": pytest.approx(20.5)}


def test_json(predict):
    found = predict("height,size\n1,high\n9,\n", "--format", "json", "--probabilities").json
    assert found["predictions"] == [
        {"row": 1, "actual": "high", "predicted": "low", "p(low)": 1, "p(high)": 0},
        {"row": 2, "actual": None, "predicted": "high", "p(low)": 0, "p(high)": 1},
    ]
    assert type(found["predictions"][0]["row"]) is int
    kept = predict("row,height\n=07,1\n,9\n", "--format", "json", "--keep", "row").json
    assert kept["predictions"] == [
        {"row": "=07", "predicted": "low"},
        {"row": None, "predicted": "high"},
    ]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        *((text, f"'{text}") for text in ("=A1", "+A1", "-1+2", "@SUM(A1)", "--", "'=A1", "=1")),
        *((text, text) for text in ("-1", "+1", "-2.5e-3", "-5%", "+", "-", "'a", "a=b")),
    ],
)
def test_no_cell_is_a_formula(cli, text, written):
    Path("d.csv").write_text(f"=name,x,c\n{text},1,{text}\n{text},2,{text}\nb,8,ok\nb,9,ok\n")
    cli("train", "d.csv", "--ignore", "1", "--task", "classification", "-o", "m")
    header, first, *_ = csv.reader(cli("predict", "m", "d.csv", "--keep", "1").out.splitlines())
    assert (header[0], first) == ("'=name", [written] * 3)


def test_some_rows_in_another_order(tmp_path):
    (tmp_path / "d.csv").write_text("code,x\n01,1\n02,2\n03,3\n")
    _, kept = read_keeping(str(tmp_path / "d.csv"), ReadOptions(), ["code"])
    unknown, places = np.full(2, np.nan), Places(np.array([2, 0], np.int32), 3)
    said = Predictions(Attribute("y"), unknown, np.array([0.5, -4]), np.ones(2), unknown)
    assert prediction_file(said, "a.csv", places=places) == b"row,predicted\n1,-4\n2,\n3,0.5\n"
    packed = prediction_file(said, "a.csv.gz", places=places, kept=kept)
    assert gzip.decompress(packed) == b"code,predicted\n01,-4\n02,\n03,0.5\n"
    assert prediction_file(said, "a.json").startswith(b'{"predictions": [{"row": 1,')


def test_rules_say_that_their_figures_are_logarithms(cli):
    cli("train", "@cpu", "-l", "stump", "-f", "log:columns=class", "-o", "m")
    remark = "ln x stands in place of class"
    assert remark in cli("show", "m", "--as", "rules").out
    assert remark in cli("show", "m", "--as", "rules", "--format", "json").json["remarks"][0]
    assert remark in cli("show", "m", "--as", "rules", "--format", "csv").err
