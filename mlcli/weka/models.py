"""WEKA's text for a fitted model, worked out from the model alone so that `-l` can print it."""

from importlib import import_module
from typing import TYPE_CHECKING

from mlcli.core.errors import UsageError
from mlcli.core.learner import Learner, Schema
from mlcli.model.model import Model
from mlcli.weka.classifiers import classifier_of
from mlcli.weka.files import arff_header
from mlcli.weka.filters import filter_of, relation_after
from mlcli.weka.flags import join_words, short_name
from mlcli.weka.nesting import FILTERED
from mlcli.weka.text import in_full, rounded

if TYPE_CHECKING:
    from mlcli.learners.knn.learner import Knn
    from mlcli.learners.knn.predictor import FittedKnn
    from mlcli.learners.majority import Constant
    from mlcli.learners.oner import Rule

# Imported on demand, since each module brings its learners with it.
_PRINTERS = {
    "J48": "trees:j48",
    "Id3": "trees:id3",
    "DecisionStump": "trees:decision_stump",
    "NaiveBayes": "tables:naive_bayes",
    "LinearRegression": "tables:linear_regression",
    "Logistic": "tables:logistic",
    "ZeroR": "models:zero_r",
    "OneR": "models:one_r",
    "IBk": "models:ibk",
}


def _zero_r_text(answer: str) -> str:
    return f"ZeroR predicts class value: {answer}"


def zero_r(_: Learner, constant: "Constant", schema: Schema) -> str:
    answer = constant.answer
    return _zero_r_text(
        schema[-1].values[answer.argmax()] if answer.ndim else in_full(float(answer))
    )


def one_r(_: Learner, rule: "Rule", schema: Schema) -> str:
    labels = schema[-1].values
    if rule.attribute is None:
        warning = "Warning: No model could be built, hence ZeroR model is used:"
        return f"OneR\n====\n\n{warning}\n\n{_zero_r_text(labels[rule.default])}"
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


def ibk(learner: "Knn", fitted: "FittedKnn", _: Schema) -> str:
    k = learner.k if learner.choose_k == "none" else fitted.election.k
    votes = {"inverse": "inverse-distance-weighted ", "similarity": "similarity-weighted "}
    neighbours = f"{k} {votes.get(learner.votes, '')}nearest neighbour(s)"
    return f"IB1 instance-based classifier\nusing {neighbours} for classification\n"


def _random_forest(words: list[str]) -> str:
    tree = join_words(words[words.index("-K") :])
    return (
        f"RandomForest\n\nBagging with {words[words.index('-I') + 1]} iterations and base learner"
        f"\n\nweka.classifiers.trees.RandomTree {tree} -do-not-check-capabilities"
    )


def _command(words: list[str]) -> str:
    return f"{words[0]} {join_words(words[1:])}"


def model_text(model: Model) -> str:
    """A model that no WEKA class gives, from `mlcli train`, is shown in its own way."""
    steps, scheme = model.preparation, classifier_of(model.learner)
    filters = [each for step in steps.filters if (each := filter_of(step))]
    if scheme is None or len(filters) < len(steps.filters):
        return f"{model.spec()}: {model.summary()}\n\n{model}\n"
    words = [scheme.name, *scheme.spell(model.learner, model.origin.seed)]
    if short_name(scheme.name) == "RandomForest":
        text = _random_forest(words)
    else:
        module, _, name = _PRINTERS[short_name(scheme.name)].partition(":")
        printer = getattr(import_module(f"mlcli.weka.{module}"), name)
        text = printer(model.learner, model.predictor, model.schema)

    data, relation, layers = model.blank_rows(0), model.origin.relation, []
    for each, step, transform in zip(filters, steps.filters, steps.transforms, strict=True):
        data, relation = (
            transform.apply(data),
            relation_after(relation, each.name, each.spell(step)),
        )
        layers.append(
            (_command([each.name, *each.spell(step)]), arff_header(relation, data.attributes))
        )
    for command, header in reversed(layers):
        text = (
            f"FilteredClassifier using {_command(words)} on data filtered through {command}\n\n"
            f"Filtered Header\n{header}\n\nClassifier Model\n{text}"
        )
        nested = ["--", *words[1:]] if words[1:] else []
        words = [FILTERED, "-F", command, "-S", "1", "-W", words[0], *nested]

    if costs := steps.decision.costs:
        from mlcli.weka.costs import matrix_text

        # The spelling is WEKA's.
        method = "minimized expected misclasification cost"
        if steps.decision.reweight:
            method = "reweighted training instances"
        text = (
            f"CostSensitiveClassifier using {method}\n\n{_command(words)}\n\nClassifier Model\n"
            f"{text}\n\nCost Matrix\n{matrix_text(costs.for_labels(model.labels))}"
        )
    return text


def check_drawable(learner: Learner) -> None:
    scheme = classifier_of(learner)
    if scheme is None or short_name(scheme.name) != "J48":
        raise UsageError("-g draws only J48's trees")


def model_graph(model: Model) -> str:
    from mlcli.learners.tree.predictor import FittedTree
    from mlcli.weka.trees import j48_graph

    assert isinstance(model.predictor, FittedTree)
    return "\n".join([*j48_graph(model.predictor, model.schema), "", ""])
