"""How a row becomes a point: its attributes scaled, and its words left sparse."""

from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Schema
from mlcli.learners.inputs import FARTHEST, Inputs
from mlcli.learners.linear.equations import Equations
from mlcli.learners.linear.terms import Terms
from mlcli.learners.sums.sparse import sparse_columns, word_divisors
from mlcli.learners.svm.points import Points, extended


@dataclass(frozen=True, eq=False)
class Rescaling:
    """Each of the inputs becomes `(input - shift) / divisor`."""

    shifts: Floats
    divisors: Floats


@dataclass(frozen=True, eq=False)
class Space:
    """A point has the attributes in `words`, each over its divisor, then the `inputs`.

    Words are not standardised, which would fill their zeros and magnify the rarest. Missing, they
    count as zero. The `inputs` are those of a table that has only the `others`.
    """

    words: Ints
    divisors: Floats
    others: Ints
    inputs: Inputs
    rescaling: Rescaling | None = None

    @classmethod
    def of(cls, data: Dataset, scale: str, *, keep_origin: bool) -> "Space":
        """Unless the kernel must `keep_origin`, unscaled numbers are centred, for precision."""
        words, divisors = word_divisors(data)
        others = np.setdiff1d(np.arange(len(data.attributes), dtype=np.int32), words, True)
        if scale == "none":
            divisors = np.ones(len(words))
        rest = data.select(others.tolist())
        inputs = Inputs.of(rest)
        if scale != "standard":
            terms, origins = inputs.terms, np.zeros(len(inputs.terms))
            scales = np.ones(len(terms))
            if scale == "range":
                numbers = rest.cells[terms.attributes]
                origins = np.fmin.reduce(numbers, axis=1)
                scales = 1 / (np.fmax.reduce(numbers, axis=1) - origins)
            terms = replace(terms, scales=scales, shifts=origins if keep_origin else terms.shifts)
            inputs = replace(inputs, terms=terms)
        return cls(words, divisors, others, inputs)

    def evened(self) -> "Space":
        """Two values of a nominal attribute lie equally far apart, however many it has.

        Most differ in two columns, so the single column of a two-valued one is stretched to match.
        """
        owners = self.inputs.indicators.owners
        is_single = np.bincount(owners)[owners] == 1
        if len(self.words) or not is_single.any():
            return self
        divisors = np.append(np.ones(len(self.inputs.terms)), np.where(is_single, 0.5**0.5, 1))
        return replace(self, rescaling=Rescaling(np.zeros(len(self)), divisors))

    def __len__(self) -> int:
        return len(self.words) + len(self.inputs)

    def check(self, schema: Schema) -> None:
        require(
            self.words.ndim == self.others.ndim == 1
            and np.array_equal(np.sort(np.append(self.words, self.others)), np.arange(len(schema)))
            and self.others[-1:].tolist() == [len(schema) - 1]
            and all(schema[index].is_number for index in self.words.tolist())
            and self.divisors.shape == self.words.shape
            and ((self.divisors >= 1) & (self.divisors < np.inf)).all(),
            "the inputs do not fit the attributes",
        )
        self.inputs.check([schema[index] for index in self.others])
        if (rescaling := self.rescaling) is not None:
            require(
                rescaling.shifts.shape == rescaling.divisors.shape == (len(self),)
                and not len(self.words)
                and np.isfinite(rescaling.shifts).all()
                and (rescaling.divisors > 0).all(),
                "the scaling does not fit the inputs",
            )

    def equations(self, weights: Floats, intercepts: Floats) -> Equations:
        """Weighted sums of the coordinates, as sums over the table's attributes."""
        if self.rescaling is not None:
            weights = weights / self.rescaling.divisors
            intercepts = intercepts - weights @ self.rescaling.shifts
        numbers, binary, zeros = self.inputs.terms, self.inputs.indicators, 0 * self.divisors
        attributes = np.append(self.words, self.others[numbers.attributes])
        order = np.argsort(attributes)
        terms = Terms(
            attributes[order],
            np.full(len(order), -1, np.int32),
            np.append(zeros, numbers.fills)[order],
            np.append(zeros, numbers.shifts)[order],
            np.append(1 / self.divisors, numbers.scales)[order],
        )
        slots = replace(binary.slots, attributes=self.others[binary.slots.attributes])
        weights = weights.take(np.append(order, np.arange(len(order), len(self))), axis=1)
        return Equations(terms, replace(binary, slots=slots), weights, intercepts)

    def points(self, data: Dataset) -> Points:
        dense = self.inputs.matrix(data.select(self.others.tolist()))
        if self.rescaling is not None:
            dense -= self.rescaling.shifts
            dense /= self.rescaling.divisors
        if not len(self.words):
            return dense
        words = sparse_columns(data, self.words)
        if words.has_missing or (self.divisors != 1).any():
            values = np.nan_to_num(words.values) / self.divisors[words.indices]
            words = words.with_values(values.clip(-FARTHEST, FARTHEST))
        return extended(words, dense) if len(self.inputs) else words
