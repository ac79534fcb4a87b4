"""M5 (Quinlan, 1992; Wang and Witten, 1997), once a tree is grown: regress, prune and smooth."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.progress import tracked
from mlcli.core.threads import parallel_stream
from mlcli.learners.m5.regress_kernel import Regressor
from mlcli.learners.m5.tree_kernel import cut_back, send_down
from mlcli.learners.rules.premises import ABOVE, AT_MOST, Test

_STEPS_PER_TASK = 5_000_000


@dataclass(frozen=True)
class Style:
    """A node regresses on the columns tested below it, and on all if it has `rows_per_column`.

    A parent's model weighs as much as `smoothing` rows. Where the subtree's RMSE is under
    `fades_below` times that model's, the weight falls with it, so that a clean step stays sharp.
    """

    linear: bool
    prunes: bool
    smoothing: float
    fades_below: float = 0.3
    rows_per_column: float = 10
    ridge: float = 0.0
    ridge_per_row: float = 1e-9
    drops_collinear: bool = False


@dataclass(frozen=True)
class Rows:
    """`cells` is `columns x rows`; `table` is `rows x columns`, standardised, with the target."""

    cells: Floats
    table: Floats
    weights: Floats


class Leaf(NamedTuple):
    """`model` is the coefficients and the intercept. `error` is the unsmoothed relative RMSE."""

    premise: list[Test]
    model: Floats
    weight: float
    error: float


class ModelTree:
    """A binary tree on `rows`, given level by level as each node's `column` (or -1) and `cut`."""

    def __init__(self, data: Rows, rows: Ints, column: Ints, cut: Floats, style: Style) -> None:
        self._style, self._column, self._cut = style, column.copy(), cut
        inner = column >= 0
        self._first = (2 * inner.cumsum() - 1).astype(np.int32)
        target, weights = data.table[rows, -1], data.weights[rows]
        centred = target - np.average(target - target[0], weights=weights) - target[0]
        self._deviation = float(np.sqrt(np.average(centred**2, weights=weights)))
        rows = rows.copy()
        starts, ends, self._weight, offered = send_down(
            data.cells, data.weights, rows, column, cut, self._first
        )
        offered[self._weight >= style.rows_per_column * len(data.cells)] = 1
        offered *= style.linear
        self._models, self._own_loss = _regress(data, rows, starts, ends, offered, style)
        self._loss, sizes = self._own_loss.copy(), np.count_nonzero(self._models[:, :-1], 1) + 1
        negligible = 1e-5 * self._deviation
        cut_back(
            self._column, self._first, self._weight, self._loss, sizes, style.prunes, negligible
        )

    def routes(self) -> Iterator[list[int]]:
        """The nodes from the root to each leaf, from left to right."""
        column, first, unfinished = self._column.tolist(), self._first.tolist(), [[0]]
        while unfinished:
            route = unfinished.pop()
            if column[route[-1]] < 0:
                yield route
            else:
                unfinished += [[*route, first[route[-1]] + side] for side in (1, 0)]

    def heaviest_route(self) -> list[int]:
        return max(self.routes(), key=lambda route: self._weight[route[-1]])

    def leaf(self, route: list[int]) -> Leaf:
        """Going up, each step blends the equation so far with the parent's own model."""
        end, steps = route[-1], list(pairwise(route))
        model, premise = self._models[end], []
        for parent, node in reversed(steps):
            sign = AT_MOST if node == self._first[parent] else ABOVE
            premise.append(Test(int(self._column[parent]), sign, float(self._cut[parent])))
            pull, own = self._style.smoothing, self._own_loss[parent]
            if self._loss[parent] < (clean := self._style.fades_below**2 * own):
                pull *= np.sqrt(self._loss[parent] / clean)
            if pull:
                weight = self._weight[node]
                model = (weight * model + pull * self._models[parent]) / (weight + pull)
        error = np.sqrt(self._own_loss[end] / self._weight[end])
        relative = error / self._deviation if self._deviation else -1.0
        return Leaf(premise[::-1], model, float(self._weight[end]), float(relative))


def _regress(
    data: Rows, rows: Ints, starts: Ints, ends: Ints, offered: np.ndarray, style: Style
) -> tuple[Floats, Floats]:
    """Each node's model and squared error."""
    models, losses = np.empty((len(starts), data.table.shape[1])), np.empty(len(starts))
    terms = offered.sum(axis=1, dtype=np.int64) + 4
    tasks = ((ends - starts + terms) * terms**2).cumsum() // _STEPS_PER_TASK
    bounds = [*np.flatnonzero(np.diff(tasks, prepend=-1)).tolist(), len(starts)]

    def fit(nodes: slice) -> None:
        regressor = Regressor(data.table, data.weights, rows, style)
        regressor.fit(starts[nodes], ends[nodes], offered[nodes], models[nodes], losses[nodes])

    parts = [slice(*pair) for pair in pairwise(bounds)]
    list(tracked(parallel_stream(fit, parts), len(parts), "batches of nodes"))
    return models, losses
