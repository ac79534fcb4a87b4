"""What `predict` writes: one line per input row, in input order."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.predictions import Predictions
from mlcli.report import escape


def prediction_table(
    predictions: Predictions, *, probabilities: bool, explanations: Sequence[str] | None
) -> Dataset:
    target = predictions.target
    columns: list[tuple[Attribute, Floats]] = [
        (Attribute("row"), np.arange(1.0, len(predictions) + 1))
    ]
    for name, cells in ("actual", predictions.actual), ("predicted", predictions.predicted):
        if name == "predicted" or not np.isnan(cells).all():
            columns.append((Attribute(name, target.type, target.values, target.date_format), cells))
    if probabilities and predictions.probabilities is not None:
        by_label = zip(target.values, predictions.probabilities.T, strict=False)
        columns += [(Attribute(f"p({label})"), cells) for label, cells in by_label]
    if explanations is not None:
        texts = tuple(escape.spreadsheet(escape.printable(text)) for text in explanations)
        columns.append((Attribute("explanation", "string", texts), np.arange(float(len(texts)))))
    attributes, cells_by_column = zip(*columns, strict=True)
    return Dataset(attributes, np.stack(cells_by_column), class_index=None)


def prediction_json(table: Dataset) -> dict[str, Any]:
    def plain(row: list[Any]) -> dict[str, Any]:
        cells = (cell.isoformat() if hasattr(cell, "isoformat") else cell for cell in row)
        return dict(zip(table.names, cells, strict=True)) | {"row": int(row[0])}

    return {"predictions": [plain(row) for row in table.to_rows()]}
