"""Writing files so that a failure leaves the old ones whole."""

import os
import signal
import stat
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from mlcli.core.errors import DataError, UsageError
from mlcli.io.bundled import locate

PathName = str | os.PathLike[str]

_STANDARD_OUTPUT = ("-", "/dev/stdout", "/dev/fd/1")
_STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


def check_outputs(paths: Iterable[PathName], inputs: Iterable[PathName | None] = ()) -> None:
    """Refuse outputs that cannot be written or would destroy an input. Call before long work."""
    protected = {_identity(os.fspath(each)) for each in inputs if each is not None} - {None}
    seen: set[Path] = set()
    for name in (os.fspath(path) for path in paths):
        if _is_stream(name):
            continue
        path = _target(name)
        if path.is_dir() or name.endswith(("/", os.sep)):
            raise UsageError(f"{name or '.'} is a folder; give the name of a file to write")
        if not path.parent.is_dir():
            raise DataError(f"there is no folder {Path(name).parent} to write it in", name)
        if _identity(str(path)) in protected:
            raise UsageError(f"{name} is also an input, and would be lost; write to another file")
        if path in seen:
            raise UsageError(f"{name} is named for two outputs")
        if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
            raise DataError("there is no permission to write it", name)
        seen.add(path)


def write_whole(file: BinaryIO, content: bytes | memoryview) -> None:
    """A pipe may take only a part at a time."""
    rest = memoryview(content)
    while rest:
        rest = rest[file.write(rest) :]


@contextmanager
def atomic_outputs(
    paths: Sequence[PathName], inputs: Iterable[PathName | None] = ()
) -> Iterator[list[BinaryIO]]:
    """Yield a file for each path, and put them all in place if the block ends well.

    Standard output (`-`), devices and pipes cannot be replaced, so they are written directly.
    """
    with staged_outputs(paths, inputs) as open_output, ExitStack() as stack:
        yield [stack.enter_context(open_output(path)) for path in paths]


class _Stage:
    """Opens outputs under temporary names, and remembers where each belongs."""

    def __init__(self) -> None:
        self.moves: dict[Path, Path] = {}

    @contextmanager
    def __call__(self, path: PathName) -> Iterator[BinaryIO]:
        name = os.fspath(path)
        if name in _STANDARD_OUTPUT:
            sys.stdout.flush()
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
            return
        target = written = Path(name)
        if not _is_stream(name):
            target = _target(name)
            written = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")
            self.moves[written] = target
        try:
            with written.open("wb") if written is target else written.open("xb") as file:
                if written is not target:
                    # There may be no old file, or a file system without permissions.
                    with suppress(OSError):
                        written.chmod(stat.S_IMODE(target.stat().st_mode))
                yield file
        except OSError as error:
            if error.filename in (None, str(written)):
                error.filename = name
            raise

    def discard(self) -> None:
        for temporary in self.moves:
            with suppress(OSError):
                temporary.unlink()


@contextmanager
def staged_outputs(
    paths: Sequence[PathName], inputs: Iterable[PathName | None] = ()
) -> Iterator[_Stage]:
    """Like `atomic_outputs`, but yield a function that opens one path, for many outputs."""
    check_outputs(paths, inputs)
    stage = _Stage()

    def stop(number: int, _: object) -> None:
        stage.discard()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    fatal = [number for number in _STOP_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]
    with _handling(fatal, stop):
        try:
            yield stage
            with _uninterrupted():
                for temporary, target in stage.moves.items():
                    temporary.replace(target)
        finally:
            stage.discard()


@contextmanager
def _handling(numbers: Sequence[int], handler: Callable[[int, object], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, old_handler in before.items():
            signal.signal(number, old_handler or signal.SIG_DFL)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back a request to stop, which could otherwise leave old and new outputs mixed."""
    held: list[int] = []
    with _handling(_STOP_SIGNALS, lambda number, _: held.append(number)):
        yield
    for number in held:
        signal.raise_signal(number)


def _target(name: str) -> Path:
    """A link is written through, not replaced."""
    return Path(os.path.realpath(name))


def _is_stream(name: str) -> bool:
    if name in _STANDARD_OUTPUT or name.startswith(("/dev/fd/", "/dev/stderr")):
        return True
    path = Path(name)
    return path.exists() and not path.is_file() and not path.is_dir()


def _identity(source: str) -> tuple[int, int] | None:
    """What all names of one file share."""
    try:
        status = os.fstat(sys.stdin.fileno()) if source == "-" else locate(source).stat()
    except (OSError, ValueError, AttributeError):
        return None
    return status.st_dev, status.st_ino
