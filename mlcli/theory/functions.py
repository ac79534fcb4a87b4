"""The Boolean functions that agree with some examples: why learning needs an inductive bias."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

from mlcli.core.errors import UsageError

MAX_INPUTS = 1000
MAX_LISTED_INPUTS = 6
MAX_LISTED_FUNCTIONS = 65_536


@dataclass(frozen=True)
class FunctionsLeft:
    """`labels` maps an input, such as `01`, to its output; it is empty if just a count is given."""

    inputs: int
    examples: int
    labels: dict[str, int]

    @property
    def unseen(self) -> int:
        """The inputs with no example. Each doubles the number of functions."""
        return int(2**self.inputs) - self.examples

    def patterns(self) -> list[str]:
        return ["".join(bits) for bits in product("01", repeat=self.inputs)]

    def truth_tables(self) -> list[tuple[int, ...]]:
        """Each function's outputs for `patterns`. Examples given by count are the first, as 0."""
        if self.inputs > MAX_LISTED_INPUTS or 2**self.unseen > MAX_LISTED_FUNCTIONS:
            raise UsageError(
                f"too many to list; the limits are {MAX_LISTED_INPUTS} inputs and "
                f"{MAX_LISTED_FUNCTIONS:,} functions"
            )
        patterns = self.patterns()
        labels = self.labels or dict.fromkeys(patterns[: self.examples], 0)
        return list(product(*([labels[each]] if each in labels else [0, 1] for each in patterns)))


def _parse_examples(examples: Iterable[str]) -> dict[str, int]:
    labels: dict[str, int] = {}
    for example in examples:
        match = re.fullmatch(r"([01]+)[=:]([01])", re.sub(r"[\s,]", "", example))
        if not match:
            raise UsageError(f"write the example {example!r} as inputs=output, such as 01=1")
        if labels.setdefault(match[1], int(match[2])) != int(match[2]):
            raise UsageError(f"{match[1]} is given both outputs, so no function fits")
    return labels


def functions_left(
    inputs: int | None = None, count: int | None = None, examples: Iterable[str] = ()
) -> FunctionsLeft:
    """Give the `count` of distinct examples, or the `examples` themselves, as `01=1`."""
    labels = _parse_examples(examples)
    if labels and count is not None:
        raise UsageError("give the examples or their number, not both")
    if inputs is None:
        inputs = len(next(iter(labels))) if labels else 2
    if not 1 <= inputs <= MAX_INPUTS:
        raise UsageError(f"the inputs must be from 1 to the limit of {MAX_INPUTS:,}")
    for pattern in labels:
        if len(pattern) != inputs:
            raise UsageError(f"the example {pattern} does not have {inputs} inputs")
    count = count or len(labels)
    if not 0 <= count <= 2**inputs:
        raise UsageError(f"{inputs} inputs allow from 0 to {2**inputs:,} distinct examples")
    return FunctionsLeft(inputs, count, labels)
