"""What WEKA's tables of numbers share."""

import math
from collections.abc import Iterable

from mlcli.core.learner import Schema
from mlcli.learners.linear.equations import Equations


def room(numbers: Iterable[float]) -> int:
    """The width that WEKA allows for the largest of these, with four decimals."""
    sizes = (math.log(abs(n)) / math.log(10) if n else -1 for n in numbers if math.isfinite(n))
    return max((int(1 if size < 0 else size) + 6 for size in sizes), default=0)


def table_row(head: str, margin: int, cells: Iterable[str], width: int) -> str:
    return head.ljust(margin) + "".join(cell.rjust(width) for cell in cells)


def column_names(equations: Equations, schema: Schema) -> list[tuple[int, str]]:
    """Each column of the coefficients with its name, in the order of the attributes."""
    indicators = equations.indicators
    owners = [*equations.terms.attributes, *indicators.slots.attributes[indicators.owners]]
    return sorted(enumerate(equations.names(schema)), key=lambda column: owners[column[0]])
