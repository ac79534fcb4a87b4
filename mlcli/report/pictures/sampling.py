"""The rows that stand in for a table too large to draw."""

from mlcli.core.arrays import Ints
from mlcli.core.folds import shuffled
from mlcli.core.random_kernel import Random

MOST_POINTS = 2000


def sample(rows: int, most: int = MOST_POINTS) -> Ints:
    """The same random rows every time."""
    return shuffled(rows, Random(1))[:most]


def sample_remark(rows: int) -> str:
    return f"A random {MOST_POINTS:,} of the {rows:,} rows are drawn." * (rows > MOST_POINTS)
