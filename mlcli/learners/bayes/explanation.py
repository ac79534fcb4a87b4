"""Why naive Bayes prefers a row's class to the runner-up."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.digits import number_text
from mlcli.learners.bayes.densities import Densities
from mlcli.learners.bayes.weka import log_bin_likelihoods
from mlcli.learners.sums.reasons import joined, largest_parts, signed
from mlcli.learners.sums.sparse import FEWEST_COLUMNS, cells_of, sparse_columns

if TYPE_CHECKING:
    from mlcli.learners.bayes.predictor import NaiveBayes

_ALL_ZEROS = -1


class _Evidence(NamedTuple):
    """Some cells of a row, with their `labels x cells` log likelihoods."""

    attributes: Ints
    cells: Floats
    logs: Floats


class Explainer:
    """The log odds of two classes are those of their priors, plus a log ratio for each cell."""

    def __init__(self, model: "NaiveBayes", data: Dataset) -> None:
        self.model, self.data, gaussians = model, data, model.gaussians
        self.log_densities = (
            partial(Densities.of(gaussians).at, slice(None))
            if gaussians.precisions is None
            else partial(log_bin_likelihoods, gaussians)
        )
        self.numbers = sparse_columns(data, gaussians.attributes)
        self.places = np.arange(self.numbers.width, dtype=np.int32)
        self.at_zero = self.log_densities(self.places, np.zeros(self.numbers.width))
        self.labels = sparse_columns(data, model.slots.attributes).dense()
        self.slots = model.slots.in_rows(data, slice(0, len(data)))
        self.log_likelihoods = np.log(model.likelihoods())
        self.words = model.multinomial.words_of(data) if model.multinomial else None

    def lines(self, names: tuple[str, ...]) -> Iterator[str]:
        log_priors = np.log(self.model.priors)
        for row, best in enumerate(self.model.predict(self.data).argmax(axis=1).tolist()):
            evidence = _Evidence(*map(np.hstack, zip(*self._evidence(row), strict=True)))
            scores = log_priors + evidence.logs.sum(axis=1)
            others = [label for label in np.flatnonzero(self.model.priors) if label != best]
            rival = others[scores[others].argmax()]
            amounts = np.nan_to_num(evidence.logs[best] - evidence.logs[rival])
            prior = log_priors[best] - log_priors[rival]
            parts = largest_parts(amounts, partial(self._text, evidence, amounts), ranked=True)
            total = f"{number_text(prior + amounts.sum())} = "
            total += joined([f"{signed(prior)} (prior)", *parts])
            yield f"log odds of {names[best]} against {names[rival]}: {total}"

    def _text(self, evidence: _Evidence, amounts: Floats, place: int) -> str:
        if evidence.attributes[place] == _ALL_ZEROS:
            name = "all zeros"
        elif (attribute := self.data.attributes[evidence.attributes[place]]).is_word:
            name = attribute.name
        else:
            name = f"{attribute.name}={attribute.text(evidence.cells[place])}"
        return f"{signed(amounts[place])} ({name})" if amounts[place] else ""

    def _evidence(self, row: int) -> Iterator[_Evidence]:
        places, cells = cells_of(self.numbers, row)
        if self.numbers.width < FEWEST_COLUMNS:
            places, cells = self.places, np.bincount(places, cells, self.numbers.width) / 1
        else:
            is_zero = np.ones(self.numbers.width, np.bool_)
            is_zero[places] = False
            zeros = self.at_zero.sum(axis=1, keepdims=True, where=is_zero)
            yield _Evidence(np.array([_ALL_ZEROS], np.int32), np.zeros(1), zeros)
        attributes = self.model.gaussians.attributes[places]
        yield _Evidence(attributes, cells, self.log_densities(places, cells))
        logs = self.log_likelihoods[:, self.slots[:, row]]
        yield _Evidence(self.model.slots.attributes, self.labels[:, row], logs)
        if self.words is not None and (model := self.model.multinomial):
            words, counts = cells_of(self.words, row)
            yield _Evidence(
                model.attributes[words], counts, counts * model.log_likelihoods[:, words]
            )
