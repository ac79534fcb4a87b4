"""ReliefF (Kononenko, 1994) and its form for numbers (Robnik-Šikonja and Kononenko, 1997).

A good attribute differs between neighbours whose classes differ, and not between the others.
"""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints, places_of
from mlcli.core.dataset import Dataset
from mlcli.core.folds import shuffled
from mlcli.core.limits import check_cells
from mlcli.core.order_kernel import weka_order
from mlcli.core.progress import tracked
from mlcli.core.random_kernel import Random
from mlcli.core.rounding import varies
from mlcli.core.sparse import Sparse
from mlcli.core.threads import blocks, parallel_stream
from mlcli.filters.coding import column_extremes
from mlcli.filters.columns import in_block
from mlcli.filters.relief_kernel import DenseRows, find_nearest, subtract_overlaps

MOST_VISITS = 1000
_VISITS_PER_TASK = 16
_DISTANCES_PER_TASK = 2_000_000


class Differences:
    """How far apart rows are in some columns, each from 0 to 1. A distance is the sum of these."""

    def __init__(self, data: Dataset, columns: list[int], as_weka: bool) -> None:
        listed, self.width = np.array(columns, np.int32), len(columns)
        low, high = column_extremes(data, listed) / 2
        live = high - low >= 5e-7 if as_weka else varies(2 * low, 2 * high)
        ranges = np.where(live, high - low, np.inf)
        held, self._sparse = in_block(data, listed), Sparse.empty(len(data), self.width)
        if data.sparse is not None:
            block = data.sparse.block
            held &= ~np.isin(listed, block.indices[np.isnan(block.values)])
            place_of = places_of(listed[held], block.width, np.flatnonzero(held))
            block = block.renumbered(place_of, self.width, data.shared_rows)
            self._sparse = block.with_values(block.values / 2 / ranges[block.indices])
        self._by_column = self._sparse.transposed()
        sizes = np.abs(self._sparse.values)
        self._lengths = np.bincount(self._sparse.row_of_cells(), sizes, len(data)).astype(float)
        self._dense_at = np.flatnonzero(~held)
        check_cells(len(data), len(self._dense_at), "relief", data.source)
        cells = np.zeros((len(self._dense_at), len(data)))
        unknown = np.full(len(cells), -1.0)
        for line, k in enumerate(self._dense_at.tolist()):
            attribute = data.attributes[columns[k]]
            if attribute.is_nominal:
                cells[line] = data.column(columns[k])
                unknown[line] = 1 - 1 / max(len(attribute.values), 1)
            elif as_weka and attribute.type == "date":
                continue
            elif as_weka or live[k]:
                cells[line] = (data.column(columns[k]) / 2 - low[k]) / ranges[k]
        self.cells = cells
        self._dense = DenseRows(cells, unknown, np.isnan(cells).any(axis=1).astype(np.int32))

    def distances(self, visits: Ints) -> Floats:
        """From each of `visits` to every row."""
        out, by_column = self._lengths[visits, None] + self._lengths, self._by_column
        self._dense.add_distances(visits, out)
        for line, visit in zip(out, visits.tolist(), strict=True):
            stored = slice(*self._sparse.starts[visit : visit + 2])
            own = self._sparse.indices[stored], self._sparse.values[stored]
            subtract_overlaps(*own, by_column.starts, by_column.indices, by_column.values, line)
        return np.asarray(out)

    def summed(self, first: Ints, second: Ints, weights: Floats) -> Floats:
        """For each column, the weighted sum of its differences within these pairs of rows."""
        out, dense = np.zeros(self.width), np.zeros(len(self._dense_at))
        if len(self._sparse.values):
            sides = self._sparse.take(first), self._sparse.take(second)
            keys = [s.row_of_cells().astype(np.int64) * self.width + s.indices for s in sides]
            cells, places = np.unique(np.concatenate(keys), return_inverse=True)
            gaps = np.abs(np.bincount(places, np.append(sides[0].values, -sides[1].values)))
            out += np.bincount(cells % self.width, gaps * weights[cells // self.width], self.width)
        self._dense.add_differences(first, second, weights, dense)
        out[self._dense_at] = dense
        return out


@dataclass(frozen=True)
class Relief:
    """Visits `rows` rows. With a `sigma`, the i-th nearest neighbour counts exp(-(i / sigma)^2)."""

    neighbours: int = 10
    rows: int = MOST_VISITS
    sigma: float | None = None
    seed: int = 1
    as_weka: bool = False

    def scores(self, data: Dataset) -> Floats:
        differences = Differences(data, data.feature_indices, self.as_weka)
        visits = self._visits(len(data))
        total = data.weights[visits].sum()
        visits = visits[~np.isnan(data.target[visits])]
        numeric, priors = data.task == "regression", np.ones(1)
        if numeric:
            labels = np.zeros(len(data), np.int32)
            (answers,) = Differences(data, [data.class_position], self.as_weka).cells
        else:
            labels = np.nan_to_num(data.target, nan=-1).astype(np.int32)
            priors = data.class_weights() / data.weights.sum()

        def sums(block: slice) -> Floats:
            first, second, shares = self._pairs(data, differences, visits[block], labels, priors)
            if numeric:
                own, other = answers[first], answers[second]
                gaps = np.where(np.isnan(other), np.maximum(own, 1 - own), np.abs(own - other))
                by_weights = (differences.summed(first, second, w) for w in (shares, shares * gaps))
                return np.array([*by_weights, np.full(differences.width, (shares * gaps).sum())])
            mine, theirs = labels[first], labels[second]
            odds = priors[theirs] / np.maximum(1 - priors[mine], 1e-300) if len(priors) > 2 else 1
            return differences.summed(first, second, shares * np.where(mine == theirs, -1, odds))

        size = max(min(_VISITS_PER_TASK, _DISTANCES_PER_TASK // len(data)), 1)
        pieces = blocks(len(visits), size) or [slice(0)]
        found = np.asarray(sum(tracked(parallel_stream(sums, pieces), len(pieces), "blocks")))
        if not numeric:
            return np.asarray(found / total)
        attribute, both, target = found
        return _ratio(both, target) - _ratio(attribute - both, total - target)

    def _visits(self, count: int) -> Ints:
        random = Random(self.seed)
        if self.rows >= count:
            return np.arange(count, dtype=np.int32)
        if self.as_weka:
            return np.array([abs(random.raw()) % count for _ in range(self.rows)], np.int32)
        return shuffled(count, random)[: self.rows]

    def _pairs(
        self, data: Dataset, differences: Differences, visits: Ints, labels: Ints, priors: Floats
    ) -> tuple[Ints, Ints, Floats]:
        """Each visited row with each of its neighbours, and that one's share within its class."""
        shape = len(visits), len(priors), min(self.neighbours, len(data))
        check_cells(shape[0] * shape[1], 8 * shape[2], "relief", data.source)
        distances = differences.distances(visits)
        if not self.as_weka:
            # Rounding errors must not decide between equally near rows.
            distances.round(9, out=distances)
        nearest = np.zeros(shape, np.int32)
        filled, farthest = np.zeros((2, *shape[:2]), np.int32)
        find_nearest(distances, visits, labels, nearest, filled, farthest)
        used = np.arange(shape[2]) < filled[:, :, None]
        shares = data.weights[nearest] * used
        if self.sigma is not None:
            fading = np.exp(-((np.arange(shape[2]) / self.sigma) ** 2))
            for visit, label in np.argwhere(filled).tolist():
                order = weka_order(distances[visit, nearest[visit, label, : filled[visit, label]]])
                shares[visit, label, order] *= fading[: len(order)]
        shares = _ratio(shares, shares.sum(axis=2, keepdims=True))
        first = visits[np.nonzero(used)[0]]
        return first, nearest[used], shares[used] * data.weights[first]


def _ratio(above: Floats, below: Floats) -> Floats:
    return np.asarray(np.divide(above, below, out=np.zeros(above.shape), where=below > 0))
