"""Bagging: one learner on many bootstrap samples, with equal votes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Bools, Floats, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Context, Schema
from mlcli.core.limits import MAX_FITS, check_cells
from mlcli.core.options import compat_option, option
from mlcli.learners.composite import Composite, member
from mlcli.learners.ensembles.bootstrap import Bagged, OutOfBag, fit_on_samples
from mlcli.learners.ensembles.ensemble import Ensemble, as_shares
from mlcli.learners.ensembles.weka import bagged
from mlcli.learners.pipeline import Fitted, Pipeline


@dataclass(frozen=True, eq=False)
class FittedBag(Ensemble, Bagged):
    classes: int
    out_of_bag: float | None = None
    answers: OutOfBag | None = None

    @property
    def voters(self) -> int:
        return len(self.members)

    def votes(self, data: Dataset, asked: Sequence[Bools] | None = None) -> Floats:
        total = np.zeros((len(data), self.classes) if self.classes else len(data))
        for number, each in enumerate(self.members):
            if asked is None:
                total += each.predict(data)
            else:
                total[asked[number]] += each.predict(data.take(row_numbers(asked[number])))
        return total

    def predict(self, data: Dataset) -> Floats:
        # A member that rejects a row has no vote on it.
        return as_shares(self.votes(data)) if self.classes else super().predict(data)

    def check(self, schema: Schema) -> None:
        require(self.classes == len(schema[-1].values), "the ensemble does not fit the class")
        if self.answers:
            self.answers.check(self.classes)
        super().check(schema)

    def summary(self, schema: Schema) -> str:
        return super().summary(schema) + self.out_of_bag_text(schema)


@dataclass(frozen=True)
class Bag(Composite):
    name = "bag"
    bias = "Models of different samples err in different ways, and are right on average."
    parameters = "The members, each fitted on a bootstrap sample of the rows."
    predictor = FittedBag

    base: Pipeline = member("tree", "The learner that is fitted on each sample")
    members: int = option(100, "How many samples", low=1, high=MAX_FITS)
    sample: float = option(1.0, "A sample's size, as a share of the rows", above=0, high=1)
    keep_out_of_bag: bool = option(
        False, "Keep each training row's out-of-bag answer in the model", advanced=True
    )
    copies: str = option(
        "weights",
        "What a row that is drawn twice becomes",
        choices=("weights", "rows"),
        advanced=True,
    )
    compat: str = compat_option("draws rows by their weights, and neighbouring seeds share samples")

    def idle_options(self) -> dict[str, str]:
        return super().idle_options() | self.weka_only("copies")

    def fits_per_member(self) -> int:
        return self.members

    def fit(self, data: Dataset, context: Context) -> FittedBag:
        def fit(sample: Dataset, seed: int) -> Fitted:
            return self.base.fit(sample, Context(seed))

        check_cells(len(data), self.members, "a sample per member", data.source)
        if self.compat == "weka":
            members, unseen = bagged(self, data, context.seed)
        else:
            data = data.labelled()
            self.prepare(data)
            members, unseen = fit_on_samples(fit, data, self.members, context.seed, self.sample)
        bag = FittedBag(members, len(data.class_attribute.values))
        loss, answers = bag.scored(data, unseen, self.keep_out_of_bag)
        return replace(bag, out_of_bag=loss, answers=answers)
