from datetime import datetime

import pytest

from mlcli.core.attribute import Attribute
from mlcli.core.errors import DataError, Note
from mlcli.io import csv_parser

BODY = "1.5,red,yes\n2.25,blue,no\n1234.5,red,no\n"
PLAIN = "size,colour,ok\n" + BODY
ROWS = [[1.5, "red", "yes"], [2.25, "blue", "no"], [1234.5, "red", "no"]]
EUROPEAN = PLAIN.replace(",", ";").replace(".", ",")
R_STYLE = '"1",1.5,"red","yes"\n"2",2.25,"blue","no"\n"3",1234.5,"red","no"\n'


def column(cells):
    return "x,y\n" + "".join(f"{cell},{'ab'[i % 2]}\n" for i, cell in enumerate(cells))


def firsts(data):
    return [row[0] for row in data.to_rows()]


@pytest.fixture(params=[1 << 21, 1], ids=["whole", "in pieces"], autouse=True)
def pieces(request, monkeypatch):
    monkeypatch.setattr(csv_parser, "PIECE_BYTES", request.param)
    monkeypatch.setattr(csv_parser, "PIECE_BYTES_PER_COLUMN", 0)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.rstrip(),
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace(",", "|"),
        PLAIN.replace(",", "   "),
        PLAIN.replace(",", " ,  "),
        PLAIN.replace(",red,", ', "red" ,'),
        PLAIN.replace("\n", ",,\n"),
        PLAIN.replace("\n", "\n\n , ,\n,,\n  \n"),
        PLAIN.replace("1234.5", '"1,234.50"'),
        "size,colour,ok\n" + BODY.replace("\n", ",\n"),
        "size,colour,ok,\n" + BODY,
        "\n".join('"' + line.replace(",", '","') + '"' for line in PLAIN.split()),
        EUROPEAN,
        EUROPEAN.replace("1234", "1.234"),
        "sep=;\nSurvey;;\n;;\n" + EUROPEAN.replace("1234", "1\xa0234"),
        "Survey of 2024\n\n" + PLAIN,
        "Survey, spring\nExported by,Ann,\n" + PLAIN,
        "# made by a script, v2\n# a, b, c\n" + PLAIN,
        "# " + PLAIN,
        ",size,colour,ok\n7,1.5,red,yes\n0,2.25,blue,no\n3,1234.5,red,no\n",
        "Unnamed: 0,size,colour,ok\n0,1.5,red,yes\n1,2.25,blue,no\n2,1234.5,red,no\n",
        '"","size","colour","ok"\n' + R_STYLE,
        ('"size","colour","ok"\n' + R_STYLE).replace(",", " "),
    ],
)
def test_spellings_of_one_table(load, content):
    data = load(content)
    assert (data.names, data.to_rows()) == (["size", "colour", "ok"], ROWS)
    assert data.attributes[1] == Attribute("colour", "nominal", ("red", "blue"))


def test_quoted_cells(load):
    cells = ['"a,b"', '"two\nlines"', '"say ""hi"""', "it's 5%", '3" nail']
    assert firsts(load(column(cells))) == ["a,b", "two\nlines", 'say "hi"', "it's 5%", '3" nail']


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.5", "NA", "N/A", "NaN", "?", "", " ?", "null", "#N/A"], [1.5, *[None] * 8]),
        (["1.5", "-", "None", "2.5"], [1.5, None, None, 2.5]),
        (["None", "NA", "?", "", "some"], ["None", "NA", None, None, "some"]),
        (["$5", '"$1,200.50"', "($3)", "-$2"], [5, 1200.5, -3, -2]),
        (["12.3%", "50 %"], [0.123, 0.5]),
        (["1.5 kg", "2kg", "NA"], [1.5, 2, None]),
        (["\u22121.5", "６．５", "+.5", "1E3"], [-1.5, 6.5, 0.5, 1000]),
        (["2", "3", "5more"] * 2, ["2", "3", "5more"] * 2),
        (
            ["12345678901234567891", "12345678901234567892"],
            ["12345678901234567891", "12345678901234567892"],
        ),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (
            ["2023-04-11", "NA", "2023-04-11 10:00:00.5+02:00"],
            [datetime(2023, 4, 11), None, datetime(2023, 4, 11, 8, 0, 0, 500000)],
        ),
        (["1/2/2023", "13/2/2023 14:05"], [datetime(2023, 2, 1), datetime(2023, 2, 13, 14, 5)]),
        (["1/2/23 1:05 PM", "2/13/23"], [datetime(2023, 1, 2, 13, 5), datetime(2023, 2, 13)]),
        (["2-Feb-23"], [datetime(2023, 2, 2)]),
        (["01.02.2023"], [datetime(2023, 2, 1)]),
        (['"March 5, 2021"', '"Jan 1, 2020"'], [datetime(2021, 3, 5), datetime(2020, 1, 1)]),
    ],
)
def test_cells(load, cells, values):
    assert firsts(load(column(cells))) == values


