"""RandomForest: bagged random trees."""

from collections.abc import Iterator

import numpy as np

from mlcli.core.learner import Schema
from mlcli.core.order_kernel import weka_order
from mlcli.learners.forest import FittedForest, Forest
from mlcli.weka.classes import randomtree
from mlcli.weka.declaration import Classifier
from mlcli.weka.flags import join_words
from mlcli.weka.out_of_bag import OUT_OF_BAG_FLAGS, out_of_bag_text
from mlcli.weka.scheme import Inert, Percent, Value
from mlcli.weka.setup import View
from mlcli.weka.text import aligned


def random_forest(learner: Forest, forest: FittedForest, view: View) -> str:
    words = view.setup.words()
    base = words[words.index("-K") :]
    # The trees always have this flag, which is listed before the last two that take a value.
    last = [at for at, word in enumerate(base) if word in ("-num-decimal-places", "-batch-size")]
    if "-do-not-check-capabilities" not in base:
        base.insert(min(last, default=len(base)), "-do-not-check-capabilities")
    text = (
        f"RandomForest\n\nBagging with {learner.trees} iterations and base learner\n\n"
        f"weka.classifiers.trees.RandomTree {join_words(base)}"
    )
    if "-print" in view.flags:
        trees = (randomtree.random_tree(nodes, learner.max_depth, view) for nodes in forest.trees)
        text += "All the base classifiers: \n\n" + "".join(f"{tree}\n\n" for tree in trees)
    text += out_of_bag_text(forest.answers, view)
    if "-attribute-importance" in view.flags:
        text += (
            "\n\nAttribute importance based on average impurity decrease "
            "(and number of nodes using that attribute)\n\n"
        ) + "".join(_importances(forest, view.schema, view.decimals))
    return text


def _importances(forest: FittedForest, schema: Schema, decimals: int) -> Iterator[str]:
    gains, tests = np.zeros((2, len(schema)))
    for nodes in forest.trees:
        gain = nodes.record.gain if nodes.record else np.zeros(len(nodes))
        gains[:-1] += np.bincount(nodes.attribute + 1, gain, len(schema))[1:]
        tests[:-1] += np.bincount(nodes.attribute + 1, minlength=len(schema))[1:]
    means = gains / np.maximum(tests, 1)
    for a in weka_order(means)[::-1].tolist():
        if a < len(schema) - 1:
            yield f"{aligned(means[a], 10, decimals)} ({tests[a]:6.0f})  {schema[a].name}\n"


CLASSIFIER = Classifier(
    "weka.classifiers.trees.RandomForest",
    "forest:features=log2,criterion=info_gain,binary=false,missing=share,compat=weka",
    random_forest,
    (
        Percent("-P", "sample"),
        *OUT_OF_BAG_FLAGS,
        Inert("-print"),
        Inert("-attribute-importance"),
        Value("-I", "trees"),
        Inert("-num-slots", "1"),
        *randomtree.CLASSIFIER.flags,
    ),
)
