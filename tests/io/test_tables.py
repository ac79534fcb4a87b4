from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from mlcli.core.errors import DataError, UsageError
from mlcli.io.read import read
from mlcli.io.tables import from_arrays

FRAME = pd.DataFrame(
    {
        "size": pd.array([1, None, 3, 4], "Int64"),
        "word": ["a", None, "b", "a"],
        "grade": pd.Categorical(["hi", "lo", None, "hi"], ["lo", "mid", "hi"]),
        "when": pd.to_datetime(["2023-01-01 01:00", None, None, None]).tz_localize("Europe/Paris"),
        "flag": [True, False, True, True],
        "y": [1, 0, 1, 0],
    }
)


@pytest.mark.parametrize(
    "table", [FRAME, pa.table(FRAME), pa.concat_tables([pa.table(FRAME)] * 2).slice(4)]
)
def test_frames_and_arrow_tables(table):
    data = read(table)
    assert data.to_rows()[:2] == [
        [1, "a", "hi", datetime(2023, 1, 1), "True", "1"],
        [None, None, "lo", None, "False", "0"],
    ]
    assert data.attributes[2].values == ("lo", "mid", "hi")


def test_text_in_a_frame_is_typed_as_in_a_csv_file():
    assert read(pd.DataFrame({"x": [1.5, "NA", "2.5", None]})).cells[0, 2] == 2.5
    with pytest.raises(DataError, match="row 5: 'oops' in column 'x'"):
        read(pd.DataFrame({"x": [1.5, 2.5, 3.5, 4.5, "oops"]}))


def test_arrays_are_copied_and_named():
    X, y = np.array([[1.0, 2], [3, np.nan], [5, 6], [7, 8]]), np.array([7, 5, 7, 5.0])
    data = from_arrays(X, y, weights=[1, 2, 3, 4])
    assert (data.names, data.to_rows()[1]) == (["x1", "x2", "y"], [3, None, "5"])
    assert (data.weights.tolist(), y[0]) == ([1, 2, 3, 4], 7)
    assert from_arrays(X, y, task="regression").task == "regression"
    assert from_arrays(X, names=["a", "b"]).class_index is None
    assert from_arrays([["a", 1], ["b", 2]], ["p", "q"]).to_rows() == [["a", 1, "p"], ["b", 2, "q"]]
    assert from_arrays(FRAME[["word"]], FRAME["grade"]).class_attribute.values == (
        "lo",
        "mid",
        "hi",
    )


@pytest.mark.parametrize(
    "arguments",
    [
        {"X": [1, 2]},
        {"X": [[1], [2, 3]]},
        {"X": [[np.inf]]},
        {"X": [[1]], "y": [1, 2]},
        {"X": [[1]], "weights": [-1]},
        {"X": [[1, 2]], "names": ["a"]},
        {"X": [[1, 2]], "names": ["a", "a"]},
        {"X": [[1j]]},
    ],
)
def test_bad_arrays(arguments):
    with pytest.raises((DataError, UsageError)):
        from_arrays(**arguments)


@pytest.mark.parametrize(
    ("column", "values"),
    [
        (pd.to_timedelta([90.5, None], unit="s"), [90.5, None]),
        (pd.to_timedelta([1, -2], unit="D").astype("m8[s]"), [86400, -172800]),
        (pd.PeriodIndex(["2020-03", None], freq="M"), [datetime(2020, 3, 1), None]),
        (pd.interval_range(0, 2), ["(0, 1]", "(1, 2]"]),
        (pd.arrays.SparseArray([0, 1.5]), [0, 1.5]),
        (pd.Categorical([1, "a"]), ["1", "a"]),
        (pd.Series([1, "a", "b", pd.NA], dtype=object), ["1", "a", "b", None]),
    ],
)
def test_other_column_types_of_pandas(column, values):
    assert read(pd.DataFrame({"x": column})).to_rows() == [[value] for value in values]
