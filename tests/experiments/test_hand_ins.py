"""The files that students hand in: each gets its true score, or is refused with the cause."""

import json
from io import BytesIO
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlcli.experiments.sheet import unescaped
from mlcli.report import escape

# Every file below is right but for the second row, so any other order gives another matrix.
KEY = "id,x,kind\n3,1,cat\n1,1,cat\n5,2,sea lion\n2,2,dog\n4,3,dog\n"
CONFUSION = [[1, 0, 1], [0, 1, 0], [0, 0, 2]]
LIST = "cat\ndog\nsea lion\ndog\ndog\n"
BY_ID = "1,dog\n2,dog\n3,cat\n4,dog\n5,sea lion\n"
BY_ROW = "5,dog\n3,sea lion\n1,cat\n2,dog\n4,dog\n"
FROM_ZERO = "4,dog\n2,sea lion\n0,cat\n1,dog\n3,dog\n"
AS_JSON = json.dumps(
    {"predictions": [{"row": int(line[0]), "predicted": line[2:]} for line in BY_ROW.splitlines()]}
)
WEKA_PLAIN = """

=== Predictions on test data ===

    inst#     actual  predicted error prediction
        1      1:cat      1:cat       0.7
        2      1:cat      2:dog   +   0.7
        3 3:'sea lion' 3:sea lion       1
        4      2:dog      2:dog       0.7
        5        1:?      2:dog       0.7

=== Summary ===
"""
WEKA_CSV = """inst#,actual,predicted,error,distribution,,,id
1,1:cat,2:dog,+,0,*1,0,1
2,2:dog,2:dog,,0,*1,0,2
3,1:cat,1:cat,,*1,0,0,3
4,2:dog,2:dog,,0,*1,0,4
5,3:'sea lion',3:sea lion,,0,0,*1,5
"""


@pytest.fixture
def graded(cli):
    def run(key, answers, *more):
        Path("key.csv").write_text(key, encoding="utf-8")
        Path("a.csv").write_bytes(answers if isinstance(answers, bytes) else answers.encode())
        (found,) = cli("grade", "key.csv", "a.csv", "--format", "json", *more).json["submissions"]
        return found

    return run


def numbered(header, lines, start):
    return header + "".join(f"{i},{line}\n" for i, line in enumerate(lines.splitlines(), start))


@pytest.mark.parametrize("options", [(), ("--ignore", "id")])
@pytest.mark.parametrize(
    "answers",
    [
        *(f"{names}\n{BY_ID}" for names in ("id,predicted", "ID,Prediction", "Id,KIND", "id,y")),
        "id;kind\n" + BY_ID.replace(",", ";"),
        "id,kind\n" + BY_ID.replace(",", ".0,").upper(),
        "kind,id\ndog,001\ndog,002\ncat,003\ndog,004\nsea lion,005\n",
        "id,kind,y_pred\n1,cat,dog\n2,dog,dog\n3,cat,cat\n4,dog,dog\n5,sea lion,sea lion\n",
        "id,kind,confidence\n" + BY_ID.replace("\n", ",1.0\n"),
        "id,p,label\n" + BY_ID.replace(",", ",0.5,"),
        numbered(",id,kind\n", BY_ID, 0),
        numbered("row,id,predicted\n", BY_ID, 1),
        "row,predicted\n" + BY_ROW,
        *(f"{names}\n{FROM_ZERO}" for names in (",0", "Unnamed: 0,kind", "index,prediction")),
        numbered('"","x"\n', LIST, 1).replace('"x"', '"answer"'),
        "3,cat\n1,dog\n5,sea lion\n2,dog\n4,dog\n",
        *(header + LIST for header in ("", "kind\n", "Prediction\n", "0\n", "my answers\n")),
        LIST.replace("\n", "\r\r\n"),
        ("kind\n" + LIST).encode("utf-16"),
        "predicted,confidence\n" + LIST.replace("\n", ",0.9\n"),
        str(LIST.splitlines()),
        "['cat' 'dog' 'sea lion'\n 'dog' 'dog']\n",
        "array(['cat', 'dog', 'sea lion',\n 'dog', 'dog'], dtype='<U8')\n",
        "[['cat']\n ['dog']\n ['sea lion']\n ['dog']\n ['dog']]\n",
        "[" + ", ".join(f"np.str_({label!r})" for label in LIST.splitlines()) + "]",
        'cat,dog,"sea lion",dog,dog\n',
        numbered('"","x"\n', LIST, 1),
        AS_JSON,
        WEKA_PLAIN,
        WEKA_PLAIN.replace("\n", " \r\n").encode("utf-16"),
        WEKA_CSV,
        WEKA_CSV.replace(",", "\t"),
    ],
)
def test_each_form_gets_the_true_score(graded, answers, options):
    found = graded(KEY, answers, *options)
    assert (found["status"], found.get("confusion")) == ("ok", CONFUSION)


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ("id,kind\n" + BY_ID.replace("5,", "6,"), "missing rows: 5; extra rows: 6"),
        (numbered(",id,kind\n", BY_ID.replace("5,", "4,"), 0), "repeated rows: 4"),
        ("id,kind,mine\n" + BY_ID.replace("\n", ",cat\n"), "any of 'kind', 'mine'"),
        ("id,pred_a,pred_b\n" + BY_ID.replace("\n", ",cat\n"), "any of 'pred_a', 'pred_b'"),
        ("id,actual\n" + BY_ID, "column named predicted"),
        ("pet_id,kind\n" + BY_ID, "could count the rows, or hold the test file's 'id'"),
        (BY_ID, "could count the rows"),
        ("rank,predicted\n" + BY_ID, "'rank' may name the rows"),
        (LIST + "dog\n", "6 predictions for 5"),
        ("kind\n" + LIST[4:], "4 predictions for 5"),
        (",x,kind\n0,3,dog\n1,2,dog\n2,2,sea lion\n3,1,dog\n4,1,cat\n", "'x' shows"),
        ("y_true,y_pred\ndog,dog\ndog,dog\ncat,cat\ncat,dog\nsea lion,cat\n", "'y_true' shows"),
        (LIST.replace("dog", "hound"), "3 predictions are no label of the class"),
        (AS_JSON[:-9], "not as predict writes it"),
        (AS_JSON.replace('"row": 3', '"row": 2'), "repeated rows: 2"),
        (WEKA_PLAIN * 2, "several lists"),
        (WEKA_PLAIN.replace("        4 ", "        1 "), "repeated rows: 1"),
        (WEKA_PLAIN.replace("3:sea lion  ", ""), "line 8: this is not a line"),
    ],
)
def test_what_is_in_doubt_is_refused(graded, answers, cause):
    found = graded(KEY, answers)
    assert cause in found["status"] and found["accuracy"] is None


