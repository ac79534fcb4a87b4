"""Weighted sums of a row's columns: what every linear model learns, and how it reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcli.core.arrays import Bools, Floats, Longs
from mlcli.core.dataset import Dataset
from mlcli.core.digits import VISIBLE_SHARE
from mlcli.core.errors import require
from mlcli.core.learner import Schema
from mlcli.learners.linear.columns import SparseTerms
from mlcli.learners.linear.indicators import Indicators
from mlcli.learners.linear.terms import Terms
from mlcli.learners.sums.blocks import window
from mlcli.learners.sums.moments import word_flags
from mlcli.learners.sums.reasons import joined, signed, top_words
from mlcli.learners.sums.sums_kernel import add_from_slots, add_products

_LINE_WIDTH = 100


@dataclass(frozen=True, eq=False)
class Equations:
    """`coefficients` is `equations x columns`; the columns are the terms, then the indicators."""

    terms: Terms
    indicators: Indicators
    coefficients: Floats
    intercepts: Floats

    def check(self, schema: Schema, count: int) -> None:
        self.terms.check(schema)
        self.indicators.check(schema)
        require(
            self.coefficients.shape == (count, len(self.terms) + len(self.indicators))
            and self.intercepts.shape == (count,)
            and np.isfinite(self.coefficients).all()
            and np.isfinite(self.intercepts).all(),
            "the coefficients do not fit the attributes",
        )

    @property
    def compact_width(self) -> int:
        """The numbers held per row while it is scored."""
        return len(self.terms) + len(self.indicators.slots.attributes) + len(self.intercepts)

    def scorer(self, data: Dataset) -> "Scorer":
        split = len(self.terms)
        slopes = np.ascontiguousarray(self.coefficients[:, :split])
        effects = self.indicators.effects(self.coefficients[:, split:])
        if not (data.sparse and self.terms.are_plain):
            return Scorer(self, data, slopes, effects, None)
        with np.errstate(all="ignore"):
            return Scorer(
                self, data, slopes, effects, SparseTerms.of(self.terms, data).scores(slopes)
            )

    def names(self, schema: Schema) -> list[str]:
        return self.terms.names(schema) + self.indicators.names(schema)

    def factor_names(self, schema: Schema) -> list[str]:
        """As they stand in a sum, where a 0/1 column is in brackets."""
        return self.terms.names(schema) + [f"[{name}]" for name in self.indicators.names(schema)]

    def order(self) -> Longs:
        """The columns in the order of their attributes; a polynomial's terms stay in front."""
        nominal = self.indicators.slots.attributes[self.indicators.owners]
        numeric = self.terms.attributes if self.terms.are_plain else np.full(len(self.terms), -1)
        return np.argsort(np.concatenate([numeric, nominal]), kind="stable")

    def in_user_units(self) -> tuple[Floats, Floats]:
        """The intercepts and coefficients for attributes that are not shifted or scaled."""
        split = len(self.terms)
        with np.errstate(all="ignore"):
            constants, slopes = self.terms.multiply_out(self.coefficients[:, :split])
            return self.intercepts + constants, np.hstack([slopes, self.coefficients[:, split:]])

    def in_full(self, schema: Schema) -> list[dict[str, Any]]:
        """Each equation in the user's units with every digit, for a JSON report."""
        names, order = self.names(schema), self.order().tolist()
        intercepts, coefficients = self.in_user_units()
        return [
            {
                "intercept": intercept,
                "coefficients": [{"name": names[j], "value": row[j]} for j in order],
            }
            for intercept, row in zip(intercepts.tolist(), coefficients.tolist(), strict=True)
        ]

    def sizes(self) -> Floats:
        """Roughly how large each column gets, in the user's units."""
        with np.errstate(all="ignore"):
            return np.concatenate([self.terms.typical_sizes(), np.ones(len(self.indicators))])

    def resolutions(self) -> Floats:
        """For each equation, the change in its sum that a printed number must not hide."""
        with np.errstate(all="ignore"):
            return np.asarray(VISIBLE_SHARE * np.abs(self.coefficients).sum(axis=1))

    def tidied(self) -> tuple[Floats, Floats]:
        """As `in_user_units`, with zero for what is only rounding error."""
        intercepts, coefficients = self.in_user_units()
        with np.errstate(all="ignore"):
            noise = 1e-13 * (np.abs(self.coefficients).sum(axis=1) + np.abs(self.intercepts))
            noise = np.minimum(noise, VISIBLE_SHARE * self.resolutions())
            coefficients[np.abs(coefficients) * self.sizes() < noise[:, None]] = 0
        return np.where(np.abs(intercepts) < noise, 0, intercepts), coefficients

    def lines(
        self, schema: Schema, heads: Sequence[str], shown: Bools | None = None
    ) -> Iterator[str]:
        """Each equation on one line if it is short, or else with a line per term but for words."""
        names = self.factor_names(schema)
        shown = np.ones(len(names), np.bool_) if shown is None else shown
        words, order = self.word_columns(schema) & shown, self.order()
        columns = order[(shown & ~words)[order]]
        sizes, details = self.sizes().tolist(), self.resolutions().tolist()
        for head, intercept, row, detail in zip(heads, *self.tidied(), details, strict=True):
            parts = [f"{signed(row[j], detail, sizes[j])} * {names[j]}" for j in columns]
            parts += [f"+ the terms of {words.sum():,} words"] * bool(words.any())
            parts.append(signed(intercept, detail))
            line = f"{head} = {joined(parts)}"
            if len(line) <= _LINE_WIDTH:
                yield line
            else:
                yield f"{head} ="
                yield from (f"  {part}" for part in parts)

    def telling_words(
        self, schema: Schema, equation: int, head: str, sign: int = 1
    ) -> Iterator[str]:
        """The words that raise an equation's sum the most or, if `sign` is -1, that lower it."""
        if (words := self.word_columns(schema)).any():
            slopes = self.in_user_units()[1][equation]
            yield from top_words(head, self.names(schema), slopes, words & (sign * slopes > 0))

    def word_columns(self, schema: Schema) -> Bools:
        is_word = word_flags(schema, self.terms.attributes) & self.terms.are_plain
        return np.append(is_word, np.zeros(len(self.indicators), np.bool_))


@dataclass(frozen=True)
class Scorer:
    """Equations made ready to score the rows of one data set."""

    equations: Equations
    data: Dataset
    slopes: Floats
    effects: Floats
    sparse_scores: Floats | None
    """For sparse data, what the terms add to each score of each row."""

    def scores(self, rows: slice) -> Floats:
        """`equations x rows`."""
        count, slots = rows.stop - rows.start, self.equations.indicators.slots
        scores = np.repeat(self.equations.intercepts[:, None], count, axis=1)
        if self.sparse_scores is None:
            cells, start = window(self.data, rows)
            add_products(self.slopes, self.equations.terms.values(cells, start, count), scores)
            add_from_slots(slots.find(cells, start, count), self.effects, scores)
        else:
            scores += self.sparse_scores[:, rows]
            add_from_slots(slots.in_rows(self.data, rows), self.effects, scores)
        return scores
