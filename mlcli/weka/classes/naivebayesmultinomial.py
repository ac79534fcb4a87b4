"""NaiveBayesMultinomial: naive Bayes for word counts."""

from mlcli.core.learner import Learner
from mlcli.learners.bayes.predictor import NaiveBayes
from mlcli.weka.declaration import Classifier
from mlcli.weka.setup import View
from mlcli.weka.text import rounded


def multinomial(_: Learner, bayes: NaiveBayes, view: View) -> str:
    schema, counted = view.schema, bayes.multinomial
    labels = schema[-1].values
    lines = ["The independent probability of a class", "-" * 38]
    lines += [
        f"{label}\t{rounded(prior, view.decimals)}"
        for label, prior in zip(labels, bayes.priors.tolist(), strict=True)
    ]
    lines += [
        "",
        "The probability of a word given the class",
        "-" * 41,
        "\t".join(["", *labels, ""]),
    ]
    if counted:
        totals = counted.counts.sum(axis=1) + len(counted.attributes)
        shares = ((counted.counts.T + 1) / totals).tolist()
        for index, row in zip(counted.attributes.tolist(), shares, strict=True):
            lines.append(
                "\t".join(
                    [schema[index].name, *(rounded(share, view.decimals) for share in row), ""]
                )
            )
    return "\n".join([*lines, ""])


CLASSIFIER = Classifier(
    "weka.classifiers.bayes.NaiveBayesMultinomial",
    "bayes:numeric=multinomial,compat=weka",
    multinomial,
)