@pytest.mark.parametrize("extra", ["", ",\n"])
def test_where_all_text_is_quoted_only_a_bare_na_is_missing(load, extra):
    data = load('"region","n"\n"NA",1.5\nNA,NA\n' + extra + '"EU",2\n')
    assert data.to_rows() == [["NA", 1.5], [None, None], ["EU", 2]]


def test_missing_option(load):
    with pytest.warns(Note, match="--missing 'NA'"):
        load(column(["NA", "EU"]))
    data = load("a,b\nNA,-999\nEU,2.5\n", missing=("NA", "-999"))
    assert data.to_rows() == [[None, None], ["EU", 2.5]]


def test_a_row_of_missing_values_is_still_a_row(load):
    assert load(PLAIN + "?,,\n").to_rows()[-1] == [None] * 3


@pytest.mark.parametrize(
    ("classes", "options", "labels"),
    [
        ("3 1 3 1", {}, ("1", "3")),
        ("1.0 0.0 NA 1.0 0.0", {}, ("0", "1")),
        ("07 10 07 10", {}, ("07", "10")),
        ("None 1 2 1 2", {}, ("None", "1", "2")),
        (" ".join(map(str, [*range(20)] * 2)), {}, tuple(map(str, range(20)))),
        (" ".join(map(str, [*range(21)] * 2)), {}, ()),
        ("1 2 3 1 2", {}, ()),
        ("1.5 2 1.5 2", {}, ()),
        ("1 2 1 2", {"task": "regression"}, ()),
        ("1 2 1 2", {"prefer_numeric_class": True}, ()),
        ("1.5 2", {"task": "classification"}, ("1.5", "2")),
    ],
)
def test_a_class_of_few_whole_numbers_is_labels(load, classes, options, labels):
    data = load(
        "x,y\n" + "".join(f"{i % 2},{y}\n" for i, y in enumerate(classes.split())), **options
    )
    assert data.class_attribute.values == labels
    assert data.attributes[0].type == "numeric"


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        (BODY, ["column1", "column2", "column3"], 3),
        ("1,2\n3,4\n", ["column1", "column2"], 2),
        ("0,1,a\n1,1,b\n0,0,a\n", ["column1", "column2", "column3"], 3),
        ("?,red\n2,blue\n3,red\n", ["column1", "column2"], 3),
        ("p,x\ne,x\np,b\ne,b\n", ["column1", "column2"], 4),
        ("kind,cap\ne,x\np,b\ne,b\n", ["kind", "cap"], 3),
        ("0,1,2\n.5,.1,.7\n.2,.3,.4\n", ["0", "1", "2"], 2),
        ("2019,2020,trend\n5,7,up\n6,9,up\n", ["2019", "2020", "trend"], 2),
        ("city\nNew York\nLos Angeles\n", ["city"], 2),
        ("#,name,y\nA,Ann,p\nB,Bo,q\nC,Cy,r\n", ["#", "name", "y"], 3),
        (",x,y\nMazda,1,a\nFiat,2,b\n", ["column1", "x", "y"], 2),
    ],
)
def test_header_guess(load, content, names, rows):
    data = load(content)
    assert (data.names, len(data)) == (names, rows)


def test_options_override_the_guesses(load):
    assert load("1,2\n3,4\n", header=True).names == ["1", "2"]
    assert len(load("a,b\nc,d\n", header=False)) == 2
    assert load("a:b,c\n1:x,y\n", delimiter=":").to_rows() == [[1, "x,y"]]
    assert firsts(load(column(["007", "1.50"]), nominal=("x",))) == ["007", "1.50"]
    assert firsts(load(column(['"1,234"']), decimal=",")) == [1.234]
    assert firsts(load(column(['"1,234"']), decimal=".")) == [1234]
    assert firsts(load(column(["1/2/2023"]), date_format="M/d/yyyy")) == [datetime(2023, 1, 2)]
    assert firsts(load(column(["20230102"]), date_format="yyyyMMdd")) == [datetime(2023, 1, 2)]
    data = load(",a,b,c\n0,1,x,5\n1,2,y,oops\n", ignore=("c",), class_column=2)
    assert (data.names, data.class_index) == (["a", "b"], 0)


