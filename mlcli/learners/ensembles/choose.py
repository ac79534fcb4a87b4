"""Model selection as a learner: of several settings, the one that cross-validates best."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.folds import Fold, folds, most_folds, shuffled
from mlcli.core.learner import Context, Schema
from mlcli.core.options import compat_option, option
from mlcli.core.progress import tracked
from mlcli.core.random_kernel import Random
from mlcli.core.threads import parallel_stream
from mlcli.learners.composite import Composite, members
from mlcli.learners.ensembles.ensemble import Single, answers_of
from mlcli.learners.ensembles.weka import selection_folds
from mlcli.learners.pipeline import Pipeline


@dataclass(frozen=True, eq=False)
class Chosen(Single):
    """`losses` has each candidate's mean zero-one or squared loss."""

    losses: Floats

    @property
    def winner(self) -> int:
        return int(self.losses.argmin())

    def check(self, schema: Schema) -> None:
        require(self.losses.ndim == 1 and self.losses.size, "the choice has no candidates")
        super().check(schema)

    def heading(self, number: int, schema: Schema) -> str:
        loss = self.losses[self.winner]
        return (
            f"Candidate {self.winner + 1} of {len(self.losses)}, with the least loss ({loss:.4g})"
        )


@dataclass(frozen=True)
class Choose(Composite):
    name = "choose"
    bias = "The candidate that does best on held-out training rows will do best on new ones."
    parameters = "Which candidate won, and its model of all the rows."
    predictor = Chosen

    of: tuple[Pipeline, ...] = members(
        "tree+bayes+knn", "The candidates; by default linear stands in for bayes on a numeric class"
    )
    folds: int = option(
        5, "The folds that judge them; under 2, the training error does", low=0, high=1000
    )
    shuffle: bool = option(
        False, "Fit the winner to the rows in the order of the folds", advanced=True
    )
    compat: str = compat_option("shuffles each fold alike, and counts no rejected row as an error")

    def fits_per_member(self) -> int:
        return self.folds + 1

    def fit(self, data: Dataset, context: Context) -> Chosen:
        data, context = data.labelled(), Context(context.seed)
        self.prepare(data)
        divided = self._folds(data, context.seed)

        def losses(fold: Fold) -> list[float]:
            train, test = map(data.take, fold)
            return [self._loss(each.fit(train, context).predict(test), test) for each in self.of]

        by_fold = list(tracked(parallel_stream(losses, divided), len(divided), "folds"))
        # With an order, the earliest rows are never tested.
        tested = np.concatenate([test for _, test in divided])
        means = np.sum(by_fold, axis=0) / data.weights[np.sort(tested)].sum()
        if self.shuffle:
            data = data.take(tested)
        return Chosen((self.of[means.argmin()].fit(data, context),), means)

    def _folds(self, data: Dataset, seed: int) -> list[Fold]:
        if (count := min(self.folds, most_folds(data))) < 2:
            rows = shuffled(len(data), Random(seed))
            return [(rows, rows)]
        return list((selection_folds if self.compat == "weka" else folds)(data, count, seed))

    def _loss(self, output: Floats, test: Dataset) -> float:
        answers = answers_of(output)
        if test.task == "regression":
            return float((test.weights * (answers - test.target) ** 2).sum())
        excused = np.isnan(answers) & (self.compat == "weka")
        return float(test.weights[(answers != test.target) & ~excused].sum())
