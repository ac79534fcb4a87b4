"""The penalised negative log-likelihood of logistic regression, with its derivatives."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.threads import blocks
from mlcli.learners.linear.classifier import classes
from mlcli.learners.linear.design import Block, Design
from mlcli.learners.sums.blocks import BLOCK_CELLS

_MOST_HESSIAN_ROWS = 3_000
_LARGEST_RIDGE = 1e100


@dataclass(frozen=True)
class Likelihood:
    """Parameters are `scored classes x (columns + intercept)`. An unscored last class scores 0."""

    design: Design
    labels: Ints
    """Those that occur."""
    classes: Ints
    """Each row's position in `labels`."""
    scored: int
    penalties: Floats
    """What the square of each column's coefficient costs; zero for the intercept."""

    @staticmethod
    def of(design: Design, ridge: float) -> "Likelihood":
        """Each class has a score, but two classes need only one: their log-odds."""
        labels, positions = classes(design)
        scored = len(labels) if len(labels) > 2 else len(labels) - 1
        penalties = np.append(np.full(design.width, min(ridge, _LARGEST_RIDGE)), 0)
        return Likelihood(design, labels, positions, scored, penalties)

    @property
    def class_count(self) -> int:
        return len(self.labels)

    @property
    def size(self) -> int:
        return self.scored * len(self.penalties)

    def start(self) -> Floats:
        """The best model that ignores the attributes."""
        logs = np.log(np.bincount(self.classes, self.design.weights))
        parameters = np.zeros((self.scored, len(self.penalties)))
        base = logs.mean() if self.scored == self.class_count else logs[-1]
        parameters[:, -1] = logs[: self.scored] - base
        return parameters

    def evaluate(self, parameters: Floats) -> tuple[float, Floats]:
        """The loss and its gradient."""
        respond = self._respond_binary if self.scored == 1 else self._respond
        loss, gradient = self.design.gradient(parameters, respond)
        pull = self.penalties * parameters
        return loss + float((pull * parameters).sum()), gradient + 2 * pull

    def diagonal(self) -> Floats:
        """Roughly the Hessian's diagonal."""
        totals = np.bincount(self.classes, self.design.weights)
        curvatures = np.sqrt(totals[: self.scored, None] * totals.mean()) / 4
        spread = np.append(np.where(self.design.deviations > 0, self.design.deviations, 1), 1)
        diagonal: Floats = curvatures * spread**2 + 2 * self.penalties
        return diagonal

    def hessian_cost(self) -> float:
        """How many gradients take as long as building and inverting the Hessian."""
        if self.size > _MOST_HESSIAN_ROWS:
            return np.inf
        design, rows, stored = self.design, len(self.classes), self.design.stored_per_row
        per_score = 6 + stored / 8 + 1.5 * len(design.indicators.slots.attributes)
        gradient = 1e5 + rows * (self.scored * per_score + stored / 2)
        return (rows * self.size * (3 + self.size / 60) + self.size**3 / 12) / gradient

    def hessian(self, parameters: Floats) -> Floats:
        """The second derivatives: the sum over the rows of (diag(p) - p p') ⊗ x x'."""
        design, size, width = self.design, self.size, len(self.penalties)

        def add(block: Block, sums: Floats) -> None:
            columns = design.centred(block)
            columns[-1] = 1
            shares = parameters @ columns
            self._softmax(shares)
            roots = np.sqrt(design.weights[block.rows])
            if self.scored == 1:
                columns *= roots * np.sqrt(shares * (1 - shares))
                sums += columns @ columns.T
                return
            columns *= roots
            products = (shares[:, None] * columns).reshape(size, -1)
            sums -= products @ products.T
            each = np.arange(self.scored)
            own = (products @ columns.T).reshape(self.scored, width, width)
            sums.reshape(self.scored, width, self.scored, width)[each, :, each] += own

        row_count = max(BLOCK_CELLS // size, 1024) | 8
        hessian = design.total(add, (size, size), blocks(len(self.classes), row_count))
        # Adding one number to every score changes nothing, so the damping is needed.
        floor = 1e-10 * np.abs(hessian.diagonal()) + 1e-15 * design.weights.sum()
        hessian[np.diag_indices(size)] += floor + np.tile(2 * self.penalties, self.scored)
        return hessian

    def _softmax(self, scores: Floats, factors: Floats | float = 1.0) -> Floats:
        """Turn scores into probabilities times `factors`; return the logs of the divisors."""
        has_zero = self.scored < self.class_count
        top: Floats = scores.max(axis=0, initial=0 if has_zero else -np.inf)
        scores -= top
        totals = np.exp(scores, out=scores).sum(axis=0)
        if has_zero:
            totals += np.exp(-top)
        scores *= factors / totals
        top += np.log(totals)
        return top

    def _respond(self, scores: Floats, rows: slice) -> tuple[float, Floats]:
        """A block's cross-entropy, and its derivative by each score: p - y, times the weight."""
        classes, weights = self.classes[rows], self.design.weights[rows]
        scored = np.flatnonzero(classes < self.scored)
        places = classes[scored].astype(np.intp) * len(classes) + scored
        own = scores.take(places)
        losses = self._softmax(scores, weights)
        losses[scored] -= own
        scores.reshape(-1)[places] -= weights[scored]
        return float((losses * weights).sum()), scores

    def _respond_binary(self, scores: Floats, rows: slice) -> tuple[float, Floats]:
        """The same for one score, where the loss is log(1 + exp(-margin))."""
        signs, weights = 2.0 * self.classes[rows] - 1, self.design.weights[rows]
        scores *= signs
        losses = np.log1p(np.exp(-np.abs(scores)))
        losses += np.maximum(scores, 0)
        return float((losses * weights).sum()), np.exp(scores - losses) * signs * weights
