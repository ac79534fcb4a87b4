"""Seeded properties, with liac-arff and Python's own `float` as the independent readers."""

import importlib.util
import io
from pathlib import Path

import arff
import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError
from mlcli.core.threads import using_jobs
from mlcli.io import arff_reader
from mlcli.io import write as writing
from mlcli.io.arff_reader import read_arff
from mlcli.io.csv_reader import read_csv
from mlcli.io.dates import FIRST_MOMENT, LAST_MOMENT
from mlcli.io.losses import check_losses
from mlcli.io.options import ReadOptions
from mlcli.io.source import Text

FLOATS = st.floats(allow_nan=False, allow_infinity=False)
WORDS = st.text("ab?%{},;'\"\\ \t\n#@-é山1", max_size=4) | st.sampled_from(["NA", "None", "x", "y"])
PATTERNS = ["yyyy-MM-dd'T'HH:mm:ss", "dd/MM/yy", "EEE, d MMM yyyy hh:mm:ss.SSS a Z", "yyyyDDD"]


@st.composite
def tables(draw, kinds=("numeric", "nominal", "string", "date"), weighted=True, names=WORDS):
    rows = draw(st.integers(1, 6))
    attributes, cells = [], []
    for name in draw(st.lists(names, min_size=1, max_size=4, unique=True)):
        kind = draw(st.sampled_from(kinds))
        attribute, cell = Attribute(name), FLOATS
        if kind == "date":
            attribute = Attribute(name, kind, date_format=draw(st.sampled_from(PATTERNS)))
            cell = st.integers(FIRST_MOMENT, LAST_MOMENT) | st.sampled_from([0, 86_400_000])
        elif kind != "numeric":
            labels = draw(st.lists(WORDS, min_size=1, max_size=4, unique=True))
            attribute, cell = Attribute(name, kind, tuple(labels)), st.integers(0, len(labels) - 1)
        attributes.append(attribute)
        cells.append(draw(st.lists(cell | st.none(), min_size=rows, max_size=rows)))
    weight = st.just(1.0) | st.floats(0, 1e9) if weighted else st.just(1.0)
    weights = draw(st.lists(weight, min_size=rows, max_size=rows))
    return Dataset(attributes, np.array(cells, float), np.array(weights), name=draw(names) or "r")


def written(data, format="arff", **options):
    out = io.BytesIO()
    writing.write(data, out, format, **options)
    return out.getvalue()


def scanned(content):
    return read_arff(Text(content, "test"))


def numbers(values):
    return Dataset([Attribute("x")], np.array([values], float))


@given(tables())
@settings(max_examples=150)
def test_arff_reads_back(data):
    back = scanned(written(data))
    assert (back.name, back.names, back.to_rows()) == (data.name, data.names, data.to_rows())
    assert back.weights.tolist() == data.weights.tolist()
    assert [a for a in back.attributes if a.is_nominal] == [
        a for a in data.attributes if a.is_nominal
    ]


@given(
    tables(weighted=False, names=WORDS.map(str.strip).filter(bool)), st.sampled_from(["csv", "tsv"])
)
@settings(max_examples=200)
def test_csv_reads_back_or_is_refused(data, format):
    try:
        check_losses(data, format, allowed=False)
    except DataError:
        assume(False)
    # Where every cell needs quotes, a column that holds its own name may hide the header.
    assume(not any(each.name in each.values for each in data.attributes))
    worded = tuple(each.name for each in data.attributes if each.values)
    back = read_csv(Text(written(data, format), "test"), ReadOptions(None, nominal=worded), "r")
    assert (back.names, back.to_rows()) == (data.names, data.to_rows())


LIAC_TABLES = tables(
    ("numeric", "nominal", "string"), False, st.text("abc d", min_size=1).filter(str.strip)
)


@given(LIAC_TABLES)
@example(Dataset([Attribute("a b", "nominal", ('3" nail', "it' s"))], np.array([[0.0, 1]])))
def test_liac_arff_reads_what_we_write(data):
    theirs = arff.loads(written(data).decode())
    assert [name for name, _ in theirs["attributes"]] == data.names
    assert theirs["data"] == data.to_rows()


