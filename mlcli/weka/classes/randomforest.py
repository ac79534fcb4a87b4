"""RandomForest: bagged random trees."""

from mlcli.core.learner import Learner
from mlcli.weka.declaration import Classifier
from mlcli.weka.flags import join_words
from mlcli.weka.scheme import (
    Fixed,
    Inert,
    Value,
    as_double,
)
from mlcli.weka.setup import View


def random_forest(_: Learner, __: object, view: View) -> str:
    words = view.setup.words()
    tree = join_words(words[words.index("-K") :])
    return (
        f"RandomForest\n\nBagging with {words[words.index('-I') + 1]} iterations and base learner"
        f"\n\nweka.classifiers.trees.RandomTree {tree} -do-not-check-capabilities"
    )


CLASSIFIER = Classifier(
    "weka.classifiers.trees.RandomForest",
    "forest:features=log2,criterion=info_gain,binary=false,missing=share,compat=weka",
    random_forest,
    (
        Fixed("-P", "100"),
        Value("-I", "trees"),
        Inert("-num-slots", "1"),
        Value("-K", "features", words={"0": "log2"}),
        Value("-M", "min_leaf", text=as_double),
        Fixed("-V", "0.001"),
        Value("-S", "seed", "SEED"),
        Value("-depth", "max_depth", words={"0": None}, when=lambda each: each["max_depth"]),
    ),
)
