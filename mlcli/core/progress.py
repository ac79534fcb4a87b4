"""A progress bar on standard error, for long work at a terminal."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

LONG_SECONDS = 1.0


def tracked(items: Iterable[Item], total: int | None, unit: str) -> Iterator[Item]:
    """Pass `items` through. Work inside a worker thread is a part of other work: it gets no bar."""
    items = iter(items)
    if sys.stderr and sys.stderr.isatty() and threading.current_thread() is threading.main_thread():
        start = time.monotonic()
        for done, item in enumerate(items, 1):
            yield item
            if time.monotonic() - start > LONG_SECONDS:
                from tqdm import tqdm

                yield from tqdm(items, total=total, initial=done, unit=f" {unit}", leave=False)
    yield from items
