"""The confusion matrix and the figures of each class, kept readable when there are many."""

import numpy as np

from mlcli.evaluate.classification import Classification
from mlcli.report.document import Block, Cell, Table, count, percent

MOST_CLASSES = 30
MOST_LISTED = 20
MOST_HEADER_WIDTH = 80


def class_blocks(result: Classification, rows: str) -> list[Block]:
    if len(result.labels) <= MOST_CLASSES:
        everything = list(range(len(result.labels)))
        return [_matrix(result, rows), _by_class(result, everything, f"By class ({rows})")]
    worst = np.argsort(result.class_f1, kind="stable")[:MOST_LISTED].tolist()
    return [
        _commonest_confusions(result, rows),
        _by_class(result, worst, f"The {MOST_LISTED} classes with the lowest F1 ({rows})"),
        f"--format json has the whole confusion matrix and all {len(result.labels)} classes.",
    ]


def _matrix(result: Classification, rows: str) -> Table:
    headers = names = list(result.labels)
    if sum(len(label) + 2 for label in names) > MOST_HEADER_WIDTH and max(map(len, names)) > 3:
        headers = [str(number) for number in range(1, len(names) + 1)]
        names = [f"{number} = {name}" for number, name in zip(headers, names, strict=True)]
    matrix = result.confusion
    if result.rejected:
        headers = [*headers, "(rejected)"]
        matrix = np.column_stack([matrix, result.rejected_by_class])
    cells: list[list[Cell]] = [
        [name, *map(count, counts)] for name, counts in zip(names, matrix.tolist(), strict=True)
    ]
    return Table(["actual \\ predicted", *headers], cells, f"Confusion matrix ({rows})")


def _commonest_confusions(result: Classification, rows: str) -> Table:
    errors = np.column_stack([result.confusion, result.rejected_by_class])
    np.fill_diagonal(errors, 0)
    actual, predicted = np.nonzero(errors)
    top = np.argsort(-errors[actual, predicted], kind="stable")[:MOST_LISTED]
    names, totals = [*result.labels, "(rejected)"], result.class_rows
    cells: list[list[Cell]] = [
        [names[i], names[j], count(errors[i, j]), percent(errors[i, j] / totals[i])]
        for i, j in zip(actual[top], predicted[top], strict=True)
    ]
    headers = ["actual", "predicted", "rows", "share of actual"]
    return Table(headers, cells, f"Confusion matrix: the commonest errors ({rows})")


def _by_class(result: Classification, shown: list[int], title: str) -> Table:
    rates = [result.class_precision, result.class_recall, result.class_f1, result.class_roc_area]
    totals, names = result.class_rows, list(result.labels)
    if result.predictions.positive is not None:
        names[result.predictions.positive] += " (positive)"
    cells: list[list[Cell]] = [
        [names[i], count(totals[i]), *(float(rate[i]) for rate in rates)] for i in shown
    ]
    if result.positive is None:
        cells.append(["(plain mean)", "", result.precision, result.recall, result.f1, ""])
    weighted = [*map(result.class_average, rates[:-1]), result.roc_area]
    cells.append(["(weighted mean)", count(result.rows), *weighted])
    return Table(["class", "rows", "precision", "recall", "F1", "ROC area"], cells, title)
