"""Different learners on the same rows, whose answers are pooled by a fixed rule."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Context, Schema
from mlcli.core.options import compat_option, option
from mlcli.learners.composite import Composite, members
from mlcli.learners.ensembles import weka
from mlcli.learners.ensembles.ensemble import Ensemble, as_shares
from mlcli.learners.pipeline import Pipeline

# One member's zero would otherwise veto a label, and a few would veto them all.
_LEAST_FACTOR = 1e-6


def _product(outputs: Floats) -> Floats:
    logs = np.log(np.maximum(outputs, _LEAST_FACTOR)).sum(axis=0)
    return np.asarray(np.exp(logs - logs.max(axis=1, keepdims=True)))


def _majority(outputs: Floats) -> Floats:
    """A member's vote goes to its likeliest labels. The mean probability breaks a tie."""
    likeliest = (outputs == outputs.max(axis=2, keepdims=True)) & (outputs > 0)
    votes = (likeliest / np.maximum(likeliest.sum(axis=2, keepdims=True), 1)).sum(axis=0)
    return np.asarray(votes + _LEAST_FACTOR * sum(outputs))


# Each takes `members x rows (x labels)` answers. Summing member by member rounds alike for any
# number of rows.
RULES: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda outputs: np.asarray(sum(outputs) / len(outputs)),
    "median": lambda outputs: np.median(outputs, axis=0),
    "min": lambda outputs: outputs.min(axis=0),
    "max": lambda outputs: outputs.max(axis=0),
    "product": _product,
    "majority": _majority,
}
_FOR_LABELS_ONLY = ("product", "majority")


@dataclass(frozen=True, eq=False)
class Pooled(Ensemble):
    rule: str
    as_weka: bool = False

    def predict(self, data: Dataset) -> Floats:
        outputs = np.array([each.predict(data) for each in self.members])
        if self.as_weka:
            return weka.pooled(outputs, self.rule)
        pooled = RULES[self.rule](outputs)
        if pooled.ndim == 1:
            return pooled
        # Where the rule leaves no label any probability, the mean decides.
        return as_shares(np.where(pooled.any(1, keepdims=True), pooled, RULES["mean"](outputs)))

    def check(self, schema: Schema) -> None:
        require(self.rule in RULES, "the rule of the vote is unknown")
        require(schema[-1].is_nominal or self.rule not in _FOR_LABELS_ONLY, "the rule needs labels")
        super().check(schema)

    def summary(self, schema: Schema) -> str:
        return f"the {self.rule} of {super().summary(schema)}"


@dataclass(frozen=True)
class Vote(Composite):
    name = "vote"
    bias = "Learners with different biases err on different rows."
    parameters = "The members, each fitted on all the rows."
    predictor = Pooled

    of: tuple[Pipeline, ...] = members(
        "tree+bayes+knn", "The voters; by default linear stands in for bayes on a numeric class"
    )
    rule: str = option("mean", "How the members' answers are pooled", choices=tuple(RULES))
    compat: str = compat_option(
        "takes the least of three as their median, and lets a product be all zero"
    )

    def check(self, data: Dataset) -> None:
        super().check(data)
        if data.task == "regression" and self.rule in _FOR_LABELS_ONLY:
            raise data.error(f"rule={self.rule} needs a nominal class; use mean or median")

    def fit(self, data: Dataset, context: Context) -> Pooled:
        as_weka = self.compat == "weka"
        data = data.labelled() if as_weka else data
        voters = tuple(each.fit(data, Context(context.seed)) for each in self.of)
        return Pooled(voters, self.rule, as_weka)
