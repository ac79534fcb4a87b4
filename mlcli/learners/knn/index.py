"""Training points laid out for the search kernel."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlcli.core.arrays import Bools, Floats, Ints, offsets
from mlcli.core.threads import blocks
from mlcli.learners.knn.bounds_kernel import BlockMinima
from mlcli.learners.knn.points_kernel import spatial_order
from mlcli.learners.knn.search_kernel import BLOCK_SIZE, Searcher

Singles = NDArray[np.float32]

_FARTHEST = 1e15
_CELLS_IN_CACHE = 50_000
_PROBES = 16
_PRODUCT_BLOCKS = 16
# Measured costs per point, in units of one column of a block scan.
_PRODUCT_COLUMN_COST, _PRODUCT_POINT_COST = 0.3, 2.0


@dataclass(frozen=True, eq=False)
class Space:
    """How to measure between rows. `low` and `high` are the ends of each numeric column's range."""

    metric: str
    nominal: Bools
    weights: Floats
    low: Floats
    high: Floats

    @staticmethod
    def of_unit_vectors(width: int) -> "Space":
        ones = np.ones(width)
        return Space("euclidean", ones == 0, ones, -ones, ones)


@dataclass(frozen=True, eq=False)
class Queries:
    """Rows in their exact coordinates, and in the rough ones and pads that `Index` describes."""

    exact: Floats
    rough: Singles
    pads: Singles


