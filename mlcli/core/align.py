"""Matching a data set to the attributes that a model was trained on, by name."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from mlcli.core.arrays import Floats, looked_up
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import listing, note
from mlcli.core.limits import check_cells

TRUTH_VALUES = {"true": "1", "false": "0"}


def align(data: Dataset, attributes: Sequence[Attribute], class_index: int | None) -> Dataset:
    """The columns of `attributes`, in their order and with their label numbers.

    Labels that `attributes` lacks are added after the known ones. An absent class is missing.
    """
    if data.class_index == class_index and _declare_the_same(data.attributes, tuple(attributes)):
        return data
    found = match_names([attribute.name for attribute in attributes], data.names)
    absent = [
        repr(attribute.name)
        for index, attribute in enumerate(attributes)
        if found[index] is None and index != class_index
    ]
    if absent:
        raise data.error(
            f"the model needs the attribute{'s' * (len(absent) > 1)} {listing(absent)}, "
            f"but the columns here are {listing(data.names)}"
        )
    if data.sparse is not None:
        return _align_sparse(data, attributes, found, class_index)
    check_cells(len(data), len(attributes), "matching the data to the model", data.source)
    matched, columns = [], []
    for wanted, source in zip(attributes, found, strict=True):
        attribute, column = _column_as(wanted, data, source)
        matched.append(attribute)
        columns.append(column)
    _note_unseen(data, attributes, matched, columns)
    untouched = found == list(range(len(data.attributes))) and all(
        np.shares_memory(column, data.shared_cells[index]) or not len(column)
        for index, column in enumerate(columns)
    )
    return data.with_columns(matched, data.cells if untouched else np.stack(columns), class_index)


def _declare_the_same(given: tuple[Attribute, ...], wanted: tuple[Attribute, ...]) -> bool:
    if len(given) != len(wanted):
        return False
    pairs = zip(given, wanted, strict=True)
    return all(
        a is b or a == b or (a.type == b.type == "string" and a.name == b.name) for a, b in pairs
    )


def _align_sparse(
    data: Dataset, attributes: Sequence[Attribute], found: list[int | None], class_index: int | None
) -> Dataset:
    """Sparse columns that are still numbers only move. The others are matched one by one."""
    assert data.sparse is not None
    in_block, place_of = data.sparse.in_block.tolist(), np.full(len(data.attributes), -1, np.int32)
    others = []
    for place, (wanted, source) in enumerate(zip(attributes, found, strict=True)):
        if source is not None and in_block[source] and wanted.type == "numeric":
            place_of[source] = place
        else:
            others.append(place)
    check_cells(len(data), len(others), "matching the data to the model", data.source)
    matched, cells = list(attributes), np.empty((len(others), len(data)))
    for line, place in enumerate(others):
        matched[place], cells[line] = _column_as(attributes[place], data, found[place])
    _note_unseen(data, [attributes[i] for i in others], [matched[i] for i in others], cells)
    table = data.sparse.renumbered(place_of, len(attributes), data.shared_rows)
    return data.with_columns(matched, table.with_dense(others, cells), class_index)


def stack(first: Dataset, second: Dataset) -> Dataset:
    """The rows of both; `second` has been aligned to `first`."""
    from mlcli.core.sparse_table import SparseTable

    cells: Floats | SparseTable
    if first.sparse or second.sparse:
        cells = SparseTable.holding(first.stored).stacked(SparseTable.holding(second.stored))
    else:
        cells = np.hstack([first.cells, second.cells])
    attributes = list(second.attributes)
    for index, attribute in enumerate(first.attributes):
        if attribute.type == "string" and attribute != attributes[index]:
            texts = attribute.values + attributes[index].values
            attributes[index] = replace(attribute, values=texts)
            column = cells[index] if isinstance(cells, np.ndarray) else cells.column(index)
            column[len(first) :] += len(attribute.values)
    both = first.with_columns(attributes, cells, first.class_index)
    # Rows from another file belong to no group, and come later.
    if first.groups is not None:
        groups = np.full(len(second), np.nan) if second.groups is None else second.groups
        both.groups = np.concatenate([first.groups, groups])
    if first.order is not None:
        later = first.order.max(initial=0) + 1 + np.arange(len(second))
        both.order = np.concatenate([first.order, later if second.order is None else second.order])
    return both.reweighted(np.concatenate([first.weights, second.weights]))


def match_names(names: Sequence[str], known: Sequence[str]) -> list[int | None]:
    """Where each name is in `known`.

    Letter case, and then what joins the words, are ignored where that leaves no doubt.
    """
    positions = {name: index for index, name in enumerate(known)}
    found = [positions.get(name) for name in names]
    for plain in _folded, _words:
        if None not in found:
            break
        keys, theirs = list(map(plain, names)), list(map(plain, known))
        ours, spellings = Counter(keys), Counter(theirs)
        places = {key: index for index, key in enumerate(theirs) if spellings[key] == 1}
        found = [
            places.get(key) if index is None and ours[key] == 1 else index
            for index, key in zip(found, keys, strict=True)
        ]
    return found


def match_labels(labels: Sequence[str], known: Sequence[str]) -> list[int | None]:
    """As `match_names`, but a closing full stop does not count.

    The pairs True/False, 1/0 and 1/-1 meet each other.
    """
    found = match_names(labels, known)
    if None not in found:
        return found
    ours, theirs = (
        {_as_number(label.removesuffix(".")) for label in each} for each in (labels, known)
    )
    signed = (ours, theirs) in (({0, 1}, {-1, 1}), ({-1, 1}, {0, 1}))

    def meaning(label: str) -> str | float:
        bare = label.removesuffix(".")
        if signed:
            return _as_number(bare) > 0
        return _as_number(bare) if theirs <= {0, 1} else bare

    meanings = Counter(map(meaning, known))
    places = {meaning(label): i for i, label in enumerate(known) if meanings[meaning(label)] == 1}
    return [
        places.get(meaning(label)) if place is None else place
        for label, place in zip(labels, found, strict=True)
    ]


def _folded(name: str) -> str:
    import unicodedata

    return unicodedata.normalize("NFC", name.strip().casefold())


def _words(name: str) -> str:
    """A name with spaces between its words, since R writes `sepal length` as `sepal.length`.

    A mark before a digit stays, as it may be a sign.
    """
    return re.sub(r"(?<=[^\W_])[ _.-](?=[^\W\d_])", " ", _folded(name))


def _column_as(wanted: Attribute, data: Dataset, source: int | None) -> tuple[Attribute, Floats]:
    if source is None:
        return wanted, np.full(len(data), np.nan)
    given, column = data.attributes[source], data.column(source)
    if wanted.is_number and given.type == wanted.type:
        return wanted, column
    known = ~np.isnan(column)
    if not known.any():
        return wanted, column
    if wanted.type == "numeric" and not given.is_number:
        return wanted, looked_up(column, _numbers(given, column[known], data))
    if wanted.is_number:
        raise data.error(f"{given.name!r} is {given.type} here, but {wanted.type} in training")
    if given.is_number:
        distinct = np.unique(column[known])
        column = np.where(known, np.searchsorted(distinct, column), np.nan)
        given = replace(given, values=_spell_numbers(given, distinct, wanted.values))
    if wanted.type == "string":
        same = given.type == "string" and given.name == wanted.name
        # The attribute itself has what was worked out from its texts.
        return given if same else replace(wanted, values=given.values), column
    return relabel(given, column, wanted)


def relabel(given: Attribute, column: Floats, wanted: Attribute) -> tuple[Attribute, Floats]:
    """Cells of `given` as cells of `wanted`, which gains the labels that it lacks."""
    if given.values == wanted.values:
        return wanted, column
    used = np.bincount(column[~np.isnan(column)].astype(np.intp), minlength=len(given.values)) > 0
    labels = list(wanted.values)
    codes = np.full(len(given.values), np.nan)
    for old, new in enumerate(match_labels(given.values, wanted.values)):
        if new is not None:
            codes[old] = new
        elif used[old]:
            codes[old] = len(labels)
            labels.append(given.values[old])
    return replace(wanted, values=tuple(labels)), looked_up(column, codes)


def _as_number(label: str) -> float:
    try:
        return float(TRUTH_VALUES.get(label.lower(), label))
    except ValueError:
        return np.nan


def _numbers(given: Attribute, cells: Floats, data: Dataset) -> Floats:
    numbers = np.array([_as_number(label) for label in given.values])
    wrong = cells[~np.isfinite(numbers[cells.astype(np.intp)])]
    if len(wrong):
        raise data.error(
            f"{given.name!r} was numeric in training, but holds {given.text(wrong[0])!r} here"
        )
    return numbers


def _spell_numbers(given: Attribute, numbers: Floats, labels: Sequence[str]) -> tuple[str, ...]:
    """Numbers as labels, spelt as training spelt them."""
    spelling = {_as_number(label): label for label in reversed(labels)}
    return tuple(spelling.get(number) or given.text(number) for number in numbers.tolist())


def _note_unseen(
    data: Dataset, known: Sequence[Attribute], found: Sequence[Attribute], columns: Iterable[Floats]
) -> None:
    reports, total = [], 0
    for before, after, column in zip(known, found, columns, strict=True):
        if before.is_nominal and len(after.values) > len(before.values):
            total += int(np.count_nonzero(column >= len(before.values)))
            unseen = map(repr, after.values[len(before.values) :])
            reports.append(f"{before.name} = {listing(unseen, 3)}")
    if reports:
        cells = "1 cell holds a value" if total == 1 else f"{total} cells hold values"
        note(f"{data.source or data.name}: {cells} not seen in training ({listing(reports, 4)})")
