"""A network's layers, and where their weights lie in one flat array."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlcli.core.arrays import Longs, offsets
from mlcli.core.errors import UsageError

MAX_HIDDEN_LAYERS = 100
MAX_WEIGHTS = 100_000_000


def layer_words(hidden: str) -> list[str]:
    """Read `64x32`. A size is a number, or a letter that `hidden_sizes` knows."""
    if hidden in ("0", "none"):
        return []
    words = hidden.split("x")
    if not all(re.fullmatch("[1-9][0-9]{0,8}|[aiot]", word) for word in words):
        raise UsageError(
            f"hidden must be layer sizes such as 100 or 64x32, or 0 for no layer, not {hidden!r}"
        )
    if len(words) > MAX_HIDDEN_LAYERS:
        raise UsageError(f"hidden has {len(words):,} layers; the limit is {MAX_HIDDEN_LAYERS}")
    return words


def hidden_sizes(hidden: str, inputs: int, outputs: int) -> list[int]:
    letters = {"i": inputs, "o": outputs, "t": inputs + outputs, "a": (inputs + outputs) // 2}
    return [max(1, letters[word]) if word in letters else int(word) for word in layer_words(hidden)]


@dataclass(frozen=True)
class Shape:
    """`sizes` counts the inputs, the units of each hidden layer, and the outputs."""

    sizes: tuple[int, ...]
    activation: str

    @property
    def weight_count(self) -> int:
        return sum((1 + inputs) * units for inputs, units in pairwise(self.sizes))

    @property
    def matrix_starts(self) -> Longs:
        return offsets(np.array([(1 + inputs) * units for inputs, units in pairwise(self.sizes)]))

    @property
    def unit_starts(self) -> Longs:
        return offsets(np.array(self.sizes[1:]))

    def matrices(self, flat: NDArray[Any]) -> list[NDArray[Any]]:
        """Views of each layer's `(1 + inputs) x units` weights, with the biases in row 0."""
        pieces = np.split(flat, self.matrix_starts[1:-1])
        return [each.reshape(-1, units) for each, units in zip(pieces, self.sizes[1:], strict=True)]
