"""Opening a model file, which may come from anyone.

`load` never unpickles. It reads the four arguments out of the file and makes the call itself.
"""

import json
import os
import pickletools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from mlcli.core.errors import DataError, MlcliError, require
from mlcli.core.limits import MAX_ATTRIBUTES
from mlcli.model.codec import Decoder
from mlcli.model.file import FORMAT_VERSION, Facts, checksum_of
from mlcli.model.model import Model, Preparation
from mlcli.model.origin import Origin

MAX_MODEL_BYTES = 8 * 2**30

_JAVA_START = b"\xac\xed"
# How the standard pickler, too, spells the call and its arguments.
_OPCODES = {
    *("PROTO", "FRAME", "MEMOIZE", "GLOBAL", "STACK_GLOBAL", "MARK", "TUPLE", "REDUCE", "STOP"),
    *("BININT", "BININT1", "BININT2", "SHORT_BINUNICODE", "BINUNICODE", "BINUNICODE8"),
    *("SHORT_BINBYTES", "BINBYTES", "BINBYTES8"),
}
_MOST_OPCODES = 40


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model file. It runs no code from the file, and checks all that it reads."""
    try:
        return from_bytes(_content(path))
    except OSError as error:
        raise DataError(error.strerror or str(error), os.fspath(path)) from None
    except DataError as error:
        raise DataError(error.cause, os.fspath(path)) from None


def _content(path: str | os.PathLike[str]) -> bytes:
    with Path(path).open("rb") as file:
        content = file.read(min(MAX_MODEL_BYTES, os.fstat(file.fileno()).st_size or 2**28) + 1)
    if len(content) > MAX_MODEL_BYTES:
        raise DataError(f"the model is larger than the limit of {MAX_MODEL_BYTES // 2**20:,} MiB")
    return content


def from_bytes(content: bytes, vet: Callable[[Model], None] | None = None) -> Model:
    """`vet` may refuse the model before it has made any prediction."""
    arguments = _read_call(content)
    del content
    return restore(*arguments, vet=vet)


def _read_call(content: bytes) -> list[Any]:
    if content.startswith(_JAVA_START):
        raise DataError("this is a Java-serialised WEKA model; train it again with mlcli")
    foreign = DataError("this is not an mlcli model file" if content else "the file is empty")
    if not content.startswith(b"\x80") or b"mlcli" not in content[:32]:
        raise foreign
    values: list[Any] = []
    try:
        for count, (opcode, value, position) in enumerate(pickletools.genops(content)):
            if opcode.name not in _OPCODES or count > _MOST_OPCODES:
                raise foreign
            if opcode.name == "GLOBAL":
                values += str(value).split(" ")
            elif value is not None and opcode.name not in ("PROTO", "FRAME"):
                values.append(value)
            elif opcode.name == "STOP" and position != len(content) - 1:
                raise DataError("the model file has been altered: there are bytes after its end")
    except (ValueError, DeprecationWarning):
        raise DataError("the model file is cut short or damaged") from None
    if values[:2] != ["mlcli", "restore"] or len(values) < 3:
        raise foreign
    return values[2:]


def restore(version: Any, *parts: Any, vet: Callable[[Model], None] | None = None) -> Model:
    """Rebuild a model from the plain data in its file."""
    if type(version) is int and version > FORMAT_VERSION:
        raise DataError(
            f"the model has format {version}, newer than the format {FORMAT_VERSION} "
            "that this mlcli reads; upgrade mlcli"
        )
    if [type(each) for each in (version, *parts)] != [int, str, bytes, str] or version < 1:
        raise DataError("this is not an mlcli model file")
    header, arrays, checksum = parts
    if not header.isascii() or checksum != checksum_of(header, arrays):
        raise DataError("the model file has been altered or damaged: its checksum is wrong")
    with _refusing_damage():
        model = _decode(json.loads(header), Decoder(arrays))
        _check_parts(model)
    if vet:
        vet(model)
    with _refusing_damage():
        output = model.predictor.predict(model.preparation.filtered(model.blank_rows(1)))
        shape = (1,) if model.target.is_number else (1, len(model.labels))
        require(output.shape == shape, "the predictions do not fit the class")
        model.summary()
    return model


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except MlcliError as error:
        raise DataError(f"the model file is damaged: {error}") from None
    except Exception:
        # Anyone can recompute a checksum, so whatever such a header trips over is a refusal.
        raise DataError("the model file is damaged: its parts do not fit together") from None


# The name that model files call, which must outlive any move of this module.
restore.__module__ = "mlcli"


def _decode(parts: dict[str, Any], decoder: Decoder) -> Model:
    facts: Facts = decoder.decode(parts["facts"], Facts)
    fitted = decoder.fitted(parts)
    return Model(
        fitted.learner,
        fitted.predictor,
        Preparation(
            fitted.chain.filters,
            fitted.chain.transforms,
            facts.attributes,
            facts.class_index,
            facts.decision,
            facts.baseline,
            facts.reading,
        ),
        Origin(facts.relation, facts.rows, facts.seed, facts.traces),
    )


def _check_parts(model: Model) -> None:
    attributes, steps = model.attributes, model.preparation
    require(0 <= steps.class_index < len(attributes) <= MAX_ATTRIBUTES, "the class is out of range")
    require(len({each.name for each in attributes}) == len(attributes), "a name is repeated")
    for attribute in attributes:
        require(len(set(attribute.values)) == len(attribute.values), "a label is repeated")
        require(attribute.is_nominal or not attribute.values, "only labels can be listed")
    require(
        model.target.is_number or 0 <= steps.baseline < len(model.labels), "the class has no labels"
    )
    require(model.schema[-1] == model.target, "the filters change the class")
    traces = model.origin.traces()
    require(
        traces.sketch.ndim == 1 and 0 <= traces.twins <= 1 and 0 <= model.origin.rows < 2**31,
        "the traces of the training rows are malformed",
    )
    steps.decision.check(model.target)
    model.predictor.check(model.schema)
