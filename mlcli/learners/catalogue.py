"""Every learner, by name."""

from mlcli.core.learner import Learner
from mlcli.core.options import Catalogue

LEARNERS: Catalogue[Learner] = Catalogue(
    "learner",
    {
        "majority": "mlcli.learners.majority:Majority",
        "oner": "mlcli.learners.oner:OneR",
        "tree": "mlcli.learners.tree.learner:Tree",
        "id3": "mlcli.learners.tree.learner:Id3",
        "stump": "mlcli.learners.tree.learner:Stump",
        "reptree": "mlcli.learners.tree.variants:RepTree",
        "randomtree": "mlcli.learners.tree.variants:RandomTree",
        "forest": "mlcli.learners.forest:Forest",
        "boost": "mlcli.learners.boost.learner:Boost",
        "ripper": "mlcli.learners.rules.ripper:Ripper",
        "part": "mlcli.learners.rules.part:Part",
        "table": "mlcli.learners.rules.table:Table",
        "m5": "mlcli.learners.m5.learner:M5",
        "knn": "mlcli.learners.knn.learner:Knn",
        "bayes": "mlcli.learners.bayes.learner:Bayes",
        "rectangle": "mlcli.learners.rectangle.learner:Rectangle",
        "linear": "mlcli.learners.linear.least_squares:Linear",
        "perceptron": "mlcli.learners.linear.perceptron:Perceptron",
        "logistic": "mlcli.learners.linear.logistic:Logistic",
        "svm": "mlcli.learners.svm.learner:Svm",
        "bag": "mlcli.learners.ensembles.bag:Bag",
        "adaboost": "mlcli.learners.ensembles.adaboost:AdaBoost",
        "additive": "mlcli.learners.ensembles.additive:Additive",
        "vote": "mlcli.learners.ensembles.vote:Vote",
        "stack": "mlcli.learners.ensembles.stack:Stack",
        "choose": "mlcli.learners.ensembles.choose:Choose",
        "filtered": "mlcli.learners.ensembles.filtered:Filtered",
        "mlp": "mlcli.learners.mlp.learner:Mlp",
        "auto": "mlcli.learners.auto.learner:Auto",
    },
)
