"""The model tree learner, which can also make rules (Holmes, Hall and Frank, 1999)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.learner import Context, Learner
from mlcli.core.options import compat_option, option
from mlcli.core.progress import tracked
from mlcli.core.rounding import levelled
from mlcli.learners.m5.inputs import blank_equations, columns_of, scaled
from mlcli.learners.m5.model_tree import Leaf, ModelTree, Rows, Style
from mlcli.learners.m5.predictor import FittedM5
from mlcli.learners.m5.weka import M5pGrower, m5p_style
from mlcli.learners.rules.match_kernel import Matcher
from mlcli.learners.rules.premises import Premises
from mlcli.learners.tree.grow import Problem, Sapling
from mlcli.learners.tree.settings import Growth


class _Grower:
    """Grows regression trees as `tree` does, on the numeric `cells` that stand for the data."""

    def __init__(self, data: Dataset, cells: Floats, min_leaf: float) -> None:
        columns = [Attribute(str(column)) for column in range(len(cells) + 1)]
        self._problem = Problem.of(Dataset(columns, np.vstack([cells, data.target])))
        self._growth, self._weights = Growth("info_gain", min_leaf, 1e-6), data.weights
        self.rows = np.arange(len(data), dtype=np.int32)

    def grow(self, rows: Ints) -> tuple[Ints, Floats, Ints]:
        """Each node's column and cut, and the rows in the order to pass on."""
        nodes = Sapling(self._problem, self._growth, rows, self._weights[rows]).nodes()
        return nodes.attribute, nodes.cut, rows


@dataclass(frozen=True)
class M5(Learner):
    name = "m5"
    bias = "The class is a linear function of the attributes within each of a few boxes."
    parameters = "The tests of a tree or of a list of rules, and a linear equation at each end."
    predictor = FittedM5
    tasks = ("regression",)

    rules: bool = option(False, "Make a list of rules, each the largest leaf of a tree")
    min_leaf: float = option(2.0, "The weight that each branch of a split must have", low=0)
    prune: bool = option(True, "Replace a subtree by its root's equation, if that errs no more")
    smoothing: float = option(
        15.0, "How many rows a parent's equation counts for in its child's", low=0, high=1e9
    )
    linear: bool = option(True, "Leaves hold equations, not just means")
    compat: str = compat_option(
        "never cuts off a fifth of a node or less, regresses only on tested columns, smooths exact "
        "fits too, and takes min_leaf as the fewest rows to split"
    )

    def complexity(self) -> float:
        return (not self.prune) - self.min_leaf

    def fit(self, data: Dataset, context: Context) -> FittedM5:
        data = data.labelled().densified()
        data = data if self.compat == "weka" else levelled(data)
        equations = blank_equations(data)
        cells, style = columns_of(equations, data), Style(self.linear, self.prune, self.smoothing)
        table = np.empty((len(data), len(cells) + 1))
        table[:, :-1], table[:, -1] = cells.T, data.target
        scaled(equations, table.T)
        grower: _Grower | M5pGrower
        if self.compat == "weka":
            grower, style = M5pGrower(data, equations, cells, self.min_leaf), m5p_style(style)
        else:
            grower = _Grower(data, cells, self.min_leaf)
        found = self._leaves(Rows(cells, table, np.ascontiguousarray(data.weights)), grower, style)
        premises, models, weights, errors = zip(*tracked(found, None, "rules"), strict=True)
        *coefficients, intercepts = np.array(models).T
        equations = replace(
            equations,
            coefficients=np.array(coefficients).reshape(len(cells), len(models)).T.copy(),
            intercepts=intercepts.copy(),
        )
        return FittedM5(
            Premises.of(premises), equations, np.array(weights), np.array(errors), self.rules
        )

    def _leaves(self, data: Rows, grower: _Grower | M5pGrower, style: Style) -> Iterator[Leaf]:
        """Those of one tree or, for rules, the heaviest of a tree on the rows still uncovered."""
        rows = grower.rows
        while len(rows):
            column, cut, rows = grower.grow(rows)
            tree = ModelTree(data, rows, column, cut, style)
            if not self.rules:
                yield from map(tree.leaf, tree.routes())
                return
            yield (leaf := tree.leaf(tree.heaviest_route()))
            rows = rows[Matcher(Premises.of([leaf.premise]), data.cells).first(rows)[1] == 0]
