"""Bagging: a classifier on bootstrap samples."""

from mlcli.learners.ensembles.bag import Bag, FittedBag
from mlcli.weka.declaration import Classifier, Holds
from mlcli.weka.out_of_bag import OUT_OF_BAG_FLAGS, out_of_bag_text
from mlcli.weka.scheme import (
    Inert,
    Percent,
    Switch,
    Value,
)
from mlcli.weka.setup import View


def bagging(learner: Bag, bag: FittedBag, view: View) -> str:
    base = view.setup.inner.command()
    text = f"Bagging with {learner.members} iterations and base learner\n\n{base}"
    if "-print" in view.flags:
        models = "".join(f"{model}\n\n" for model in view.members("-W", bag.members, reseeded=True))
        text += f"All the base classifiers: \n\n{models}"
    return text + out_of_bag_text(bag.answers, view)


CLASSIFIER = Classifier(
    "weka.classifiers.meta.Bagging",
    "bag:members=10,copies=rows,compat=weka",
    bagging,
    (
        Percent("-P", "sample"),
        *OUT_OF_BAG_FLAGS,
        Switch("-represent-copies-using-weights", "copies", "weights"),
        Inert("-print"),
        Value("-S", "seed", "SEED"),
        Inert("-num-slots", "1"),
        Value("-I", "members"),
        Holds("-W", "base", "REPTree", reseeds=True),
    ),
)
