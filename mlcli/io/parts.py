"""The files of a split: their names, and writing all of them or none."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from mlcli.core.arrays import Ints
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, listing
from mlcli.io.atomic import staged_outputs
from mlcli.io.options import Format
from mlcli.io.write import TableWriter

_ANY_PART = r"\.(validation|(fold\d+\.)?(train|test))\.(arff|csv|tsv|parquet|libsvm)(\.gz)?"


def fold_names(count: int) -> list[str]:
    return [f"fold{fold + 1}.{part}" for fold in range(count) for part in ("train", "test")]


def part_paths(prefix: str, names: Sequence[str], format: Format) -> list[str]:
    """Refuses if parts of an earlier split would stay beside these, and share rows with them."""
    if prefix in ("", "-", ".", "..") or prefix.endswith(("/", os.sep)):
        raise UsageError("-o is the start of the files' names, such as parts/iris")
    paths = [f"{prefix}.{name}.{format.removeprefix('sparse-')}" for name in names]
    folder, pattern = Path(prefix).parent, re.compile(re.escape(Path(prefix).name) + _ANY_PART)
    earlier = {path for path in folder.glob("*") if pattern.fullmatch(path.name)}
    if stale := sorted(map(str, earlier.difference(map(Path, paths)))):
        raise UsageError(
            f"{listing(stale, 4)} from an earlier split would overlap the new parts; "
            f"delete {'it' if len(stale) == 1 else 'them'}, or choose another prefix"
        )
    return paths


def write_parts(
    data: Dataset, paths: Sequence[str], parts: Iterable[Ints], writer: TableWriter, source: str
) -> dict[str, int]:
    """Returns the number of rows in each file."""
    sizes = {}
    with staged_outputs(paths, [source]) as open_output:
        for path, rows in zip(paths, parts, strict=True):
            with open_output(path) as file:
                writer.write(data.take(rows), file)
            sizes[path] = len(rows)
    return sizes
