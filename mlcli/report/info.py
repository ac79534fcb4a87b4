"""The report of `mlcli info`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.errors import listing
from mlcli.evaluate.description import ColumnSummary, Description
from mlcli.filters.scores import entropy
from mlcli.report.document import (
    Block,
    Cell,
    Pictures,
    Report,
    Table,
    Verbatim,
    count,
    percent,
    plural,
)

_MOST_ATTRIBUTES = 500
_MOST_CLASSES = 50
_TOP_VALUES = 3


def info_report(description: Description) -> Report:
    data, columns = description.data, description.columns
    blocks: list[Block] = [_headline(description)]
    headers = ["#", "attribute", "type", "missing", "distinct", "values"]
    shown = _numbered(description)
    if len(shown) > _MOST_ATTRIBUTES:
        shown = shown[: _MOST_ATTRIBUTES - 1] + shown[-1:]
    blocks.append(Table(headers, [[*_basics(*each), _values(each[1])] for each in shown]))
    if hidden := len(columns) - len(shown):
        blocks.append(f"{hidden} attributes are not shown; --format csv or json has them all.")
    if data.has_nominal_class:
        blocks.extend(_class_blocks(data))
    if findings := list(_findings(description)):
        blocks.append(Verbatim(findings, "Worth a look"))

    def pictures() -> Pictures:
        from mlcli.report.pictures.histograms import draw_histograms

        yield draw_histograms(data)

    return Report(blocks, lambda: _json(description), lambda: _sheet(description), pictures)


def _headline(description: Description) -> str:
    data = description.data
    weight = f" (weight {count(data.weights.sum()).text})" if (data.weights != 1).any() else ""
    size = f"{plural(len(data), 'row')}{weight}, {plural(len(data.attributes), 'attribute')}"
    task = "" if data.class_index is None else f"; {data.task} of {data.class_attribute.name}"
    return f"{data.name or data.source}: {size}{task}"


def _numbered(description: Description) -> list[tuple[int, ColumnSummary]]:
    """Each column under the number that options take, which counts the file's columns."""
    data = description.data
    numbers = {name: number for number, name in enumerate(data.reading.columns or data.names, 1)}
    return [(numbers[column.attribute.name], column) for column in description.columns]


def _basics(number: int, column: ColumnSummary) -> list[Cell]:
    return [number, column.attribute.name, column.attribute.type, column.missing, column.distinct]


def _top(column: ColumnSummary, most: int) -> list[tuple[str, int]]:
    if column.counts is None:
        return []
    order = np.argsort(-column.counts, kind="stable")[: min(most, column.distinct)]
    return [(column.attribute.values[index], int(column.counts[index])) for index in order]


def _values(column: ColumnSummary) -> str:
    if spread := column.spread:
        text = column.attribute.text
        if column.attribute.type == "date":
            return f"{text(spread.minimum)} to {text(spread.maximum)}"
        deviation = "" if spread.deviation is None else f", sd {spread.deviation:.5g}"
        return f"{spread.minimum:.7g} to {spread.maximum:.7g}, mean {spread.mean:.5g}{deviation}"
    top = [
        f"{value if len(value) <= 24 else value[:21] + '...'} ({rows})"
        for value, rows in _top(column, _TOP_VALUES)
    ]
    return ", ".join([*top, "..."] if column.distinct > len(top) else top)


def _class_blocks(data: Dataset) -> Iterator[Block]:
    weights, labels = data.class_weights(), data.class_attribute.values
    if total := weights.sum():
        shown = np.sort(np.argsort(-weights, kind="stable")[:_MOST_CLASSES])
        rows = [[labels[i], count(weights[i]), percent(weights[i] / total)] for i in shown]
        cut = f" (the largest {len(shown)} of {len(labels)})" if len(shown) < len(labels) else ""
        yield Table([data.class_attribute.name, "rows", "share"], rows, f"Class balance{cut}")
        yield f"Class entropy: {entropy(weights):.4f} bits (at most {np.log2(len(labels)):.4f})."


def _flagged(description: Description, flag: str) -> list[str]:
    return [column.attribute.name for column in description.columns if getattr(column, flag)]


def _findings(description: Description) -> Iterator[str]:
    for flag, finding in (
        ("id_like", "ID-like, with a different value on nearly every row (see --ignore)"),
        ("constant", "Constant, with one value or none"),
        ("gives_class_away", "Gives the class away, and may not be known when predicting"),
    ):
        if names := _flagged(description, flag):
            yield f"{finding}: {listing(names)}"
    if description.duplicates:
        yield f"Duplicates of an earlier row: {description.duplicates}"
    if description.conflicts:
        yield f"Rows that match an earlier one in all but the class: {description.conflicts}"


def _figures(column: ColumnSummary) -> dict[str, Any]:
    figures: dict[str, Any] = dict.fromkeys(("min", "max", "mean", "std"))
    if spread := column.spread:
        figures.update(min=spread.minimum, max=spread.maximum)
        if column.attribute.type == "date":
            figures.update({end: column.attribute.text(figures[end]) for end in ("min", "max")})
        else:
            figures.update(mean=spread.mean, std=spread.deviation)
    return figures


def _sheet(description: Description) -> Table:
    headers = ["number", "attribute", "type", "missing", "distinct", "min", "max", "mean", "std"]
    rows = [
        [*_basics(number, column), *_figures(column).values(), *(v for v, _ in _top(column, 1))]
        for number, column in _numbered(description)
    ]
    return Table([*headers, "commonest"], [[*row, None][: len(headers) + 1] for row in rows])


def _json(description: Description) -> dict[str, Any]:
    data = description.data
    weights = data.class_weights() if data.has_nominal_class else None
    return {
        "name": data.name,
        "rows": len(data),
        "weight": data.weights.sum(),
        "attributes": [
            {
                "name": column.attribute.name,
                "type": column.attribute.type,
                "missing": column.missing,
                "distinct": column.distinct,
                **_figures(column),
                "top": [{"value": value, "rows": rows} for value, rows in _top(column, 10)],
            }
            for column in description.columns
        ],
        "class": None if data.class_index is None else data.class_attribute.name,
        "task": None if data.class_index is None else data.task,
        "labels": None if weights is None else data.class_attribute.values,
        "class_counts": None if weights is None else [count(each).value for each in weights],
        "entropy": None if weights is None else entropy(weights),
        **{
            flag: _flagged(description, flag)
            for flag in ("id_like", "constant", "gives_class_away")
        },
        "duplicate_rows": description.duplicates,
        "conflicting_rows": description.conflicts,
    }
