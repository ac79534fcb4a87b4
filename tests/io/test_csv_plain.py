"""The quick way through plain rows must give what pyarrow gives."""

import random
import subprocess
import sys

import pytest

from mlcli.core.errors import DataError
from mlcli.io import csv_parser

ODD_CELLS = [
    *["", "?", "NA", "nan", "inf", "1e999", "1e-320", "-0", "+.5", "5.", "1e", "0x1", "007", "-9"],
    *["é", "a b", " 1", "it's", '"q"', "5%", "{2}", "a\\n", "1,2", ",", "\n", "9" * 30, "late"],
]


def outcome(load, content):
    try:
        data = load(content, missing=("-9",))
    except DataError as error:
        return str(error)
    return data.attributes, data.to_rows(), data.reading


@pytest.mark.parametrize("size", [1 << 21, 300])
def test_both_ways_agree(load, monkeypatch, size):
    monkeypatch.setattr(csv_parser, "PIECE_BYTES", size)
    monkeypatch.setattr(csv_parser, "PIECE_BYTES_PER_COLUMN", 0)
    dice, scan, scanned = random.Random(size), csv_parser.scan_plain, []

    def spy(*arguments):
        scanned.append(scan(*arguments))
        return scanned[-1]

    odd_rows = [["", "", ""], [""], ["1 2", "", "a"], ["{0", "1}", "a"], ["1", "a"]]
    for odd in [
        *odd_rows,
        *([c, "1", "a"] for c in ODD_CELLS),
        *(["1", "1", c] for c in ODD_CELLS),
    ]:
        rows = [[repr(dice.gauss(0, 9)), str(i % 7), dice.choice("cba?")] for i in range(220)]
        rows.insert(dice.randrange(202, 218), odd)
        content = "x,n,y\n" + "".join(",".join(row) + "\n" for row in rows)
        monkeypatch.setattr(csv_parser, "scan_plain", spy)
        quick = outcome(load, content)
        monkeypatch.setattr(csv_parser, "scan_plain", lambda *_: None)
        assert quick == outcome(load, content), odd
    assert 20 < sum(each is not None for each in scanned) < len(scanned)


def test_a_plain_file_needs_no_pyarrow(tmp_path):
    (path := tmp_path / "plain.csv").write_text("x,y\n1.5,a\n2.5,b\n")
    code = "import sys, mlcli; mlcli.read(sys.argv[1]); sys.exit('pyarrow' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, path], check=True)
