"""Where WEKA's Logistic departs from the textbook, for `compat=weka`."""

from dataclasses import replace

import numpy as np

from mlcli.core.arrays import Floats, Longs
from mlcli.core.dataset import Dataset
from mlcli.learners.linear.codings import Coding
from mlcli.learners.linear.design import design
from mlcli.learners.linear.likelihood import Likelihood

_IDENTIFIER_SHARE = 0.99


class DeclaredCoding(Coding):
    """A column for each value, seen or not, but none for an attribute that names its rows."""

    knows_unseen = True

    def choose(self, weights: Floats, own_slots: slice) -> Longs:
        is_identifier = np.count_nonzero(weights) > _IDENTIFIER_SHARE * len(self.data)
        declared = np.arange(0 if is_identifier else len(weights))
        return declared[1:] if len(declared) == 2 else declared


def weka_likelihood(data: Dataset, ridge: float) -> Likelihood:
    """The last declared class scores 0, and binary columns are penalised as if standardised."""
    textbook = Likelihood.of(design(data, DeclaredCoding, raw_words=False), ridge)
    last_has_rows = textbook.labels[-1] == len(data.class_attribute.values) - 1
    deviations = textbook.design.deviations
    return replace(
        textbook,
        scored=textbook.class_count - 1 if last_has_rows else textbook.scored,
        penalties=textbook.penalties * np.append(np.where(deviations > 0, deviations, 1), 1) ** 2,
    )
