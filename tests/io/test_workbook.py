import datetime as dt
import io
import sys
import zipfile

import openpyxl
import pytest

from mlcli.core.errors import DataError, Note
from mlcli.io.options import ReadOptions
from mlcli.io.read import read

TABLE = [["x", "kind"], [1.5, "a"], [2, "b"], [3, "a"]]


def workbook(hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows.items() if isinstance(rows, dict) else rows:
            sheet.__setitem__(*row) if isinstance(rows, dict) else sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def test_typed_cells_keep_their_values(load):
    day, moment = dt.datetime(2021, 2, 3), dt.datetime(2021, 3, 2, 4, 5, 6)
    rows = [
        ["Survey"],
        [],
        [None, "share", "when", "took", "done", "remark"],
        [None, 1.234, day, dt.timedelta(hours=30), True, 'a, "b"\nc'],
        [],
        [None, 0.1234567890123456, moment, dt.timedelta(seconds=90), False, "d;e"],
        [None, 1e-20, day, None, True, "d;e"],
    ]
    data = load(workbook(s=rows), "any.name")
    assert data.names == ["share", "when", "took", "done", "remark"]
    assert data.to_rows() == [
        [1.234, day, 108000, "TRUE", 'a, "b"\nc'],
        [0.1234567890123456, moment, 90, "FALSE", "d;e"],
        [1e-20, day, None, "TRUE", "d;e"],
    ]


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_typed_numbers_stand_beside_decimal_commas(load, options):
    rows = [["x", "y"], [1.234, "a"], ["2,5", "b"], [1000, "a"]]
    assert load(workbook(s=rows), **options).column(0).tolist() == [1.234, 2.5, 1000]


def test_the_first_visible_table_is_the_default(load):
    other = [["z", "kind"], *TABLE[1:]]
    cover = [["Read me"], ["Author", "A. Student"]]
    content = workbook(["old"], cover=cover, blank=[], old=other, data=TABLE, more=other)
    with pytest.warns(Note, match="the sheet 'data' is read; --sheet"):
        assert load(content).names == ["x", "kind"]
    assert load(content, sheet="more").names == ["z", "kind"]
    with pytest.raises(DataError, match="did you mean 'more'"):
        load(content, sheet="mor")
    with pytest.raises(DataError, match="the sheet is empty"):
        load(content, sheet="blank")


def test_messages_count_the_rows_of_the_sheet(load):
    rows = [[], ["x", "y"], [1.5, "two\nlines"], [], [2.5, "b"], ["oops", "b"], [3.5, "b"]]
    with pytest.raises(DataError, match="sheet 's', line 6: 'oops'"):
        load(workbook(s=rows), numeric=("x",))


def test_error_cells_are_missing(load):
    with pytest.warns(Note, match="#DIV/0! in row 5, #REF! in row 6"):
        data = load(workbook(s=[*TABLE, ["#DIV/0!", "b"], [4, "#REF!"]]))
    assert data.to_rows()[3:] == [[None, "b"], [4, None]]


def test_an_empty_row_can_be_kept(load):
    data = load(workbook(s=[*TABLE, [], [4, "b"]]), keep_empty_rows=True)
    assert data.to_rows()[3:] == [[None, None], [4, "b"]]


@pytest.mark.parametrize("corner", ["XFD1048576", "C900000"])
def test_a_stray_cell_far_away_is_refused(load, corner):
    with pytest.raises(DataError, match="spans too many cells"):
        load(workbook(s={"A1": "x", "A2": 1, corner: 1}))


def test_damaged_and_locked_files(load, monkeypatch):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as out:
        out.writestr("data.csv", "x\n1\n")
    for content in (workbook(s=TABLE)[:-40], archive.getvalue(), b"\xd0\xcf\x11\xe0" + bytes(600)):
        with pytest.raises(DataError, match="damaged workbook"):
            load(content)
    with pytest.raises(DataError, match="password"):
        load(b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le"))
    monkeypatch.setattr("mlcli.io.limits.GZIP_ALLOWANCE", 0)
    monkeypatch.setattr("mlcli.io.limits.MAX_GZIP_RATIO", 1)
    with pytest.raises(DataError, match="expands past the limit"):
        load(workbook(s=TABLE))


def test_standard_input(monkeypatch):
    stream = io.BufferedReader(io.BytesIO(workbook(s=TABLE)))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    assert read("-", ReadOptions("x")).target.tolist() == [1.5, 2, 3]
