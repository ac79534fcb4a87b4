"""Writing a model: the pickle of one call, `mlcli.restore(version, header, arrays, checksum)`."""

import hashlib
import json
import os
import struct
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import mlcli
from mlcli.core.attribute import Attribute
from mlcli.core.reading import Reading
from mlcli.io.atomic import atomic_outputs
from mlcli.model.codec import Encoder
from mlcli.model.decision import Decision
from mlcli.model.origin import Traces

if TYPE_CHECKING:
    from mlcli.model.model import Model

FORMAT_VERSION = 2

_PICKLE_START = b"\x80\x04cmlcli\nrestore\n("


@dataclass(frozen=True)
class Facts:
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


def save(model: "Model", path: str | os.PathLike[str]) -> None:
    with atomic_outputs([path]) as (file,):
        file.writelines(model_bytes(model))


def model_bytes(model: "Model") -> list[bytes]:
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


def reduce_model(model: "Model") -> tuple[Any, ...]:
    return mlcli.restore, _arguments(model)


def checksum_of(header: str, arrays: bytes) -> str:
    digest = hashlib.sha256(header.encode())
    digest.update(arrays)
    return digest.hexdigest()


def _arguments(model: "Model") -> tuple[int, str, bytes, str]:
    steps, origin, encoder = model.preparation, model.origin, Encoder()
    facts = Facts(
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
    parts = {"facts": encoder.encode(facts, Facts), **encoder.fitted(model.fitted)}
    header, arrays = json.dumps(parts, separators=(",", ":")), encoder.array_bytes()
    return FORMAT_VERSION, header, arrays, checksum_of(header, arrays)
