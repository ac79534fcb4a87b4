"""WEKA's FilteredClassifier, where its filter or its learner draws random numbers."""

from dataclasses import dataclass

from mlcli.core.dataset import Dataset
from mlcli.core.learner import Context, Schema
from mlcli.core.options import option
from mlcli.learners.composite import Composite, member
from mlcli.learners.ensembles.ensemble import Single
from mlcli.learners.pipeline import Fitted, Pipeline
from mlcli.learners.weka_text import RowSeeds


@dataclass(frozen=True, eq=False)
class Reseeded(Single):
    filter_seed: int
    learner_seed: int

    def heading(self, number: int, schema: Schema) -> str:
        return f"With the seeds {self.filter_seed} and {self.learner_seed}"


@dataclass(frozen=True)
class Filtered(Composite):
    name = "filtered"
    bias = "That of its member, which gets seeds that follow from the training rows, as in WEKA."
    parameters = "The member, with its filters."
    predictor = Reseeded

    base: Pipeline = member("tree", "The learner, with its filters")
    reseed: str = option(
        "filters", "Who gets a seed from the rows", choices=("learner", "filters", "both")
    )

    def fit(self, data: Dataset, context: Context) -> Reseeded:
        random = RowSeeds(data).generator(context.seed)
        own = context.seed if self.base.seed is None else self.base.seed
        filter_seed = own if self.reseed == "learner" else random.raw()
        learner_seed = own if self.reseed == "filters" else random.raw()
        chain, ready = self.base.fit_filters(data, filter_seed)
        learner = self.base.learner.for_task(ready.task)
        learner.check(ready)
        fitted = Fitted(chain, learner, learner.fit(ready, Context(learner_seed)))
        return Reseeded((fitted,), filter_seed, learner_seed)
