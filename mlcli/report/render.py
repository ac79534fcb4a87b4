"""A report as text, JSON, CSV, Markdown or LaTeX."""

import math
import re
from collections.abc import Callable
from typing import Any

from mlcli.core.errors import UsageError
from mlcli.report import escape
from mlcli.report.document import Block, Cell, Figure, Report, Table, Verbatim, cell_text
from mlcli.report.layout import alignments, text_table

Highlight = Callable[[str], str]


def render(report: Report, format: str, highlight: Highlight = str) -> str:
    """`highlight` styles the titles of a text report."""
    if format == "json":
        return _json(report)
    if format == "csv":
        return _csv(report)
    if format == "latex":
        from mlcli.report.latex import fragment

        return fragment(report.blocks)
    if format == "text":
        parts = [_text(block, highlight) for block in report.blocks]
    else:
        parts = [_markdown(block) for block in report.blocks]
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


def _pipe_table(table: Table) -> str:
    from tabulate import tabulate

    return tabulate(
        [[escape.markdown(cell_text(cell)) for cell in row] for row in table.rows],
        [escape.markdown(header) for header in table.headers],
        tablefmt="pipe",
        disable_numparse=True,
        colalign=alignments(table) if table.rows else None,
    )


def _text(block: Block, highlight: Highlight) -> str:
    if isinstance(block, str):
        return escape.printable(block)
    if isinstance(block, Verbatim):
        body = "\n".join(map(escape.printable, block.lines))
    else:
        body = text_table(block)
    return f"{highlight(escape.printable(block.title))}\n{body}" if block.title else body


def _markdown(block: Block) -> str:
    if isinstance(block, str):
        return escape.markdown(block)
    if isinstance(block, Verbatim):
        text = "\n".join(map(escape.printable, block.lines))
        fence = "`" * (1 + max(map(len, ["``", *re.findall("`+", text)])))
        body = f"{fence}\n{text}\n{fence}"
    else:
        body = _pipe_table(block)
    return f"**{escape.markdown(block.title)}**\n\n{body}" if block.title else body
