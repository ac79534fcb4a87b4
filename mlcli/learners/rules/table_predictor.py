"""A fitted decision table."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints, are_ascending_places
from mlcli.core.dataset import Dataset
from mlcli.core.digits import Numbers, how_many
from mlcli.core.errors import require
from mlcli.core.learner import Predictor, Schema
from mlcli.core.rules import Condition, Conjunction, Rule, RuleSet
from mlcli.filters.discretize import Binning
from mlcli.learners.pipeline import Fitted
from mlcli.learners.rules.table_merit import Cells, codes_of


@dataclass(frozen=True, eq=False)
class FittedTable(Predictor):
    """A cell for each combination of the `attributes`' values that was seen, after `binning`.

    `keys` is `attributes x cells`, coded by `codes_of`. `outputs` has a line of probabilities, or a
    mean, for each cell and last for a row without one, unless `nearest` answers for that. `weights`
    and `errors` count each cell's training rows. The search found `merit` in `evaluated` subsets.
    """

    attributes: Ints
    binning: Binning
    keys: Ints
    outputs: Floats
    weights: Floats
    errors: Floats
    nearest: Fitted | None
    merit: float
    evaluated: int
    rows: int

    def binned(self, data: Dataset) -> Dataset:
        return self.binning.apply(data.select([*self.attributes.tolist(), data.class_position]))

    def binned_schema(self, schema: Schema) -> Schema:
        return self.binned(Dataset(schema, np.empty((len(schema), 0)))).attributes

    def _cells(self, binned: Dataset) -> Ints:
        """The cell of each row, or the number of cells if it has none."""
        known = len(self.weights)
        codes = np.hstack([self.keys, codes_of(binned.features)])
        everything = Cells.single(np.arange(known + len(binned), dtype=np.int32))
        cells, group = everything.divided(codes, range(len(codes))), np.empty_like(everything.rows)
        group[cells.rows] = cells.numbers
        cell_of_group = np.full(len(group), known, np.int32)
        cell_of_group[group[:known]] = np.arange(known)
        return cell_of_group[group[known:]]

    def predict(self, data: Dataset) -> Floats:
        binned = self.binned(data)
        cells = self._cells(binned)
        outputs = self.outputs[cells, 0 if data.task == "regression" else slice(None)]
        if self.nearest and len(unmatched := np.flatnonzero(cells == len(self.weights))):
            outputs[unmatched] = self.nearest.predict(binned.take(unmatched.astype(np.int32)))
        return outputs

    def check(self, schema: Schema) -> None:
        chosen, cells = self.attributes, self.weights.size
        require(
            are_ascending_places(chosen, len(schema) - 1) and not self.binning.binary,
            "the table refers to an attribute that is not there",
        )
        *columns, target = binned = self.binned_schema(schema)
        numbers = self.outputs, self.weights, self.errors
        require(
            target == schema[-1]
            and all(each.is_nominal for each in columns)
            and self.keys.shape == (len(columns), cells)
            and self.weights.shape == self.errors.shape == (cells,)
            and self.outputs.shape == (cells + 1, max(len(target.values), 1))
            and 0 < cells <= self.rows
            and all(np.isfinite(each).all() for each in numbers)
            and (target.is_number or (self.outputs >= 0).all())
            and all(
                keys.min() >= 0 and keys.max() <= len(each.values)
                for keys, each in zip(self.keys, columns, strict=True)
            ),
            "the table's cells do not fit the attributes",
        )
        if self.nearest:
            self.nearest.check(binned)

    def _conditions(self, schema: Schema, column: int) -> dict[int, list[Condition]]:
        """For each code that this column has in the table."""
        attribute = schema[self.attributes[column]]
        cuts = dict(zip(self.binning.columns.tolist(), self.binning.cuts, strict=True))
        edges = cuts.get(column, np.empty(0)).tolist()
        numbers, found = Numbers(attribute, edges), {}
        for code in set(self.keys[column].tolist()):
            if not code or not (edges or attribute.is_nominal):
                found[code] = [Condition(attribute, "known" if code else "missing", 0, numbers)]
            elif attribute.is_nominal:
                found[code] = [Condition(attribute, "=", code - 1, numbers)]
            else:
                low, high = edges[max(code - 2, 0) : code - 1], edges[code - 1 : code]
                found[code] = [Condition(attribute, ">", cut, numbers) for cut in low]
                found[code] += [Condition(attribute, "<=", cut, numbers) for cut in high]
        return found

    def _rules(self, schema: Schema) -> list[Rule]:
        """One per cell, and then the one for a row without a cell."""
        target = schema[-1]
        answers = self.outputs.argmax(axis=1) if target.is_nominal else self.outputs[:, 0]
        texts = list(map(Numbers(target, answers).estimate, answers.tolist()))
        conditions = [self._conditions(schema, column) for column in range(len(self.attributes))]
        rules = []
        for cell, key in enumerate(self.keys.T.tolist()):
            tests = (test for own, code in zip(conditions, key, strict=True) for test in own[code])
            support = float(self.weights[cell]), float(self.errors[cell])
            rules.append(Rule(Conjunction(tests).phrases(), texts[cell], *support))
        return [*rules, Rule((), "that of the nearest rows" if self.nearest else texts[-1])]

    def rules(self, schema: Schema) -> RuleSet:
        *rules, default = self._rules(schema)
        rules.sort(key=lambda rule: -(rule.weight or 0))
        rules += [default] * bool(len(self.attributes))
        return RuleSet(schema[-1].name, rules, float(self.weights.sum()), ordered=True)

    def describe(self, schema: Schema) -> Iterator[str]:
        return self.rules(schema).lines()

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        rules = RuleSet(schema[-1].name, self._rules(schema), 0, ordered=True)
        return rules.reasons(self._cells(self.binned(data)).tolist())

    def summary(self, schema: Schema) -> str:
        used = len(self.attributes)
        return f"{how_many(self.size, 'cell')}, {used} attribute{'s' * (used != 1)}"

    @property
    def size(self) -> int:
        return len(self.weights)

    def work_per_row(self) -> int:
        fallback = self.nearest.work_per_row() if self.nearest else 0
        return len(self.attributes) + int(self.outputs.shape[1]) + fallback
