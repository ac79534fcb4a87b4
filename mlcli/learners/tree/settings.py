"""What the kernels are told about how to grow a tree."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Growth:
    """`features` is how many attributes a node draws at random; 0 means that it sees them all."""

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
    counts_every_draw: bool = False
    seed: int = 0
