import gzip
import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from mlcli.core.errors import DataError, Note
from mlcli.core.limits import cell_limit
from mlcli.io.libsvm_reader import read_libsvm
from mlcli.io.options import ReadOptions
from mlcli.io.read import read
from mlcli.io.source import Text
from mlcli.io.tables import from_arrays
from mlcli.io.write import write

ROWS = "# made up\n-1\n+1 qid:3 1:+.5 3:2e1 # why\n\n1.0\t3:nan  2:-1 \r\n-1 1:7\n"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_it_is_known_by_its_content(load, pack):
    data = load(pack(ROWS.encode()), "a1a")
    assert data.names == ["x1", "x2", "x3", "class"]
    assert data.to_rows() == [
        [0, 0, 0, "-1"],
        [0.5, 0, 20, "1"],
        [0, -1, None, "1"],
        [7, 0, 0, "-1"],
    ]


def test_times_of_day_are_no_pairs(load):
    assert load("1 10:30 a\n2 11:30 b\n3 12:30 a\n").names[0] == "column1"
    assert load("1 10:30\n2 11:30\n3 12:30\n", delimiter="space").names[0] == "column1"


def test_test_data_gets_the_columns_of_training(load):
    like = load("1 0:1 3:1\n2 1:1\n1\n2\n").attributes
    assert load("2 1:5\n", like=like).to_rows() == [[0, 5, 0, 0, "2"]]
    with pytest.warns(Note, match="not in training are left out: 900000"):
        assert load("1 3:5 900000:1\n", like=like).to_rows() == [[0, 0, 0, 5, "1"]]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1 2", "'2' is not of the form"),
        ("1 2:", "'2:' is not of the form"),
        ("1 -2:1", "'-2:1' is not of the form"),
        ("1 ?:1", "is not of the form"),
        ("1 2:a", "not a finite number"),
        ("1 2:1e999", "not a finite number"),
        ("1 2:1:3", "not a finite number"),
        ("1 2:1 1:1 2:3", "'2:3' repeats an index"),
        ("1 99999999999:1", "too large an index"),
        ("1,2 1:1", "one label"),
        ("1:1 2:1", "one label"),
    ],
)
def test_faults_are_named(load, row, cause):
    with pytest.raises(DataError, match=f"line 3: .*{cause}"):
        load(f"1 1:1\n\n{row}\n2 1:1\n")


def test_the_cell_limit_holds(load):
    with cell_limit(100), pytest.raises(DataError, match="2 x 91 cells"):
        load("1 90:1\n2 1:1\n")


CELLS = st.just(0.0) | st.floats(allow_nan=False, allow_infinity=False)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(arrays(float, array_shapes(min_dims=2, max_dims=2, min_side=2), elements=CELLS))
def test_scikit_learn_and_the_reader_read_what_is_written(table):
    data = from_arrays(table[:, 1:], table[:, 0], task="regression")
    write(data, out := io.BytesIO(), "libsvm")
    X, y = load_svmlight_file(io.BytesIO(out.getvalue()), zero_based=False)
    assert np.array_equal(np.column_stack([y, X.toarray()]), table)
    back = read_libsvm(Text(out.getvalue(), ""), ReadOptions(task="regression"), "")
    assert back.to_rows() == data.to_rows()


def test_indices_from_0_are_read_in_pieces_and_kept(cli, monkeypatch):
    monkeypatch.setattr("mlcli.io.libsvm_reader.PIECE_BYTES", 20)
    X = np.random.default_rng(1).integers(0, 3, (30, 4)) / 4
    dump_svmlight_file(X, np.arange(30) % 3, "in.txt")
    assert np.array_equal(read("in.txt").features.T, X)
    cli("convert", "in.txt", "out.libsvm")
    assert Path("out.libsvm").read_text().split() == Path("in.txt").read_text().split()


def test_labels_are_numbered_in_sorted_order(cli):
    Path("in.csv").write_text("sky,t,play\nsun,0,yes\nfog,2.5,no\nrain,1,\n")
    run = cli("convert", "in.csv", "-", "--to", "libsvm")
    assert run.out == "1 3:1\n0 1:1 4:2.5\nnan 2:1 4:1\n"
    assert "0 for 'no', 1 for 'yes'" in run.err


def test_missing_values_are_a_loss(cli):
    Path("in.csv").write_text("t,sky,y\n,fog,1.5\n2,,2.5\n")
    assert "cannot hold the missing values of 't'" in cli("convert", "in.csv", "out.libsvm").err
    assert cli("convert", "in.csv", "-", "--to", "libsvm", "--lossy").out == "1.5 2:1\n2.5 1:2\n"
