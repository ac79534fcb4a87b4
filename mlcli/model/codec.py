"""Dataclasses to JSON and a block of array bytes, and back. Type hints say what is allowed."""

import dataclasses
import math
import types
import typing
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints, Longs
from mlcli.core.attribute import Attribute, numeric_attributes
from mlcli.core.errors import require
from mlcli.core.limits import MAX_FILTERS, MAX_NESTING
from mlcli.core.options import Configurable
from mlcli.filters.catalogue import FILTERS
from mlcli.learners.catalogue import LEARNERS
from mlcli.learners.pipeline import Chain, Fitted

_STORED_TYPES: dict[Any, str] = {Floats: "<f8", Ints: "<i4", Longs: "<i8", Bools: "|b1"}
_ALIGNMENT = 8


@cache
def _fields(kind: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind)}


@cache
def _required(kind: Any) -> set[str]:
    return {
        field.name
        for field in dataclasses.fields(kind)
        if field.default is field.default_factory is dataclasses.MISSING
    }


def _without_none(hint: Any) -> tuple[Any, bool]:
    if typing.get_origin(hint) not in (types.UnionType, typing.Union):
        return hint, False
    (inner,) = (each for each in typing.get_args(hint) if each is not types.NoneType)
    return inner, True


class Encoder:
    def __init__(self) -> None:
        self._pieces: list[bytes | memoryview] = []
        self._size = 0

    def array_bytes(self) -> bytes:
        return b"".join(self._pieces)

    def encode(self, value: Any, hint: Any) -> Any:
        if value is None:
            return None
        hint, _ = _without_none(hint)
        if hint in (bool, int, float, str):
            return hint(value)
        if hint in _STORED_TYPES:
            return self._array(np.asarray(value, _STORED_TYPES[hint]))
        if hint == tuple[str, ...]:
            return list(map(str, value))
        if hint == tuple[Attribute, ...]:
            # There may be a million, so a plain numeric attribute is just its name.
            return [
                each.name
                if each.type == "numeric" and not (each.unit or each.is_word or each.weight != 1)
                else self.encode(each, Attribute)
                for each in value
            ]
        if typing.get_origin(hint) is tuple:
            return [self.encode(each, typing.get_args(hint)[0]) for each in value]
        if typing.get_origin(hint) is Literal:
            return value
        if hint is Fitted:
            return self.fitted(value)
        return {name: self.encode(getattr(value, name), h) for name, h in _fields(hint).items()}

    def fitted(self, fitted: Fitted) -> dict[str, Any]:
        """Each filter and the learner, by name, with its options and what it learnt."""
        steps = zip(fitted.chain.filters, fitted.chain.transforms, strict=True)
        return {
            "filters": [self._step(step, learnt, step.transform) for step, learnt in steps],
            "learner": self._step(fitted.learner, fitted.predictor, fitted.learner.predictor),
        }

    def _step(self, step: Configurable, learnt: object, hint: Any) -> dict[str, Any]:
        file_names = {name: Path(path).name for name, path in step.files().items()}
        options = step.options() | file_names
        return {"name": step.name, "options": options, "fitted": self.encode(learnt, hint)}

    def _array(self, array: np.ndarray) -> dict[str, Any]:
        start, padding = self._size, -array.nbytes % _ALIGNMENT
        self._pieces += [array.ravel().view(np.uint8).data, bytes(padding)]
        self._size += array.nbytes + padding
        return {"shape": list(array.shape), "at": start}


class Decoder:
    def __init__(self, array_bytes: bytes) -> None:
        self._bytes = array_bytes
        self._position = 0
        self._depth = 0

    def decode(self, stored: Any, hint: Any) -> Any:
        hint, optional = _without_none(hint)
        if stored is None and optional:
            return None
        if hint in (bool, int, float, str):
            require(type(stored) is hint, f"a field should hold {hint.__name__}")
            require(
                hint is not str or stored.encode(errors="ignore").decode() == stored, "bad text"
            )
            return stored
        if hint in _STORED_TYPES:
            return self._array(stored["shape"], stored["at"], np.dtype(_STORED_TYPES[hint]))
        if typing.get_origin(hint) is tuple:
            require(type(stored) is list, "a field should hold a list")
            if hint == tuple[str, ...] and all(type(each) is str for each in stored):
                self.decode("".join(stored), str)
                return tuple(stored)
            if hint == tuple[Attribute, ...]:
                runs = groupby(stored, lambda each: type(each) is str)
                return tuple(
                    attribute
                    for are_names, run in runs
                    for attribute in (
                        numeric_attributes(self.decode(list(run), tuple[str, ...]))
                        if are_names
                        else [self.decode(each, Attribute) for each in run]
                    )
                )
            return tuple(self.decode(each, typing.get_args(hint)[0]) for each in stored)
        if typing.get_origin(hint) is Literal:
            require(stored in typing.get_args(hint), "a field holds an unknown word")
            return stored
        if hint is Fitted:
            return self.fitted(stored)
        fields = _fields(hint)
        # A field that is newer than the file takes its default.
        fit = _required(hint) <= stored.keys() <= fields.keys()
        require(fit, f"the fields of {hint.__name__} are wrong")
        return hint(**{name: self.decode(value, fields[name]) for name, value in stored.items()})

    def fitted(self, stored: dict[str, Any]) -> Fitted:
        require(self._depth <= MAX_NESTING, f"it nests learners more than {MAX_NESTING} deep")
        require(len(stored["filters"]) <= MAX_FILTERS, f"it has more than {MAX_FILTERS} filters")
        self._depth += 1
        filters, transforms = [], []
        for step in stored["filters"]:
            filters.append(FILTERS[step["name"]]().with_options(step["options"]))
            transforms.append(self.decode(step["fitted"], filters[-1].transform))
        step = stored["learner"]
        learner = LEARNERS[step["name"]]().with_options(step["options"])
        predictor = self.decode(step["fitted"], learner.predictor)
        self._depth -= 1
        return Fitted(Chain(tuple(filters), tuple(transforms)), learner, predictor)

    def _array(self, shape: list[int], start: int, stored: np.dtype) -> np.ndarray:
        # Arrays may not share bytes, so a small file cannot pose as a huge model.
        require(start == self._position, "an array is out of place")
        require(all(type(n) is int and 0 <= n < 2**40 for n in shape), "an array has a bad shape")
        array = np.frombuffer(self._bytes, stored, math.prod(shape), start).reshape(shape)
        self._position += array.nbytes + -array.nbytes % _ALIGNMENT
        return array.astype(stored.newbyteorder("="), copy=False)
