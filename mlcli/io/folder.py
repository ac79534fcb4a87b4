"""A folder of text files as a data set: each subfolder is a class."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, collected_notes, listing, note
from mlcli.io import limits
from mlcli.io.options import ReadOptions
from mlcli.io.settle import settle
from mlcli.io.source import as_utf8

_DEEPEST = 20


def read_folder(folder: Path, options: ReadOptions) -> Dataset:
    """The columns are `text` and `class`; `--keep` also knows `file`. Hidden files are skipped.

    For a model, a folder without subfolders holds texts of unknown class.
    """
    try:
        files = sorted(_files(folder, 0), key=lambda file: file.parts)
        places = [file.relative_to(folder) for file in files]
        inside = [len(place.parts) > 1 for place in places]
        if not any(inside) and not (files and (options.like or options.as_typed)):
            raise DataError("a folder needs a subfolder of text files for each class", str(folder))
        if any(inside) and not all(inside):
            loose = listing(place.name for place in places if len(place.parts) == 1)
            note(f"{folder}: files outside the subfolders have no class and are left out: {loose}")
            places = [place for place in places if len(place.parts) > 1]
        limits.check_folder((folder / place for place in places), str(folder))
        texts = _texts(folder, places, options.encoding)
    except OSError as error:
        raise DataError((error.strerror or str(error)).lower(), error.filename) from None
    columns = {
        "file": [_printable(place.as_posix()) for place in texts] if options.as_typed else None,
        "text": list(texts.values()),
        "class": [_printable(place.parts[0]) for place in texts] if any(inside) else None,
    }
    attributes, cells = zip(*(_column(*each) for each in columns.items() if each[1]), strict=True)
    name = _printable(folder.resolve().name)
    found = Dataset(attributes, np.array(cells), name=name, source=str(folder))
    return settle(found, options, declared=True)


def _files(folder: Path, depth: int) -> Iterator[Path]:
    """Links to folders are followed only at the top, where they are classes."""
    if depth > _DEEPEST:
        raise DataError(f"folders are nested too deeply; the limit is {_DEEPEST}", str(folder))
    with os.scandir(folder) as entries:
        shown = [each for each in entries if not each.name.startswith((".", "__MACOSX"))]
    for entry in shown:
        if entry.is_dir(follow_symlinks=depth == 0):
            yield from _files(Path(entry.path), depth + 1)
        elif entry.is_file():
            yield Path(entry.path)


def _texts(folder: Path, places: list[Path], encoding: str | None) -> dict[Path, str]:
    texts, binary = {}, []
    with collected_notes() as recoded:
        for place in places:
            content = (folder / place).read_bytes()
            if b"\0" in content and not encoding and content[:2] not in (b"\xff\xfe", b"\xfe\xff"):
                binary.append(place.as_posix())
            else:
                text = as_utf8(content, encoding, str(folder / place)).decode()
                texts[place] = text.replace("\r\n", "\n").strip()
    if not texts:
        raise DataError("none of the files is text", str(folder))
    if binary:
        note(f"{folder}: files that are not text are left out: {listing(binary, 4)}")
    if recoded:
        note(recoded[0] + f" (so are {len(recoded) - 1} more files)" * (len(recoded) > 1))
    return texts


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _column(name: str, values: list[str] | None) -> tuple[Attribute, list[float]]:
    codes: dict[str, int] = {}
    cells = [float(codes.setdefault(value, len(codes))) for value in values or ()]
    return Attribute(name, "nominal" if name == "class" else "string", tuple(codes)), cells
