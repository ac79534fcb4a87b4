"""JRip: RIPPER."""

from mlcli.core.learner import Learner, Schema
from mlcli.learners.rules.decision_list import DecisionList
from mlcli.learners.rules.match_kernel import SIGNS
from mlcli.learners.rules.premises import EQUAL, Premise
from mlcli.weka.declaration import Classifier
from mlcli.weka.scheme import Inert, Options, Switch, Value, as_double
from mlcli.weka.setup import View
from mlcli.weka.text import in_full, rounded


class _Unlisted(Inert):
    def spell(self, options: Options) -> list[str]:
        return []


def _premise_text(premise: Premise, schema: Schema) -> str:
    """A bound is left out if a later one tightens it."""
    last = {(test.attribute, test.sign): test for test in premise}
    texts = []
    for attribute, sign, cut, _ in (each for each in premise if last[each[:2]] is each):
        value = schema[attribute].values[int(cut)] if sign == EQUAL else rounded(cut, 6)
        texts.append(f"({schema[attribute].name} {SIGNS[sign]} {value})")
    return " and ".join(texts)


def jrip(_: Learner, rules: DecisionList, view: View) -> str:
    *_features, target = schema = view.schema
    lines = [
        f"{_premise_text(premise, schema)} => {target.name}={target.values[answer]} "
        f"({in_full(weight)}/{in_full(errors)})\n"
        for premise, (answer, weight, errors) in zip(rules.premises, rules.tallies(), strict=True)
    ]
    return f"JRIP rules:\n===========\n\n{''.join(lines)}\nNumber of Rules : {rules.size}\n"


CLASSIFIER = Classifier(
    "weka.classifiers.rules.JRip",
    "ripper:compat=weka",
    jrip,
    (
        Value("-F", "prune_folds"),
        Value("-N", "min_cover", "X", text=as_double),
        Value("-O", "passes"),
        Value("-S", "seed", "SEED"),
        _Unlisted("-D"),
        Switch("-E", "check_errors", False),
        Switch("-P", "prune", False),
    ),
    keeps_seed=True,
)
