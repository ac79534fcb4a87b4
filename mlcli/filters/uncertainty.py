"""The symmetrical uncertainty of every pair of attributes, once the numbers are cut."""

from collections.abc import Sequence

import numpy as np

from mlcli.core.arrays import Floats, Ints, offsets
from mlcli.core.limits import check_cells
from mlcli.core.sparse import Sparse
from mlcli.filters.columns import in_block
from mlcli.filters.mdl import Supervisor, x_log_x


class Uncertainties:
    """Each of `columns` has a slot for each value or interval, and a last one for missing.

    Only the rows outside an attribute's `usual` slot are stored; its counts are what is left.
    """

    def __init__(
        self,
        supervisor: Supervisor,
        columns: Sequence[int],
        cuts: Sequence[Floats],
        missing_is_value: bool,
    ) -> None:
        self._data = data = supervisor.data
        self._weights, self._spreads = supervisor.weights, not missing_is_value
        self._names = [data.attributes[index].name for index in columns]
        held = in_block(data, columns)
        by_column = data.sparse.block.transposed(data.shared_rows) if data.sparse else None
        sizes, usual, rows, slots = [], [], [], []
        for k, (index, edges) in enumerate(zip(columns, cuts, strict=True)):
            if data.attributes[index].is_nominal:
                edges = np.arange(len(data.attributes[index].values) - 1.0)
            if by_column is not None and held[k]:
                stored = slice(*by_column.starts[index : index + 2])
                listed, cells = by_column.indices[stored], by_column.values[stored]
            else:
                listed, cells = np.arange(len(data), dtype=np.int32), data.column(index)
            found = np.where(np.isnan(cells), len(edges) + 1, np.searchsorted(edges, cells))
            usual.append(np.searchsorted(edges, 0) if held[k] else np.bincount(found).argmax())
            sizes.append(len(edges) + 2)
            rows.append(listed[found != usual[-1]])
            slots.append(found[found != usual[-1]].astype(np.int32))
        self._rows: list[Ints] = rows
        self._slots: list[Ints] = slots
        self._starts = offsets(np.array(sizes))
        self._usual, self._missing = self._starts[:-1] + usual, self._starts[1:] - 1
        self._owners = np.repeat(np.arange(len(sizes)), sizes)
        lengths = np.array([len(each) for each in rows])
        places = np.concatenate(slots) + np.repeat(self._starts[:-1], lengths)
        by_attribute = Sparse(offsets(lengths), np.concatenate(rows), places + 1.0, len(data))
        by_row = by_attribute.transposed()
        indices = (by_row.values - 1).astype(np.int32)
        self._ones = Sparse(by_row.starts, indices, by_row.values, len(self._owners))
        everything = np.zeros(len(data), np.int32)
        self._totals = self._counts(None, everything, 1)[:, 0]

    def with_attribute(self, attribute: int) -> Floats:
        """2 * (H(A) + H(B) - H(A, B)) / (H(A) + H(B)), for this A and each B."""
        first, end = self._starts[attribute : attribute + 2].tolist()
        what = f"counting by {self._names[attribute]!r}"
        check_cells(len(self._owners), 4 * (end - first), what, self._data.source)
        joint = self._counts(self._rows[attribute], self._slots[attribute], end - first)
        joint[:, self._usual[attribute] - first] = np.maximum(self._totals - joint.sum(axis=1), 0)
        if self._spreads and self._totals[self._missing].any():
            joint = self._spread(joint, slice(first, end - 1))
        own = self._sums(joint)
        joint /= np.maximum(own.sum(axis=1), 1e-300)[self._owners, None]
        own_entropy = -x_log_x(self._sums(joint)).sum(axis=1)
        entropy = -self._sums(x_log_x(joint.sum(axis=1)))
        shared = own_entropy + entropy + self._sums(x_log_x(joint).sum(axis=1))
        real = (np.minimum(own_entropy, entropy) > 1e-12) & (shared > 1e-12)
        return np.asarray(
            np.divide(2 * shared, own_entropy + entropy, out=np.zeros(len(real)), where=real)
        )

    def _sums(self, by_slot: Floats) -> Floats:
        return np.add.reduceat(by_slot, self._starts[:-1])

    def _counts(self, rows: Ints | None, groups: Ints, count: int) -> Floats:
        """The weight of these rows in each slot and group."""
        weights = self._weights if rows is None else self._weights[rows]
        counts = self._ones.power_sums(0, weights, rows, groups, count)
        left = np.bincount(groups, weights, count) - self._sums(counts)
        counts[self._usual] = np.maximum(left, 0)
        return counts

    def _spread(self, joint: Floats, values: slice) -> Floats:
        """A row that misses a value is shared among the values as the known rows are."""

        def shares(weights: Floats, totals: Floats) -> Floats:
            return weights / np.maximum(totals, 1e-300)

        sizes, gaps, known = self._totals.copy(), joint[self._missing], joint.copy()
        sizes[self._missing] = known[self._missing] = 0
        sizes = shares(sizes, self._sums(sizes)[self._owners])
        both = known[:, :-1]
        pattern = shares(both, self._sums(both.sum(axis=1))[self._owners, None])
        gaps = gaps[self._owners]
        both += sizes[:, None] * gaps[:, :-1] + np.outer(known[:, -1], sizes[values])
        return both + pattern * gaps[:, -1:]
