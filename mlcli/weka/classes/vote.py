"""Vote: classifiers whose answers are pooled by a fixed rule."""

from collections.abc import Iterable

from mlcli.core.learner import Learner
from mlcli.learners.ensembles.vote import Pooled
from mlcli.weka.declaration import Classifier, Holds
from mlcli.weka.scheme import (
    Inert,
    Refused,
    Value,
)
from mlcli.weka.setup import Setup, View

# Each native rule, with its word on the command line and in the report.
_RULES = {
    "mean": ("AVG", "Average"),
    "product": ("PROD", "Product"),
    "majority": ("MAJ", "Majority Voting"),
    "min": ("MIN", "Minimum"),
    "max": ("MAX", "Maximum"),
    "median": ("MED", "Median"),
}
MEMBERS = Holds("-B", "of", "ZeroR", several=True)


def listed(setups: Iterable[Setup]) -> str:
    return "".join(f"\t{each.command()}\n" for each in setups)


def vote(_: Learner, pooled: Pooled, view: View) -> str:
    pairs = zip(view.setup.held["-B"], pooled.members, strict=True)
    setups = [view.into(*pair).trained() for pair in pairs]
    _word, rule = _RULES[pooled.rule]
    text = (
        "Vote combines the probability distributions of these base learners:\n"
        f"{listed(setups)}using the '{rule}' combination rule \n"
    )
    if "-do-not-print" in view.flags:
        return text
    return (
        text
        + "\nAll the models:\n\n"
        + "".join(f"{model}\n" for model in view.members("-B", pooled.members))
    )


CLASSIFIER = Classifier(
    "weka.classifiers.meta.Vote",
    "vote:compat=weka",
    vote,
    (
        Value("-S", "seed", "SEED"),
        MEMBERS,
        Value("-R", "rule", "RULE", {word: rule for rule, (word, _) in _RULES.items()}, only=True),
        Refused("-P", "a Java-serialised member", "MODEL"),
        Inert("-do-not-print"),
    ),
)
