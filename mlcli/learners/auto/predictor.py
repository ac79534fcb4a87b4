"""The blend that `auto` chose, with the figures that made the choice."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.digits import cell_text, number_text
from mlcli.core.errors import require
from mlcli.core.learner import Schema
from mlcli.learners.ensembles.ensemble import Ensemble, as_shares


@dataclass(frozen=True)
class Candidate:
    """`loss` is the out-of-fold squared loss, and `error` the share of wrong labels.

    A candidate that is not `complete` was dropped early, and has the figures of its first fold.
    """

    spec: str
    loss: float
    error: float | None
    weight: float
    complete: bool
    readable: bool


@dataclass(frozen=True, eq=False)
class Blend(Ensemble):
    """The weighted mean of the members. `held_out` says how the `candidates` were tried."""

    weights: Floats
    candidates: tuple[Candidate, ...]
    held_out: str

    def predict(self, data: Dataset) -> Floats:
        pairs = zip(self.members, self.weights, strict=True)
        total = np.asarray(sum(weight * each.predict(data) for each, weight in pairs))
        return total if total.ndim == 1 else as_shares(total)

    def check(self, schema: Schema) -> None:
        fits = self.weights.shape == (len(self.members),) and (self.weights > 0).all()
        require(fits and abs(self.weights.sum() - 1) < 1e-6, "the weights do not fit the members")
        super().check(schema)

    def summary(self, schema: Schema) -> str:
        names = ", ".join(dict.fromkeys(each.learner.name for each in self.members))
        return f"a blend of {names}, chosen from {len(self.candidates)} candidates"

    def describe(self, schema: Schema) -> Iterator[str]:
        if not self.candidates:
            yield "There are too few rows to hold any out, so nothing was compared."
            yield from super().describe(schema)
            return
        labels = schema[-1].is_nominal
        yield f"weight  squared loss{'   error' * labels}  candidate"
        for each in self.candidates:
            weight = f"{each.weight:.2f}" if each.weight else ""
            error = "" if each.error is None else f"{each.error:8.2%}"
            dropped = "" if each.complete else "  (first fold only: far behind there)"
            yield f"{weight:>6}  {each.loss:12.5g}{error}  {each.spec}{dropped}"
        yield f"These figures, from {self.held_out}, made the choice, so they flatter it."
        yield "`crossval -l auto`, or a test set, estimates its error."

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        """The number, or the likeliest label's probability, as a sum over the chosen candidates."""
        target, blended = schema[-1], self.predict(data)
        likeliest = blended.argmax(axis=1) if target.is_nominal else None
        text = partial(cell_text, target) if target.type == "date" else number_text

        def explained(output: Floats) -> Iterator[str]:
            cells = output if likeliest is None else output[np.arange(len(data)), likeliest]
            return map(text, cells.tolist())

        terms = []
        # The models of a candidate's folds stand together, and have equal weights.
        pairs = zip(self.members, self.weights.tolist(), strict=True)
        for _, candidate in groupby(pairs, lambda pair: pair[0].pipeline.spec()):
            models, weights = zip(*candidate, strict=True)
            mean = np.average([each.predict(data) for each in models], axis=0, weights=weights)
            name = models[0].learner.name
            terms.append([f"{sum(weights):.2f} * {said} ({name})" for said in explained(mean)])
        sums = [
            f"{total} = {' + '.join(row)}"
            for total, *row in zip(explained(blended), *terms, strict=True)
        ]
        if likeliest is None:
            return sums
        return [f"p({target.values[k]}): {each}" for k, each in zip(likeliest, sums, strict=True)]

    def alternatives(self) -> dict[str, str]:
        best = {
            "best single learner": self.candidates[:1],
            "best readable learner": [each for each in self.candidates if each.readable],
        }
        return {title: found[0].spec for title, found in best.items() if found}

    def details(self) -> dict[str, Any]:
        return {"candidates": [vars(each) for each in self.candidates]}
