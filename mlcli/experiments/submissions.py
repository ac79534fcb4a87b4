"""Getting one answer per test row out of a submission, which may hold anything."""

import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from mlcli.core.align import align, match_names
from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError
from mlcli.core.limits import cell_limit
from mlcli.experiments.printed import read_printed
from mlcli.experiments.roster import Roster
from mlcli.experiments.sheet import SheetReader
from mlcli.experiments.weka_listing import read_listing
from mlcli.io import numbers
from mlcli.io.later import options_like
from mlcli.io.options import ReadOptions
from mlcli.io.read import OpenFile
from mlcli.io.settle import settle
from mlcli.io.source import load
from mlcli.io.typed import read_typed
from mlcli.model.loading import from_bytes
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
    trained_rows: int = 0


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
    """`file` and `options` gave `test`. Each model reads that file again, in its own way."""

    def __init__(self, test: Dataset, file: OpenFile, options: ReadOptions, caps: Caps) -> None:
        self._test, self._options, self._caps = test, options, caps
        # Attributes that differ only in their unit are equal, but are not read alike.
        self._read_like = lru_cache(8)(lambda like, _units: file.read(like))
        typed = read_typed(file, options)
        self._roster = Roster(typed, test.class_attribute.name, ~np.isnan(test.target))
        self._reader = SheetReader(test.class_attribute, self._roster.features, len(test))

    def answers(self, path: Path, content: bytes) -> Answers:
        is_model = content.startswith((b"\x80", b"\xac\xed")) or path.suffix in (".model", ".pkl")
        if is_model:
            with cell_limit(
                max(MAX_CELLS, 4 * self._test.shared_count * len(self._test.attributes))
            ):
                return self._from_model(from_bytes(content, self._afford))
        if content.startswith(b"\x1f\x8b"):
            raise DataError("a packed file is not graded; unpack it")
        most = _PREDICTION_BYTES + _PREDICTION_BYTES_PER_ROW * len(self._test)
        if len(content) > most:
            raise DataError(
                f"too large for {len(self._test)} predictions; the limit is {most:,} bytes"
            )
        return self._from_predictions(path)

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
        units = tuple(each.unit for each in model.attributes)
        data = model.preparation.aligned(self._read_like(options_like(model, self._options), units))
        # The model never gets to see the answers.
        blank = np.full((1, len(data)), np.nan)
        said = model.predictions(data.replacing([data.class_position], blank))
        return Answers(
            model.spec(),
            own,
            said.predicted,
            said.probabilities,
            model.origin.trained_rows(data),
        )

    def _from_predictions(self, path: Path) -> Answers:
        target = self._test.class_attribute
        try:
            text = load(str(path.absolute())).content.decode()
        except DataError:
            # It may be a workbook. If not, reading it as a table gives the cause.
            text = ""
        sheet = (
            read_listing(text, target)
            or read_printed(text, len(self._test))
            or self._reader.read(path, text)
        )
        column = self._reader.answer_column(sheet.columns)
        beside = [each for each in sheet.columns if each is not column]
        lines = self._roster.lines(beside, len(column.cells))
        cells = [column.cells[line] if line >= 0 else "" for line in lines.tolist()]
        texts = _as_column(cells, target)
        if target.is_number:
            texts = _as_numbers(texts, target, sheet.decimal)
        return Answers("predictions", texts.attributes[0], texts.column(0))


def _as_column(cells: list[str], target: Attribute) -> Dataset:
    """An empty cell is no answer, and neither is a word such as NA, unless it is a label."""
    texts = [t for t in dict.fromkeys(cells) if t in target.values or not numbers.is_marker(t)]
    codes = {text: code for code, text in enumerate(texts)}
    column = np.array([[codes.get(cell, np.nan) for cell in cells]], np.float64)
    return Dataset([Attribute("predicted", "string", tuple(texts))], column)


def _as_numbers(texts: Dataset, target: Attribute, decimal: str | None) -> Dataset:
    values = texts.attributes[0].values
    if decimal is None and numbers.evident_mark(values) is None:
        for text in filter(numbers.could_be_thousands, values):
            raise DataError(f"{text!r} can be read in two ways, as a fraction or as thousands")
    like = [replace(target, name="predicted")]
    return align(settle(texts, ReadOptions(None, like=tuple(like)), decimal=decimal), like, 0)
