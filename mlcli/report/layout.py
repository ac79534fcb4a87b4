"""How a table's columns line up."""

from mlcli.report import escape
from mlcli.report.document import Figure, Table, cell_text


def alignments(table: Table) -> list[str]:
    """Columns of numbers are set to the right."""
    return [
        "right" if any(isinstance(row[i], int | float | Figure) for row in table.rows) else "left"
        for i in range(len(table.headers))
    ]


def text_table(table: Table) -> str:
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
