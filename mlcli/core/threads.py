"""Running independent pieces of work on threads. The kernels release the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, partial
from itertools import chain, islice
from typing import Any, TypeVar

from mlcli.core.cores import usable_cores

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)


def jobs() -> int:
    """How many threads the current work may use."""
    return _jobs.get() or usable_cores()


def set_jobs(count: int | None) -> None:
    _jobs.set(count)


class _SerialBlas:
    """BLAS threads would fight ours, and could reorder sums. The setting is the whole process's."""

    def __init__(self) -> None:
        self._lock, self._users, self._limit = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._impose()
            self._users += 1

    def _impose(self) -> None:
        # The command line sees to it before NumPy loads.
        if os.environ.get("OPENBLAS_NUM_THREADS") != "1":
            self._limit.enter_context(_blas().limit(limits=1))

    def look_again(self) -> None:
        with self._lock:
            _blas.cache_clear()
            if self._users:
                self._impose()

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


_SERIAL_BLAS = _SerialBlas()


def adopt_blas() -> None:
    """Call after importing a library with a BLAS of its own, so that this too keeps to a thread."""
    _SERIAL_BLAS.look_again()


@contextmanager
def using_jobs(count: int | None) -> Iterator[None]:
    """Run on `count` threads of our own, or on as many as before, and on none of BLAS."""
    token = _jobs.set(count or _jobs.get())
    try:
        with _SERIAL_BLAS:
            yield
    finally:
        _jobs.reset(token)


def parallel_stream(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map` on threads, in order, holding few results at a time. Nested calls use one thread."""
    threads = jobs()
    items = iter(items)
    first = list(islice(items, 2))
    if threads == 1 or len(first) < 2:
        yield from map(work, chain(first, items))
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads, initializer=set_jobs, initargs=(1,))
    running: deque[Future[Result]] = deque()
    try:
        for item in chain(first, items):
            running.append(pool.submit(work, item))
            if len(running) > 3 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def parallel_map(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    return list(parallel_stream(work, items))


class Executor:
    """Runs the fits of a cross-validation or a grid. A cluster can stand in for these threads."""

    def map(
        self, work: Callable[[Shared, Item], Result], shared: Shared, tasks: Iterable[Item]
    ) -> Iterator[Result]:
        """`work(shared, task)` for each task, in order, with only a few under way at a time."""
        return parallel_stream(partial(work, shared), tasks)


def blocks(count: int, size: int) -> list[slice]:
    """Cut `range(count)` into pieces. They do not depend on the threads, so neither do sums."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
