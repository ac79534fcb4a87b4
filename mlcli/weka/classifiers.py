"""WEKA's classifiers, each as flags over a native learner."""

from dataclasses import dataclass

from mlcli.core.learner import Learner
from mlcli.learners.catalogue import LEARNERS
from mlcli.weka.flags import Flags, join_words, resolve, split_words
from mlcli.weka.scheme import Fixed, Flag, Options, Scheme, Switch, Value, as_double, same_value

_SEARCH = "weka.core.neighboursearch.LinearNNSearch"
_DISTANCES = {
    "weka.core.EuclideanDistance": "euclidean",
    "weka.core.ManhattanDistance": "manhattan",
    "weka.core.ChebyshevDistance": "chebyshev",
}
_ALL_COLUMNS = Fixed("-R", "first-last")
_FOUR_DECIMALS = Fixed("-num-decimal-places", "4")


@dataclass(frozen=True)
class _Search(Flag):
    """IBk's search, with the distance nested in it."""

    argument: str = '"LinearNNSearch -A DISTANCE"'
    controls: tuple[str, ...] = ("metric", "scale")

    def read(self, text: str, flags: Flags) -> Options:
        name, *words = split_words(text)
        search = Flags.parse(resolve(name, [_SEARCH], "search"), words, {"-A": "DISTANCE"})
        name, *words = split_words(search.given.get("-A", "EuclideanDistance"))
        name = resolve(name, _DISTANCES, "distance")
        distance = Flags.parse(name, words, {"-D": "", "-R": _ALL_COLUMNS.argument})
        _ALL_COLUMNS.read(distance.given.get("-R", _ALL_COLUMNS.argument), distance)
        return {"metric": _DISTANCES[name], "scale": "none" if "-D" in distance else "range"}

    def spell(self, options: Options) -> list[str]:
        names = (name for name, metric in _DISTANCES.items() if metric == options["metric"])
        distance = [*names, *["-D"] * (options["scale"] == "none"), *_ALL_COLUMNS.spell(options)]
        return [self.name, join_words([_SEARCH, "-A", join_words(distance)])]


@dataclass(frozen=True)
class _ChooseK(Switch):
    def spell(self, options: Options) -> list[str]:
        return [self.name] * (options[self.option] != "none")


@dataclass(frozen=True)
class _Squared(Switch):
    def read(self, text: str, flags: Flags) -> Options:
        return super().read(text, flags) if "-X" in flags else {}


@dataclass(frozen=True)
class _Slots(Fixed):
    """WEKA's threads. Ours follow `--jobs`, and change no result."""

    def read(self, text: str, flags: Flags) -> Options:
        flags.number(self.name, 1, low=0)
        return {}


def _check_j48(flags: Flags) -> None:
    flags.exclusive("-U", "-R")
    flags.exclusive("-U", "-S")
    if not same_value(flags.given.get("-C", "0.25"), "0.25"):
        flags.exclusive("-C", "-U", "-R")
    for flag, default in ("-N", 3), ("-Q", 1):
        if flags.number(flag, default) != default and "-R" not in flags:
            raise flags.error(f"{flag} needs -R")
    flags.number("-M", 2, low=0)


def _reduced_error(options: Options) -> bool:
    return options["prune"] == "validation"


_SCHEMES = (
    Scheme(
        "weka.classifiers.trees.J48",
        LEARNERS,
        "tree:compat=weka",
        (
            Switch("-O", "collapse", False),
            Switch("-U", "prune", "none"),
            Switch("-S", "raising", False),
            Switch("-R", "prune", "validation"),
            Switch("-B", "binary"),
            Switch("-A", "laplace"),
            Switch("-J", "mdl", False),
            Switch("-doNotMakeSplitPointActualValue", "midpoint"),
            Value("-N", "prune_folds", when=_reduced_error),
            Value("-Q", "seed", "SEED", when=_reduced_error),
            Value("-C", "confidence", "X", when=lambda options: options["prune"] == "pessimistic"),
            Value("-M", "min_leaf"),
        ),
        _check_j48,
    ),
    Scheme("weka.classifiers.trees.Id3", LEARNERS, "id3:min_gain=1e-6,empty=reject"),
    Scheme(
        "weka.classifiers.trees.DecisionStump",
        LEARNERS,
        "stump:criterion=info_gain,prune=none,min_leaf=0,binary=true,min_gain=0,collapse=false,"
        "missing=branch,midpoint=true",
    ),
    Scheme(
        "weka.classifiers.trees.RandomForest",
        LEARNERS,
        "forest:features=log2,criterion=info_gain,binary=false,missing=share,compat=weka",
        (
            Fixed("-P", "100"),
            Value("-I", "trees"),
            _Slots("-num-slots", "1"),
            Value("-K", "features", words={"0": "log2"}),
            Value("-M", "min_leaf", text=as_double),
            Fixed("-V", "0.001"),
            Value("-S", "seed", "SEED"),
            Value("-depth", "max_depth", words={"0": None}, when=lambda each: each["max_depth"]),
        ),
    ),
    Scheme(
        "weka.classifiers.lazy.IBk",
        LEARNERS,
        "knn:compat=weka",
        (
            Value("-K", "k"),
            Fixed("-W", "0"),
            _ChooseK("-X", "choose_k", "absolute"),
            _Squared("-E", "choose_k", "squared"),
            Switch("-I", "votes", "inverse"),
            Switch("-F", "votes", "similarity"),
            _Search("-A"),
        ),
        lambda flags: flags.exclusive("-I", "-F"),
    ),
    Scheme("weka.classifiers.rules.ZeroR", LEARNERS, "majority"),
    Scheme(
        "weka.classifiers.rules.OneR", LEARNERS, "oner:compat=weka", [Value("-B", "min_bucket")]
    ),
    Scheme("weka.classifiers.bayes.NaiveBayes", LEARNERS, "bayes:compat=weka"),
    Scheme(
        "weka.classifiers.functions.LinearRegression",
        LEARNERS,
        "linear:ridge=1e-8,selection=m5,drop_collinear=true,coding=ordered",
        (
            Value("-S", "selection", "0|1|2", {"0": "m5", "1": "none", "2": "greedy"}, only=True),
            Switch("-C", "drop_collinear", False),
            Value("-R", "ridge", "X", text=as_double),
            _FOUR_DECIMALS,
        ),
    ),
    Scheme(
        "weka.classifiers.functions.Logistic",
        LEARNERS,
        "logistic:ridge=1e-8,compat=weka",
        (Value("-R", "ridge", "X", text=as_double), Fixed("-M", "-1"), _FOUR_DECIMALS),
    ),
)
CLASSIFIERS: dict[str, Scheme[Learner]] = {scheme.name: scheme for scheme in _SCHEMES}


def classifier_of(learner: Learner) -> Scheme[Learner] | None:
    return next((scheme for scheme in _SCHEMES if scheme.covers(learner)), None)
