"""How well a class's probability ranks its rows above the others: ROC and precision-recall."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Ranking:
    """The weight of positives and negatives accepted as the threshold falls, from none to all."""

    positives: Floats
    negatives: Floats

    @staticmethod
    def of(scores: Floats, is_positive: Bools, weights: Floats) -> "Ranking":
        positive = weights * is_positive
        negative = weights - positive
        # Most scores are zero when there are many classes, and those need no sorting.
        above = np.flatnonzero(scores > 0)
        ranked = above[np.argsort(-scores[above])]
        last_of_tie = np.flatnonzero(np.diff(scores[ranked], append=-1))

        def accepted(amounts: Floats) -> Floats:
            return np.concatenate([[0], np.cumsum(amounts[ranked])[last_of_tie], [amounts.sum()]])

        return Ranking(accepted(positive), accepted(negative))

    def roc_area(self) -> float:
        """The share of positive-negative pairs in the right order, with ties as halves."""
        pairs = self.positives[-1] * self.negatives[-1]
        return float(np.trapezoid(self.positives, self.negatives) / pairs) if pairs else np.nan

    def precision_recall_area(self) -> float:
        if not self.positives[-1]:
            return np.nan
        gained = np.diff(self.positives)
        steps = np.flatnonzero(gained > 0)
        precision = self.positives[steps + 1] / (self.positives + self.negatives)[steps + 1]
        return float((precision * gained[steps]).sum() / self.positives[-1])
