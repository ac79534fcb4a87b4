"""What `compat=weka` changes in a model tree."""

from dataclasses import replace

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.folds import shuffled
from mlcli.core.random_kernel import Random
from mlcli.learners.linear.equations import Equations
from mlcli.learners.m5.model_tree import Style
from mlcli.learners.m5.weka_kernel import Grower

_CELLS_PER_STEP = 2_000_000


def m5p_style(style: Style) -> Style:
    """Each node has WEKA's default LinearRegression, on the columns tested below it."""
    return replace(
        style,
        fades_below=0.0,
        rows_per_column=np.inf,
        ridge=1e-8,
        ridge_per_row=0.0,
        drops_collinear=True,
    )


class M5pGrower:
    """Tries the columns in the order of their attributes, on rows that are shuffled once."""

    def __init__(self, data: Dataset, equations: Equations, cells: Floats, least: float) -> None:
        if (data.weights != 1).any():
            raise data.error("m5 with compat=weka cannot take row weights, as WEKA's cannot")
        self._order = np.append(equations.order(), -1).astype(np.int32)
        self._cells, self._target, self._least = cells[self._order[:-1]], data.target, least
        self.rows = shuffled(len(data), Random(1))

    def grow(self, rows: Ints) -> tuple[Ints, Floats, Ints]:
        grower = Grower(self._cells, self._target, rows, self._least)
        while grower.grow(_CELLS_PER_STEP):
            pass
        column, cut, rows = grower.finished()
        return self._order[column], cut, rows
