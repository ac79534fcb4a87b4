"""LogitBoost: additive logistic regression."""

from mlcli.learners.ensembles.additive import Additive, Stages
from mlcli.weka.classes.adaboostm1 import resampling
from mlcli.weka.classes.additiveregression import check_base, stage_texts
from mlcli.weka.declaration import Classifier, Holds
from mlcli.weka.scheme import (
    Inert,
    Percent,
    Switch,
    Value,
    as_double,
)
from mlcli.weka.setup import View
from mlcli.weka.text import rounded

_TWO_CLASSES = (
    "Two-class case: second classifier predicts additive inverse of first classifier and is not "
    "explicitly computed.\n\n"
)


def logit_boost(learner: Additive, stages: Stages, view: View) -> str:
    target, models = view.schema[-1], stage_texts(stages, view)
    heads = [f"\n\tClass {n} ({target.name}={label})" for n, label in enumerate(target.values, 1)]
    text, width = "", 1 if len(heads) == 2 else len(heads)
    if learner.start == "priors":
        starts = zip(heads, stages.start.tolist(), strict=True)
        text = (
            "Initial Fs: \n"
            + "".join(f"{head}: {rounded(start, view.decimals)}\n" for head, start in starts)
            + "\n"
        )
    text += "LogitBoost: Base classifiers and their weights: \n"
    for number, model in enumerate(models):
        turn, label = divmod(number, width)
        text += f"\nIteration {turn + 1}" * (label == 0) + f"{heads[label]}\n\n{model}\n"
        text += _TWO_CLASSES * (len(heads) == 2)
    return f"{text}Number of performed iterations: {len(models) // width}\n"


CLASSIFIER = Classifier(
    "weka.classifiers.meta.LogitBoost",
    "additive:members=10,rate=1,start=zero,compat=weka",
    logit_boost,
    (
        Switch("-Q", "resample"),
        Percent("-P", "mass", when=lambda options: not options["resample"]),
        Switch("-use-estimated-priors", "start", "priors"),
        Value("-L", "tolerance", "X", {"-1.7976931348623157E308": None}, text=as_double),
        Value("-H", "rate", "X", text=as_double),
        Value("-Z", "max_response", "X", text=as_double),
        Inert("-O", "1"),
        Inert("-E", "1"),
        Inert("-resume"),
        Value("-S", "seed", "SEED"),
        Value("-I", "members"),
        Holds("-W", "base", "DecisionStump"),
    ),
    finish=lambda setup: resampling(check_base(setup)),
    only_labels=True,
)