@pytest.mark.parametrize(
    ("ids", "theirs"),
    [
        (["b7", "A1", "c 2"], ["b7", "a1", "c 2"]),
        (["007", "012", "003"], ["7", "12", "3"]),
        (["07", "7", "007"], ["07", "7", "007"]),
        (["-a", "=b", "'=b"], ["'-a", "'=b", "''=b"]),
        ([str(10**18 + i) for i in (2, 0, 1)],) * 2,
    ],
)
@pytest.mark.parametrize("names", [("code", "code"), ("code", "Id"), ("", ""), ("row", "row")])
def test_any_column_that_tells_the_rows_apart_is_a_key(graded, ids, theirs, names):
    key = "".join(f"{code},1,{label}\n" for code, label in zip(ids, "pqr", strict=True))
    lines = [f"{code},{label}\n" for code, label in zip(theirs, "pqr", strict=True)]
    found = graded(f"{names[0]},x,c\n{key}", f"{names[1]},c\n" + "".join(lines[::-1]))
    assert (found["status"], found["accuracy"]) == ("ok", 1)


def test_a_workbook_and_a_parquet_file(graded):
    rows = [(int(line[0]), line[2:]) for line in BY_ID.splitlines()]
    book = openpyxl.Workbook()
    for row in [("ID", "Kind"), *rows]:
        book.active.append(row)
    book.save(file := BytesIO())
    assert graded(KEY, file.getvalue())["confusion"] == CONFUSION
    assert graded(KEY, pd.DataFrame(rows, columns=["id", "y"]).to_parquet())["correct"] == 4


def test_a_shuffled_index_in_the_test_file(graded):
    key = ",x,c\n2,1,p\n0,1,q\n1,1,r\n"
    assert graded(key, ",c\n2,p\n0,q\n1,r\n")["accuracy"] == 1
    assert "could count the rows" in graded(key, ",c\n0,q\n1,r\n2,p\n")["status"]


