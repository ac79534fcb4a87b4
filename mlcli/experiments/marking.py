"""Scoring one submission's answers against the teacher's own class column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, listing
from mlcli.core.predictions import Predictions
from mlcli.evaluate.evaluation import Evaluation
from mlcli.evaluate.scoring import score
from mlcli.experiments.spelling import Lookup, is_fraction
from mlcli.experiments.submissions import Answers
from mlcli.model.decision import Costs

_TOO_MANY_FOREIGN = 0.2


@dataclass(frozen=True, eq=False)
class Marker:
    """All submissions are scored with the same `costs` and `positive` class."""

    test: Dataset
    costs: Costs | None
    positive: int | None

    def mark(self, answers: Answers) -> tuple[Evaluation, int]:
        """The figures, and the number of answers that are no label of the class."""
        if not self.test.class_attribute.is_number:
            answers, foreign = _in_test_labels(answers, self.test)
            return self._score(answers), foreign
        lacking = ~np.isfinite(answers.predicted) & ~np.isnan(self.test.target)
        if lacking.any():
            raise DataError(f"{lacking.sum()} of the {len(self.test)} rows have no prediction")
        return self._score(answers), 0

    def perfect(self) -> Evaluation:
        return self._score(Answers("", self.test.class_attribute, np.nan_to_num(self.test.target)))

    def baseline(self) -> Evaluation:
        """Always answering the test rows' commonest label, or their mean."""
        known, target = self.test.labelled(), self.test.class_attribute
        if target.is_number:
            answer = float(np.average(known.target, weights=known.weights))
        else:
            answer = float(known.class_weights().argmax())
        return self._score(Answers("", target, np.full(len(self.test), answer)))

    def _score(self, answers: Answers) -> Evaluation:
        """The labels of `answers` begin with the class's own."""
        test, target, predicted = self.test, self.test.class_attribute, answers.predicted
        if self.costs:
            # A label that the teacher has no price for costs what no answer does.
            predicted = np.where(predicted < len(target.values), predicted, np.nan)
        elif not target.is_number:
            target = answers.attribute
        # There are no training rows here to take a baseline from.
        unknown = np.broadcast_to(np.nan, len(test))
        said = Predictions(target, test.target, predicted, test.weights, unknown)
        said = replace(said, probabilities=answers.probabilities, positive=self.positive)
        return score(said, self.costs)


def _in_test_labels(answers: Answers, test: Dataset) -> tuple[Answers, int]:
    """The answers in the class's own spelling, and how many are none of its labels.

    Those labels are added after the class's own. A rare one may just be absent from the test rows.
    """
    own, given = test.class_attribute, answers.attribute.values
    places = list(map(Lookup(own.values).find, given))
    answered = answers.predicted[~np.isnan(answers.predicted)].astype(np.intp)
    uses = np.bincount(answered, minlength=len(given))
    foreign = [i for i, place in enumerate(places) if place is None and uses[i]]
    names, count = tuple(given[i] for i in foreign), int(uses[foreign].sum())
    if not set(np.flatnonzero(test.class_weights()).tolist()) <= set(places):
        _refuse_other_labels(names, count, len(answered), own)
    if answers.probabilities is None and not any(map(is_fraction, own.values)):
        for name in filter(is_fraction, names):
            raise DataError(f"{name!r} is no label of the class; give labels, not probabilities")
    codes = np.array([*places, None], np.float64)
    codes[foreign] = len(own.values) + np.arange(len(foreign))
    probabilities = None
    if answers.probabilities is not None:
        probabilities = np.zeros((len(test), len(own.values)))
        for place, column in zip(places, answers.probabilities.T, strict=False):
            if place is not None:
                probabilities[:, place] += column
    return replace(
        answers,
        attribute=replace(own, values=own.values + names),
        predicted=codes[np.nan_to_num(answers.predicted, nan=-1).astype(np.intp)],
        probabilities=probabilities,
    ), count


def _refuse_other_labels(names: Sequence[str], count: int, answered: int, own: Attribute) -> None:
    """Many foreign answers, while one of the class's labels is never given, are another coding."""
    if count and count >= _TOO_MANY_FOREIGN * answered:
        some = "no prediction is a" if count == answered else f"{count} predictions are no"
        raise DataError(
            f"{some} label of the class: they have {listing((repr(n[:40]) for n in names), 3)}, "
            f"and it has {listing(map(repr, own.values), 3)}"
        )
