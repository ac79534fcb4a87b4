from datetime import datetime

import pytest

from mlcli.core.errors import DataError


def table(cells):
    return "when;y\n" + "".join(f"{cell};{'ab'[i % 2]}\n" for i, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "moments"),
    [
        (["9:05", "17:30:15"], ["1970-01-01 09:05", "1970-01-01 17:30:15"]),
        (["9:05 AM", "5:30 PM"], ["1970-01-01 09:05", "1970-01-01 17:30"]),
        (["09:05:01.5", "17:30:15.250000"], ["1970-01-01 09:05:01.5", "1970-01-01 17:30:15.25"]),
        (["2021-03", "2020-12"], ["2021-03-01", "2020-12-01"]),
        (["2021/3", "2020/12"], ["2021-03-01", "2020-12-01"]),
        (["3/2021", "12/2020"], ["2021-03-01", "2020-12-01"]),
        (["March 2021", "Dec 2020"], ["2021-03-01", "2020-12-01"]),
        (["2021-Mar", "2020-Dec"], ["2021-03-01", "2020-12-01"]),
        (["Mar-21", "Dec-99"], ["2021-03-01", "1999-12-01"]),
        (["2021.03.04", "2020.12.31"], ["2021-03-04", "2020-12-31"]),
        (["2021-Mar-04", "2020-Dec-31"], ["2021-03-04", "2020-12-31"]),
        (["99/03/04", "98/12/31"], ["1999-03-04", "1998-12-31"]),
        (["31/12/40", "31/12/39"], ["1940-12-31", "2039-12-31"]),
        (["Thursday, 4 March 2021"], ["2021-03-04"]),
        (["Thursday, March 4, 2021"], ["2021-03-04"]),
        (["Thu, 04 Mar 2021 10:00:00 GMT"], ["2021-03-04 10:00"]),
        (["Thu Mar 04 10:00:00 PST 2021"], ["2021-03-04 18:00"]),
        (["Thu Mar  4 10:00:00 2021"], ["2021-03-04 10:00"]),
        (["Thu Mar 04 10:00:00 +0100 2021"], ["2021-03-04 09:00"]),
        (
            ["2021-03-04 10:00 CET", "2021-07-04 10:00 CEST"],
            ["2021-03-04 09:00", "2021-07-04 08:00"],
        ),
    ],
)
def test_spellings(load, cells, moments):
    assert [row[0] for row in load(table(cells)).to_rows()] == [
        datetime.fromisoformat(moment) for moment in moments
    ]


@pytest.mark.parametrize("cells", [["2019-20", "2010-11"], ["21:15", "25:23"], ["1:2", "3:1"]])
def test_seasons_and_scores_are_labels(load, cells):
    assert [row[0] for row in load(table(cells)).to_rows()] == cells


def test_a_year_that_may_be_first_or_last_needs_the_option(load):
    content = table(["21-03-14", "22-04-15"])
    with pytest.raises(DataError, match="--date-format"):
        load(content)
    assert load(content, date_format="yy-MM-dd").to_rows()[0][0] == datetime(2021, 3, 14)


def test_arff_keeps_its_own_century(load):
    content = "@relation r\n@attribute d date dd/MM/yy\n@attribute y real\n@data\n31/12/50,1\n"
    assert load(content).to_rows()[0][0] == datetime(2050, 12, 31)


def test_converting_says_which_labels_would_not_read_back(cli, tmp_path):
    arff = "@relation r\n@attribute x {{{0},{1}}}\n@attribute y real\n@data\n{0},1\n{1},2\n"
    (tmp_path / "times.arff").write_text(arff.format("12:30", "13:00"))
    assert "--nominal" in cli("convert", "times.arff", "times.csv").err
    (tmp_path / "nan.arff").write_text(arff.format("NaN", "red"))
    assert "cannot hold the value 'NaN'" in cli("convert", "nan.arff", "nan.csv").err
