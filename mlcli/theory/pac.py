"""How many examples make a consistent hypothesis probably approximately correct."""

import math
from dataclasses import dataclass
from typing import Literal

from mlcli.core.errors import UsageError
from mlcli.theory.classes import Finite, Shapes

MAX_EXAMPLES = 10**15


@dataclass(frozen=True)
class Bound:
    """With `examples` rows, the chance of a true error above `epsilon` is at most `delta`.

    `exact` is the value of what was `solved` for, before it was rounded up or capped at 1.
    """

    hypotheses: Shapes | Finite
    epsilon: float
    delta: float
    examples: int
    solved: Literal["epsilon", "delta", "examples"]
    exact: float


def pac_bound(
    hypotheses: Shapes | Finite,
    epsilon: float | None = None,
    delta: float | None = None,
    examples: int | None = None,
) -> Bound:
    """Solve for the one that is not given. Both bounds read: ways * exp(-N eps / parts) <= delta.

    A box can fail by missing any of 2n strips, each of weight eps/2n; a finite class by keeping
    any of its hypotheses that errs by more than eps.
    """
    if isinstance(hypotheses, Finite):
        parts, ln_ways = 1, hypotheses.log2_size * math.log(2)
    elif hypotheses.shape == "box":
        parts, ln_ways = 2 * hypotheses.dimensions, math.log(2 * hypotheses.dimensions)
    else:
        raise UsageError("the PAC bounds are for intervals, rectangles, boxes and finite classes")
    for name, share in (("epsilon", epsilon), ("delta", delta)):
        if share is not None and not 0 < share < 1:
            raise UsageError(f"--{name} must be above 0 and below 1, not {share:g}")
    if examples is not None and not 1 <= examples <= MAX_EXAMPLES:
        raise UsageError(f"--examples must be from 1 to the limit of {MAX_EXAMPLES:,}")
    if epsilon and delta and not examples:
        exact = parts / epsilon * (ln_ways - math.log(delta))
        if exact > MAX_EXAMPLES:
            raise UsageError(f"that needs more examples than the limit of {MAX_EXAMPLES:,}")
        return Bound(hypotheses, epsilon, delta, math.ceil(exact), "examples", exact)
    if examples and delta and not epsilon:
        exact = parts / examples * (ln_ways - math.log(delta))
        return Bound(hypotheses, min(exact, 1.0), delta, examples, "epsilon", exact)
    if examples and epsilon and not delta:
        exponent = ln_ways - examples * epsilon / parts
        exact = math.exp(exponent) if exponent < 700 else math.inf
        return Bound(hypotheses, epsilon, min(exact, 1.0), examples, "delta", exact)
    raise UsageError("give two of --epsilon, --delta and --examples, and the third is solved for")
