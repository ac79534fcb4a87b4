"""The binary columns that stand for nominal attributes in a linear model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlcli.core.arrays import Bools, Floats, Ints, places_of
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Schema
from mlcli.learners.linear.codings import Coding
from mlcli.learners.linear.terms import sample_weight
from mlcli.learners.sums.slots import Slots


@dataclass(frozen=True, eq=False)
class Indicators:
    """A column is 1 for the slot in `values`, and if `ordered` for those of later columns too.

    A missing cell counts as `fills`. A slot that is not `known` counts as `means`: the average row.
    """

    slots: Slots
    known: Bools
    values: Ints
    fills: Floats
    means: Floats
    ordered: bool

    def __len__(self) -> int:
        return len(self.values)

    def check(self, schema: Schema) -> None:
        self.slots.check(schema)
        columns = (self.values, self.fills, self.means)
        require(
            self.known.shape == (self.slots.size,)
            and all(each.shape == (self.values.size,) for each in columns)
            and all(np.isfinite(each).all() for each in columns)
            and ((self.values >= 0) & (self.values < self.slots.size)).all()
            and (self.values < self.slots.unseen[self.owners]).all()
            and (np.diff(self.owners) >= 0).all(),
            "the binary columns do not fit the attributes",
        )

    @cached_property
    def owners(self) -> Ints:
        """For each column, the position of its attribute in `slots.attributes`."""
        return self.slots.owners[self.values]

    @cached_property
    def _bounds(self) -> Ints:
        """Where each attribute's columns start, and where the last end."""
        return np.searchsorted(self.owners, np.arange(len(self.slots.starts))).astype(np.int32)

    @cached_property
    def column_of_slot(self) -> Ints:
        return places_of(self.values, self.slots.size)

    def names(self, schema: Schema) -> list[str]:
        """Such as `colour=red`, or `colour=red,blue` for an ordered column."""
        names = []
        for position, index in enumerate(self.slots.attributes):
            own = self.values[self._bounds[position] : self._bounds[position + 1]]
            labels = [schema[index].values[value] for value in own - self.slots.starts[position]]
            for place, label in enumerate(labels):
                listed = ",".join(labels[place:]) if self.ordered else label
                names.append(f"{schema[index].name}={listed}")
        return names

    def effects(self, coefficients: Floats) -> Floats:
        """What each slot adds to each score, as `scores x slots`."""
        table = np.zeros((len(coefficients), self.slots.size))
        if not len(self):
            return table
        table[:, self.values] = coefficients
        used = np.flatnonzero(np.diff(self._bounds))
        starts = self._bounds[used]
        for position in used if self.ordered else ():
            own = self.values[self._bounds[position] : self._bounds[position + 1]]
            table[:, own] = table[:, own].cumsum(axis=1)
        table[:, self.slots.unseen[used]] = np.add.reduceat(coefficients * self.means, starts, 1)
        table[:, ~self.known] = table[:, self.slots.unseen[self.slots.owners[~self.known]]]
        table[:, self.slots.missing[used]] = np.add.reduceat(coefficients * self.fills, starts, 1)
        return table

    def gather(self, by_slot: Floats) -> Floats:
        """Turn sums over each slot's training rows into sums of products with each column."""
        sums = by_slot[:, self.values]
        for position in range(len(self.slots.attributes)) if self.ordered else ():
            own = slice(self._bounds[position], self._bounds[position + 1])
            sums[:, own] = sums[:, own][:, ::-1].cumsum(axis=1)[:, ::-1]
        sums += by_slot[:, self.slots.missing[self.owners]] * self.fills
        return sums

    def expand(self, slots: Ints, out: Floats) -> None:
        """Write the columns of some training rows in full."""
        reached = self.column_of_slot[slots][self.owners]
        own = np.arange(len(self), dtype=np.int32)[:, None]
        out[:] = reached >= own if self.ordered else reached == own
        missing = slots == self.slots.missing[:, None]
        if missing.any():
            np.copyto(out, self.fills[:, None], where=missing[self.owners])


def indicators(data: Dataset, kind: type[Coding]) -> tuple[Indicators, Floats]:
    """The columns and their deviations. Missing is the mean in regression, or else the mode."""
    slots = Slots.of(data.attributes)
    coding, counts = kind(data, slots), slots.totals(data, data.weights)[0]
    known = counts > 0
    values, fills, means, variances = [np.zeros(0, np.int32)], *([np.zeros(0)] for _ in range(3))
    for position, missing_slot in enumerate(slots.missing):
        own = slots.declared(position)
        weights = counts[own].copy()
        if np.count_nonzero(weights) < 2 or not len(chosen := coding.choose(weights, own)):
            continue
        known[own] |= coding.knows_unseen
        mode = weights.argmax()
        if data.task == "classification":
            weights[mode] += counts[missing_slot]
        ones = coding.weight_of_ones(weights, chosen)
        values.append((own.start + chosen).astype(np.int32))
        means.append(ones / weights.sum())
        fills.append(means[-1] if data.task == "regression" else (chosen == mode).astype(float))
        variances.append(ones * np.maximum(1 - means[-1], 0))
    columns = np.concatenate(values), np.concatenate(fills), np.concatenate(means)
    deviations = np.sqrt(np.concatenate(variances) / sample_weight(data))
    return Indicators(slots, known, *columns, coding.ordered), deviations
