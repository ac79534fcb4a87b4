"""AdaBoost (Freund and Schapire, 1997), for any number of classes as in SAMME (Zhu, 2009)."""

import math
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Context, Schema
from mlcli.core.limits import MAX_FITS
from mlcli.core.options import compat_option, option
from mlcli.core.progress import tracked
from mlcli.learners.composite import Composite, member
from mlcli.learners.ensembles.ensemble import WEAK_STUMP, Ensemble, answers_of
from mlcli.learners.ensembles.weka import weka_answers
from mlcli.learners.ensembles.weka_boosting import adaboost_m1
from mlcli.learners.pipeline import Fitted, Pipeline
from mlcli.learners.sums.blocks import softmax

_LEAST_ERROR = 1e-10


@dataclass(frozen=True, eq=False)
class WeightedVote(Ensemble):
    """Each member gives its vote to one label, whose probability goes with exp(its votes)."""

    votes: Floats
    as_weka: bool = False

    def predict(self, data: Dataset) -> Floats:
        first = self.members[0].predict(data)
        if len(self.members) == 1:
            return first
        scores = np.zeros(first.shape)
        for each, vote in zip(self.members, self.votes, strict=True):
            output = each.predict(data)
            answers = weka_answers(each, output) if self.as_weka else answers_of(output)
            answered = row_numbers(~np.isnan(answers))
            scores[answered, answers[answered].astype(np.intp)] += vote
        return softmax(scores)

    def check(self, schema: Schema) -> None:
        fits = self.votes.shape == (len(self.members),) and schema[-1].is_nominal
        require(fits and (np.abs(self.votes) < 1e6).all(), "the votes do not fit the members")
        super().check(schema)

    def heading(self, number: int, schema: Schema) -> str:
        return f"Member {number + 1}, vote {self.votes[number]:.4g}"


@dataclass(frozen=True)
class AdaBoost(Composite):
    name = "adaboost"
    bias = "A weighted vote of weak models, each stressing the rows that those before got wrong."
    parameters = "The members, and the vote of each."
    predictor = WeightedVote
    tasks = ("classification",)
    member_defaults = WEAK_STUMP

    base: Pipeline = member("stump", "The learner that is fitted in each round")
    members: int = option(100, "The most rounds", low=1, high=MAX_FITS)
    resample: bool = option(False, "Draw each round's rows by their weights", advanced=True)
    mass: float = option(
        1.0,
        "A round gets the heaviest rows with this share of weight",
        above=0,
        high=1,
        advanced=True,
    )
    compat: str = compat_option("is AdaBoost.M1, which stops at an error of a half")

    def idle_options(self) -> dict[str, str]:
        return super().idle_options() | self.weka_only("resample", "mass")

    def fits_per_member(self) -> int:
        return self.members

    def fit(self, data: Dataset, context: Context) -> WeightedVote:
        data = data.labelled()
        if self.compat == "weka":
            return WeightedVote(*adaboost_m1(self, data, context.seed), as_weka=True)
        weights, total = data.weights, data.weights.sum()
        rivals = max(int(np.count_nonzero(data.class_weights())) - 1, 1)
        members: list[Fitted] = []
        votes = []
        for turn in tracked(range(self.members), self.members, "rounds"):
            fitted = self.base.fit(data.reweighted(weights), Context(context.seed + turn))
            wrong = answers_of(fitted.predict(data)) != data.target
            error = min(max(weights[wrong].sum() / total, _LEAST_ERROR), 1 - _LEAST_ERROR)
            # Above 1 exactly when the member does better than guessing.
            odds = rivals * (1 - error) / error
            useless = odds <= 1 + 1e-9
            if not (useless and members):
                members.append(fitted)
                votes.append(math.log(odds))
            if useless or not wrong.any():
                break
            weights = np.where(wrong, weights * odds, weights)
            weights *= total / weights.sum()
        return WeightedVote(tuple(members), np.array(votes))
