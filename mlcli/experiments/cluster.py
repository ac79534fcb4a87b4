"""Running the tasks of a grid on a Dask cluster."""

import logging
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from mlcli import __version__
from mlcli.core.errors import MlcliError, UsageError, collected_notes, note
from mlcli.core.threads import Executor, Item, Result, Shared, using_jobs

CONNECT_SECONDS = 3
WAIT_FOR_WORKERS_SECONDS = 30
_TASKS_PER_THREAD = 4


class _Parcel:
    """Dask looks into lists and tuples, but passes any other object on as it is."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _hold(parcel: _Parcel, version: str) -> _Parcel:
    if version != __version__:
        raise MlcliError(f"a worker runs mlcli {__version__}, but this is {version}")
    return parcel


def _run(work: Callable[[Any, Any], Any], shared: _Parcel, task: _Parcel) -> Any:
    with using_jobs(1), collected_notes() as notes:
        return work(shared.content, task.content), notes


class Cluster(Executor):
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._sent: list[tuple[object, Any]] = []

    def map(
        self, work: Callable[[Shared, Item], Result], shared: Shared, tasks: Iterable[Item]
    ) -> Iterator[Result]:
        window = _TASKS_PER_THREAD * self._threads()
        remote = self._send(shared)
        running: deque[Any] = deque()
        for task in tasks:
            running.append(self._client.submit(_run, work, remote, _Parcel(task), pure=False))
            if len(running) > window:
                yield self._result(running.popleft())
        while running:
            yield self._result(running.popleft())

    def _send(self, shared: object) -> Any:
        """As a task, not by `scatter`: the scheduler then keeps a copy that outlives any worker."""
        for known, future in self._sent:
            if known is shared:
                return future
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            future = self._client.submit(_hold, _Parcel(shared), __version__, pure=False)
        self._sent.append((shared, future))
        return future

    def _threads(self) -> int:
        try:
            self._client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS_SECONDS)
        except TimeoutError:
            raise MlcliError(f"the scheduler at {self._address} has no workers") from None
        return max(1, sum(self._client.nthreads().values()))

    def _result(self, future: Any) -> Any:
        while True:
            try:
                result, notes = future.result(timeout=5)
            except TimeoutError:
                self._threads()
                continue
            for message in notes:
                note(message)
            return result


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--scheduler needs Dask; install mlcli with the extra [cluster]") from None
    # Dask logs a traceback for each failure that ends up as our one line.
    for name in logging.root.manager.loggerDict:
        if name.startswith(("distributed", "tornado", "asyncio")):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ValueError:
        raise UsageError(f"write the scheduler {address!r} like tcp://HOST:8786") from None
    except (OSError, RuntimeError, AssertionError):
        raise MlcliError(f"no Dask scheduler answers at {address}") from None
    try:
        yield Cluster(client, address)
    except (MlcliError, BrokenPipeError):
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise MlcliError(f"the cluster at {address} failed: {reason}") from None
    finally:
        client.close(timeout=CONNECT_SECONDS)
