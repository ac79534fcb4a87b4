"""How well a class's probability ranks its rows above the others: ROC and precision-recall."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Bools, Floats
from mlcli.evaluate.ranking_kernel import accept_in_turn


@dataclass(frozen=True, eq=False)
class Ranking:
    """The weight of positives and negatives accepted as the threshold falls, from none to all."""

    positives: Floats
    negatives: Floats

    @staticmethod
    def of(scores: Floats, is_positive: Bools, weights: Floats) -> "Ranking":
        # The bits of floats from 0 up sort as they do, and leave room for the class. Sorting these
        # alone is several times quicker than sorting rows by score.
        keys = np.fmax(scores, 0).view(np.uint64)
        keys <<= 1
        keys |= is_positive
        if (weights == 1).all():
            keys.sort()
            weights = weights[:0]
        else:
            order = np.argsort(keys, kind="stable")
            keys, weights = keys[order], weights[order]
        positives, negatives = np.empty((2, len(keys) + 1))
        points = accept_in_turn(keys, np.ascontiguousarray(weights, float), positives, negatives)
        return Ranking(positives[:points], negatives[:points])

    def roc_area(self) -> float:
        """The share of positive-negative pairs in the right order, with ties as halves."""
        pairs = self.positives[-1] * self.negatives[-1]
        if not pairs:
            return np.nan
        steps = np.diff(self.negatives)
        sides = (
            np.einsum("i,i", steps, side) for side in (self.positives[1:], self.positives[:-1])
        )
        return float(sum(sides) / 2 / pairs)

    def precision_recall_area(self) -> float:
        if not self.positives[-1]:
            return np.nan
        gained = np.diff(self.positives)
        steps = np.flatnonzero(gained > 0)
        precision = self.positives[steps + 1] / (self.positives + self.negatives)[steps + 1]
        return float((precision * gained[steps]).sum() / self.positives[-1])

    def weighted_areas(self) -> Floats:
        """Both areas as a sum and its weight: of pairs of rows for ROC, and of positives for PR."""
        positives, pairs = self.positives[-1], self.positives[-1] * self.negatives[-1]
        return np.array(
            [
                [self.roc_area() * pairs, pairs],
                [self.precision_recall_area() * positives, positives],
            ]
        )
