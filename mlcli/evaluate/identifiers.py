"""Columns that name the rows instead of describing them."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, listing, note

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|idx)$|^id[\W_])|[a-z](Id|ID)$|^I[Dd][A-Z]"
    r"|(?i:^(s\.? ?|sr\.? ?|sl\.? ?)?(no|nr|num|number|#|key|index|row|obs|serial)\.?$)"
    r"|(?i:^(row|record|line|serial|case|sample|obs|instance)[\W_]?(no|nr|num|number|index|id)\.?$)"
    r"|(?i:^(user|customer|patient|student|passenger)id$|^rownames$)"
    r"|(?i:^(case|record|sample|observation|instance|entry|seq|subject|participant|respondent)$)"
)
_FEWEST_ROWS = 3
_WIDEST_SPAN = 5
"""A part of a split file keeps its rows' numbers, so a counter may have gaps."""


def is_id_name(name: str) -> bool:
    return _ID_NAME.search(name.strip()) is not None


def without_counters(data: Dataset, naming: Iterable[str] = ()) -> Dataset:
    """Leave out the row counters named like IDs: they say only where a row stands in its file.

    A counter stays if its type was declared or chosen, or if one of the lists in `naming` has it.
    """
    counters = {
        index
        for index in data.feature_indices
        if data.attributes[index].type == "numeric"
        and is_id_name(data.attributes[index].name)
        and data.attributes[index].name not in data.reading.named
        and _counts_rows(data.column(index))
    }
    for item in (item for text in naming for item in (text, *text.split(",")) if counters):
        # A list may be meant for columns that a filter has yet to make.
        with suppress(UsageError):
            counters.difference_update(data.listed(item))
    if not counters:
        return data
    names = [data.attributes[index].name for index in sorted(counters)]
    found = f"{data.source or data.name}: {listing(map(repr, names))} only numbers the rows"
    guessed = data.source is not None and data.reading.columns and not data.reading.declared
    if not guessed or len(counters) == len(data.feature_indices):
        note(f"{found}; to leave it out, use --ignore")
        return data
    note(f"{found}, so it is left out; to keep it, give --numeric '{','.join(names)}'")
    return data.without(counters)


def _counts_rows(cells: Floats) -> bool:
    if len(cells) < _FEWEST_ROWS or (cells != np.rint(cells)).any():
        return False
    ordered = np.sort(cells)
    return bool(ordered[-1] < ordered[0] + _WIDEST_SPAN * len(cells) and np.diff(ordered).all())


def note_unique_labels(data: Dataset) -> None:
    many = max(20, 0.9 * len(data))
    if names := [
        repr(a.name) for a in data.feature_attributes if a.is_nominal and len(a.values) >= many
    ]:
        note(
            f"nearly every row has a label of its own in {listing(names, 4)}; "
            "to leave IDs out, use --ignore"
        )
