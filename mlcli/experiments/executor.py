"""Where the tasks of a grid run: on threads here, or on a cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from mlcli.core.threads import Executor


@contextmanager
def executor_at(scheduler: str | None) -> Iterator[Executor]:
    if scheduler is None:
        yield Executor()
        return
    from mlcli.experiments.cluster import connect

    with connect(scheduler) as cluster:
        yield cluster
