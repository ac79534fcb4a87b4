"""AdaBoostM1: a weighted vote of classifiers, each stressing the errors of those before."""

from dataclasses import replace

from mlcli.learners.ensembles.adaboost import AdaBoost, WeightedVote
from mlcli.weka.declaration import Classifier, Holds
from mlcli.weka.scheme import (
    Inert,
    Percent,
    Switch,
    Value,
)
from mlcli.weka.setup import Setup, View
from mlcli.weka.text import count


def adaboost_m1(learner: AdaBoost, vote: WeightedVote, view: View) -> str:
    models = view.members("-W", vote.members, reseeded=not learner.resample)
    if len(models) == 1:
        return f"AdaBoostM1: No boosting possible, one classifier used!\n{models[0]}\n"
    rounds = "".join(
        f"{model}\n\nWeight: {count(weight)}\n\n"
        for model, weight in zip(models, vote.votes.tolist(), strict=True)
    )
    return (
        f"AdaBoostM1: Base classifiers and their weights: \n\n{rounds}"
        f"Number of performed Iterations: {len(models)}\n"
    )


def resampling(setup: Setup) -> Setup:
    """Rows are drawn for a classifier that takes no weights. It then keeps its own seed."""
    inner = setup.inner
    if inner.kind.takes_weights and "-Q" not in setup.flags:
        return setup
    changes = {"resample": True, "base.seed": inner.seed if inner.draws else None}
    return replace(setup, pipeline=setup.pipeline.with_options(changes))


CLASSIFIER = Classifier(
    "weka.classifiers.meta.AdaBoostM1",
    "adaboost:members=10,compat=weka",
    adaboost_m1,
    (
        Switch("-Q", "resample"),
        Percent("-P", "mass"),
        Inert("-resume"),
        Value("-S", "seed", "SEED"),
        Value("-I", "members"),
        Holds("-W", "base", "DecisionStump", reseeds=True),
    ),
    finish=resampling,
    only_labels=True,
)
