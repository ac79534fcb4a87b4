"""Auto-WEKA, an add-on of WEKA's. It runs `auto`, so the model and its figures are our own."""

from mlcli.learners.auto.learner import Auto
from mlcli.learners.auto.predictor import Blend
from mlcli.weka.declaration import Classifier
from mlcli.weka.scheme import Fixed, Inert, Value
from mlcli.weka.setup import View


def auto_weka(_: Auto, fitted: Blend, view: View) -> str:
    head = f"Auto-WEKA, by mlcli's auto: {fitted.summary(view.schema)}\n"
    return "\n".join([head, *fitted.describe(view.schema), ""])


CLASSIFIER = Classifier(
    "weka.classifiers.meta.AutoWEKAClassifier",
    "auto",
    auto_weka,
    (
        Value("-seed", "seed", "SEED"),
        # `auto` counts work and not minutes, and lists every candidate.
        Inert("-timeLimit", "15"),
        Inert("-memLimit", "1024"),
        Inert("-nBestConfigs", "1"),
        Inert("-parallelRuns", "1"),
        Fixed("-metric", "errorRate"),
    ),
    default_seed=123,
)
