"""WEKA's RandomForest, bit for bit: its Bagging of its RandomTrees."""

from typing import TYPE_CHECKING

import numpy as np

from mlcli.core.arrays import Bools, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.folds import group_numbers
from mlcli.core.progress import tracked
from mlcli.core.random_kernel import Random
from mlcli.core.threads import parallel_stream
from mlcli.learners.ensembles.weka_samples import WeightedDraws, member_seeds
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
    problem, row_seeds, draws = WekaProblem(data), RowSeeds(data), WeightedDraws(data.weights)
    labelled, groups = data.is_labelled(), group_numbers(data)
    size, seeds = max(int(len(data) * forest.sample), 1), list(member_seeds(seed, forest.trees))

    def grow(number: int) -> tuple[Nodes, Bools]:
        random, counts = Random(seed + number), np.zeros(len(data))
        while not counts[labelled].any():
            counts = np.bincount(draws.draw(random, size), minlength=len(data)).astype(np.float64)
        rows = row_numbers(labelled & (counts > 0))
        nodes = problem.random_tree(growth, rows, counts, row_seeds.generator(seeds[number], rows))
        return nodes, np.bincount(groups, counts)[groups] == 0

    grown = tracked(parallel_stream(grow, range(forest.trees)), forest.trees, "trees")
    trees, unseen = zip(*grown, strict=True)
    return trees, unseen
