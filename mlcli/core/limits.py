"""Sizes past which a job is refused instead of exhausting the machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from mlcli.core.errors import DataError

MAX_CELLS = 500_000_000
MAX_ATTRIBUTES = 1_000_000
MAX_FILTERS = 32
MAX_NESTING = 4
MAX_LISTED_MEMBERS = 128
MAX_FITS = 100_000
MAX_LONE_LABELS = 2000
MAX_TARGET = 1e50
MAX_WEIGHT = 1e30

_tighter: ContextVar[int | None] = ContextVar("cell_limit", default=None)


def check_cells(
    rows: int, columns: int, what: str, file: str | None = None, advice: str = ""
) -> None:
    """Call before allocating a table whose size comes from the input."""
    limit = min(MAX_CELLS, _tighter.get() or MAX_CELLS)
    if rows * columns > limit:
        cause = f"{what} needs {rows:,} x {columns:,} cells in memory; the limit is {limit:,}"
        raise DataError(f"{cause}; {advice}" if advice else cause, file)


@contextmanager
def cell_limit(cells: int) -> Iterator[None]:
    """A tighter limit for this thread, while it runs somebody else's model."""
    token = _tighter.set(cells)
    try:
        yield
    finally:
        _tighter.reset(token)
