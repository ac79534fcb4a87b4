"""The numeric columns of a linear model: standardised attributes, and their products."""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Schema
from mlcli.core.rounding import is_rounding
from mlcli.learners.sums.moments import Moments
from mlcli.learners.sums.sums_kernel import fill_terms

MAX_TERMS = 5_000
MAX_DEGREE = 200

Monomial = tuple[int, ...]
"""The attributes that are multiplied, in ascending order: (0, 0, 2) is x0^2 * x2."""


@dataclass(frozen=True, eq=False)
class Terms:
    """A term is `(attribute - shift) * scale`, times an earlier term unless its parent is -1.

    `fills` stand in for missing cells.
    """

    attributes: Ints
    parents: Ints
    fills: Floats
    shifts: Floats
    scales: Floats

    def __len__(self) -> int:
        return len(self.attributes)

    def check(self, schema: Schema) -> None:
        parts = (self.attributes, self.parents, self.fills, self.shifts, self.scales)
        require(
            all(
                part.shape == (self.attributes.size,) and np.isfinite(part).all() for part in parts
            ),
            "the terms do not fit together",
        )
        numbers = {i for i, each in enumerate(schema[:-1]) if each.is_number}
        used = self.attributes.tolist()
        require(numbers.issuperset(used), "a term has no numeric attribute")
        require(not self.are_plain or len(set(used)) == len(used), "a term is there twice")
        require(
            ((self.parents >= -1) & (self.parents < np.arange(len(self)))).all()
            and (self.scales > 0).all()
            and (self.are_plain or len(self) <= MAX_TERMS),
            "the terms do not form a polynomial",
        )
        if not self.are_plain:
            known = {(), *self.monomials()}
            require(
                len(known) == len(self) + 1
                and max(map(len, known)) <= MAX_DEGREE
                and all(
                    monomial == tuple(sorted(monomial))
                    and all(_without(monomial, factor) in known for factor in set(monomial))
                    for monomial in known
                ),
                "the terms do not form a polynomial",
            )

    @property
    def are_plain(self) -> bool:
        return bool((self.parents < 0).all())

    def values(self, cells: Floats, start: int, count: int) -> Floats:
        """`terms x rows`, for a block of rows."""
        out = np.empty((len(self), count))
        fill_terms(
            cells, start, self.attributes, self.parents, self.fills, self.shifts, self.scales, out
        )
        return out

    def unscaled(self) -> "Terms":
        """The products of the attributes as the user gave them."""
        return replace(self, shifts=np.zeros(len(self)), scales=np.ones(len(self)))

    def monomials(self) -> list[Monomial]:
        found: list[Monomial] = []
        for attribute, parent in zip(self.attributes.tolist(), self.parents.tolist(), strict=True):
            found.append((*(found[parent] if parent >= 0 else ()), attribute))
        return found

    def names(self, schema: Schema) -> list[str]:
        if self.are_plain:
            return [schema[index].name for index in self.attributes.tolist()]
        return [
            " * ".join(
                schema[index].name + (f"^{power}" if power > 1 else "")
                for index, power in Counter(monomial).items()
            )
            for monomial in self.monomials()
        ]

    def typical_sizes(self) -> Floats:
        """Roughly how large each unscaled term gets in the training rows."""
        sizes = np.abs(self.shifts) + 1 / self.scales
        for term in np.flatnonzero(self.parents >= 0):
            sizes[term] *= sizes[self.parents[term]]
        return sizes

    def multiply_out(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """Constants, and coefficients of the unscaled terms, that give the same sums."""
        if self.are_plain:
            slopes = coefficients * self.scales
            return -(slopes * self.shifts).sum(axis=1), slopes
        pairs = list(zip(self.parents.tolist(), self.attributes.tolist(), strict=True))
        product_of = {pair: term for term, pair in enumerate(pairs)}
        last_child = {parent: term for term, (parent, _) in enumerate(pairs)}
        totals = np.zeros((len(coefficients), len(self) + 1))
        # Each term as a sum of unscaled terms, where -1 is the constant.
        expansions = {-1: {-1: 1.0}}
        for term, (parent, attribute) in enumerate(pairs):
            shift, scale = float(self.shifts[term]), float(self.scales[term])
            expansion = {lower: -size * scale * shift for lower, size in expansions[parent].items()}
            for lower, size in expansions[parent].items():
                higher = product_of[lower, attribute]
                expansion[higher] = expansion.get(higher, 0) + size * scale
            totals[:, list(expansion)] += np.outer(coefficients[:, term], list(expansion.values()))
            if term in last_child:
                expansions[term] = expansion
            if last_child[parent] == term:
                del expansions[parent]
        return totals[:, -1], totals[:, :-1]


def _without(monomial: Monomial, factor: int) -> Monomial:
    place = monomial.index(factor)
    return monomial[:place] + monomial[place + 1 :]


def sample_weight(data: Dataset) -> float:
    """What a sample variance divides by. Tiny total weights, where n - 1 fails, use n / 2."""
    total = float(data.weights.sum())
    return max(total - 1, total / 2)


def standardised(
    data: Dataset, columns: Ints, found: Moments, units: Floats
) -> tuple[Terms, Floats, Floats]:
    """A term for each column that varies, with its mean and deviation.

    Those are 0, but for rounding, and 1. A column with one of `units`, where the rest have NaN,
    is only divided by that, and keeps its own.
    """
    deviations = found.deviations[0] * np.sqrt(found.weights[0] / sample_weight(data))
    varies = deviations >= np.finfo(float).tiny
    means, deviations, units = found.means[0, varies], deviations[varies], units[varies]
    raw = ~np.isnan(units)
    shifts, scales = np.where(raw, 0, means), 1 / np.where(raw, units, deviations)
    terms = Terms(columns[varies], np.full(len(means), -1, np.int32), means, shifts, scales)
    remainders = np.where(raw, means, found.remainders[0, varies]) * scales
    return terms, remainders, np.where(raw, deviations * scales, 1)


def polynomial(data: Dataset, plain: Terms, degree: int, *, centred: bool) -> Terms:
    """All products of up to `degree` attributes, lowest degree first.

    Powers of one attribute are nearly collinear. Unless `centred` asks for powers of x - mean, the
    factors are x - a, x - b, ..., for well spread training values a, b, ... (Newton's basis).
    """
    count = math.comb(len(plain) + degree, degree) - 1
    if count > MAX_TERMS:
        needed = f"{count:,}" if count < 10**15 else "more than 10^15"
        raise data.error(
            f"degree {degree} in {len(plain):,} numeric attributes needs {needed} terms; "
            f"the limit is {MAX_TERMS:,}, so lower the degree or leave attributes out"
        )
    factors = [
        _factors(data.column(index), float(mean), degree, centred)
        for index, mean in zip(plain.attributes, plain.fills, strict=True)
    ]
    terms: list[tuple[int, int, float, float]] = []
    level = [(-1, 0, 0)]  # A term, its last attribute, and the power of that.
    for _ in range(degree):
        lower, level = level, []
        for parent, last, last_power in lower:
            for position in range(last, len(plain)):
                power = last_power if position == last else 0
                if power < len(factors[position]):
                    level.append((len(terms), position, power + 1))
                    terms.append((position, parent, *factors[position][power]))
    positions, parents, shifts, scales = np.array(terms).reshape(-1, 4).T.copy()
    chosen = positions.astype(np.intp)
    return Terms(
        plain.attributes[chosen], parents.astype(np.int32), plain.fills[chosen], shifts, scales
    )


def _factors(column: Floats, mean: float, degree: int, centred: bool) -> list[tuple[float, float]]:
    """Shifts and scales that keep each running product within [-1, 1].

    Each shift is the value at which the product so far is largest (Leja's order). The list ends
    early when the column has too few distinct values to tell a higher power from the lower ones.
    """
    values = np.where(np.isnan(column), mean, column)
    product = np.ones(len(values))
    shift = mean if centred else float(values[np.abs(values - mean).argmin()])
    factors = []
    for _ in range(degree):
        gaps = values - shift
        product *= np.where(is_rounding(gaps, shift), 0, gaps)
        peak = np.abs(product).argmax()
        if not np.finfo(float).tiny <= abs(product[peak]) < np.inf:
            break
        scale = 1 / abs(float(product[peak]))
        factors.append((shift, scale))
        product *= scale
        shift = mean if centred else float(values[peak])
    return factors
