"""Writing LIBSVM text, which holds only numbers: labels are numbered, or become indicators."""

import numpy as np

from mlcli.core.arrays import Bools, Floats, Longs, offsets
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import listing, note
from mlcli.io.libsvm_reader import feature_index
from mlcli.io.numbers import PLAIN
from mlcli.io.powers import powers_of_ten
from mlcli.io.source import excerpt
from mlcli.io.write import TextWriter
from mlcli.io.write_kernel import PAIR_BYTES, Printer


class LibsvmWriter(TextWriter):
    """A nominal attribute takes an index per label. Strings and missing values are left out."""

    def __init__(self, data: Dataset) -> None:
        self._columns = [i for i in data.feature_indices if data.attributes[i].type != "string"]
        features = [data.attributes[index] for index in self._columns]
        self._nominal = np.array([each.is_nominal for each in features], bool)
        self._ranks = {i: _ranks(each) for i, each in enumerate(features) if each.is_nominal}
        self._first_indices, self._last_index = _indices(features)
        self._class_numbers = _class_numbers(data.class_attribute)
        if names := [excerpt(each.name) for each in features if each.is_nominal]:
            note(f"LIBSVM gets a 0/1 column for each label of {listing(names, 4)}, sorted by name")

    def _print(self, data: Dataset, rows: slice) -> memoryview:
        cells = self._cells(data, rows)
        labels = cells[data.class_position]
        if self._class_numbers is not None:
            labels = _looked_up(self._class_numbers, labels)
        values = cells[self._columns]
        indices = np.repeat(self._first_indices[:, None], len(labels), axis=1)
        for column, ranks in self._ranks.items():
            indices[column] += np.nan_to_num(_looked_up(ranks, values[column])).astype(np.int64)
        values[self._nominal] = ~np.isnan(values[self._nominal])
        values[np.isnan(values)] = 0
        # The label goes first, as an entry with no index, and a 0 for the last index goes last.
        ends = np.ones_like(labels, np.int64)
        values = np.vstack([labels, values, np.zeros_like(labels)]).T
        indices = np.vstack([-ends, indices, self._last_index * ends]).T
        written = values != 0
        written[:, 0] = True
        if rows.start == 0 and self._columns:
            self._show_width(data, written[0], indices[0])
        out = np.empty(int(written.sum()) * PAIR_BYTES, np.uint8).data
        printer = Printer(out, powers_of_ten(), b"nan", np.array([0, 3], np.int64).data)
        starts = offsets(written.sum(axis=1))
        return out[: printer.libsvm_rows(starts.data, indices[written].data, values[written].data)]

    def _show_width(self, data: Dataset, written: Bools, indices: Longs) -> None:
        """A reader knows only the indices that it sees, so an unused first or last one gets a 0."""
        first, last = (np.nan_to_num(data.column(self._columns[end])) for end in (0, -1))
        if self._first_indices[0] == 0 and not first.any():
            written[1] = True
        if self._nominal[-1]:
            last = _looked_up(self._ranks[len(self._columns) - 1], data.column(self._columns[-1]))
            last = last == self._last_index - self._first_indices[-1]
        written[-1] = not last.any() and self._last_index not in indices[written]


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
