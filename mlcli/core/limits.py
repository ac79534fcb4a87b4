"""Sizes past which a job is refused instead of exhausting the machine."""

from mlcli.core.errors import DataError

MAX_CELLS = 500_000_000
MAX_ATTRIBUTES = 1_000_000


def check_cells(rows: int, columns: int, what: str, file: str | None = None) -> None:
    """Call before allocating a table whose size comes from the input."""
    if rows * columns > MAX_CELLS:
        raise DataError(
            f"{what} needs {rows:,} x {columns:,} cells in memory; the limit is {MAX_CELLS:,}", file
        )
