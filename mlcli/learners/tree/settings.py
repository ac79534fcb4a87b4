"""What the kernels are told about how to grow a tree."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Growth:
    """The options of `Tree`, and some for forests and for WEKA's variants.

    No cut parts two numbers within `min_gap`. A node draws `features` attributes at random, or with
    0 sees them all. One that cannot split the node is not counted. With `random_cuts`, a number
    offers just one cut, at random. With `counts_rows`, a cut needs enough rows as well as weight.
    """

    criterion: str
    min_leaf: float
    min_gain: float
    max_depth: int | None = None
    min_entropy: float = 0.0
    binary: bool = False
    shares_missing: bool = True
    mdl: bool = False
    min_gap: float = 0.0
    features: int = 0
    random_cuts: bool = False
    seed: int = 0
    counts_rows: bool = False
