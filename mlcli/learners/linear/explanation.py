"""The sum that makes up a linear model's score for a row: `5 = 2 * 3 (x) - 1`."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Floats, Ints, Longs
from mlcli.core.dataset import Dataset
from mlcli.core.digits import number_text
from mlcli.core.learner import Schema
from mlcli.learners.linear.equations import Equations
from mlcli.learners.sums.blocks import row_blocks, window
from mlcli.learners.sums.reasons import joined, largest_parts, signed
from mlcli.learners.sums.sparse import FEWEST_COLUMNS, cells_of, filled, sparse_columns


class _Row(NamedTuple):
    """Some terms with their values in the user's units, and the nominal cells with their slots."""

    terms: Ints
    values: Floats
    labels: Floats
    slots: Ints


class Explainer:
    """Of many terms, those that are zero go unmentioned and the largest come first."""

    def __init__(self, equations: Equations, data: Dataset, schema: Schema) -> None:
        self.terms, self.slots, self.data = equations.terms, equations.indicators.slots, data
        self.scorer, self.width = equations.scorer(data), equations.compact_width
        self.intercepts, self.slopes = equations.tidied()
        self.names = self.terms.names(schema)
        self.sizes, self.details = equations.sizes().tolist(), equations.resolutions().tolist()
        is_wide = len(self.terms) >= FEWEST_COLUMNS or bool(equations.word_columns(schema).any())
        self.only_stored = is_wide and self.terms.are_plain

    def lines(self, chosen: Longs) -> list[str]:
        """For each row, the sum of its `chosen` equation."""
        with np.errstate(all="ignore"):
            blocks = row_blocks(len(self.data), self.width)
            totals = (row for rows in blocks for row in self.scorer.scores(rows).T)
            return list(map(self._line, self._rows(), chosen.tolist(), totals))

    def _line(self, row: _Row, equation: int, totals: Floats) -> str:
        products, detail = self.slopes[equation, row.terms] * row.values, self.details[equation]
        amounts = np.concatenate([products, self.scorer.effects[equation, row.slots]])
        text = partial(self._text, row, equation, amounts)
        parts = largest_parts(amounts, text, detail, ranked=self.only_stored)
        parts.append(signed(self.intercepts[equation], detail))
        return f"{number_text(totals[equation], detail)} = {joined(parts)}"

    def _text(self, row: _Row, equation: int, amounts: Floats, place: int) -> str:
        if (nominal := place - len(row.terms)) >= 0:
            attribute = self.data.attributes[self.slots.attributes[nominal]]
            return (
                f"{signed(amounts[place])} ({attribute.name}={attribute.text(row.labels[nominal])})"
            )
        term, detail = row.terms[place], self.details[equation]
        if not (slope := float(self.slopes[equation, term])):
            return ""
        value = number_text(row.values[place], detail / abs(slope))
        return f"{signed(slope, detail, self.sizes[term])} * {value} ({self.names[term]})"

    def _rows(self) -> Iterator[_Row]:
        labels = sparse_columns(self.data, self.slots.attributes).dense().T
        slots = self.slots.in_rows(self.data, slice(0, len(self.data))).T
        for row, (terms, values) in enumerate(self._numbers()):
            yield _Row(terms, values, labels[row], slots[row])

    def _numbers(self) -> Iterator[tuple[Ints, Floats]]:
        if self.only_stored:
            matrix = filled(sparse_columns(self.data, self.terms.attributes), self.terms.fills)
            yield from (cells_of(matrix, row) for row in range(len(matrix)))
            return
        every, unscaled = np.arange(len(self.terms), dtype=np.int32), self.terms.unscaled()
        for rows in row_blocks(len(self.data), self.width):
            values = unscaled.values(*window(self.data, rows), rows.stop - rows.start)
            yield from ((every, row) for row in values.T)
