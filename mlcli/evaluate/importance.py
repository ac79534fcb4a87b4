"""Permutation importance (Breiman, 2001): how much worse a model does with an attribute shuffled.

The attributes are those that the model reads, before its filters, so a text counts as one.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mlcli.core.arrays import Floats, Ints, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, collected_notes
from mlcli.core.folds import shuffled
from mlcli.core.limits import check_cells
from mlcli.core.predictions import Predictions
from mlcli.core.progress import tracked
from mlcli.core.random_kernel import Random
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import SparseTable
from mlcli.core.threads import blocks
from mlcli.evaluate.classification import OF_POSITIVE, PROBABILITY_FIGURES
from mlcli.evaluate.evaluation import LOSS_FIGURES, LOWER_IS_BETTER, default_loss
from mlcli.evaluate.holdout import Scores
from mlcli.evaluate.scoring import evaluate, score
from mlcli.model.model import Model

_FEWEST_ROWS, _MOST_ROWS = 200, 20_000
_STEPS_TO_SPEND = 10_000_000_000
_CELLS_AT_ONCE = 2_000_000
_ROUNDING = 1e-14


@dataclass(frozen=True)
class AttributeImportance:
    """`score` is the mean over the shuffles, and `std` their standard deviation."""

    name: str
    score: float
    std: float


@dataclass(frozen=True)
class Importance:
    """`attributes` has the highest score first. A score is by how much `figure` gets worse.

    `unshuffled` is that figure on the `rows` that were used, out of the `labelled` ones.
    `trained_rows` of the data were trained on; if that is most, it was `used_in_fitting`.
    """

    attributes: list[AttributeImportance]
    figure: str
    positive: str | None
    unshuffled: float
    rows: int
    labelled: int
    repeats: int
    trained_rows: int
    used_in_fitting: bool


def permutation_importance(
    model: Model,
    data: Dataset,
    by: str | None = None,
    repeats: int = 5,
    rows: int | None = None,
    seed: int = 1,
) -> Importance:
    """By default, by the model's loss, and on as many rows as are affordable."""
    if repeats < 2 or (rows is not None and rows < 2):
        raise UsageError("shuffling needs at least 2 repeats and 2 rows")
    costs = model.preparation.decision.costs
    figure = by or LOSS_FIGURES[default_loss(model.task, None, costs)]
    data, overlap, random = model.preparation.aligned(data), Scores({}), Random(seed)
    trained = overlap.count_trained("test", data, {"training": model.origin})
    labelled = row_numbers(data.is_labelled())
    most = rows or _affordable_rows(model, data, repeats)
    data = data.take(np.sort(labelled[shuffled(len(labelled), random)[:most]]))
    result = evaluate(model, data)
    if len(data) < 2:
        raise data.error("shuffling needs at least 2 rows with a class")
    if np.isnan(unshuffled := result.figure(figure)):
        raise data.error(f"{figure} is undefined: {result.why_undefined(figure)}")

    orders = [shuffled(len(data), random) for _ in range(repeats)]
    shuffling = _Shuffling(model, data, result.predictions, orders, figure in PROBABILITY_FIGURES)
    figures = np.full((len(data.attributes), repeats), float(unshuffled))
    for column, repeat, predictions in shuffling.changed_predictions():
        figures[column, repeat] = score(predictions, costs).figure(figure)
    worse = figures - unshuffled if figure in LOWER_IS_BETTER else unshuffled - figures
    with np.errstate(all="ignore"):
        means, deviations = worse.mean(axis=1), worse.std(axis=1, ddof=1)
    # Rises and falls that cancel leave only rounding.
    means[np.abs(means) < _ROUNDING * abs(unshuffled)] = 0
    attributes = [
        AttributeImportance(data.attributes[i].name, float(means[i]), float(deviations[i]))
        for i in np.argsort(-means, kind="stable").tolist()
        if i != data.class_index
    ]
    positive = getattr(result, "positive", None) if figure in OF_POSITIVE else None
    sizes = len(data), len(labelled), repeats, trained
    return Importance(attributes, figure, positive, unshuffled, *sizes, bool(overlap.fitted_on))


def _affordable_rows(model: Model, data: Dataset, repeats: int) -> int:
    """A row is predicted again for each of its dense cells, and twice for each stored one."""
    cells = 2 * data.sparse.stored / data.shared_count if data.sparse else len(data.attributes)
    work = repeats * max(cells, 1) * max(model.fitted.work_per_row(), cells, 1)
    return int(np.clip(_STEPS_TO_SPEND / work, _FEWEST_ROWS, _MOST_ROWS))


