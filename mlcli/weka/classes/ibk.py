"""IBk: k nearest neighbours."""

from dataclasses import dataclass

from mlcli.learners.knn.learner import Knn
from mlcli.learners.knn.predictor import FittedKnn
from mlcli.weka.declaration import Classifier
from mlcli.weka.flags import Flags
from mlcli.weka.scheme import Fixed, Inert, Nested, Options, Part, Switch, Value
from mlcli.weka.setup import View

_DISTANCES = [
    Part(
        f"weka.core.{name}Distance",
        {"metric": name.lower()},
        (Switch("-D", "scale", "none"), Fixed("-R", "first-last")),
    )
    for name in ("Euclidean", "Manhattan", "Chebyshev")
]
_PACKAGE = "weka.core.neighboursearch."
_SPLITTER = Fixed("-S", f"{_PACKAGE}kdtrees.SlidingMidPointOfWidestSide")
# A k-d tree changes only the speed, and ours has an index of its own.
_SEARCHES = [
    Part(f"{_PACKAGE}LinearNNSearch", {}, [Nested("-A", "distance", _DISTANCES)]),
    Part(
        f"{_PACKAGE}KDTree",
        {},
        [
            Nested("-A", "distance", _DISTANCES[:1]),
            _SPLITTER,
            Inert("-W", "0.01"),
            Inert("-L", "40"),
            Inert("-N"),
        ],
    ),
]


@dataclass(frozen=True)
class _ChooseK(Switch):
    def spell(self, options: Options) -> list[str]:
        return [self.name] * (options[self.option] != "none")


@dataclass(frozen=True)
class _Squared(Switch):
    def read(self, text: str, flags: Flags) -> Options:
        return super().read(text, flags) if "-X" in flags else {}


def ibk(learner: Knn, fitted: FittedKnn, _: View) -> str:
    k = learner.k if learner.choose_k == "none" else fitted.election.k
    votes = {"inverse": "inverse-distance-weighted ", "similarity": "similarity-weighted "}
    neighbours = f"{k} {votes.get(learner.votes, '')}nearest neighbour(s)"
    return f"IB1 instance-based classifier\nusing {neighbours} for classification\n"


CLASSIFIER = Classifier(
    "weka.classifiers.lazy.IBk",
    "knn:compat=weka",
    ibk,
    (
        Value("-K", "k"),
        Fixed("-W", "0"),
        _ChooseK("-X", "choose_k", "absolute"),
        _Squared("-E", "choose_k", "squared"),
        Switch("-I", "votes", "inverse"),
        Switch("-F", "votes", "similarity"),
        Nested("-A", "search", _SEARCHES),
    ),
    lambda flags: flags.exclusive("-I", "-F"),
)
