"""WEKA's cost matrices: in a file, on the command line, and in the report."""

import math

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.errors import DataError, UsageError
from mlcli.io.source import excerpt, load
from mlcli.model.decision import Costs
from mlcli.weka.text import aligned


def _square(rows: list[list[str]]) -> Floats:
    """Raises a ValueError that says what is wrong."""
    if not rows or any(len(row) != len(rows) for row in rows):
        raise ValueError("a cost matrix needs as many numbers in each row as it has rows")

    def cost(word: str) -> float:
        try:
            number = float(word)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise ValueError(f"the cost {excerpt(word)} is not a number")
        return number

    return np.array([[cost(word) for word in row] for row in rows])


def inline_matrix(text: str) -> Floats:
    """Such as `[0 1; 5 0]`."""
    rows = [row.replace(",", " ").split() for row in text.strip().strip("[]").split(";")]
    try:
        return _square([row for row in rows if row])
    except ValueError as problem:
        raise UsageError(f"-cost-matrix: {problem}") from None


def read_matrix(path: str) -> Floats:
    """A line with the two dimensions, then a line per row. `%` starts a comment."""
    text = load(path)
    lines = (line.partition("%")[0].split() for line in text.content.decode().splitlines())
    size, *rows = [words for words in lines if words] or [[]]
    if size != [str(len(rows))] * 2:
        raise text.error(
            f"the first line must give the size of the matrix: {len(rows)} {len(rows)}"
        )
    try:
        return _square(rows)
    except ValueError as problem:
        raise text.error(str(problem)) from None


def costs_for(matrix: Floats, target: Attribute) -> Costs:
    if not target.is_nominal:
        raise DataError(f"costs need a nominal class, but {target.name!r} is {target.type}")
    if len(matrix) != len(target.values):
        raise DataError(
            f"the cost matrix has {len(matrix)} rows, "
            f"but {target.name!r} has {len(target.values)} labels"
        )
    return Costs(target.values, matrix)


def cell_width(matrix: Floats) -> tuple[int, int]:
    """The width and the decimals of the cells of a printed matrix."""
    largest = np.where(matrix < 0, -11 * matrix, matrix).max()
    fractional = bool((matrix - np.rint(matrix) >= 0.01).any())
    digits = math.log(largest) / math.log(10) if largest else -math.inf
    return 1 + int(max(digits + 3 * fractional, 0)), 2 * fractional


def matrix_text(matrix: Floats) -> str:
    width, decimals = cell_width(matrix)
    rows = (
        "".join(f" {aligned(cell, width, decimals)}" for cell in row) for row in matrix.tolist()
    )
    return "".join(f"{row}\n" for row in rows)
