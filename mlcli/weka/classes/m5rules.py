"""M5Rules: rules from model trees."""

from mlcli.learners.m5.learner import M5
from mlcli.learners.m5.predictor import FittedM5
from mlcli.learners.rules.match_kernel import SIGNS
from mlcli.weka.classes.m5p import FLAGS, equation_texts, support, title
from mlcli.weka.declaration import Classifier
from mlcli.weka.setup import View
from mlcli.weka.text import rounded


def m5rules(learner: M5, model: FittedM5, view: View) -> str:
    names = model.equations.names(view.schema)
    smoothed = "\n(using smoothed linear models) " * bool(learner.smoothing)
    texts = [f"{title(learner)} rules {smoothed}:\nNumber of Rules : {model.size}\n\n"]
    for rule, (premise, equation) in enumerate(
        zip(model.premises, equation_texts(model, view), strict=True)
    ):
        tests = "".join(
            f"\t{names[column]} {SIGNS[sign]} {rounded(cut, view.decimals - 1)}\n"
            for column, sign, cut, _ in premise
        )
        condition = f"IF\n{tests}THEN\n" if premise else ""
        texts.append(f"Rule: {rule + 1}\n{condition}{equation} [{support(model, rule, view)}]\n\n")
    return "".join(texts)


CLASSIFIER = Classifier(
    "weka.classifiers.rules.M5Rules",
    "m5:rules=true,min_leaf=4,compat=weka",
    m5rules,
    FLAGS,
    decimals=4,
    takes_weights=False,
)
