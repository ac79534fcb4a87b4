"""WEKA's FilteredClassifier, where its filter or its learner draws random numbers."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.learner import Context, Schema
from mlcli.core.options import option
from mlcli.filters.subset import Keep, Subset
from mlcli.learners.composite import Composite, member
from mlcli.learners.ensembles.ensemble import Single
from mlcli.learners.ensembles.weka import resampled
from mlcli.learners.pipeline import Chain, Fitted, Pipeline
from mlcli.learners.weka_text import RowSeeds


@dataclass(frozen=True, eq=False)
class Reseeded(Single):
    filter_seed: int
    learner_seed: int
    moved: bool = False
    """The member's first filter puts the class back where the file has it."""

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
    resample: bool = option(
        False, "Give the filters a sample of rows in place of unequal weights", advanced=True
    )

    def fit(self, data: Dataset, context: Context) -> Reseeded:
        random = RowSeeds(data).generator(context.seed)
        if self.resample and np.ptp(data.weights):
            data = resampled(data, random)
        own = context.seed if self.base.seed is None else self.base.seed
        filter_seed = own if self.reseed == "learner" else random.raw()
        learner_seed = own if self.reseed == "filters" else random.raw()
        moving = _back_in_place(data)
        given = moving.transforms[0].apply(data) if moving.filters else data
        chain, ready = self.base.fit_filters(given, filter_seed)
        chain = Chain(moving.filters + chain.filters, moving.transforms + chain.transforms)
        learner = self.base.learner.for_task(ready.task)
        learner.check(ready)
        fitted = Fitted(chain, learner, learner.fit(ready, Context(learner_seed)))
        return Reseeded((fitted,), filter_seed, learner_seed, bool(moving.filters))


def _back_in_place(data: Dataset) -> Chain:
    """A filter that moves the class from last to its place in the file, if columns are counted."""
    listed, last = data.reading.columns, len(data.attributes) - 1
    if not data.reading.counted or len(listed) != last + 1 or listed[-1] == data.names[-1]:
        return Chain((), ())
    at = listed.index(data.names[-1])
    order = np.array([*range(at), last, *range(at, last)], np.int32)
    columns = f"1-{at}," * bool(at) + f"last,{at + 1}-{last}"
    return Chain((Keep(columns),), (Subset(order),))