Change = tuple[int, int, Predictions]
"""A column, a repeat, and the predictions for all rows with that column shuffled."""


@dataclass(frozen=True)
class _Shuffling:
    """In repeat `r`, row `i` takes the shuffled column's value from row `orders[r][i]`."""

    model: Model
    data: Dataset
    unshuffled: Predictions
    orders: list[Ints]
    by_probabilities: bool

    def changed_predictions(self) -> Iterator[Change]:
        """A shuffle that changes no prediction may be left out."""
        stored = self.data.stored
        yield from self._of_dense_columns(SparseTable.holding(stored))
        if isinstance(stored, SparseTable):
            for repeat in tracked(range(len(self.orders)), len(self.orders), "shuffles"):
                yield from self._of_sparse_columns(stored, repeat)

    def _of_dense_columns(self, table: SparseTable) -> Iterator[Change]:
        """The rows stand once for each repeat, and only the one column is ever rewritten."""
        count, sources = len(self.data), np.concatenate(self.orders)
        check_cells(len(sources), len(table.dense), "shuffling, with so many --rows and --repeats,")
        copies = table.take(np.resize(np.arange(count, dtype=np.int32), len(sources)))
        columns = enumerate(table.dense_columns.tolist())
        for line, column in tracked(columns, len(table.dense), "attributes"):
            if column != self.data.class_index:
                copies.dense[line] = table.dense[line, sources]
                found = self._predict(replace(copies) if self.data.sparse else copies.dense)
                copies.dense[line] = np.resize(table.dense[line], len(sources))
                for repeat, rows in enumerate(blocks(len(sources), count)):
                    yield column, repeat, self._with(slice(None), found.take(rows))

    def _of_sparse_columns(self, table: SparseTable, repeat: int) -> Iterator[Change]:
        """Only a row that loses or gains a stored cell is predicted again."""
        block, count = table.block, len(self.data)
        starts, own = block.indices.astype(np.int64) * count, block.row_of_cells()
        gaining = starts + np.argsort(self.orders[repeat])[own]
        places = np.union1d(starts + own, gaining)
        if not len(places):
            return
        values = np.zeros(len(places))
        values[np.searchsorted(places, gaining)] = block.values
        columns, rows = (each.astype(np.int32) for each in np.divmod(places, count))
        found = Predictions.join(
            [
                self._predict(_rewritten(table.take(rows[some]), columns[some], values[some]))
                for some in blocks(len(rows), 1 + _CELLS_AT_ONCE * count // table.stored)
            ]
        )
        differing = self._differing(found, self.unshuffled.take(rows))
        found, columns, rows = found.take(differing), columns[differing], rows[differing]
        firsts = row_numbers(np.diff(columns, prepend=-1) > 0).tolist()
        for start, end in pairwise([*firsts, len(columns)]):
            own_rows = slice(start, end)
            yield int(columns[start]), repeat, self._with(rows[own_rows], found.take(own_rows))

    def _predict(self, cells: Floats | SparseTable) -> Predictions:
        rows = Dataset(self.data.attributes, cells, class_index=self.data.class_index)
        # What there is to say about these cells was said when they were scored unshuffled.
        with collected_notes():
            found = self.model.predictions(rows)
        return found if self.by_probabilities else replace(found, probabilities=None)

    def _differing(self, found: Predictions, before: Predictions) -> Ints:
        if found.probabilities is None:
            return row_numbers(found.predicted != before.predicted)
        return row_numbers((found.probabilities != before.probabilities).any(axis=1))

    def _with(self, rows: Ints | slice, found: Predictions) -> Predictions:
        """The unshuffled predictions, with those `found` for these rows."""
        predicted, probabilities = self.unshuffled.predicted.copy(), None
        predicted[rows] = found.predicted
        if found.probabilities is not None:
            probabilities = np.array(self.unshuffled.probabilities)
            probabilities[rows] = found.probabilities
        return replace(self.unshuffled, predicted=predicted, probabilities=probabilities)


def _rewritten(table: SparseTable, columns: Ints, values: Floats) -> SparseTable:
    """Row `i` gets `values[i]` in column `columns[i]` of the block."""
    block = table.block
    others = np.where(block.indices == columns[block.row_of_cells()], 0, block.values)
    written = Sparse.of_cells(np.arange(len(block)), columns, values, (len(block), block.width))
    return table.with_block(block.with_values(others).merged(written))
