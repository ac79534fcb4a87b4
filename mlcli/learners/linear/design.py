"""The training rows as a matrix of centred columns, which is never held whole when it is large."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mlcli.core import threads
from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.rounding import ROUNDING
from mlcli.learners.linear.codings import Coding
from mlcli.learners.linear.columns import DenseTerms, SparseTerms
from mlcli.learners.linear.equations import Equations
from mlcli.learners.linear.indicators import Indicators, indicators
from mlcli.learners.linear.terms import Terms, polynomial, sample_weight, standardised
from mlcli.learners.sums.blocks import row_blocks, shared_out, window
from mlcli.learners.sums.moments import Moments, moments, numeric_columns, word_flags
from mlcli.learners.sums.sparse import held_best, word_divisors
from mlcli.learners.sums.sums_kernel import add_from_slots, add_to_slots

_KEPT_CELLS = 2**22
_KEPT_CELLS_FOR_MANY_PASSES = 2**25
_FEW_PASSES = 5
_WIDE = 200
_LARGEST_NUMBER = 1e280


@dataclass(frozen=True)
class Block:
    """Some rows: their terms, and `attributes x rows` slots."""

    rows: slice
    terms: DenseTerms | SparseTerms
    slots: Ints


class Design:
    """The columns are the terms, then the indicators; `means` and `deviations` cover both."""

    def __init__(
        self, data: Dataset, terms: Terms, binary: Indicators, means: Floats, deviations: Floats
    ) -> None:
        self.data, self.terms, self.indicators = data, terms, binary
        self.means, self.deviations = means, deviations
        self.target, self.weights = data.target, data.weights
        self.width = len(terms) + len(binary)
        self.sparse = SparseTerms.of(terms, data) if data.sparse and terms.are_plain else None
        self.stored_per_row = len(terms)
        if self.sparse:
            self.stored_per_row = 1 + len(self.sparse.stored.values) // len(data)
        self._compact_width = self.stored_per_row + len(binary.slots.attributes)
        self._kept: dict[tuple[int, int], Block] = {}
        self._passes, self._is_descending = 0, False

    def sample(self, rows: Ints, weight: float) -> "Design":
        """The same columns for some of the rows, each counting `weight` times as much."""
        data = self.data.take(rows)
        data = data.reweighted(data.weights * weight)
        return Design(data, self.terms, self.indicators, self.means, self.deviations)

    def block(self, rows: slice) -> Block:
        if self.sparse:
            return Block(
                rows, self.sparse.part(rows), self.indicators.slots.in_rows(self.data, rows)
            )
        cells, start = window(self.data, rows)
        count = rows.stop - rows.start
        slots = self.indicators.slots.find(cells, start, count)
        return Block(rows, DenseTerms(self.terms.values(cells, start, count)), slots)

    def centred(self, block: Block) -> Floats:
        """The block's columns in full, with a last one for the caller to fill."""
        columns = np.empty((self.width + 1, block.slots.shape[1]))
        split = len(self.terms)
        np.subtract(block.terms.values, self.means[:split, None], out=columns[:split])
        self.indicators.expand(block.slots, columns[split:-1])
        columns[split:-1] -= self.means[split:, None]
        return columns

    def total(
        self, add: Callable[[Block, Floats], None], shape: tuple[int, ...], blocks: Sequence[slice]
    ) -> Floats:
        """Let `add` sum something over all blocks, on threads but in a fixed order."""

        def run(part: Sequence[slice]) -> Floats:
            sums = np.zeros(shape)
            with np.errstate(all="ignore"):
                for rows in part:
                    add(self._reused(rows), sums)
            return sums

        self._passes += 1
        most = min(max(2**21 // (math.prod(shape) + 1), 2), 16)
        parts = threads.parallel_stream(run, shared_out(blocks, most))
        total = next(parts)
        for part in parts:
            total += part
        return total

    def gradient(
        self, parameters: Floats, respond: Callable[[Floats, slice], tuple[float, Floats]]
    ) -> tuple[float, Floats]:
        """A loss and its gradient. Each row of `parameters` is coefficients, then an intercept.

        `respond` turns the `scores x rows` of a block into its loss and the derivatives of that.
        """
        split, count = len(self.terms), len(parameters)
        self._is_descending = True
        slopes = np.array(parameters[:, :split], order="F" if self.sparse else "C")
        effects = self.indicators.effects(parameters[:, split:-1])
        constants = parameters[:, -1:] - parameters[:, :-1] @ self.means[:, None]
        ends = np.cumsum([slopes.size, effects.size, count])

        def add(block: Block, sums: Floats) -> None:
            scores = block.terms.scores(slopes)
            scores += constants
            add_from_slots(block.slots, effects, scores)
            loss, derivatives = respond(scores, block.rows)
            sums[: ends[0]].reshape(slopes.shape)[:] += block.terms.sums(derivatives)
            add_to_slots(block.slots, derivatives, sums[ends[0] : ends[1]].reshape(effects.shape))
            sums[ends[1] : -1] += derivatives.sum(axis=1)
            sums[-1] += loss

        blocks = row_blocks(len(self.data), self._compact_width + count)
        if self.sparse:
            # Each block pays for a whole gradient, so it should store far more cells than that has.
            blocks = threads.blocks(
                len(self.data), max(blocks[0].stop, 8 * split // self.stored_per_row)
            )
        by_term, by_slot, overall, loss = np.split(self.total(add, (ends[-1] + 1,), blocks), ends)
        by_indicator = self.indicators.gather(by_slot.reshape(effects.shape))
        gradient = np.column_stack([by_term.reshape(slopes.shape), by_indicator, overall])
        gradient[:, :-1] -= np.outer(overall, self.means)
        return float(loss[0]), gradient

    def equations(self, coefficients: Floats, intercepts: Floats) -> Equations:
        """The model whose scores are these sums of the centred columns."""
        intercepts = intercepts - (coefficients * self.means).sum(axis=1)
        if not (np.isfinite(coefficients).all() and np.isfinite(intercepts).all()):
            raise self.data.error("the numbers are too large for a linear model; rescale them")
        return Equations(
            self.terms, self.indicators, np.ascontiguousarray(coefficients), intercepts
        )

    def _reused(self, rows: slice) -> Block:
        # Descent on a wide problem will need many passes.
        many = self._passes > _FEW_PASSES or (self._is_descending and self._compact_width > _WIDE)
        most = _KEPT_CELLS_FOR_MANY_PASSES if many else _KEPT_CELLS
        if len(self.data) * self._compact_width > most:
            return self.block(rows)
        key = (rows.start, rows.stop)
        if key not in self._kept:
            self._kept[key] = self.block(rows)
        return self._kept[key]


def design(
    data: Dataset,
    coding: type[Coding],
    degree: int = 1,
    *,
    centred: bool = False,
    raw_words: bool = True,
    wordlike: bool = False,
) -> Design:
    """The design matrix: standardised numbers, their products up to `degree`, and 0/1 columns.

    Words already share a unit, and scaling would inflate the rare ones, so `raw_words` spares them.
    With `wordlike`, so are the numbers that look like counts of words.
    """
    data = held_best(data.labelled())
    is_large = not data.sparse and len(data) * len(data.attributes) > _KEPT_CELLS
    if is_large and data.shared_rows is not None:
        # Each pass fetches the rows again, which is quicker in the order they are stored in.
        data = data.take(np.argsort(data.shared_rows).astype(np.int32))
    columns = numeric_columns(data)
    units = np.where(word_flags(data.attributes, columns) & raw_words, 1, np.nan)
    if wordlike:
        words, divisors = word_divisors(data)
        units[np.searchsorted(columns, words)] = divisors
    terms, means, deviations = standardised(data, columns, checked_moments(data, columns), units)
    binary, binary_deviations = indicators(data, coding)
    if degree > 1:
        terms = polynomial(data, terms, degree, centred=centred)
        means, deviations = _measure(Design(data, terms, binary, means, deviations))
    means = np.concatenate([means, binary.means])
    return Design(data, terms, binary, means, np.concatenate([deviations, binary_deviations]))


def checked_moments(data: Dataset, columns: Ints) -> Moments:
    """Refuse numbers so large that their differences and weighted sums would overflow."""
    found = moments(data, columns)
    fits = np.maximum(np.abs(found.means[0]), found.deviations[0]) < _LARGEST_NUMBER
    if not fits.all():
        raise data.error(
            f"{data.attributes[columns[fits.argmin()]].name!r} has numbers too large for a linear "
            f"model; the limit is {_LARGEST_NUMBER:g}"
        )
    return found


def _measure(rough: Design) -> tuple[Floats, Floats]:
    """The means and deviations of the terms."""
    blocks = row_blocks(len(rough.data), len(rough.terms))

    def moment(origins: Floats, power: int) -> Floats:
        def add(block: Block, sums: Floats) -> None:
            sums += (block.terms.values - origins[:, None]) ** power @ rough.weights[block.rows]

        return rough.total(add, origins.shape, blocks)

    means = moment(np.zeros(len(rough.terms)), 1) / rough.weights.sum()
    deviations = np.sqrt(moment(means, 2) / sample_weight(rough.data))
    return means, np.where(deviations > ROUNDING * np.abs(means), deviations, 0)
