"""The errors and notes that users see."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_collected: ContextVar[list[str] | None] = ContextVar("notes", default=None)


class MlcliError(Exception):
    """A mistake in the input, to be shown without a traceback."""

    exit_status = 1


class DataError(MlcliError):
    """A data or model file that cannot be used."""

    def __init__(self, cause: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        place = [self.file] if self.file else []
        if self.line is not None:
            place.append(f"line {self.line}")
        return f"{', '.join(place)}: {self.cause}" if place else self.cause


class UsageError(MlcliError, ValueError):
    """An unknown name, or options that make no sense."""

    exit_status = 2


class RequirementError(MlcliError):
    """A `--require` was not met."""

    exit_status = 3


class Note(UserWarning):
    """Something that the user should know, but that does not stop the job."""


def note(message: str) -> None:
    """Warn a Python caller; the command line prints each note once, on standard error."""
    if (collected := _collected.get()) is None:
        warnings.warn(message, Note, stacklevel=2)
    else:
        collected.append(message)


@contextmanager
def collected_notes() -> Iterator[list[str]]:
    """Gather this thread's notes instead of showing them."""
    notes: list[str] = []
    token = _collected.set(notes)
    try:
        yield notes
    finally:
        _collected.reset(token)


def listing(names: Iterable[str], most: int = 8) -> str:
    """Join names for a message, cutting a long list short."""
    names = list(names)
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about a wrong name: the nearest right one, or else the choices."""
    import difflib

    by_folded = {each.casefold(): each for each in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    if nearest:
        return f"did you mean {by_folded[nearest[0]]!r}?"
    return f"choose from {listing(by_folded.values(), 40)}" if by_folded else "there are none"


def unknown(kind: str, name: str, known: Iterable[str]) -> UsageError:
    return UsageError(f"unknown {kind} {name!r}; {suggestion(name, known)}")


def require(condition: object, problem: str) -> None:
    """Refuse a model file whose parts do not fit together."""
    if not condition:
        raise DataError(problem)
