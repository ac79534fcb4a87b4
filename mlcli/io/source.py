"""From a file's name to its text."""

import codecs
import sys
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from mlcli.core.errors import DataError, UsageError, note
from mlcli.io import limits
from mlcli.io.bundled import locate

_PIECE = 1 << 22
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_OTHER_FORMATS = {
    b"PK\x03\x04": "a spreadsheet or a zip archive; save the table as CSV",
    b"\xd0\xcf\x11\xe0": "a spreadsheet; save the table as CSV",
    b"%PDF-": "a PDF document, not a table",
    b"\x89PNG": "a picture, not a table",
    b"\xfd7zXZ": "packed with xz; unpack it first",
    b"BZh91AY": "packed with bzip2; unpack it first",
    b"\x80\x04": "a model or another pickle, not a table",
    b"\x80\x05": "a model or another pickle, not a table",
}


@dataclass(frozen=True)
class Text:
    """A whole file in UTF-8, each line ending in a line feed. `file` is its name in messages."""

    content: bytes
    file: str

    def line_at(self, offset: int) -> int:
        return self.content.count(b"\n", 0, offset) + 1

    def error(self, cause: str, offset: int | None = None) -> DataError:
        return DataError(cause, self.file, None if offset is None else self.line_at(offset))


def excerpt(text: str) -> str:
    """Quote a cell for a message."""
    return repr(text if len(text) <= 40 else f"{text[:40]}...")


def load(source: str, encoding: str | None = None) -> Text:
    file = "standard input" if source == "-" else source
    try:
        raw = _read_all(sys.stdin.buffer, file) if source == "-" else _read_file(source)
    except OSError as error:
        raise DataError((error.strerror or str(error)).lower(), file) from None
    if raw.startswith(b"\x1f\x8b"):
        raw = _unpack(raw, file)
    for signature, what in _OTHER_FORMATS.items():
        if raw.startswith(signature):
            raise DataError(f"this is {what}", file)
    content = as_utf8(raw, encoding, file)
    del raw
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not content.endswith(b"\n"):
        # DOS programs end a file with Ctrl-Z.
        content = content.removesuffix(b"\x1a") + b"\n"
    text = Text(content, file)
    _check_lines(text)
    if content.isspace():
        raise text.error("the file is empty")
    return text


def _read_file(source: str) -> bytes:
    path: Path = locate(source)
    with path.open("rb") as stream:
        if not path.is_file():
            return _read_all(stream, source)
        _check_size(path.stat().st_size, source)
        return stream.read()


def _check_size(size: int, file: str) -> None:
    if size > limits.MAX_FILE_BYTES:
        raise DataError(
            f"the file is too large; the limit is {limits.MAX_FILE_BYTES >> 30} GiB", file
        )


def _long_line(file: str, line: int | None = None) -> DataError:
    return DataError(
        f"a line is too long; the limit is {limits.MAX_LINE_BYTES >> 20} MiB", file, line
    )


def _read_all(stream: BinaryIO, file: str, most: int | None = None) -> bytes:
    """Read a stream of unknown length, which may never end. Stop soon after `most` bytes."""
    whole = BytesIO()
    unbroken = 0
    while (most is None or whole.tell() <= most) and (piece := stream.read(_PIECE)):
        whole.write(piece)
        _check_size(whole.tell(), file)
        unbroken = 0 if b"\n" in piece or b"\r" in piece else unbroken + len(piece)
        if unbroken > limits.MAX_LINE_BYTES:
            raise _long_line(file)
    return whole.getvalue()


def _unpack(packed: bytes, file: str) -> bytes:
    import gzip
    import zlib

    most = max(limits.GZIP_ALLOWANCE, limits.MAX_GZIP_RATIO * len(packed))
    try:
        raw = _read_all(gzip.GzipFile(fileobj=BytesIO(packed)), file, most)  # type: ignore[arg-type]
    except (OSError, EOFError, zlib.error):
        raise DataError("the gzip data is damaged or cut short", file) from None
    if len(raw) > most:
        raise DataError(
            f"the gzip data expands past the limit of {limits.MAX_GZIP_RATIO} times its size; "
            "unpack it first if that is right",
            file,
        )
    return raw


def as_utf8(raw: bytes, encoding: str | None, file: str) -> bytes:
    # ASCII is UTF-8 already, and most files are ASCII: they need no second copy.
    if not encoding and raw.isascii():
        return raw
    text, used = _decode_as(raw, encoding, file) if encoding else _decode(raw, file)
    if not codecs.lookup(used).name.startswith("utf"):
        if raw.startswith(_BYTE_ORDER_MARKS):
            cause = f"not {used}; leave --encoding out" if encoding else "but it is damaged"
            raise DataError(f"its byte-order mark says that this is Unicode text, {cause}", file)
        if not encoding:
            note(f"{file} is not UTF-8, so it is read as Windows-1252; or give --encoding")
    return text.removeprefix("\ufeff").encode()


def _decode_as(raw: bytes, encoding: str, file: str) -> tuple[str, str]:
    try:
        return raw.decode(encoding), encoding
    except LookupError:
        raise UsageError(f"unknown encoding {encoding!r}; try utf-8 or cp1252") from None
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise DataError(f"this is not {encoding} text", file, line) from None


def _decode(raw: bytes, file: str) -> tuple[str, str]:
    """The text, and the encoding that it was in."""
    from charset_normalizer import from_bytes

    # Tables look like noise to its scores for prose, so it gets no sample to score.
    match = from_bytes(
        raw, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None:
        raise DataError("this is not UTF-8, UTF-16 or Windows-1252 text; give --encoding", file)
    return str(match), match.encoding


def _check_lines(text: Text) -> None:
    if (offset := text.content.find(b"\0")) >= 0:
        raise text.error("there is a zero byte: the file is not text, or needs --encoding", offset)
    start = 0
    while start < len(text.content):
        end = text.content.rfind(b"\n", start, start + limits.MAX_LINE_BYTES + 1)
        if end < 0:
            raise _long_line(text.file, text.line_at(start))
        start = end + 1
