"""Wide, mostly empty tables stay sparse through files, and a folder of texts is a table."""

from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import mlcli
from mlcli.core.errors import DataError
from mlcli.core.hashes import row_hashes
from mlcli.core.limits import cell_limit
from mlcli.estimators import Classifier
from mlcli.io import arff_reader
from mlcli.io.options import ReadOptions
from mlcli.io.read import read
from mlcli.io.tables import from_arrays
from mlcli.io.write import save

X = scipy.sparse.random(60, 300, 0.03, "lil", random_state=1)
X[0, 0] = X[1, 299] = 1
X = X.tocsr()
Y = np.arange(60) % 2
HEADER = "".join(f"@attribute x{j} numeric\n" for j in range(250))
MIXED = (
    f"@relation r\n@attribute t string\n@attribute d date yyyy\n{HEADER}"
    "@attribute y {a,b}\n@data\n"
    "{0 'hi there',1 2020,5 1.5,9 ?,252 b}\n{0 x,1 1970,7 0,8 -99},{2}\n"
    f"x,?,{'0,' * 249}7,a\n" + "{0 '',1 2001,251 3}\n" * 9
)


def test_sparse_arff_has_the_cells_of_the_dense_reading(tmp_path, monkeypatch):
    (tmp_path / "d.arff").write_text(MIXED)
    monkeypatch.setattr(arff_reader, "PIECE_BYTES", 40)
    options = ReadOptions(ignore=("x1",), nominal=("x3",), missing=("-99",), class_column="x249")
    sparse = [read(tmp_path / "d.arff"), read(tmp_path / "d.arff", options)]
    monkeypatch.setattr(arff_reader, "is_worth_sparse", lambda *_: False)
    for ours, given in zip(sparse, [ReadOptions(), options], strict=True):
        dense = read(tmp_path / "d.arff", given)
        assert ours.sparse is not None and dense.sparse is None
        assert (ours.attributes, ours.class_index) == (dense.attributes, dense.class_index)
        assert_array_equal(ours.cells, dense.cells)
        for format in ("arff", "sparse-arff", "csv", "libsvm"):
            for name, data in (("ours", ours), ("dense", dense)):
                with pytest.warns() if format in ("csv", "libsvm") else cell_limit(100):
                    save(data, tmp_path / name, format=format, lossy=True)
            assert (tmp_path / "ours").read_bytes() == (tmp_path / "dense").read_bytes()


def test_files_are_never_made_dense(cli):
    dump_svmlight_file(X, Y, "d.libsvm", zero_based=False)
    with cell_limit(5000):
        for line in (
            "convert d.libsvm d.arff",
            "convert d.arff again.libsvm",
            "info d.arff",
            "rank d.arff",
            "split d.arff -o part",
            "train part.train.arff -l bayes -o m.model",
            "test m.model d.libsvm",
            "predict m.model part.test.arff",
            "crossval d.libsvm -l bayes -f select -j 1",
        ):
            assert cli(*line.split()).status == 0, line
        assert "Parquet cannot keep the data sparse" in cli("convert", "d.arff", "d.parquet").err
    again, labels = load_svmlight_file("again.libsvm")
    assert_allclose(again.toarray(), X.toarray())
    assert_array_equal(labels, Y)
    assert Path("part.test.arff").read_text().endswith("}\n")


def test_scipy_matrices_stay_sparse():
    with cell_limit(5000):
        data = from_arrays(X.tocoo(), Y)
        answers = Classifier("knn").fit(X, Y).predict_proba(X[:5])
    dense = from_arrays(X.toarray(), Y)
    assert data.attributes == dense.attributes
    assert_array_equal(data.cells, dense.cells)
    assert_allclose(answers, Classifier("knn").fit(X.toarray(), Y).predict_proba(X[:5].toarray()))
    with pytest.raises(DataError, match="infinite"):
        from_arrays(X * np.inf, Y)


def test_only_equal_sparse_rows_have_equal_hashes():
    rows = scipy.sparse.csr_array(np.eye(300)[[0, 1, 0, 2]] * [[1], [1], [1], [0]])
    hashes = row_hashes(from_arrays(rows, ["a"] * 4))
    assert hashes[0] == hashes[2] and len(set(hashes.tolist())) == 3


@pytest.fixture
def mail(cli):
    for label, words in (("ham", "see you at lunch"), ("spam", "win a free prize")):
        for number in range(6):
            Path(f"mail/{label}/old").mkdir(parents=True, exist_ok=True)
            Path(f"mail/{label}/{'old/' * (number == 5)}{number}.txt").write_text(
                f"{words} n{number}\n"
            )
    Path("mail/ham/.hidden").write_text("not mail")
    Path("mail/ham/photo.jpg").write_bytes(b"\xff\xd8\0")
    Path("mail/README").write_text("about")
    return "mail"


def test_a_folder_has_a_row_for_each_text_file(mail):
    with pytest.warns() as notes:
        rows = mlcli.read(mail).to_rows()
    assert len(rows) == 12 and rows[0] == ["see you at lunch n0", "ham"] and rows[-1][1] == "spam"
    assert "README" in str(notes[0].message) and "photo.jpg" in str(notes[1].message)


def test_a_folder_trains_and_a_flat_one_is_predicted(cli, mail):
    assert cli("crossval", mail, "-l", "bayes", "--folds", 3, "--metric", "accuracy").out == "1.0\n"
    cli("train", mail, "-l", "bayes", "-o", "m.model")
    lines = cli("predict", "m.model", "mail/spam/old", "--keep", "file").out.splitlines()
    assert lines[1].startswith("5.txt,spam")
    assert "subfolder of text files for each class" in cli("train", "mail/spam/old").err


def test_a_long_header_keeps_its_names_and_its_errors(tmp_path):
    more = "@attribute 'a b' real\n@attribute \"c's\" numeric\n@attribute d numeric % a remark\n"
    (tmp_path / "d.arff").write_text(f"{HEADER}{more}@data\n")
    assert read(tmp_path / "d.arff").names[-4:] == ["x249", "a b", "c's", "d"]
    (tmp_path / "d.arff").write_text(f"{HEADER}@attribute x200 numeric\n@data\n")
    with pytest.raises(DataError, match="line 251: two attributes are named 'x200'"):
        read(tmp_path / "d.arff")
