"""RandomTree: an unpruned tree whose nodes choose among attributes drawn at random."""

from dataclasses import replace

from mlcli.learners.tree.nodes import Nodes
from mlcli.weka.declaration import Classifier
from mlcli.weka.random_trees import TreeText
from mlcli.weka.scheme import Fixed, Options, Switch, Value, as_double
from mlcli.weka.setup import Setup, View


class _NoBackfitting(Fixed):
    def spell(self, options: Options) -> list[str]:
        return []


def random_tree(nodes: Nodes, depth: int | None, view: View) -> str:
    limit = f"\nMax depth of tree: {depth}" if depth else ""
    return f"\nRandomTree\n==========\n{TreeText(nodes, view, with_held_out=False)}{limit}"


def _with_drawn_count(_: object, view: View) -> Setup:
    """`-K 0` has become the number that it stood for."""
    width, given = len(view.schema) - 1, view.setup.learner.options()["features"]
    features = min(given if isinstance(given, int) else width.bit_length(), max(width, 1))
    return replace(
        view.setup, pipeline=view.setup.pipeline.with_options({"features": features or 1})
    )


CLASSIFIER = Classifier(
    "weka.classifiers.trees.RandomTree",
    "randomtree:compat=weka",
    lambda learner, tree, view: random_tree(tree.nodes, learner.max_depth, view),
    (
        Value("-K", "features", words={"0": "log2", "-1": "log2"}),
        Value("-M", "min_leaf", text=as_double),
        Value("-V", "min_variance", "X", text=as_double),
        Value("-S", "seed", "SEED"),
        Value("-depth", "max_depth", words={"0": None}, when=lambda each: each["max_depth"]),
        _NoBackfitting("-N", "0"),
        Switch("-U", "empty", "reject"),
        Switch("-B", "ties", "drawn"),
    ),
    after_training=_with_drawn_count,
    graph=lambda _, tree, view: TreeText(tree.nodes, view, with_held_out=False).graph("RandomTree"),
)
