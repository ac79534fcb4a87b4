"""The model file: the pickle of one call, `mlcli.restore(version, header, arrays, checksum)`.

`load` never unpickles. It reads the four arguments out of the file and makes that call itself.
"""

import hashlib
import json
import os
import pickletools
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mlcli.core.attribute import Attribute
from mlcli.core.errors import DataError, MlcliError, require
from mlcli.core.limits import MAX_ATTRIBUTES, MAX_FILTERS
from mlcli.core.options import Configurable
from mlcli.core.reading import Reading
from mlcli.filters.catalogue import FILTERS
from mlcli.io.atomic import atomic_outputs
from mlcli.learners.catalogue import LEARNERS
from mlcli.model.codec import Decoder, Encoder
from mlcli.model.decision import Decision
from mlcli.model.model import Model, Preparation
from mlcli.model.origin import Origin, Traces

FORMAT_VERSION = 2
MAX_MODEL_BYTES = 8 * 2**30

_PICKLE_START = b"\x80\x04cmlcli\nrestore\n("
_JAVA_START = b"\xac\xed"
# How the standard pickler, too, spells the call and its arguments.
_OPCODES = {
    *("PROTO", "FRAME", "MEMOIZE", "GLOBAL", "STACK_GLOBAL", "MARK", "TUPLE", "REDUCE", "STOP"),
    *("BININT", "BININT1", "BININT2", "SHORT_BINUNICODE", "BINUNICODE", "BINUNICODE8"),
    *("SHORT_BINBYTES", "BINBYTES", "BINBYTES8"),
}
_MOST_OPCODES = 40


@dataclass(frozen=True)
class _Facts:
    """The part of the header that has the same fields in every model."""

    attributes: tuple[Attribute, ...]
    class_index: int
    decision: Decision
    baseline: float
    relation: str
    rows: int
    seed: int
    traces: Traces
    reading: Reading = field(default_factory=Reading)


def save(model: Model, path: str | os.PathLike[str]) -> None:
    with atomic_outputs([path]) as (file,):
        file.writelines(model_bytes(model))


def model_bytes(model: Model) -> list[bytes]:
    """The file, in pieces. Spelling out the opcodes keeps it the same under every Python."""
    version, header, arrays, checksum = _arguments(model)
    pieces = [_PICKLE_START, b"J", struct.pack("<i", version)]
    for opcode, content in (
        (b"\x8d", header.encode()),
        (b"\x8e", arrays),
        (b"\x8d", checksum.encode()),
    ):
        pieces += [opcode, struct.pack("<Q", len(content)), content]
    return [*pieces, b"tR."]


def reduce_model(model: Model) -> tuple[Any, ...]:
    return restore, _arguments(model)


def _checksum(header: str, arrays: bytes) -> str:
    digest = hashlib.sha256(header.encode())
    digest.update(arrays)
    return digest.hexdigest()


def _setting(step: Configurable) -> dict[str, Any]:
    file_names = {name: Path(path).name for name, path in step.files().items()}
    return {"name": step.name, "options": step.options() | file_names}


def _arguments(model: Model) -> tuple[int, str, bytes, str]:
    steps, origin, encoder = model.preparation, model.origin, Encoder()
    facts = _Facts(
        attributes=steps.attributes,
        class_index=steps.class_index,
        decision=steps.decision,
        baseline=steps.baseline,
        relation=origin.relation,
        rows=origin.rows,
        seed=origin.seed,
        traces=origin.traces(),
        reading=steps.reading,
    )
    parts = {
        "facts": encoder.encode(facts, _Facts),
        "filters": [
            _setting(step) | {"fitted": encoder.encode(transform, step.transform)}
            for step, transform in zip(steps.filters, steps.transforms, strict=True)
        ],
        "learner": _setting(model.learner)
        | {"fitted": encoder.encode(model.predictor, model.learner.predictor)},
    }
    header, arrays = json.dumps(parts, separators=(",", ":")), encoder.array_bytes()
    return FORMAT_VERSION, header, arrays, _checksum(header, arrays)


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
    if not header.isascii() or checksum != _checksum(header, arrays):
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
    facts: _Facts = decoder.decode(parts["facts"], _Facts)
    filters, transforms = [], []
    require(len(parts["filters"]) <= MAX_FILTERS, f"it has more than {MAX_FILTERS} filters")
    for stored in parts["filters"]:
        filters.append(FILTERS[stored["name"]]().with_options(stored["options"]))
        transforms.append(decoder.decode(stored["fitted"], filters[-1].transform))
    stored = parts["learner"]
    learner = LEARNERS[stored["name"]]().with_options(stored["options"])
    return Model(
        learner,
        decoder.decode(stored["fitted"], learner.predictor),
        Preparation(
            facts.attributes,
            facts.class_index,
            tuple(filters),
            tuple(transforms),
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
