"""Tables with more around them than a header."""

import warnings

import pytest

from mlcli.core.errors import DataError, Note
from mlcli.io import csv_parser

HEAD = "depth,mass,soil\n"
BODY = "1.5,10,clay\n2.5,20,sand\n3.5,30,clay\n4.5,60,sand\n5.5,15,clay\n6.5,45,sand\n"
ROWS = [[float(a), float(b), c] for a, b, c in (line.split(",") for line in BODY.split())]
NAMES = ["depth", "mass", "soil"]


@pytest.mark.parametrize(
    "lines",
    [
        "m,kg,\n",
        "[m],[kg],[-]\n",
        "(m),,\n",
        "-,-,\n",
        "metres,kilograms,kind\n",
        "°C,%,-\n",
        "m/s2,g/cm3,\n",
        "float64,int64,object\n",
        "continuous,continuous,discrete\n,,class\n",
        "c,c,clay sand\n,,class\n",
        "Tiefe,Masse,Boden\nm,kg,\n",
    ],
)
def test_lines_that_describe_the_columns(load, lines):
    with pytest.warns(Note, match="is taken for types, units or more names"):
        data = load(HEAD + lines + BODY)
    assert (data.names, data.to_rows()) == (NAMES, ROWS)


@pytest.mark.parametrize(
    ("lines", "names"),
    [
        ("size,size,soil\ndepth,mass,kind\n", ["size depth", "size mass", "soil kind"]),
        ("size,,soil\ndepth,mass,kind\n", ["depth", "mass", "kind"]),
        ("size,,\ndepth,mass,soil\n", NAMES),
    ],
)
def test_two_header_lines(load, lines, names):
    data = load(lines + BODY)
    assert (data.names, data.to_rows()) == (names, ROWS)


@pytest.mark.parametrize(
    "footer",
    [
        "Source: field survey\n",
        "Source: field survey,,\n",
        "\nMeasured in May, by Ann\n",
        "(6 rows)\n",
        "6 rows selected.\n",
        "# end\n# of file\n",
        "END\n",
        "```\n",
        "4,30,\n",
        "24,180,\n",
        "4,30,Mean\n",
        "Total,180,\n",
        "\n4,30,mean\n1.87,19.2,sd\nSource: survey\n",
    ],
)
def test_footers(load, footer):
    with pytest.warns(Note, match="from line [89]"):
        data = load(HEAD + BODY + footer)
    assert (data.names, data.to_rows()) == (NAMES, ROWS)


@pytest.mark.parametrize(
    ("content", "row", "values"),
    [
        (HEAD + BODY + "7.5,12,\n", -1, [7.5, 12, None]),
        (HEAD + BODY + "7.5,,\n", -1, [7.5, None, None]),
        (HEAD + "NA,NA,loam\n" + BODY, 0, [None, None, "loam"]),
        (HEAD + ",,loam\n" + BODY, 0, [None, None, "loam"]),
        ("name,age,y\nAnn,31,a\nBo,25,b\nCy,47,a\nMax,19,b\n", -1, ["Max", 19, "b"]),
        ("name,age,y\nAnn,31,a\nBo,25,b\nCy,47,a\nMary Lou,,\n", -1, ["Mary Lou", None, None]),
    ],
)
def test_odd_rows_of_data_are_kept(load, content, row, values):
    data = load(content)
    assert (len(data), data.to_rows()[row]) == (content.count("\n") - 1, values)


@pytest.mark.parametrize(
    ("head", "names"),
    [
        ("0,1,2\n", ["0", "1", "2"]),
        ("1,2,3\n", ["1", "2", "3"]),
        ("1,2,soil\n", ["1", "2", "soil"]),
        ("400,450,soil\n", ["400", "450", "soil"]),
        ("x,x,x\n", ["x", "x_2", "x_3"]),
        ("x,x,x_2\n", ["x", "x_3", "x_2"]),
    ],
)
def test_numbered_and_repeated_names(load, head, names):
    data = load(head + BODY)
    assert (data.names, data.to_rows()) == (names, ROWS)


def test_a_repeated_name_gets_a_note(load):
    with pytest.warns(Note, match="two columns are named 'x', so the second is called 'x_2'"):
        load("x,x,y\n" + BODY)


def test_a_header_that_has_no_name_for_the_row_names(load):
    data = load("depth\tmass\nnorth\t1.5\t10\nsouth\t2.5\t20\n")
    assert (data.names, data.to_rows()[1]) == (["column1", "depth", "mass"], ["south", 2.5, 20])


@pytest.mark.parametrize(
    "gaps", [["\t", " ", " "], [" ", "\t"], ["\t", "\t\t", "\t"], [" \t", "  ", "\t "]]
)
def test_blanks_and_tabs_mixed(load, gaps):
    first, *others = (HEAD + BODY).split(",")
    data = load(first + "".join(gaps[i % len(gaps)] + part for i, part in enumerate(others)))
    assert (data.names, data.to_rows()) == (NAMES, ROWS)


