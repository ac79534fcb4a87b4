"""Weighted sums of a row's columns: what every linear model learns, and how it reads."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcli.core.arrays import Bools, Floats, Longs
from mlcli.core.dataset import Dataset
from mlcli.core.digits import VISIBLE_SHARE, number_text
from mlcli.core.errors import require
from mlcli.core.learner import Schema
from mlcli.learners.linear.indicators import Indicators
from mlcli.learners.linear.terms import Terms
from mlcli.learners.linear.terms_kernel import add_products
from mlcli.learners.sums.blocks import row_blocks, window
from mlcli.learners.sums.sums_kernel import add_from_slots

_LINE_WIDTH = 100
_EXPLAINED_TERMS = 20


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
        return Scorer(self, data, slopes, self.indicators.effects(self.coefficients[:, split:]))

    def names(self, schema: Schema) -> list[str]:
        return self.terms.names(schema) + self.indicators.names(schema)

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
        """Each equation on one line if it is short, or else with a line per term."""
        names = self.names(schema)
        names[len(self.terms) :] = [f"[{name}]" for name in names[len(self.terms) :]]
        columns = [column for column in self.order() if shown is None or shown[column]]
        sizes, details = self.sizes().tolist(), self.resolutions().tolist()
        for head, intercept, row, detail in zip(heads, *self.tidied(), details, strict=True):
            parts = [f"{signed(row[j], detail, sizes[j])} * {names[j]}" for j in columns]
            parts.append(signed(intercept, detail))
            line = f"{head} = {joined(parts)}"
            if len(line) <= _LINE_WIDTH:
                yield line
            else:
                yield f"{head} ="
                yield from (f"  {part}" for part in parts)

    def explain(self, data: Dataset, schema: Schema, chosen: Longs) -> list[str]:
        """For each row, the sum that makes up its chosen equation: `5 = 2 * 3 (x) - 1`."""
        intercepts, coefficients = self.tidied()
        scorer, slots, split = self.scorer(data), self.indicators.slots, len(self.terms)
        names, unscaled = self.terms.names(schema), self.terms.unscaled()
        nominals = [data.attributes[index] for index in slots.attributes]
        sizes, details = self.sizes().tolist(), self.resolutions().tolist()
        lines = []
        for rows in row_blocks(len(data), self.compact_width):
            cells, start = window(data, rows)
            count, equations = rows.stop - rows.start, chosen[rows]
            labels = cells[slots.attributes, start : start + count].T
            with np.errstate(all="ignore"):
                values = unscaled.values(cells, start, count).T
                effects = scorer.effects[equations, slots.find(cells, start, count)].T
                amounts = np.hstack([coefficients[equations, :split] * values, effects])
                totals = scorer.scores(rows)
            largest = np.argsort(-np.abs(amounts), axis=1, kind="stable")
            for i, equation in enumerate(equations.tolist()):
                parts, detail = [], details[equation]
                for j in sorted(largest[i, :_EXPLAINED_TERMS].tolist()):
                    if j >= split:
                        attribute = nominals[j - split]
                        label = attribute.text(labels[i, j - split])
                        parts.append(f"{signed(amounts[i, j])} ({attribute.name}={label})")
                    elif slope := coefficients[equation, j]:
                        value = number_text(values[i, j], detail / abs(float(slope)))
                        parts.append(f"{signed(slope, detail, sizes[j])} * {value} ({names[j]})")
                if len(rest := largest[i, _EXPLAINED_TERMS:]):
                    others = signed(amounts[i, rest].sum(), detail)
                    parts.append(f"{others} ({len(rest)} smaller terms)")
                parts.append(signed(intercepts[equation], detail))
                lines.append(f"{number_text(totals[equation, i], detail)} = {joined(parts)}")
        return lines


@dataclass(frozen=True)
class Scorer:
    """Equations made ready to score the rows of one data set."""

    equations: Equations
    data: Dataset
    slopes: Floats
    effects: Floats

    def scores(self, rows: slice) -> Floats:
        """`equations x rows`."""
        cells, start = window(self.data, rows)
        count = rows.stop - rows.start
        scores = np.repeat(self.equations.intercepts[:, None], count, axis=1)
        add_products(self.slopes, self.equations.terms.values(cells, start, count), scores)
        slots = self.equations.indicators.slots.find(cells, start, count)
        add_from_slots(slots, self.effects, scores)
        return scores


def signed(number: float, detail: float = math.inf, factor: float = 1) -> str:
    """Such as `+ 2.5`, with digits enough to show a change of `detail` in `number * factor`."""
    return f"{'-' if number < 0 else '+'} {number_text(abs(number), detail / (factor or 1))}"


def joined(parts: Sequence[str]) -> str:
    """A sum of parts that each start with `signed`."""
    text = " ".join(parts)
    return text[2:] if text[0] == "+" else f"-{text[2:]}"
