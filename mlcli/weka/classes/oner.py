"""OneR: a rule on one attribute."""

from mlcli.core.learner import Learner
from mlcli.learners.oner import Rule
from mlcli.weka.classes.zeror import zero_r_instead
from mlcli.weka.declaration import Classifier
from mlcli.weka.scheme import Value
from mlcli.weka.setup import View
from mlcli.weka.text import in_full, rounded


def one_r(_: Learner, rule: Rule, view: View) -> str:
    schema = view.schema
    labels = schema[-1].values
    if rule.attribute is None:
        return zero_r_instead("OneR", labels[rule.default])
    if rule.cuts is None:
        tests = list(schema[rule.attribute].values)
    else:
        cuts = [in_full(cut) for cut in rule.cuts.tolist()]
        tests = [*(f"< {cut}" for cut in cuts), f">= {cuts[-1]}" if cuts else "not ?"]
    branches = list(zip(tests, rule.labels.tolist(), strict=True))
    if rule.missing is not None:
        branches.append(("?", rule.missing))
    lines = "".join(f"\t{test}\t-> {labels[label]}\n" for test, label in branches)
    score = f"{rounded(rule.correct, 2)}/{rounded(rule.total, 2)}"
    return f"{schema[rule.attribute].name}:\n{lines}({score} instances correct)\n"


CLASSIFIER = Classifier(
    "weka.classifiers.rules.OneR",
    "oner:compat=weka",
    one_r,
    [Value("-B", "min_bucket")],
    takes_weights=False,
)
