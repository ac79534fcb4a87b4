"""BayesNet with its default search, which makes the class every attribute's only parent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

from mlcli.core.arrays import Floats
from mlcli.core.learner import Learner
from mlcli.learners.bayes.predictor import NaiveBayes
from mlcli.weka.declaration import Classifier
from mlcli.weka.flags import Flags, resolve
from mlcli.weka.scheme import (
    Flag,
    Inert,
    Options,
    Refused,
    as_double,
    same_value,
)
from mlcli.weka.setup import Setup, View
from mlcli.weka.text import in_full

_K2 = "weka.classifiers.bayes.net.search.local.K2"
_ESTIMATOR = "weka.classifiers.bayes.net.estimate.SimpleEstimator"
_SEARCH_FLAGS = {"-P": "PARENTS", "-S": "SCORE", "-E": "ESTIMATOR", "--": "ITS FLAGS"}


@dataclass(frozen=True)
class _Network(Flag):
    """`-Q SEARCH -- FLAGS -E ESTIMATOR -- FLAGS`, which `_with_estimator` reads as a whole."""

    argument: str = "CLASS"
    controls: tuple[str, ...] = ("smoothing",)

    def read(self, text: str, flags: Flags) -> Options:
        return {}

    def spell(self, options: Options) -> list[str]:
        search = ["-Q", _K2, "--", "-P", "1", "-S", "BAYES"]
        estimator = ["-E", _ESTIMATOR, "--", "-A", as_double(options["smoothing"])]
        return {"-Q": search, "-E": estimator}.get(self.name, [])


def _with_estimator(setup: Setup) -> Setup:
    flags = setup.flags
    if "-Q" in flags:
        search = resolve(flags.given["-Q"], [_K2], "search")
        own = Flags.parse(search, flags.nested or [], _SEARCH_FLAGS)
        # With one parent there is nothing to search, so the score has no say.
        if not same_value(own.given.get("-P", "1"), "1"):
            raise own.error(f"-P {own.given['-P']} is not supported, only -P 1")
        flags = own if "-E" in own else replace(flags, nested=own.nested)
    estimator = resolve(flags.given.get("-E", _ESTIMATOR), [_ESTIMATOR], "estimator")
    alpha = Flags.parse(estimator, flags.nested or [], {"-A": "X"}).number("-A", 0.5, 1e-100, 1e100)
    return replace(setup, pipeline=setup.pipeline.with_options({"smoothing": alpha}))


def _log_scores(tables: Sequence[Floats], alpha: float, rows: float) -> dict[str, float]:
    """Of tables of smoothed counts with a row per value of the parent, summed in WEKA's order."""
    from scipy.special import gammaln

    def bayes(counts: list[float], prior: float) -> float:
        score = reduce(add, gammaln(counts).tolist()) - gammaln(reduce(add, counts))
        return float(score - len(counts) * gammaln(prior) + gammaln(len(counts) * prior))

    scores = dict.fromkeys(("Bayes", "BDeu", "MDL", "ENTROPY", "AIC"), 0.0)
    for table in tables:
        for counts in table.tolist():
            total = reduce(add, counts)
            scores["Bayes"] += bayes(counts, alpha)
            scores["BDeu"] += bayes(counts, 1 / table.size)
            for name in "MDL", "ENTROPY", "AIC":
                scores[name] += reduce(add, (n * math.log(n / total) for n in counts))
        free = table.size - len(table)
        scores["MDL"] -= 0.5 * free * math.log(rows)
        scores["AIC"] -= free
    return scores


def bayes_net(_: Learner, bayes: NaiveBayes, view: View) -> str:
    *features, target = view.schema
    counts = [bayes.counts[:, bayes.slots.declared(at)] for at in range(len(features))]
    totals = counts[0].sum(axis=1) if counts else bayes.priors
    place = view.given.class_position
    counts.insert(place, totals[None])
    nodes = [f"{each.name}({len(each.values)}): {target.name} " for each in features]
    nodes.insert(place, f"{target.name}({len(target.values)}): ")
    rows = len(view.training.labelled()) if view.training else totals.sum()
    scores = _log_scores([table + bayes.smoothing for table in counts], bayes.smoothing, rows)
    lines = [
        "Bayes Network Classifier",
        "not using ADTree" if "-D" in view.flags else "Using ADTree",
    ]
    lines += [
        f"#attributes={len(nodes)} #classindex={place}",
        "Network structure (nodes followed by parents)",
    ]
    lines += nodes + [f"LogScore {name}: {in_full(score)}" for name, score in scores.items()]
    return "\n".join([*lines, ""])


CLASSIFIER = Classifier(
    "weka.classifiers.bayes.BayesNet",
    "bayes:smoothing=0.5,prior=smoothed,filters=discretize+impute,discretize.method=mdl",
    bayes_net,
    (
        Inert("-D"),
        Refused("-B", "a network to compare with", "FILE"),
        _Network("-Q"),
        _Network("-E"),
        _Network("--", "ITS FLAGS"),
    ),
    finish=_with_estimator,
)
