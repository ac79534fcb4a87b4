"""AdditiveRegression: a sum of models, each fitted to the residuals of those before."""

from mlcli.core.learner import Learner
from mlcli.learners.ensembles.additive import Stages
from mlcli.weka.declaration import Classifier, Holds
from mlcli.weka.scheme import (
    Inert,
    Switch,
    Value,
    as_double,
)
from mlcli.weka.setup import Setup, View
from mlcli.weka.text import in_full


def stage_texts(stages: Stages, view: View) -> list[str]:
    schema = stages.member_schema(view.schema)
    return [view.member(view.setup.inner, each, schema) for each in stages.members]


def check_base(setup: Setup) -> Setup:
    if "regression" not in setup.inner.tasks:
        raise setup.flags.error(
            f"{setup.inner.flags.owner} cannot predict numbers; choose another with -W"
        )
    return setup


def additive_regression(_: Learner, stages: Stages, view: View) -> str:
    models = stage_texts(stages, view)
    return (
        f"Additive Regression\n\nInitial prediction: {in_full(stages.start[0])}\n\n"
        f"Base classifier {view.setup.inner.kind.name}\n\n{len(models)} models generated.\n"
    ) + "".join(f"\nModel number {number}\n\n{model}\n" for number, model in enumerate(models))


CLASSIFIER = Classifier(
    "weka.classifiers.meta.AdditiveRegression",
    "additive:members=10,rate=1,compat=weka",
    additive_regression,
    (
        Value("-S", "rate", "X", text=as_double),
        Switch("-A", "absolute"),
        Inert("-resume"),
        Value("-I", "members"),
        Holds("-W", "base", "DecisionStump"),
    ),
    finish=check_base,
    only_numbers=True,
)
