"""A report as a piece of LaTeX that needs no package, and fits the page of a plain `article`.

Without packages LaTeX neither shrinks nor breaks a table, so a large one is cut up here.
"""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, zip_longest

from tabulate import tabulate

from mlcli.report.document import Block, Table, Verbatim, cell_text
from mlcli.report.escape import printable
from mlcli.report.latex_text import SCRIPT_COMMAND, SCRIPT_DEFINITION, escape, shown
from mlcli.report.layout import alignments

# Widths are counted in digits: those of a page 345 points wide, and of the gap between columns.
_PAGE, _GAP = 69, 2.4
_SMALL_PAGE, _SMALL_GAP = 81, 1.42
# Those of Computer Modern, rounded up. Any other character counts as a wide capital.
_CHAR_WIDTHS = {
    char: width
    for width, chars in {
        0.56: ".,:;'![]il",
        0.67: " -fj",
        0.79: "()rst",
        0.89: "cez",
        1: "0123456789/ago",
        1.12: "bdhknpquvxy",
        2.1: "MW",
    }.items()
    for char in chars
}
_WIDEST_CELL = 36
_PAGE_LINES = 42
_SMALL = r"\footnotesize\setlength{\tabcolsep}{3pt}"

Line = Sequence[str]


def fragment(blocks: Sequence[Block]) -> str:
    text = "\n\n".join(map(_block, blocks)) + "\n"
    return f"{SCRIPT_DEFINITION}\n{text}" if SCRIPT_COMMAND in text else text


def _block(block: Block) -> str:
    if isinstance(block, str):
        parts = [_paragraph(block)]
    else:
        parts = [_verbatim(block) if isinstance(block, Verbatim) else _table(block)]
        if block.title:
            parts.insert(0, rf"\textbf{{{_paragraph(block.title)}}}\par\nopagebreak")
    return "\n".join([r"\begin{flushleft}", *parts, r"\end{flushleft}"])


def _paragraph(text: str) -> str:
    """LaTeX cannot break a word that is longer than a line, so that is done here."""
    return "\n".join(map(escape, _wrapped(text, 0.8 * _PAGE)))


def _verbatim(block: Verbatim) -> str:
    """In typewriter type, every character is about as wide as a digit."""
    small = any(_length(line) > 0.9 * _PAGE for line in block.lines)
    lines = [
        rf"\mbox{{{escape(part).replace(' ', '~')}}}\par"
        for line in block.lines
        for part in _wrapped(line, 0.97 * _SMALL_PAGE, _length, indent="    ")
    ]
    return "\n".join([r"\ttfamily" + r"\footnotesize" * small, *lines])


def _table(table: Table) -> str:
    sides = alignments(table)
    # Without a row, tabulate would declare no columns.
    body = [[cell_text(cell) for cell in row] for row in table.rows] or [[""] * len(sides)]
    fits = sum(width + _GAP for width in _column_widths([table.headers, *body])) <= _PAGE
    if fits:
        header: list[Line] = [table.headers]
        lines: list[Line] = [*body]
        panels = [list(range(len(sides)))]
    else:
        header, lines = _lines(table.headers), [line for row in body for line in _lines(row)]
        widths = [width + _SMALL_GAP for width in _column_widths(header + lines)]
        panels = list(_panels(widths, sides))
    height = max(1, _PAGE_LINES - len(header))
    pieces = []
    for columns in panels:
        # A line may only continue a cell of another panel.
        filled = [line for line in lines if any(line[column] for column in columns)] or lines[:1]
        for top in range(0, len(filled), height):
            pieces.append(_tabular(header, filled[top : top + height], columns, sides))
    return ("" if fits else f"{_SMALL}\n") + "\n\\par\\medskip\n".join(pieces)


def _lines(row: Line) -> list[Line]:
    """A row with long cells takes several lines."""
    return list(zip_longest(*(_wrapped(cell, _WIDEST_CELL) for cell in row), fillvalue=""))


def _panels(widths: Sequence[float], sides: Sequence[str]) -> Iterator[list[int]]:
    """Runs of columns that fit the page. Each repeats the leading ones, which name the rows."""
    names = [0]
    for column, right_edge in enumerate(accumulate(widths)):
        if column == len(names) and sides[column] == "left" and right_edge < _SMALL_PAGE / 2:
            names.append(column)
    panel: list[int] = []
    for column in range(len(names), len(widths)):
        if panel and sum(widths[each] for each in (*names, *panel, column)) > _SMALL_PAGE:
            yield names + panel
            panel = []
        panel.append(column)
    yield names + panel


def _tabular(
    header: Sequence[Line], body: Sequence[Line], columns: Sequence[int], sides: Sequence[str]
) -> str:
    def heading(column: int) -> str:
        lines = [escape(line[column]) for line in header if line[column]]
        return "".join(lines) if len(lines) < 2 else r"\shortstack{" + r"\\".join(lines) + "}"

    return tabulate(
        [[escape(line[column]) for column in columns] for line in body],
        [heading(column) for column in columns],
        tablefmt="latex_raw",
        disable_numparse=True,
        colalign=[sides[column] for column in columns],
    )


def _column_widths(lines: Sequence[Line]) -> list[float]:
    return [max(map(_width, set(column))) for column in zip(*lines, strict=True)]


def _width(text: str) -> float:
    return sum(_CHAR_WIDTHS.get(char, 1.65) for char in shown(text))


def _length(text: str) -> int:
    return len(shown(text))


def _wrapped(
    text: str, width: float, measure: Callable[[str], float] = _width, indent: str = ""
) -> list[str]:
    """textwrap counts characters, so it is given fewer of them until every line fits."""
    lines, length = [printable(text)], len(printable(text))
    while (widest := max(map(measure, lines), default=0)) > width and length > len(indent) + 1:
        length = max(len(indent) + 1, int(length * width / widest))
        lines = textwrap.wrap(
            printable(text), length, subsequent_indent=indent, break_on_hyphens=False
        )
    return lines or [""]
