import os
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlcli
from mlcli.io import bundled
from mlcli.model.file import FORMAT_VERSION, model_bytes, reduce_model


@pytest.fixture(scope="module")
def model():
    return mlcli.train(mlcli.read("@iris"))


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "some.model"

    def load_bytes(content):
        path.write_bytes(content)
        return mlcli.load(path)

    return load_bytes


class Call:
    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


def test_the_standard_pickler_makes_a_file_that_loads(model, load):
    assert str(load(pickle.dumps(model))) == str(model)


@pytest.mark.parametrize("protocol", range(6))
def test_a_file_cannot_run_code(load, tmp_path, protocol):
    trap = Call(os.mkdir, str(tmp_path / "ran"))
    for payload in trap, Call(mlcli.restore, trap):
        with pytest.raises(mlcli.DataError, match="not an mlcli model"):
            load(pickle.dumps(payload, protocol))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"@relation x", "not an mlcli model"),
        (b"\xac\xed\0\5sr", "Java-serialised"),
    ],
)
def test_foreign_files(load, content, message):
    with pytest.raises(mlcli.DataError, match=message):
        load(content)


def test_a_newer_format(model, load):
    restore, (_, *rest) = reduce_model(model)
    with pytest.raises(mlcli.DataError, match=r"newer .* upgrade mlcli"):
        load(pickle.dumps(Call(restore, FORMAT_VERSION + 1, *rest)))


@given(st.data())
def test_any_cut_or_changed_byte_is_refused(model, load, data):
    content = b"".join(model_bytes(model))
    at = data.draw(st.integers(2, len(content) - 1))
    flipped = (
        content[:at] + bytes([content[at] ^ data.draw(st.integers(1, 255))]) + content[at + 1 :]
    )
    for damaged in content[:at], flipped, content + b".":
        with pytest.raises(mlcli.DataError):
            load(damaged)


@pytest.mark.parametrize(
    ("field", "index", "value"),
    [
        ("first", 2, 0),
        ("first", 3, 99),
        ("attribute", 0, 4),
        ("attribute", 1, 0),
        ("attribute", 1, -2),
        ("tally_label", 0, 3),
        ("tally_start", 1, -5),
        ("branch", 1, 7),
        ("answer", 1, 3),
        ("weight", 0, 0),
    ],
)
def test_bad_arrays_with_a_good_checksum(model, load, field, index, value):
    array = getattr(model.predictor.nodes, field).copy()
    array[index] = value
    predictor = replace(model.predictor, nodes=replace(model.predictor.nodes, **{field: array}))
    with pytest.raises(mlcli.DataError, match="damaged"):
        load(b"".join(model_bytes(replace(model, predictor=predictor))))


def test_a_stored_row_with_a_label_out_of_range(load):
    model = mlcli.train(mlcli.read("@iris"), "knn")
    examples = replace(model.predictor.examples, target=np.full(150, 3.0))
    broken = replace(model, predictor=replace(model.predictor, examples=examples))
    with pytest.raises(mlcli.DataError, match="damaged"):
        load(b"".join(model_bytes(broken)))


def test_the_bytes_do_not_depend_on_where_the_data_was(model, tmp_path):
    copy = tmp_path / "elsewhere.arff"
    copy.write_bytes((bundled.FOLDER / "iris.arff").read_bytes())
    assert model_bytes(mlcli.train(mlcli.read(copy))) == model_bytes(model)
