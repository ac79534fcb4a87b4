"""What a format cannot hold, which is never dropped unasked."""

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.errors import listing, note
from mlcli.core.sparse_table import SparseTable
from mlcli.io.column_types import case_twins
from mlcli.io.numbers import BLANKS, NEVER_LABELS, is_marker, is_number
from mlcli.io.source import excerpt


def check_losses(data: Dataset, format: str, allowed: bool) -> None:
    """Refuse to write what would not read back, or only say so if that is `allowed`."""
    format = format.removeprefix("sparse-")
    losses = ["the row weights"] if format != "arff" and (data.weights != 1).any() else []
    if format in ("csv", "tsv"):
        losses += _csv_losses(data)
    elif format != "parquet":
        losses += _arff_losses(data) if format == "arff" else _libsvm_losses(data)
    if losses and not allowed:
        other = "CSV" if format == "arff" else "ARFF"
        raise data.error(
            f"{format.upper()} cannot hold {losses[0]}; write {other}, or accept that with --lossy"
        )
    for loss in losses:
        note(f"{format.upper()} does not keep {loss}")


def _arff_losses(data: Dataset) -> list[str]:
    return [
        f"the fractions of a millisecond in {excerpt(attribute.name)}"
        for index, attribute in enumerate(data.attributes)
        if attribute.type == "date" and (data.column(index) % 1 > 0).any()
    ]


def _libsvm_losses(data: Dataset) -> list[str]:
    losses, table = [], SparseTable.holding(data.stored)
    gaps = set(table.block.indices[np.isnan(table.block.values)].tolist())
    gaps.update(table.dense_columns[np.isnan(table.dense).any(axis=1)].tolist())
    for index, attribute in zip(data.feature_indices, data.feature_attributes, strict=True):
        if attribute.type == "string":
            losses.append(f"the texts of {excerpt(attribute.name)}")
        elif index in gaps:
            losses.append(f"the missing values of {excerpt(attribute.name)}, which would be 0")
    return losses


def _csv_losses(data: Dataset) -> list[str]:
    from mlcli.io.date_guess import looks_like_date

    losses = [f"the name {excerpt(name)}" for name in data.names if not _survives(name)]
    retyped, twins = [], []
    for index, attribute in enumerate(data.attributes):
        if not attribute.values:
            continue
        column = data.column(index)
        codes = np.flatnonzero(np.bincount(column[~np.isnan(column)].astype(np.intp)))
        used = [attribute.values[code] for code in codes.tolist()]
        lost = [text for text in used if text in (*BLANKS, *NEVER_LABELS) or not _survives(text)]
        if used and all(is_marker(text) or is_number(text) for text in used):
            lost += filter(is_marker, used)
            if index != data.class_index or not all(map(str.isdecimal, used)):
                retyped.append(excerpt(attribute.name))
        elif used and index != data.class_index and all(map(looks_like_date, used)):
            retyped.append(excerpt(attribute.name))
        twins += case_twins(used)
        if lost:
            losses.append(f"the value {excerpt(lost[0])} of {excerpt(attribute.name)}")
    if retyped and not losses:
        names = listing(retyped, 4)
        note(f"the labels of {names} look like numbers or dates; read the CSV with --nominal")
    if twins and not losses:
        note(f"{listing(map(excerpt, twins[0]))} differ only in case; read the CSV with --nominal")
    return losses


def _survives(text: str) -> bool:
    """Reading trims each cell, and makes all line ends the same."""
    return text == text.strip() != "" and "\r" not in text and "\0" not in text
