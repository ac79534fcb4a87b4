"""Writing LIBSVM text, which holds only numbers: labels are numbered, or become indicators."""

import numpy as np

from mlcli.core.arrays import Floats, Longs, offsets
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import listing, note
from mlcli.io.libsvm_reader import feature_index
from mlcli.io.numbers import PLAIN
from mlcli.io.powers import powers_of_ten
from mlcli.io.source import excerpt
from mlcli.io.text_writer import TextWriter, entries_by_row
from mlcli.io.write_kernel import PAIR_BYTES, Printer


class LibsvmWriter(TextWriter):
    """A nominal attribute takes an index per label. Strings and missing values are left out."""

    _sparse = True

    def __init__(self, data: Dataset) -> None:
        self._columns = [i for i in data.feature_indices if data.attributes[i].type != "string"]
        features = [data.attributes[index] for index in self._columns]
        self._ranks = {i: _ranks(a) for i in self._columns if (a := data.attributes[i]).is_nominal}
        self._first_indices = np.full(len(data.attributes), -1)
        self._first_indices[self._columns], self._last_index = _indices(features)
        self._class_numbers = _class_numbers(data.class_attribute)
        if names := [excerpt(each.name) for each in features if each.is_nominal]:
            note(f"LIBSVM gets a 0/1 column for each label of {listing(names, 4)}, sorted by name")

    def _print(self, data: Dataset, rows: slice) -> memoryview:
        table = self._copied(data, rows)
        labels, block = table.column(data.class_position), table.block
        if self._class_numbers is not None:
            labels = _looked_up(self._class_numbers, labels)
        lines = np.flatnonzero(self._first_indices[table.dense_columns] >= 0)
        values, columns = table.dense[lines], table.dense_columns[lines]
        indices = np.repeat(self._first_indices[columns, None], len(labels), axis=1)
        for line, column in enumerate(columns.tolist()):
            if column in self._ranks:
                ranks = _looked_up(self._ranks[column], values[line])
                indices[line] += np.nan_to_num(ranks).astype(np.int64)
                values[line] = ~np.isnan(ranks)
        owners, lines = np.nonzero(np.nan_to_num(values.T))
        block = block.with_values(np.nan_to_num(block.values))
        unused = self._unused_ends(data) if rows.start == 0 and self._columns else []
        entries = entries_by_row(
            len(labels),
            # The label goes first, as an entry with no index.
            (np.arange(len(labels)), np.full(len(labels), -1), labels),
            (owners, indices[lines, owners], values[lines, owners]),
            (block.row_of_cells(), self._first_indices[block.indices], block.values),
            (np.zeros(len(unused), np.int64), np.array(unused, np.int64), np.zeros(len(unused))),
        )
        out = np.empty(len(entries[-1]) * PAIR_BYTES, np.uint8).data
        printer = Printer(out, powers_of_ten(), b"nan", np.array([0, 3], np.int64).data)
        return out[: printer.libsvm_rows(*entries)]

    def _unused_ends(self, data: Dataset) -> list[int]:
        """A reader knows only the indices that it sees, so an unused first or last one gets a 0."""
        first, last = self._columns[0], self._columns[-1]
        unused = set()
        if self._first_indices[first] == 0 and not np.nan_to_num(data.column(first)).any():
            unused.add(0)
        used = np.nan_to_num(data.column(last)) != 0
        if last in self._ranks:
            ranks = _looked_up(self._ranks[last], data.column(last))
            used = ranks == self._last_index - self._first_indices[last]
        return sorted(unused if used.any() else {*unused, self._last_index})


def _looked_up(numbers: Floats, codes: Floats) -> Floats:
    return np.append(numbers, np.nan)[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def _ranks(attribute: Attribute) -> Floats:
    """Each label's place when sorted, which does not depend on the order of a file's rows."""
    places = {label: place for place, label in enumerate(sorted(attribute.values))}
    return np.array([places[label] for label in attribute.values], np.float64)


def _indices(features: list[Attribute]) -> tuple[Longs, int]:
    """Each attribute's first index, and the last of all. Those read from LIBSVM keep theirs."""
    own = [None if each.is_nominal else feature_index(each.name) for each in features]
    kept = [index for index in own if index is not None]
    if kept and own == sorted(kept):
        return np.array(kept, np.int64), kept[-1]
    starts = 1 + offsets(np.array([max(len(each.values), 1) for each in features], np.int64))
    return starts[:-1], int(starts[-1]) - 1


def _class_numbers(target: Attribute) -> Floats | None:
    """Labels that are different numbers stay those numbers. Others are numbered from 0."""
    if target.is_number:
        return None
    own = [float(label) for label in target.values if PLAIN["."].fullmatch(label)]
    if len(set(own)) == len(target.values) and np.isfinite(own).all():
        return np.array(own)
    numbered = (f"{place} for {excerpt(each)}" for place, each in enumerate(sorted(target.values)))
    note(f"LIBSVM's labels are numbers: {listing(numbered)}")
    return _ranks(target)
