"""Sizes past which a file is refused. Those on tables in memory are in `core.limits`."""

from collections.abc import Iterable
from pathlib import Path

from mlcli.core.errors import DataError
from mlcli.core.limits import MAX_ATTRIBUTES

MAX_FILE_BYTES = 8 << 30
MAX_LINE_BYTES = 64 << 20
MAX_GZIP_RATIO = 200
GZIP_ALLOWANCE = 128 << 20
"""Any gzip file may unpack to this much, whatever its ratio."""


def check_attributes(count: int, file: str | None) -> None:
    if count > MAX_ATTRIBUTES:
        raise DataError(f"too many attributes; the limit is {MAX_ATTRIBUTES:,}", file)


def check_folder(files: Iterable[Path], folder: str) -> None:
    if sum(file.stat().st_size for file in files) > MAX_FILE_BYTES:
        raise DataError(f"the folder is too large; the limit is {MAX_FILE_BYTES >> 30} GiB", folder)
