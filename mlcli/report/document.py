"""A report before it has a format: what every command builds and `render` prints."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import matplotlib.figure


@dataclass(frozen=True)
class Figure:
    """A number with the way to show it. A spreadsheet gets the number, unrounded."""

    value: float | None
    text: str


Cell = str | int | float | Figure | None


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""


@dataclass(frozen=True)
class Verbatim:
    """Lines whose layout matters, such as a tree."""

    lines: Sequence[str]
    title: str = ""


Block = str | Table | Verbatim
"""A plain string is a paragraph."""

Pictures = Iterable["matplotlib.figure.Figure"]


@dataclass(frozen=True)
class Report:
    """`blocks` are for people and `json` is for scripts. CSV is `sheet`, or the first table.

    `json` and `sheet` may be functions, so that they are built only when asked for.
    `pictures` is a generator, which imports what draws them; `--plot` takes only the first.
    """

    blocks: Sequence[Block]
    json: dict[str, Any] | Callable[[], dict[str, Any]]
    sheet: Table | Callable[[], Table] | None = None
    pictures: Callable[[], Pictures] = tuple


def number_text(value: float) -> str:
    """Four decimals, or four digits where the number is too small or too large for that."""
    if value != value:
        return "-"
    if value and not 1e-3 <= abs(value) < 1e10:
        return f"{value:.4g}"
    return f"{value:.4f}"


def percent(share: float | None) -> Figure:
    return Figure(share, "-" if share is None or share != share else f"{100 * share:.2f}%")


def count(weight: float) -> Figure:
    """A sum of row weights, which is shown as a whole number when it is one."""
    if float(weight).is_integer():
        return Figure(int(weight), str(int(weight)))
    return Figure(weight, f"{weight:.2f}")


def cell_text(cell: Cell) -> str:
    if isinstance(cell, Figure):
        return cell.text
    if isinstance(cell, float):
        return number_text(cell)
    return "-" if cell is None else str(cell)


def plural(number: float, noun: str) -> str:
    return f"{count(number).text} {noun}{'' if number == 1 else 's'}"
