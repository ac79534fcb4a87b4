"""Running the tasks of a grid on a Dask cluster.

A worker dies of a message that it cannot unpickle, and one without mlcli may join at any time. So
messages hold only the standard library's objects: mlcli's travel as bytes, which a task opens.
"""

import copy
import logging
import operator
import pickle
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pkgutil import resolve_name
from typing import Any
from weakref import WeakKeyDictionary

from mlcli import __version__
from mlcli.core.errors import MlcliError, UsageError, collected_notes, note
from mlcli.core.threads import Executor, Item, Result, Shared, using_jobs

CONNECT_SECONDS = 3
WAIT_FOR_WORKERS_SECONDS = 30
_TASKS_PER_THREAD = 4

_Parcel = Callable[[], Any]
# A worker opens a shared parcel once, and forgets the content when Dask drops the parcel.
_opened: WeakKeyDictionary[_Parcel, Any] = WeakKeyDictionary()


def _parcel(content: object) -> _Parcel:
    return partial(pickle.loads, pickle.dumps(content, pickle.HIGHEST_PROTOCOL))


def _run(version: str, shared: _Parcel, job: _Parcel) -> Any:
    if version != __version__:
        raise RuntimeError(f"a worker has mlcli {__version__}, not {version}")
    if shared not in _opened:
        _opened.setdefault(shared, shared())
    work, task = job()
    with using_jobs(1), collected_notes() as notes:
        return work(_opened[shared], task), notes


class Cluster(Executor):
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._sent: list[tuple[object, Any]] = []

    def map(
        self, work: Callable[[Shared, Item], Result], shared: Shared, tasks: Iterable[Item]
    ) -> Iterator[Result]:
        with self._explaining_failure():
            window = _TASKS_PER_THREAD * self._threads()
            remote = self._send(shared)
            running: deque[Any] = deque()
            for task in tasks:
                running.append(self._submit(remote, _parcel((work, task))))
                if len(running) > window:
                    yield self._result(running.popleft())
            while running:
                yield self._result(running.popleft())

    def _submit(self, shared: Any, job: _Parcel) -> Any:
        """The inner task imports `_run` on the worker, where failing to is an ordinary error."""
        key = f"mlcli-{uuid.uuid4().hex}"
        task = operator.call, (resolve_name, f"{__name__}:_run"), __version__, shared, job
        return self._client.get({key: task}, key, sync=False)

    def _send(self, shared: object) -> Any:
        """As a task, not by `scatter`: the scheduler then keeps a copy that outlives any worker."""
        for known, future in self._sent:
            if known is shared:
                return future
        self._check_versions()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            future = self._client.submit(copy.copy, _parcel(shared), pure=False)
        self._sent.append((shared, future))
        return future

    def _check_versions(self) -> None:
        question = resolve_name, "mlcli:__version__"
        try:
            answers = {"scheduler": {self._address: self._client.run_on_scheduler(*question)}}
        except (ImportError, AttributeError) as error:
            answers = {"scheduler": {self._address: error}}
        answers["worker"] = self._client.run(*question, on_error="return")
        faults = [
            f"the {role} at {address} has "
            + (f"mlcli {answer}" if isinstance(answer, str) else "no mlcli")
            for role, by_address in answers.items()
            for address, answer in sorted(by_address.items())
            # A worker that has just gone does not answer, and the others take over its tasks.
            if answer != __version__ and not isinstance(answer, OSError)
        ]
        if faults:
            others = f", and {len(faults) - 1} more must change too" if faults[1:] else ""
            raise MlcliError(
                f"{faults[0]}{others}; "
                f"install mlcli {__version__} on the scheduler and every worker, and restart them"
            )

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except MlcliError:
            raise
        except Exception as error:
            # The cause may be a worker that joined after the first check.
            with suppress(OSError, RuntimeError, AttributeError):
                if self._client.status == "running":
                    self._check_versions()
            reason = str(error).strip().partition("\n")[0] or type(error).__name__
            raise MlcliError(f"the cluster at {self._address} failed: {reason}") from None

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
    finally:
        client.close(timeout=CONNECT_SECONDS)
