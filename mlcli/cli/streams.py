"""The standard streams, which the caller may have closed."""

import errno
import os
import sys
from typing import TextIO


def open_standard_streams() -> None:
    """Make all three exist, and write UTF-8.

    They are buffered even under `python -u`, where a write cut short by a full disk goes unseen.
    """
    # The null device takes a closed stream's number, or the next file opened would. It is opened
    # the wrong way round for input and output, so that using them fails; notes are just dropped.
    stand_ins = (sys.stdin, os.O_WRONLY), (sys.stdout, os.O_RDONLY), (sys.stderr, os.O_WRONLY)
    for number, (stream, access) in enumerate(stand_ins):
        if stream is None:
            os.dup2(os.open(os.devnull, access), number)
    sys.stdin = sys.stdin or os.fdopen(0, closefd=False)
    sys.stdout, sys.stderr = _writer(1, by_line=False), _writer(2, by_line=True)


def _writer(number: int, by_line: bool) -> TextIO:
    buffering = 1 if by_line else -1
    return os.fdopen(number, "w", buffering, "utf-8", "backslashreplace", "\n", closefd=False)


def is_closed_pipe(error: OSError) -> bool:
    """Windows calls it an invalid argument, as it does a bad file name."""
    if sys.platform == "win32" and error.errno == errno.EINVAL:
        return error.filename is None
    return isinstance(error, BrokenPipeError)