def test_an_empty_cell_between_tabs_is_missing(load):
    data = load((HEAD + "0.5,,clay\n" + BODY).replace(",", "\t"))
    assert data.to_rows() == [[0.5, None, "clay"], *ROWS]


@pytest.mark.parametrize("late", [0, 300])
@pytest.mark.parametrize(
    "texts",
    [['"Run" she said', "plain"], ['"open', "between", 'closed"'], ['"never closed', "plain"]],
)
def test_quotes_that_are_just_text_in_a_tab_file(load, texts, late):
    texts = [f"message {i}" for i in range(late + 2)] + texts
    data = load("kind\ttext\n" + "".join(f"{'ab'[i % 2]}\t{t}\n" for i, t in enumerate(texts)))
    assert [row[1] for row in data.to_rows()] == texts


def test_a_tab_file_may_still_quote(load):
    data = load('kind\ttext\na\t"two\nlines"\nb\t"say ""hi"""\na\tplain\n')
    assert [row[1] for row in data.to_rows()] == ["two\nlines", 'say "hi"', "plain"]


@pytest.mark.parametrize("size", range(1, 60, 7))
def test_a_stray_quote_does_not_move_the_cuts_into_cells(load, monkeypatch, size):
    monkeypatch.setattr(csv_parser, "PIECE_BYTES", size)
    monkeypatch.setattr(csv_parser, "PIECE_BYTES_PER_COLUMN", 0)
    data = load("n,part\n" + '1,3" nail\n2,"two\nlines"\n3,"a,\n""b""\nc"\n' * 9)
    assert data.to_rows() == [[1, '3" nail'], [2, "two\nlines"], [3, 'a,\n"b"\nc']] * 9


def test_text_that_is_not_utf8_gets_a_note(load):
    text = HEAD + BODY.replace("clay", "löss")
    with pytest.warns(Note, match="--encoding"):
        assert load(text.encode("cp1252")).to_rows()[0][2] == "löss"
    with warnings.catch_warnings(action="error"):
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32"):
            assert load(text.encode(encoding)).to_rows()[0][2] == "löss"


def test_a_byte_order_mark_is_binding(load):
    marked = (HEAD + BODY).encode("utf-8-sig")
    with pytest.raises(DataError, match=r"byte-order mark .* damaged"):
        load(marked + b"1,2,l\xf6ss\n")
    with pytest.raises(DataError, match="leave --encoding out"):
        load(marked, encoding="cp1251")


@pytest.mark.parametrize(
    "content",
    [
        "Station,Oslo\nLatitude,59.9\n\n" + HEAD + BODY,
        "Exported,2024-03-01\n" + HEAD + BODY,
        (HEAD + "------+------+-----\n" + BODY + "(6 rows)\n").replace(",", " | "),
        (HEAD + ":---,---:,:---:\n" + BODY).replace(",", "|"),
        "".join(f'"{line}"\n' for line in (HEAD + BODY).replace("clay", '""clay""').split()),
    ],
)
def test_exports_of_instruments_databases_and_spreadsheets(load, content):
    with pytest.warns(Note):
        data = load(content)
    assert (data.names, data.to_rows()) == (NAMES, ROWS)


@pytest.mark.parametrize(
    "cells", [["1,5", "2,5", "3,25"], ["Lee, Ann", "Roy, Bo", "Fox, Cy"], ["a,b\n1,2\n3,4"]]
)
def test_a_single_column_of_quoted_cells_stays_one(load, cells):
    assert len(load("".join(f'"{cell}"\n' for cell in cells), header=False).names) == 1


@pytest.mark.parametrize(
    "footer",
    [
        "Mean,4,30\nSD,1.87,19.2\nN,6,6\n",
        "Class average,4,30\nStandard deviation,1.87,19.2\n",
        "Total (6 sites),24,180\n",
    ],
)
def test_a_block_of_statistics_is_left_out(load, footer):
    rows = "".join(f"site {i},{depth},{mass}\n" for i, (depth, mass, _) in enumerate(ROWS))
    with pytest.warns(Note, match="totals or means from line 8"):
        assert len(load("site,depth,mass\n" + rows + footer)) == 6


def test_september_has_two_short_names(load):
    data = load("day,y\n3 Sept 2020,a\n4 Oct 2020,b\n5 Sep 2020,a\n")
    assert [row[0].month for row in data.to_rows()] == [9, 10, 9]


@pytest.mark.parametrize(
    ("footer", "kept"),
    [
        ("SE,50\n", 101),
        ("Max,50\nAverage,50\n", 101),
        ("Max,60\nAverage,50\n", 100),
        ("N,100\nMean,50\nSE,1\n", 100),
    ],
)
@pytest.mark.filterwarnings("ignore::mlcli.Note")
def test_a_name_that_is_also_a_statistic(load, footer, kept):
    rows = "".join(f"s{i},{40 + i % 2 * 20}\n" for i in range(100))
    assert len(load("name,mark\n" + rows + footer)) == kept