MEASURES = [f"{i}.5" for i in range(300)]


@pytest.mark.parametrize(
    ("content", "line", "mention"),
    [
        (PLAIN + "\n1,red,yes,7\n", 6, "4 cells"),
        (PLAIN + "1,red\n", 5, "2 cells"),
        ("size,colour\n" + BODY, 2, "3 cells"),
        (PLAIN + '1,red,"yes\n2,red,no\n', 5, "quote"),
        (PLAIN + '1,red,"yes\n2,red,"no\n', 5, "quote"),
        (PLAIN + PLAIN, 5, "header is repeated"),
        ("a,b\n", None, "no rows"),
        (column([*MEASURES, "oops"]), 302, "'oops' in column 'x'"),
        (column(["oops", *MEASURES]), 2, "'oops'"),
        (column([*MEASURES, "inf"]), 302, "finite"),
        (column([*MEASURES, "0x10"]), 302, "'0x10'"),
        (column(["1.5", "2.5", "3.5", "x"]), 5, "'x'"),
        ('x,y\n1.5,"a\nb"\n\n2,c\n3,c\n4,c\nfive,d\n', 8, "'five'"),
        (column(["$1.5", "€2.5"]), 3, "unit"),
        (column(["12", '"1,234"']), 3, "--decimal"),
        (column(["1/1/2023", "1/2/2023"]), 3, "--date-format"),
        (column(["2023-01-01", "2023-01-02", "2023-02-30"]), 4, "not a date"),
    ],
)
def test_refusals_name_the_line_and_the_cause(load, content, line, mention):
    with pytest.raises(DataError) as caught:
        load(content)
    assert caught.value.line == line
    assert mention in caught.value.cause


LIKE = (
    Attribute("size"),
    Attribute("day", "date", date_format="d/M/y"),
    Attribute("code", "nominal", ("007", "1", "NA")),
    Attribute("ok", "nominal", ("yes", "no")),
)


def test_test_data_takes_the_models_types(load):
    content = (
        'OK,extra,code,day,size\nNA,"1,234",7,1/2/2023,NA\nmaybe,1/2/2023,1.0,,2\nno,x,NA,,3\n'
    )
    assert load(content, like=LIKE, class_column=None).to_rows() == [
        [None, "1,234", "007", datetime(2023, 2, 1), None],
        ["maybe", "1/2/2023", "1", None, 2],
        ["no", "x", "NA", None, 3],
    ]
    with pytest.raises(DataError, match="line 2: 'big' in column 'size'"):
        load("size,code,ok\nbig,1,no\n", like=LIKE)


def test_headerless_test_data_takes_the_models_names(load):
    assert load("1,2023-01-02,1,yes\n", like=LIKE).names == ["size", "day", "code", "ok"]
    assert load("1,2023-01-02,1\n", like=LIKE).names == ["size", "day", "code"]
    assert load("1,2023-01-02,1,\n", like=LIKE).to_rows()[0][3] is None
    with pytest.raises(DataError, match="2 columns for the model's 4"):
        load("1,2\n", like=LIKE)


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("x,y\n,\n1,a\n\n , \n,,,\n2,b\n,\n\n", [None, 1, None, None, 2]),
        ('x\n1\n\n""\n2\n\n\n', [1, None, None, 2]),
        ("x\nred\n\nblue\n", ["red", None, "blue"]),
        (",x,y\n0,1,a\n,,\n1,2,b\n", [1, None, 2]),
    ],
)
def test_empty_rows_can_keep_their_place(load, content, values):
    assert firsts(load(content, keep_empty_rows=True, class_column=None)) == values
    assert firsts(load(content, class_column=None)) == [each for each in values if each]


def test_cells_as_typed(load):
    content = "Survey\n,id,code,size,ok\n0,a,007,1.10,NA\n1,b,?,,yes\n"
    data = load(content, as_typed=True, ignore=("2",), task="regression")
    assert data.to_rows() == [["007", "1.10", "NA"], ["?", None, "yes"]]
    assert {each.type for each in data.attributes} == {"string"}


def test_the_reading_says_which_types_were_chosen(load):
    reading = load(PLAIN, nominal=("1",), task="classification").reading
    assert (reading.named, reading.declared) == (("size",), False)