@given(LIAC_TABLES, st.booleans())
def test_we_read_what_liac_arff_writes(data, sparse):
    # liac-arff leaves these without the quotes that they need.
    assume(
        not any(v in ("", "?") or "{" in v or "}" in v for a in data.attributes for v in a.values)
    )
    rows = data.to_rows()
    content = {
        "relation": "r",
        "attributes": [
            (a.name, list(a.values) if a.is_nominal else a.type.upper()) for a in data.attributes
        ],
        "data": [dict(enumerate(row)) for row in rows] if sparse else rows,
    }
    assert scanned(arff.dumps(content).encode() + b"\n").to_rows() == rows


def hard_numbers():
    random = np.random.default_rng(0)
    values = random.normal(size=4000) * 10.0 ** random.integers(-90, 90, 4000)
    edges = [10.0**k for k in range(-70, 70)] + [2.0**k for k in range(-200, 200)]
    nearby = [np.nextafter(edge, side) for edge in edges for side in (0, np.inf)]
    return [*values.tolist(), *edges, *map(float, nearby), 5e-324, 1.7976931348623157e308]


def test_numbers_are_rounded_as_python_rounds_them():
    texts = [f"{x:.{digits}e}" for x in hard_numbers()[:-1] for digits in (3, 15, 16, 18, 30)]
    # Exactly between two doubles, and just to each side of that.
    texts += ["9007199254740993", "9007199254740993.000000000000000000001", "9007199254740992.9999"]
    texts += [
        "0." + "0" * 400 + "1e401",
        "1" + "0" * 400 + "e-400",
        "-0",
        "+.5",
        "4.",
        "007",
        "0e99999",
    ]
    content = "@attribute x real\n@data\n" + "\n".join(texts) + "\n"
    assert scanned(content.encode()).cells[0].tolist() == [float(text) for text in texts]


def test_numbers_are_written_exactly_and_briefly():
    values = hard_numbers()
    assert [float(x) for x in written(numbers(values), "csv").split()[1:]] == values
    short = [0.1, 100.0, -2.5, 1e-7, 1.5e-8, 1e15, 0.1 + 0.2, 0.0]
    assert written(numbers(short), "csv").decode().split()[1:] == [
        *("0.1", "100", "-2.5", "0.0000001", "1.5e-08", "1e+15", "0.30000000000000004", "0")
    ]


def test_decimals_limit():
    data = numbers([2 / 3, -1e-9, 1234567.125, -0.0078125])
    assert (
        written(data, "csv", decimals=6).split()[1:] == b"0.666667 0 1234567.125 -0.007813".split()
    )


def test_bytes_do_not_depend_on_threads(monkeypatch):
    data = numbers(hard_numbers())
    whole = written(data, packed=True)
    monkeypatch.setattr("mlcli.io.text_writer._BLOCK_CELLS", 100)
    with using_jobs(4):
        assert written(data, packed=True) == whole


@pytest.mark.parametrize("pattern", ["dd/MM/yy", "yyyy-MM-dd9HH", "yyyy"])
def test_a_date_pattern_that_would_lose_something_gives_way_to_iso(pattern):
    data = Dataset([Attribute("d", "date", date_format=pattern)], np.array([[-864e5 * 9000]]))
    assert written(data).endswith(b"date yyyy-MM-dd\n\n@data\n1945-05-12\n")


def test_infinity_is_not_written():
    with pytest.raises(DataError, match="infinite"):
        written(numbers([np.inf]))


def uncompiled(name):
    spec = importlib.util.spec_from_file_location(
        name, Path(writing.__file__).with_name(f"{name}.py")
    )
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_the_kernels_give_the_same_as_plain_python(monkeypatch):
    values = hard_numbers()[::7]
    labels = Attribute("y", "nominal", ("a b", "it's", "c"))
    cells = np.array([values, np.arange(len(values)) % 3])
    cells[:, 5] = np.nan
    data = Dataset([Attribute("x"), labels], cells, np.arange(len(values)) / 4)
    content = written(data)
    monkeypatch.setattr(writing, "Printer", uncompiled("write_kernel").Printer)
    kernel = uncompiled("arff_kernel")
    for name in ("Labels", "Scanner", "count_rows"):
        monkeypatch.setattr(arff_reader, name, getattr(kernel, name))
    assert written(data) == content
    back = scanned(content + b"{1 c}\n")
    assert back.to_rows() == [*data.to_rows(), [0, "c"]]
    assert back.weights[:-1].tolist() == data.weights.tolist()
