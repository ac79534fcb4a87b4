"""REPTree: information gain or squared error, with reduced-error pruning."""

from mlcli.core.learner import Learner
from mlcli.learners.tree.predictor import FittedTree
from mlcli.weka.declaration import Classifier
from mlcli.weka.random_trees import TreeText
from mlcli.weka.scheme import Switch, Value, as_double
from mlcli.weka.setup import View


def rep_tree(_: Learner, tree: FittedTree, view: View) -> str:
    return f"\nREPTree\n============\n{TreeText(tree.nodes, view, with_held_out=True)}"


CLASSIFIER = Classifier(
    "weka.classifiers.trees.REPTree",
    "reptree:compat=weka",
    rep_tree,
    (
        Value("-M", "min_leaf"),
        Value("-V", "min_variance", "X", text=as_double),
        Value("-N", "prune_folds"),
        Value("-S", "seed", "SEED"),
        Value("-L", "max_depth", words={"-1": None}),
        Switch("-P", "prune", "none"),
        Value("-I", "prior", "X", text=as_double),
        Switch("-R", "spread_prior"),
    ),
    graph=lambda _, tree, view: TreeText(tree.nodes, view, with_held_out=True).graph("Tree"),
)