@pytest.mark.parametrize(
    ("labels", "answers"),
    [
        ("1 0 0 1", "1.0 0.0 0.0 0.0"),
        ("1 0 0 1", "0 True False False False"),
        ("1 0 0 1", "1 0 0 0"),
        ("1 0 0 1", "1.000000000000000000e+00 0e0 0e0 0e0"),
        ("TRUE FALSE FALSE TRUE", "c 1 0 0 0"),
        ("+1 -1 -1 +1", "1 -1 -1 -1"),
        (">50K. <=50K. <=50K. >50K.", ">50K <=50K <=50K <=50K"),
        ("c d d c", "c d d d"),
        ("c d d c", "c c d d d"),
        ("y n n y", "y n n NA"),
    ],
)
def test_labels_in_other_spellings(graded, labels, answers):
    key = "x,c\n" + "".join(f"1,{label}\n" for label in labels.split())
    found = graded(key, "\n".join(answers.split()))
    assert (found["status"], found["correct"], found["foreign_answers"]) == ("ok", 3, 0)


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ("1 0 0 1 1 0.75", "not probabilities"),
        ("2 1 1 2 2 1", "3 predictions are no label"),
        ("0 1 0 0 1 1 0", "7 predictions for 6 test rows; if the first line is a header"),
    ],
)
def test_numbers_that_are_not_the_labels(graded, answers, cause):
    key = "x,c\n1,1\n1,0\n1,0\n1,1\n1,1\n1,0\n"
    assert cause in graded(key, "\n".join(answers.split()))["status"]


def test_a_stray_label_is_wrong_and_flagged(graded):
    found = graded(KEY, LIST.replace("dog", "newt", 1))
    assert (found["correct"], found["foreign_answers"]) == (4, 1)


@pytest.mark.parametrize(
    "answers",
    [
        "1.5\n4\n3.25\n",
        "0\n1.5\n4\n3.25\n",
        "price\n1,5\n4\n3,25\n",
        "id;Price\n9;4\n8;3,25\n7;1,5\n",
        ",0\n2,3.25\n0,1.5\n1,4\n",
        "9,4\n8,3.25\n7,1.5\n",
        "inst#,actual,predicted,error\n1,?,1.5,?\n2,?,4,?\n3,?,3.25,?\n",
        " inst#  actual  predicted  error\n 1  1.5  1.5  0\n 2  2.5  4  1.5\n 3  3.25  3.25  0\n",
    ],
)
def test_a_numeric_class(graded, answers):
    found = graded("id,price\n7,1.5\n9,2.5\n8,3.25\n", answers)
    assert (found["status"], found["absolute_loss"]) == ("ok", 0.5)


def test_thousands_are_not_guessed(graded):
    found = graded("id,price\n7,1500.5\n9,2500\n", "id;price\n7;1.500\n9;2.500\n")
    assert "two ways" in found["status"]


def test_labels_that_weka_has_cut_short(graded):
    listing = " inst#  actual  predicted error prediction\n 1 1:?  1:Iris-set  1\n 2 1:?  {}  1\n"
    key = "x,c\n1,Iris-setosa\n1,Iris-virginica\n"
    assert graded(key, listing.format("2:Iris-vir"))["accuracy"] == 1
    assert "cut short" in graded(key + "1,Iris-viridis\n", listing.format("2:Iris-vir"))["status"]


@pytest.mark.parametrize("keep", [(), ("--keep", "id")])
def test_grade_reads_what_predict_writes(cli, graded, keep):
    key = "id,x,c\n-a,1,=1+1\n-b,2,=1+1\n,,\nc,5,'=1+1\nd,6,'=1+1\ne,8,-\nf,9,-\n"
    Path("train.csv").write_text(key)
    cli("train", "train.csv", "--ignore", "id", "-l", "knn:k=1", "-o", "m.model")
    found = graded(key, cli("predict", "m.model", "train.csv", *keep).out)
    assert (found["status"], found["rows"], found["correct"]) == ("ok", 6, 6)


@given(st.text("'=+-@ 1.a"))
def test_the_escape_can_be_undone(text):
    assert unescaped(escape.spreadsheet(text)) == text


def test_a_model_s_labels_are_matched_in_the_same_way(cli):
    rows = "x,c\n1,{0}\n2,{0}\n8,{1}\n9,{1}\n"
    Path("key.csv").write_text(rows.format("low.", "high."))
    for name, labels in {"same": ("low", "high"), "other": ("a", "b")}.items():
        Path("train.csv").write_text(rows.format(*labels))
        cli("train", "train.csv", "-o", name)
    same, other = cli("grade", "key.csv", "same", "other", "--format", "json").json["submissions"]
    assert (same["accuracy"], same["roc_area"]) == (1, 1)
    assert "no prediction is a label" in other["status"]


def test_the_test_files_ids_under_any_name(graded):
    key = "PassengerId,x,c\n892,1,p\n893,1,q\n894,1,r\n"
    assert graded(key, "passenger,c\n894,r\n892,p\n893,q\n")["accuracy"] == 1
