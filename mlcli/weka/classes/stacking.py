"""Stacking: a classifier that learns from other classifiers' cross-validated answers."""

from mlcli.core.attribute import Attribute
from mlcli.core.learner import Learner
from mlcli.learners.ensembles.stack import Stacked
from mlcli.weka.declaration import Classifier, Holds
from mlcli.weka.scheme import (
    Inert,
    Value,
)
from mlcli.weka.setup import View


def stacking(_: Learner, stacked: Stacked, view: View) -> str:
    models = "".join(f"{model}\n\n" for model in view.members("-B", stacked.members))
    target, meta = view.schema[-1], "With so few rows, the answers are averaged."
    answers = [
        Attribute(f"{each.kind.name}-{number}{ending}")
        for number, each in enumerate(view.setup.held["-B"], 1)
        for ending in [f":{label}" for label in target.values] or [""]
    ]
    if stacked.combiner:
        meta = view.member(view.setup.held["-M"][0], stacked.combiner, [*answers, target])
    return f"Stacking\n\nBase classifiers\n\n{models}\n\nMeta classifier\n\n{meta}"


CLASSIFIER = Classifier(
    "weka.classifiers.meta.Stacking",
    "stack:folds=10,compat=weka",
    stacking,
    (
        Value("-X", "folds"),
        Holds("-M", "base", "ZeroR"),
        Value("-S", "seed", "SEED"),
        Inert("-num-slots", "1"),
        Holds("-B", "of", "ZeroR", several=True),
    ),
    takes_weights=False,
)
