import pytest

from mlcli.core.errors import DataError
from mlcli.io.labelled import read_cost_matrix, read_weights


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "table.csv").write_text(text)
        return tmp_path / "table.csv"

    return write


@pytest.mark.parametrize(
    "text",
    [
        ",a,b\na,0,1000\nb,2.5,0",
        "Costs\n\nactual;b;a\na;1.000;0\nb;0;2,5\n;;",
        "a,b,actual\n0,1000,a\n2.5,0,b",
        "Costs,in euros,\nactual,a,b,remark\n,-,-\na,0,1000,dear\nb,2.5,0,cheap",
        "predicted \\ actual,a,b\na,0,2.5\nb,1000,0",
        ',,a,b\n,a,,"$1,000"\n,b,$2.50,',
        '"a","b"\n"a",0,1000\n"b",2.5,0',
    ],
)
def test_cost_matrices_as_people_write_them(file, text):
    labels, matrix = read_cost_matrix(file(text))
    assert (labels, matrix.tolist()) == (("a", "b"), [[0, 1000], [2.5, 0]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1\n5,0", "labels both down the side and along the top"),
        (";a;b\na;0;1.000\nb;5;0", "line 2: '1.000' can be read in two ways"),
        (",a,b\na,0,\nb,5,0", "line 2: '' is not a number"),
        (",a,b\na,0,1\na,5,0", "line 3: 'a' has a row already"),
    ],
)
def test_doubtful_cost_matrices(file, text, message):
    with pytest.raises(DataError, match=message):
        read_cost_matrix(file(text))


@pytest.mark.parametrize(
    "text",
    ["x,0.5\nscore,2", "what;w\nx;0,5\nscore;2", "weight,name,rank\n0.5,x,2\n2,score,1"],
)
def test_weights(file, text):
    names, weights = read_weights(file(text))
    assert (names, weights.tolist()) == (["x", "score"], [0.5, 2])


def test_weights_with_unquoted_decimal_commas_are_refused(file):
    with pytest.raises(DataError, match="write two cells"):
        read_weights(file("x,0,5\ny,2,5"))
