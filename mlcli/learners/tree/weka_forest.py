"""WEKA's RandomForest, bit for bit: its Bagging of its RandomTrees."""

from typing import TYPE_CHECKING

from mlcli.core.arrays import Bools, Floats, Ints, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.learners.ensembles.weka_samples import fit_on_weka_samples
from mlcli.learners.tree.nodes import Nodes
from mlcli.learners.tree.weka_trees import WekaGrowth, WekaProblem
from mlcli.learners.weka_text import RowSeeds

if TYPE_CHECKING:
    from mlcli.learners.forest import Forest


def weka_trees(
    forest: "Forest", data: Dataset, features: int, seed: int
) -> tuple[tuple[Nodes, ...], tuple[Bools, ...]]:
    """The trees, and the rows that each never saw. Rows without a class are drawn, in vain."""
    growth = WekaGrowth(
        forest.min_leaf, forest.min_variance, forest.max_depth, features, forest.ties == "drawn"
    )
    problem, row_seeds, labelled = WekaProblem(data), RowSeeds(data), data.is_labelled()

    def grow(_: Ints, counts: Floats, own_seed: int) -> Nodes:
        rows = row_numbers(labelled & (counts > 0))
        return problem.random_tree(growth, rows, counts, row_seeds.generator(own_seed, rows))

    return fit_on_weka_samples(grow, data, forest.trees, seed, forest.sample)
