"""Getting one answer per test row out of a submission, which may hold anything."""

import re
import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mlcli.core.align import align, match_names
from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, listing
from mlcli.core.limits import cell_limit
from mlcli.io.options import ReadOptions
from mlcli.io.read import read
from mlcli.model.file import from_bytes
from mlcli.model.model import Model

MAX_CELLS = 100_000_000
_PREDICTION_BYTES, _PREDICTION_BYTES_PER_ROW = 2**20, 2048


@dataclass(frozen=True)
class Caps:
    """`work` bounds the test rows times the model's `work_per_row`."""

    size: int
    work: float


@dataclass(frozen=True, eq=False)
class Answers:
    """`predicted` are cells of `attribute`, and so are the columns of `probabilities`."""

    learner: str
    attribute: Attribute
    predicted: Floats
    probabilities: Floats | None = None
    trained_on_test: bool = False


def find_submissions(names: Iterable[str]) -> Iterator[Path]:
    """Each file named, and each visible file below a folder. An empty folder stands for itself."""
    unvisited = [Path(name) for name in reversed(list(names))]
    named, seen = set(unvisited), set()
    while unvisited:
        path = unvisited.pop()
        try:
            is_folder = path.is_dir() and (path in named or not path.is_symlink())
            inside = [p for p in path.iterdir() if not p.name.startswith(".")] if is_folder else []
        except OSError:
            inside = []
        unvisited += sorted(inside, reverse=True)
        if not inside and path not in seen:
            seen.add(path)
            yield path


def content_of(path: Path, caps: Caps) -> bytes:
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise DataError("a link to a folder" if path.is_symlink() else "the folder has no files")
    # Reading a pipe or a device might never end.
    if not stat.S_ISREG(status.st_mode):
        raise DataError("this is not an ordinary file")
    if status.st_size > caps.size:
        raise DataError(
            f"the file is larger than the limit of {caps.size / 2**20:g} MiB (--max-size)"
        )
    with path.open("rb") as file:
        return file.read(status.st_size)


class Examiner:
    """`read_like` reads the test file again, with the types of a model's attributes."""

    def __init__(
        self, test: Dataset, read_like: Callable[[tuple[Attribute, ...]], Dataset], caps: Caps
    ) -> None:
        self._test, self._read_like, self._caps = test, read_like, caps

    def answers(self, path: Path, content: bytes) -> Answers:
        is_model = content.startswith((b"\x80", b"\xac\xed")) or path.suffix in (".model", ".pkl")
        if is_model:
            with cell_limit(max(MAX_CELLS, 4 * self._test.shared_cells.size)):
                return self._from_model(from_bytes(content, self._afford))
        if content.startswith(b"\x1f\x8b"):
            raise DataError("a packed file is not graded; unpack it")
        most = _PREDICTION_BYTES + _PREDICTION_BYTES_PER_ROW * len(self._test)
        if len(content) > most:
            raise DataError(
                f"too large for {len(self._test)} predictions; the limit is {most:,} bytes"
            )
        return self._from_predictions(path, content)

    def _afford(self, model: Model) -> None:
        steps = len(self._test) * (model.predictor.work_per_row() + len(model.schema))
        if steps > self._caps.work:
            raise DataError(
                f"the model asks for {steps:.2g} steps; "
                f"the limit is {self._caps.work:.2g} (--max-work)"
            )

    def _from_model(self, model: Model) -> Answers:
        wanted, own = self._test.class_attribute, model.target
        found = match_names([each.name for each in model.attributes], [wanted.name])
        if found[model.preparation.class_index] is None:
            raise DataError(f"the model predicts {own.name!r}, not {wanted.name!r}")
        if own.is_number != wanted.is_number:
            kinds = ("labels", "numbers")
            raise DataError(
                f"the model predicts {kinds[own.is_number]}, but the test class was read as "
                f"{kinds[wanted.is_number]} (see --task)"
            )
        data = model.preparation.aligned(self._read_like(model.attributes))
        # The model never gets to see the answers.
        cells = data.cells.copy()
        cells[data.class_position] = np.nan
        said = model.predictions(data.with_columns(data.attributes, cells, data.class_index))
        return Answers(
            model.spec(), own, said.predicted, said.probabilities, model.origin.contains(data)
        )

    def _from_predictions(self, path: Path, content: bytes) -> Answers:
        answer = replace(self._test.class_attribute, name="predicted")
        like = (Attribute("row"), Attribute("id"), answer)
        table = read(path.absolute(), ReadOptions(class_column=None, header=True, like=like))
        row, other_row, predicted = match_names([each.name for each in like], table.names)
        if predicted is None:
            raise DataError("neither a model, nor a CSV file with a column named predicted")
        numbered = other_row if row is None else row
        if numbered is not None:
            _check_row_numbers(table.column(numbered), len(self._test))
            table = table.take(np.argsort(table.column(numbered)).astype(np.int32))
        # Another column might number the rows in a way of its own, so only a list goes by order.
        elif re.match(rb"[^\r\n]*[,;\t|]", content):
            raise DataError("there is no column named row to say which test row each line is for")
        elif len(table) != len(self._test):
            raise DataError(f"{len(table)} predictions for {len(self._test)} test rows")
        table = align(table, [answer], 0)
        return Answers("predictions", table.class_attribute, table.target)


def _check_row_numbers(numbers: Floats, count: int) -> None:
    fits = (numbers >= 1) & (numbers <= count) & (numbers == np.floor(numbers))
    times = np.bincount(numbers[fits].astype(np.intp), minlength=count + 1)[1:]
    problems = {
        "missing": np.flatnonzero(times == 0) + 1,
        "repeated": np.flatnonzero(times > 1) + 1,
        "extra": numbers[~fits],
    }
    found = [
        f"{kind} rows: {listing([Attribute('row').text(float(row)) for row in rows], 3)}"
        for kind, rows in problems.items()
        if len(rows)
    ]
    if found:
        raise DataError(f"the rows should be 1 to {count}; {'; '.join(found)}")