class Index:
    """The training points under nested bounding boxes, as in a k-d tree with 32 branches a node.

    Rough coordinates are single precision, numeric columns first, weighted, and within 1 of 0.
    A missing number stands in the middle of its range, with a pad of half the range to add to
    every difference. The points are kept in blocks of 32 near ones, as `blocks[block, column]`.
    Blocks have bounding boxes, 32 of those have a box again, and so on, level by level.
    """

    def __init__(self, space: Space, points: Floats, rows_at: Ints) -> None:
        self.space, self.points, self.rows_at = space, points, rows_at
        self._columns = np.argsort(space.nominal, kind="stable")
        self.numeric = int((~space.nominal).sum())
        factors = np.sqrt(space.weights) if space.metric == "euclidean" else space.weights
        half_range = np.where(space.nominal, 1, space.high / 2 - space.low / 2)
        self.unit = 1 / max(float((factors * half_range).max()), 1e-300)
        self._factors = np.where(space.nominal, 1, factors * self.unit)[self._columns]
        self._middle = np.where(space.nominal, 0, space.low + half_range)[self._columns]
        self._pad = (half_range[self._columns] * self._factors)[: self.numeric].astype(np.float32)
        self.mismatch = (space.nominal * factors * self.unit)[self._columns].astype(np.float32)

        rough = self._roughen(points, missing_label=-1)
        self.order = spatial_order(rough.rough, self.mismatch, BLOCK_SIZE)
        by_block = _by_block(rough.rough, self.order)
        self.blocks = _by_column(by_block)
        self.pads = _in_blocks(rough.pads, self.order if rough.pads.any() else self.order[:0])
        self._build_boxes(by_block.min(axis=1), by_block.max(axis=1))
        self._products: dict[int, Singles | None] = {}

    def _roughen(self, rows: Floats, missing_label: int) -> Queries:
        rough = np.empty(rows.shape, np.float32)
        columns = slice(None) if self.numeric in (0, rows.shape[1]) else self._columns
        for some in blocks(len(rows), 1 + _CELLS_IN_CACHE // rows.shape[1]):
            moved = rows[some, columns] - self._middle
            moved *= self._factors
            np.clip(moved, -_FARTHEST, _FARTHEST, out=rough[some], casting="same_kind")
        missing = np.isnan(rough)
        pads = np.zeros((len(rows), self.numeric), np.float32)
        if missing.any():
            pads += missing[:, : self.numeric] * self._pad
            np.copyto(rough, np.where(self.mismatch > 0, missing_label, 0), where=missing)
        return Queries(rows, rough, pads)

    def _build_boxes(self, low: Singles, high: Singles) -> None:
        lows, highs, sizes = [], [], []
        while True:
            everything = np.arange(len(low), dtype=np.int32)
            sizes.append(len(low))
            lows.append(_in_blocks(low, everything))
            highs.append(_in_blocks(high, everything))
            if len(low) <= BLOCK_SIZE:
                break
            low, high = lows[-1].min(axis=2), highs[-1].max(axis=2)
        self.box_low, self.box_high = np.concatenate(lows), np.concatenate(highs)
        self.level_size = np.array(sizes, np.int32)
        self.level_start = offsets(np.array([len(level) for level in lows])).astype(np.int32)

    def search(self, rows: Floats, k: int, own: Ints) -> tuple[Any, Any, Any]:
        # A missing label differs from every label, and from another missing one.
        queries = self._roughen(rows, missing_label=-2)
        if k not in self._products:
            self._products[k] = self._product_matrix() if self._boxes_are_slow(k) else None
        matrix = self._products[k]
        bounds = None if matrix is None else _block_bounds(matrix, queries)
        return Searcher(self, queries, k).search(own, bounds)

    def _boxes_are_slow(self, k: int) -> bool:
        """In many dimensions boxes rule out little; try them on a few training points."""
        width = self.points.shape[1]
        if self.space.metric != "euclidean" or self.numeric < width or len(self.pads):
            return False
        probes = np.linspace(0, len(self.points) - 1, _PROBES).astype(np.int32)
        searcher = Searcher(self, self._roughen(self.points[probes], missing_label=-2), k)
        searcher.search(probes)
        scanned = searcher.blocks_scanned / _PROBES - 2 * k
        cost = len(self.blocks) * (_PRODUCT_COLUMN_COST * width + _PRODUCT_POINT_COST)
        return bool(scanned * width > cost)

    def _product_matrix(self) -> Singles:
        """Rows of (-2p, |p|^2), whose product with (q, 1) is |p - q|^2 - |q|^2."""
        points = self.blocks.transpose(0, 2, 1).reshape(-1, self.numeric)
        return np.column_stack([-2 * points, np.einsum("ij,ij->i", points, points)])


def _block_bounds(matrix: Singles, queries: Queries) -> Singles:
    """A lower bound on the squared distance from each query to each block, by matrix products."""
    count, width = queries.rough.shape
    extended = np.ones((width + 1, count), np.float32)
    extended[:width] = queries.rough.T
    largest_norm = matrix[:, -1].max()
    norms = np.einsum("ij,ij->i", queries.rough, queries.rough)
    shifts = norms - np.float32(2.4e-7 * (width + 4)) * (norms + largest_norm)
    bounds = np.empty((count, len(matrix) // BLOCK_SIZE), np.float32)
    tile = np.empty((_PRODUCT_BLOCKS * BLOCK_SIZE, count), np.float32)
    minima = BlockMinima(tile, shifts, bounds)
    for start in range(0, len(matrix), len(tile)):
        part = matrix[start : start + len(tile)]
        np.matmul(part, extended, out=tile[: len(part)])
        minima.take(start // BLOCK_SIZE, len(part) // BLOCK_SIZE)
    return bounds


def _by_block(rows: Singles, order: Ints) -> Singles:
    """The last block is filled up with copies of its last row."""
    filled = np.concatenate([order, order[-1:].repeat(-len(order) % BLOCK_SIZE)])
    return rows.take(filled, axis=0).reshape(len(filled) // BLOCK_SIZE, BLOCK_SIZE, rows.shape[1])


def _by_column(by_block: Singles) -> Singles:
    return np.ascontiguousarray(by_block.transpose(0, 2, 1))


def _in_blocks(rows: Singles, order: Ints) -> Singles:
    return _by_column(_by_block(rows, order))
