"""A report as text, JSON, CSV, Markdown or LaTeX."""

import math
import re
from collections.abc import Callable
from typing import Any

from mlcli.core.errors import UsageError
from mlcli.report import escape
from mlcli.report.document import Block, Cell, Figure, Report, Table, Verbatim, cell_text

Highlight = Callable[[str], str]


def render(report: Report, format: str, highlight: Highlight = str) -> str:
    """`highlight` styles the titles of a text report."""
    if format == "json":
        return _json(report)
    if format == "csv":
        return _csv(report)
    if format == "text":
        parts = [_text(block, highlight) for block in report.blocks]
    else:
        parts = [{"markdown": _markdown, "latex": _latex}[format](b) for b in report.blocks]
    return "\n\n".join(parts) + "\n"


def plain(value: Any) -> Any:
    """JSON's types in place of NumPy's, and null in place of an undefined number."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [each if type(each) is int else plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _json(report: Report) -> str:
    import json

    data = report.json() if callable(report.json) else report.json
    return json.dumps(plain(data), ensure_ascii=False) + "\n"


def _csv(report: Report) -> str:
    import csv
    import io

    sheet = report.sheet() if callable(report.sheet) else report.sheet
    table = sheet or next((b for b in report.blocks if isinstance(b, Table)), None)
    if table is None:
        raise UsageError("this result is not a table, so it has no CSV form; try --format json")
    out = io.StringIO()
    rows = [table.headers, *table.rows]
    csv.writer(out, lineterminator="\n").writerows([_sheet_cell(c) for c in row] for row in rows)
    return out.getvalue()


def _sheet_cell(cell: Cell) -> object:
    if isinstance(cell, str):
        return escape.spreadsheet(escape.printable(cell))
    return plain(cell.value if isinstance(cell, Figure) else cell)


def alignments(table: Table) -> list[str]:
    """Columns of numbers are set to the right."""
    return [
        "right" if any(isinstance(row[i], int | float | Figure) for row in table.rows) else "left"
        for i in range(len(table.headers))
    ]


def _layout(table: Table, style: str, protect: Callable[[str], str]) -> str:
    from tabulate import tabulate

    return tabulate(
        [[protect(cell_text(cell)) for cell in row] for row in table.rows],
        [protect(header) for header in table.headers],
        tablefmt=style,
        disable_numparse=True,
        colalign=alignments(table) if table.rows else None,
    )


def _columns(table: Table) -> str:
    """Plain text does without tabulate, whose import would add a quarter to a small job."""
    rows = [[escape.printable(cell_text(c)) for c in row] for row in (table.headers, *table.rows)]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    sides = alignments(table)

    def padded(text: str, width: int, side: str) -> str:
        gap = " " * (width - _width(text))
        return text + gap if side == "left" else gap + text

    return "\n".join("  ".join(map(padded, row, widths, sides)).rstrip() for row in rows)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return int(wcswidth(text))


def _text(block: Block, highlight: Highlight) -> str:
    if isinstance(block, str):
        return escape.printable(block)
    if isinstance(block, Verbatim):
        body = "\n".join(map(escape.printable, block.lines))
    else:
        body = _columns(block)
    return f"{highlight(escape.printable(block.title))}\n{body}" if block.title else body


def _markdown(block: Block) -> str:
    if isinstance(block, str):
        return escape.markdown(block)
    if isinstance(block, Verbatim):
        text = "\n".join(map(escape.printable, block.lines))
        fence = "`" * (1 + max(map(len, ["``", *re.findall("`+", text)])))
        body = f"{fence}\n{text}\n{fence}"
    else:
        body = _layout(block, "pipe", escape.markdown)
    return f"**{escape.markdown(block.title)}**\n\n{body}" if block.title else body


def _latex(block: Block) -> str:
    if isinstance(block, str):
        return escape.latex(block)
    if isinstance(block, Verbatim):
        lines = (rf"\mbox{{{escape.latex(line).replace(' ', '~')}}}\\" for line in block.lines)
        body = "\n".join([r"\begin{flushleft}\ttfamily", *lines, r"\end{flushleft}"])
    else:
        body = _layout(block, "latex_raw", escape.latex)
    return f"\\textbf{{{escape.latex(block.title)}}}\n\n{body}" if block.title else body
