"""ZeroR: the commonest class, or the mean."""

from mlcli.core.learner import Learner
from mlcli.learners.majority import Constant
from mlcli.weka.declaration import Classifier
from mlcli.weka.setup import View
from mlcli.weka.text import in_full


def zero_r_text(answer: str) -> str:
    return f"ZeroR predicts class value: {answer}"


def zero_r_instead(name: str, answer: str) -> str:
    """The model of a classifier that had no attribute to learn from."""
    warning = "Warning: No model could be built, hence ZeroR model is used:"
    return f"{name}\n{'=' * len(name)}\n\n{warning}\n\n{zero_r_text(answer)}"


def zero_r(_: Learner, constant: Constant, view: View) -> str:
    schema = view.schema
    answer = constant.answer
    return zero_r_text(
        schema[-1].values[answer.argmax()] if answer.ndim else in_full(float(answer))
    )


CLASSIFIER = Classifier(
    "weka.classifiers.rules.ZeroR",
    "majority:compat=weka",
    zero_r,
)
