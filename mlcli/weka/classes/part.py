"""PART: rules from partial trees."""

from mlcli.learners.rules.decision_list import DecisionList
from mlcli.learners.rules.part import Part
from mlcli.weka.classes import j48
from mlcli.weka.declaration import Classifier
from mlcli.weka.setup import View
from mlcli.weka.text import count
from mlcli.weka.trees import outcome_text

_J48_FLAGS = {flag.name: flag for flag in j48.CLASSIFIER.flags}
_SHARED = "-U", "-R", "-B", "-J", "-doNotMakeSplitPointActualValue", "-N", "-Q", "-C", "-M"


def part(learner: Part, rules: DecisionList, view: View) -> str:
    schema, texts = view.schema, []
    for conditions, tally in zip(rules.premises.conditions(schema), rules.tallies(), strict=True):
        answer, weight, errors = tally
        premise = " AND\n".join(
            f"{each.attribute.name} {outcome_text(each, all_digits=learner.binary)}"
            for each in conditions
        )
        wrong = f"/{count(errors)}" if errors > 1e-6 else ""
        texts.append(f"{premise}: {schema[-1].values[answer]} ({count(weight)}{wrong})\n\n")
    return f"PART decision list\n{'-' * 18}\n\n{''.join(texts)}Number of Rules  : \t{rules.size}\n"


CLASSIFIER = Classifier(
    "weka.classifiers.rules.PART",
    "part:compat=weka",
    part,
    [_J48_FLAGS[name] for name in _SHARED],
    j48.CLASSIFIER.check,
    keeps_seed=True,
)
