"""Every WEKA classifier, by name. Each is declared in `classes/`, and imported when it is used."""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from mlcli.weka.flags import resolve, short_name

if TYPE_CHECKING:
    from mlcli.weka.declaration import Classifier

# Each class, with the native learner whose models `-l` may show as that class's.
_LEARNERS = {
    "bayes.BayesNet": "bayes",
    "bayes.NaiveBayes": "bayes",
    "bayes.NaiveBayesMultinomial": "bayes",
    "functions.LibSVM": "svm",
    "functions.LinearRegression": "linear",
    "functions.Logistic": "logistic",
    "functions.MultilayerPerceptron": "mlp",
    "functions.SMO": "svm",
    "functions.SMOreg": "svm",
    "lazy.IB1": "",
    "lazy.IBk": "knn",
    "meta.AdaBoostM1": "adaboost",
    "meta.AdditiveRegression": "additive",
    "meta.AttributeSelectedClassifier": "",
    "meta.AutoWEKAClassifier": "",
    "meta.Bagging": "bag",
    "meta.CostSensitiveClassifier": "",
    "meta.CVParameterSelection": "",
    "meta.FilteredClassifier": "",
    "meta.LogitBoost": "additive",
    "meta.MultiScheme": "choose",
    "meta.Stacking": "stack",
    "meta.Vote": "vote",
    "misc.InputMappedClassifier": "",
    "rules.DecisionTable": "table",
    "rules.JRip": "ripper",
    "rules.M5Rules": "m5",
    "rules.OneR": "oner",
    "rules.PART": "part",
    "rules.ZeroR": "majority",
    "trees.DecisionStump": "stump",
    "trees.Id3": "id3",
    "trees.J48": "tree",
    "trees.M5P": "m5",
    "trees.RandomForest": "forest",
    "trees.RandomTree": "randomtree",
    "trees.REPTree": "reptree",
}
CLASSIFIERS = {f"weka.classifiers.{name}": learner for name, learner in _LEARNERS.items()}


def classifier_named(name: str) -> "Classifier":
    """`name` is a full name or its end."""
    module = short_name(resolve(name, CLASSIFIERS, "classifier")).lower()
    declared: Classifier = import_module(f"mlcli.weka.classes.{module}").CLASSIFIER
    return declared


def classifiers_on(learner: str) -> Iterator["Classifier"]:
    return (classifier_named(name) for name, own in CLASSIFIERS.items() if own == learner)
