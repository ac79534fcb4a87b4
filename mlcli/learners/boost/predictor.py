"""A sum of trees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import LossCurve, Predictor, Schema
from mlcli.core.threads import blocks, parallel_map
from mlcli.learners.boost.binned import Binned
from mlcli.learners.boost.binning import Bins
from mlcli.learners.boost.outputs import Outputs
from mlcli.learners.boost.routing_kernel import Router
from mlcli.learners.boost.trees import Trees
from mlcli.learners.sums.reasons import gain_shares

_ROWS_PER_TASK = 4096


@dataclass(frozen=True, eq=False)
class FittedBoost(Predictor):
    """The trees take the outputs in turn, a round at a time.

    The two losses are squared errors after each round: of the trial run that chose the number of
    rounds, if there was one. Otherwise `held_out_loss` is empty.
    """

    bins: Bins
    trees: Trees
    outputs: Outputs
    training_loss: Floats
    held_out_loss: Floats

    @property
    def rounds(self) -> int:
        return len(self.trees) // len(self.outputs)

    def predict(self, data: Dataset) -> Floats:
        return self.staged(data, [self.rounds])[0]

    def staged(self, data: Dataset, stages: Sequence[int]) -> list[Floats]:
        """The predictions after each of these numbers of rounds, in one pass."""
        outputs = self.outputs
        shape = (len(data), outputs.classes) if outputs.classes else (len(data),)
        answers = {rounds: np.empty(shape) for rounds in sorted(stages)}

        def answer(rows: slice) -> None:
            part = data.take(np.arange(rows.start, rows.stop, dtype=np.int32))
            router = Router(Binned(self.bins, [part]), self.trees)
            scores, done = np.repeat(outputs.start[:, None], len(part), axis=1), 0
            for rounds, out in answers.items():
                router.add_trees(scores, done * len(outputs), rounds * len(outputs))
                out[rows], done = outputs.answers(scores), rounds

        parallel_map(answer, blocks(len(data), _ROWS_PER_TASK))
        return [answers[rounds] for rounds in stages]

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        from mlcli.learners.boost.effects import reasons

        return list(reasons(self, data, schema))

    def check(self, schema: Schema) -> None:
        self.bins.check(schema)
        self.trees.check(self.bins)
        self.outputs.check(schema)
        require(len(self.trees) % len(self.outputs) == 0, "a round of trees is incomplete")
        for losses in (self.training_loss, self.held_out_loss):
            require(losses.ndim == 1 and np.isfinite(losses).all(), "the losses are malformed")

    def summary(self, schema: Schema) -> str:
        trees = f"{len(self.trees)} tree{'s' * (len(self.trees) != 1)}"
        rounds = f" in {self.rounds} round{'s' * (self.rounds != 1)}" * (len(self.outputs) > 1)
        return f"{trees}{rounds}, {self.size} leaves"

    def describe(self, schema: Schema) -> Iterator[str]:
        if not len(self.trees):
            yield "Nothing varies that a tree could learn from, so all rows get the same answer."
        if len(self.held_out_loss):
            best, tried = self.held_out_loss.argmin() + 1, len(self.held_out_loss)
            yield f"On held-out rows, the {self._loss} was least after round {best} of {tried}."
        gains = np.bincount(self.trees.column, self.trees.gain, len(self.bins))
        names = [schema[index].name for index in self.bins.attributes.tolist()]
        yield from gain_shares("Share of the gain of all splits:", names, gains.astype(float))

    @property
    def size(self) -> int:
        return len(self.trees.value)

    def work_per_row(self) -> int:
        return self.size + self.outputs.classes

    def details(self) -> dict[str, float | None]:
        return {"rounds": self.rounds}

    def losses_by_step(self) -> LossCurve | None:
        if not self.rounds or not len(self.training_loss):
            return None
        kept = int(self.held_out_loss.argmin()) + 1 if len(self.held_out_loss) else self.rounds
        return LossCurve("round", self._loss, self.training_loss, self.held_out_loss, kept)

    @property
    def _loss(self) -> str:
        return "Brier score" if self.outputs.classes else "squared loss"
