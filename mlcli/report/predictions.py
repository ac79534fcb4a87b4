"""The file of answers that `predict` writes: one line per input row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from typing import Any

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.predictions import Predictions
from mlcli.io.write import write
from mlcli.report import escape
from mlcli.report.document import Report
from mlcli.report.render import render

Column = tuple[Attribute, Floats]


@dataclass(frozen=True, eq=False)
class Places:
    """Which of the `count` input rows each prediction is for, from 0."""

    rows: Ints
    count: int

    def spread(self, cells: Floats) -> Floats:
        """In the input's order, with a gap for a row that has no prediction."""
        column = np.full(self.count, np.nan)
        column[self.rows] = cells
        return column


def prediction_file(
    predictions: Predictions,
    path: str,
    *,
    format: str | None = None,
    kept: Dataset | None = None,
    places: Places | None = None,
    probabilities: bool = False,
    explanations: Sequence[str] | None = None,
) -> bytes:
    """The content of the file `path`: CSV, or JSON if `format`, or else the name, says so.

    Without `places`, there is a prediction for each input row, in order.
    `kept` holds columns of the whole input, which are written in place of the row numbers.
    """
    columns = list(_answer_columns(predictions, probabilities, explanations))
    if places:
        columns = [(attribute, places.spread(cells)) for attribute, cells in columns]
    if kept is None:
        count = places.count if places else len(predictions)
        columns.insert(0, (Attribute("row"), np.arange(1.0, count + 1)))
    else:
        columns[:0] = _kept_columns(kept, [each.name for each, _ in columns])
    attributes, cells = [each for each, _ in columns], np.stack([each for _, each in columns])
    name = path.lower()
    if format == "json" or (format is None and name.endswith(".json")):
        table = Dataset(attributes, cells, class_index=None)
        return render(Report([], _as_json(table, numbered=kept is None)), "json").encode()
    table = Dataset(list(map(_without_formulas, attributes)), cells, class_index=None)
    file = BytesIO()
    write(table, file, "csv", packed=name.endswith(".gz"))
    return file.getvalue()


def _answer_columns(
    predictions: Predictions, probabilities: bool, explanations: Sequence[str] | None
) -> Iterator[Column]:
    target = predictions.target
    if not np.isnan(predictions.actual).all():
        yield replace(target, name="actual"), predictions.actual
    yield replace(target, name="predicted"), predictions.predicted
    if probabilities and predictions.probabilities is not None:
        for label, cells in zip(target.values, predictions.probabilities.T, strict=False):
            yield Attribute(f"p({label})"), cells
    if explanations is not None:
        texts = tuple(map(escape.printable, explanations))
        yield Attribute("explanation", "string", texts), np.arange(float(len(texts)))


def _kept_columns(kept: Dataset, answer_names: Sequence[str]) -> Iterator[Column]:
    """One that is named like a column of answers gives way: `predicted` is `input_predicted`."""
    reserved = {name.casefold() for name in answer_names}
    taken = reserved | {name.casefold() for name in kept.names}
    for attribute, cells in zip(kept.attributes, kept.cells, strict=True):
        name = attribute.name
        if name.casefold() in reserved:
            while name.casefold() in taken:
                name = f"input_{name}"
            taken.add(name.casefold())
        yield replace(attribute, name=name), cells


def _without_formulas(attribute: Attribute) -> Attribute:
    values = tuple(map(escape.spreadsheet, attribute.values))
    return replace(attribute, name=escape.spreadsheet(attribute.name), values=values)


def _as_json(table: Dataset, numbered: bool) -> dict[str, Any]:
    names = table.names

    def described(row: list[Any]) -> dict[str, Any]:
        cells = (cell.isoformat() if hasattr(cell, "isoformat") else cell for cell in row)
        return dict(zip(names, cells, strict=True)) | ({"row": int(row[0])} if numbered else {})

    return {"predictions": list(map(described, table.to_rows()))}
