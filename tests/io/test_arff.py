import gzip
from datetime import datetime, timedelta

import pytest

from mlcli.core.attribute import Attribute
from mlcli.core.errors import DataError, Note, UsageError
from mlcli.io import arff_kernel, arff_reader, write_kernel

HEADER = "@relation r\n@attribute x numeric\n@attribute colour {red,'deep blue'}\n@data\n"
PLAIN = HEADER + "1.5,red\n?,'deep blue'\n"
ROWS = [[1.5, "red"], [None, "deep blue"]]


def test_the_kernels_are_compiled():
    assert not arff_kernel.__file__.endswith(".py")
    assert not write_kernel.__file__.endswith(".py")


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.rstrip(),
        PLAIN + "\x1a",
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", " % it's {a}, @data\n\n  % more\n"),
        PLAIN.replace("numeric", "REAL [0, 9]").replace("@attribute ", "\t@ATTRIBUTE\t"),
        PLAIN.replace("numeric", "integer%note").replace("colour {", "colour{ "),
        PLAIN.replace("{red,", "{\n  red,\n"),
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        gzip.compress(PLAIN.encode("utf-16"), mtime=0),
        HEADER + ', ,1.5 ,, red,\n?\t"deep blue"\n,,\n',
        HEADER + "'1.5','r\\145d'\nNaN,'deep\\u0020blue'\n",
        HEADER + "{0 15e-1}\n{ 0 ? , 1 'deep blue' }\n",
    ],
)
def test_spellings_of_one_table(load, content):
    data = load(content, "named-wrongly.txt")
    assert data.attributes == (Attribute("x"), Attribute("colour", "nominal", ("red", "deep blue")))
    assert (data.name, data.to_rows(), data.class_index) == ("r", ROWS, 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("label", ["é", "€±", "°µ½", "ÀÉÖÑÇ"])
def test_labels_survive_their_encoding(load, encoding, label):
    assert load(PLAIN.replace("red", label).encode(encoding)).to_rows()[0][1] == label


@pytest.mark.parametrize("label", ["ЖбЖXвгд", "山　北", "😀✓→≤", "əˈʊʃŋθ"])
def test_valid_utf8_is_never_taken_for_another_encoding(load, label):
    assert load(f"name,y\n{label},1\n{label[::-1]}X,2\n").to_rows()[0][0] == label


def test_a_given_encoding_wins(load):
    content = PLAIN.replace("red", "да").encode("cp1251")
    assert load(content, encoding="cp1251").to_rows()[0][1] == "да"
    with pytest.raises(DataError, match="line 3: this is not utf-8"):
        load(content, encoding="utf-8")
    with pytest.raises(UsageError, match="unknown encoding"):
        load(content, encoding="klingon")


def test_weights_and_what_sparse_rows_leave_out(load):
    header = HEADER.replace("@data", "@attribute s string\n@attribute d date\n@data")
    data = load(header + "{}, {2}\n{2 hi}\n3,red,'',?,{0.25}\n3 red ? ? {'4'}\n")
    epoch = datetime(1970, 1, 1)
    assert data.to_rows() == [
        [0, "red", "", epoch],
        [0, "red", "hi", epoch],
        [3, "red", "", None],
        [3, "red", None, None],
    ]
    assert data.weights.tolist() == [2, 1, 0.25, 4]


def test_quoted_question_mark_and_escapes(load):
    data = load(
        "@relation r\n@attribute a {'?','it\\'s','a\\\\b'}\n@attribute s string\n@data\n"
        "'?','a\\nb\\t50\\% {x}, \"y\"'\n?,'?'\n\"it's\",007\na\\b,?\n"
    )
    assert data.to_rows() == [
        ["?", 'a\nb\t50% {x}, "y"'],
        [None, "?"],
        ["it's", "007"],
        ["a\\b", None],
    ]


@pytest.mark.parametrize(
    ("pattern", "text", "moment"),
    [
        ("", "2023-02-08T17:21:32", datetime(2023, 2, 8, 17, 21, 32)),
        ("dd/MM/yyyy", "1/2/2023", datetime(2023, 2, 1)),
        ("yyyyMMddHHmm", "202402291305", datetime(2024, 2, 29, 13, 5)),
        ("'d MMM yy'", "12 aug 99", datetime(1999, 8, 12)),
        (
            "'EEEE, MMMM d, yyyy h:mm a'",
            "Monday, May 1, 2023 12:30 AM",
            datetime(2023, 5, 1, 0, 30),
        ),
        (
            "\"yyyy-MM-dd'T'HH:mm:ss.SSSZ\"",
            "2023-01-01T00:30:00.250+0100",
            datetime(2022, 12, 31, 23, 30, 0, 250000),
        ),
        ("yyyy-DDD", "2024-366", datetime(2024, 12, 31)),
        ("yyyy", "1066", datetime(1066, 1, 1)),
    ],
)
def test_date_patterns(load, pattern, text, moment):
    assert load(f"@relation r\n@attribute d date {pattern}\n@data\n'{text}'\n").to_rows() == [
        [moment]
    ]


@pytest.mark.parametrize(
    ("content", "line", "mention"),
    [
        (PLAIN + "1,green\n", 7, "'green' is not a declared label"),
        (PLAIN + "1,deep blue\n", 7, "the row has 3 values"),
        (PLAIN + "1\n", 7, "1 value, but the header declares 2"),
        (PLAIN + "1,red,7\n", 7, "3 values"),
        (PLAIN + ",red\n", 7, "1 value"),
        (PLAIN + "soon,red\n", 7, "'soon' is not a number"),
        (PLAIN + "1_0,red\n", 7, "not a number"),
        (PLAIN + "1e999,red\n", 7, "finite"),
        (PLAIN + "1,'red\n2,red'\n", 7, "quote"),
        (PLAIN + "{5 1}\n", 7, "index 5"),
        (PLAIN + "{1 red, 0 1}\n", 7, "must rise"),
        (PLAIN + "{0 1, 1", 7, "no value"),
        (PLAIN + "{0 1", 7, "does not end"),
        (PLAIN + "1,red,{-1}\n", 7, "weight"),
        (PLAIN + "1,red,{1} 2\n", 7, "only a weight"),
        (PLAIN.replace("colour", "x"), 3, "two attributes are named 'x'"),
        (PLAIN.replace("{red", "{red,red"), 3, "'red' twice"),
        (PLAIN.replace("blue'}", "blue'"), 3, "do not end"),
        (PLAIN.replace("numeric", "relational"), 2, "relational"),
        (PLAIN.replace("x numeric", "petal width numeric"), 2, "in quotes"),
        (PLAIN.replace("x numeric", "due date numeric"), 2, "in quotes"),
        (PLAIN.replace("numeric", "date qq"), 2, "'q'"),
        (PLAIN.replace("numeric", "date dd.MM").replace("1.5", "30.02"), 5, "not a date"),
        (PLAIN.replace("@data\n", ""), 4, "@data"),
        (HEADER.replace("@data\n", ""), None, "@data"),
        (gzip.compress(PLAIN.encode(), mtime=0)[:-12], None, "cut short"),
        (b"PK\x03\x04", None, "damaged workbook"),
        ("", None, "empty"),
    ],
)
def test_refusals_name_the_line_and_the_cause(load, content, line, mention):
    with pytest.raises(DataError) as caught:
        load(content, "bad.arff")
    assert caught.value.line == line
    assert mention in caught.value.cause
    assert caught.value.file.endswith("bad.arff")


def test_many_dates_match_the_standard_library(load):
    moments = [datetime(1890, 1, 1) + timedelta(seconds=i * 7_654_321) for i in range(900)]
    lines = "".join(f"{moment:%d.%m.%Y-%H%M%S}\n" for moment in moments)
    content = f"@attribute d date dd.MM.yyyy-HHmmss\n@data\n{lines}"
    assert load(content).to_rows() == [[moment] for moment in moments]
    for wrong in ("29.02.1900-000000", "01.01.2000-240000", "01/01/2000-000000"):
        with pytest.raises(DataError, match="line 903"):
            load(content + wrong)


def test_pieces_keep_the_order_and_report_the_first_fault(load, monkeypatch):
    monkeypatch.setattr(arff_reader, "PIECE_BYTES", 20)
    lines = [f"{i},red\n" + "% note\n\n" * (i % 3) for i in range(200)]
    assert load(HEADER + "".join(lines)).cells[0].tolist() == list(range(200))
    with pytest.raises(DataError, match="line 5: 'a'"):
        load(HEADER + "a,red\n" + "".join(lines) + "b,red\n")


def test_options_apply_to_arff(load):
    content = "@attribute a real\n@attribute b {10,9}\n@attribute c real\n@data\n2,9,0\n1,10,0\n"
    data = load(content, nominal=("a",), numeric=("2",), ignore=("last",), class_column=1)
    assert data.attributes == (Attribute("a", "nominal", ("1", "2")), Attribute("b"))
    assert (data.to_rows(), data.class_index) == ([["2", 9], ["1", 10]], 0)
    assert load(content, ignore=("1-2",), class_column="3").names == ["c"]
    with pytest.raises(UsageError, match="left out"):
        load(content, ignore=("a,b",), class_column="b")


@pytest.mark.parametrize("kind", ["real", "real [0,9]", "{1970,b}", "string", "date yyyy"])
def test_attribute_weights_are_kept_with_a_note(load, kind):
    header = f"@attribute x {kind} %s\n@attribute y {{a}}{{1.0}}\n@data\n1970,a\n"
    with pytest.warns(Note, match="attribute weights of 'x' are used only"):
        weighted = load(header % "{ 0.5 }")
    assert weighted.attributes == load(header % "").attributes
    assert [each.weight for each in weighted.attributes] == [0.5, 1]
    with pytest.raises(DataError, match="line 1: the weight 'much' of 'x' is not a number"):
        load(header % "{much}")
