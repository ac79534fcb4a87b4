"""The hypothesis classes that the theory commands know."""

import math
import re
from dataclasses import dataclass
from typing import Literal

from mlcli.core.errors import UsageError, unknown

MAX_DIMENSIONS = 1_000_000

Shape = Literal["box", "half-space"]
SHAPES: dict[str, Shape] = {
    "interval": "box",
    "rectangle": "box",
    "box": "box",
    "line": "half-space",
    "half-plane": "half-space",
    "half-space": "half-space",
}


@dataclass(frozen=True)
class Shapes:
    """All axis-aligned boxes, or all half-spaces, in so many dimensions."""

    shape: Shape
    dimensions: int

    @property
    def name(self) -> str:
        names = {
            ("box", 1): "intervals on the line",
            ("box", 2): "axis-aligned rectangles in the plane",
            ("half-space", 1): "thresholds on the line",
            ("half-space", 2): "lines in the plane",
        }
        plural = "axis-aligned boxes" if self.shape == "box" else "half-spaces"
        return names.get((self.shape, self.dimensions), f"{plural} in {self.dimensions} dimensions")


@dataclass(frozen=True)
class Finite:
    """Any class of `size` hypotheses. The logarithm stands in for a number that may be vast."""

    size: str
    log2_size: float

    @property
    def name(self) -> str:
        return f"a finite class of {self.size} hypotheses"

    @staticmethod
    def parse(size: str) -> "Finite":
        """Read `1000`, `1e6` or `3^10`."""
        if match := re.fullmatch(r"0*([1-9]\d{0,999})(?:(\^|\*\*|e)(\d{1,15}))?", size.strip()):
            bits, power = math.log2(int(match[1])), int(match[3] or 1)
            return Finite(
                match[0], bits + power * math.log2(10) if match[2] == "e" else bits * power
            )
        raise UsageError(f"--size must be a count from 1, such as 1000, 1e6 or 3^10, not {size!r}")


def shapes(name: str, dimensions: int | None = None) -> Shapes:
    if name not in SHAPES:
        raise unknown("hypothesis class", name, SHAPES)
    if dimensions is None:
        dimensions = 1 if name == "interval" else 2
    if not 1 <= dimensions <= MAX_DIMENSIONS:
        raise UsageError(f"the dimensions must be from 1 to the limit of {MAX_DIMENSIONS:,}")
    if name == "interval" and dimensions > 1:
        raise UsageError(f"an interval has one dimension; for {dimensions}, use --hypothesis box")
    return Shapes(SHAPES[name], dimensions)


def hypothesis_class(
    name: str | None = None, dimensions: int | None = None, size: str | None = None
) -> Shapes | Finite:
    """By default rectangles, or with a size a finite class."""
    if size is None:
        if name == "finite":
            raise UsageError("say how many hypotheses the finite class has, with --size")
        return shapes(name or "rectangle", dimensions)
    if name not in (None, "finite") or dimensions is not None:
        raise UsageError("--size describes a finite class, which has no shape or dimensions")
    return Finite.parse(size)
