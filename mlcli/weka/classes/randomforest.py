"""RandomForest: bagged random trees."""

from collections.abc import Iterator

import numpy as np

from mlcli.core.learner import Schema
from mlcli.core.order_kernel import weka_order
from mlcli.core.predictions import Predictions
from mlcli.learners.forest import FittedForest, Forest, OutOfBag
from mlcli.weka.classes import randomtree
from mlcli.weka.declaration import Classifier
from mlcli.weka.flags import Flags, join_words
from mlcli.weka.scheme import Inert, Options, Refused, Switch, Value
from mlcli.weka.setup import View
from mlcli.weka.statistics import statistics
from mlcli.weka.text import aligned


class Percent(Value):
    def read(self, text: str, flags: Flags) -> Options:
        return {self.option: flags.number(self.name, 100, 1, 100) / 100}

    def spell(self, options: Options) -> list[str]:
        return [self.name, f"{100 * float(options[self.option] or 0):.0f}"]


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
    if forest.answers is not None:
        text += f"\n\n*** Out-of-bag estimates ***\n\n{out_of_bag(forest.answers, view.schema)}"
    if "-attribute-importance" in view.flags:
        text += (
            "\n\nAttribute importance based on average impurity decrease "
            "(and number of nodes using that attribute)\n\n"
        ) + "".join(_importances(forest, view.schema, view.decimals))
    return text


def out_of_bag(rows: OutOfBag, schema: Schema) -> str:
    """The summary for the rows that have an answer, against the prior of all."""
    target, actual, weights = schema[-1], rows.target, rows.weights
    known = ~np.isnan(actual)
    if target.is_number:
        prior = np.full(len(actual), np.average(actual[known], weights=weights[known]))
        voted = ~np.isnan(rows.answers)
        both = [Predictions(target, actual, each, weights, prior) for each in (rows.answers, prior)]
    else:
        counts = np.bincount(actual[known].astype(np.intp), weights[known], len(target.values)) + 1
        prior = np.broadcast_to(counts / counts.sum(), rows.answers.shape)
        voted = rows.answers.sum(axis=1) > 0
        both = [
            Predictions(target, actual, each.argmax(axis=1).astype(float), weights, actual, each)
            for each in (rows.answers, prior)
        ]
    own, zero_r = (each.take(np.flatnonzero(voted).astype(np.int32)) for each in both)
    return statistics(own, zero_r, None, by_class=False).partition("\n\n")[0].rstrip("\n") + "\n"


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
        Switch("-O", "keep_out_of_bag"),
        Inert("-store-out-of-bag-predictions"),
        Refused("-output-out-of-bag-complexity-statistics", "entropies of the out-of-bag answers"),
        Inert("-print"),
        Inert("-attribute-importance"),
        Value("-I", "trees"),
        Inert("-num-slots", "1"),
        *randomtree.CLASSIFIER.flags,
    ),
)
