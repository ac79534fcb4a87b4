"""Scoring many submissions against one test set. No submission can stop the others."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, MlcliError, collected_notes, listing
from mlcli.core.predictions import Predictions
from mlcli.core.progress import tracked
from mlcli.core.threads import parallel_stream
from mlcli.evaluate.evaluation import Evaluation
from mlcli.evaluate.requirements import Requirement, failures
from mlcli.evaluate.scoring import require_labelled, score
from mlcli.experiments.spelling import Lookup, is_fraction
from mlcli.experiments.submissions import Answers, Caps, Examiner, content_of
from mlcli.experiments.trials import Summary
from mlcli.model.decision import Costs

_MOST_COPIES_NAMED = 10
_TOO_MANY_FOREIGN = 0.2


@dataclass
class Grade:
    """`status` is `ok`, or why there are no figures. `passed` is None when nothing is required.

    `foreign` answers are no label of the class. `identical_to` names the first of its `copies`.
    """

    file: str
    status: str = "ok"
    learner: str = ""
    figures: dict[str, Any] = field(default_factory=dict)
    passed: bool | None = None
    unmet: list[str] = field(default_factory=list)
    trained_rows: int = 0
    foreign: int = 0
    digest: bytes = b""
    copies: int = 0
    identical_to: list[str] = field(default_factory=list)


def grade(
    test: Dataset,
    paths: Sequence[Path],
    examiner: Examiner,
    caps: Caps,
    requirements: Sequence[Requirement],
    costs: Costs | None,
) -> list[Grade]:
    # A mistake of the teacher's own, such as an unknown metric, must stop the batch.
    perfect = _evaluate(Answers("", test.class_attribute, np.nan_to_num(test.target)), test, costs)
    failures(requirements, {"test": require_labelled(perfect, test.source)})
    perfect.figures()

    def grade_one(path: Path) -> Grade:
        result = Grade(str(path), passed=False if requirements else None)
        try:
            content = content_of(path, caps)
            result.digest = hashlib.sha256(content).digest() if content else b""
            with collected_notes():
                answers = examiner.answers(path, content)
            result.learner, result.trained_rows = answers.learner, answers.trained_rows
            if not test.class_attribute.is_number:
                answers, result.foreign = _in_test_labels(answers, test)
            evaluation = _evaluate(answers, test, costs)
            result.unmet = failures(requirements, {"test": evaluation})
            result.figures = Summary.of(evaluation, None).figures
            result.passed = not result.unmet if requirements else None
        except Exception as error:
            result.status = _reason(error)
        return result

    grades = list(tracked(parallel_stream(grade_one, paths), len(paths), "submissions"))
    _flag_identical(grades)
    return grades


def _reason(error: Exception) -> str:
    if isinstance(error, DataError):
        return error.cause if error.line is None else f"line {error.line}: {error.cause}"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return (
        str(error) if isinstance(error, MlcliError) else f"cannot be run ({type(error).__name__})"
    )


def baseline(test: Dataset, costs: Costs | None) -> dict[str, Any]:
    """The figures of always answering the test rows' commonest label, or their mean."""
    known = test.labelled()
    if test.class_attribute.is_number:
        answer = float(np.average(known.target, weights=known.weights))
    else:
        answer = float(known.class_weights().argmax())
    answers = Answers("", test.class_attribute, np.full(len(test), answer))
    return Summary.of(_evaluate(answers, test, costs), None).figures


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


def _evaluate(answers: Answers, test: Dataset, costs: Costs | None) -> Evaluation:
    """Score answers, whose labels begin with the class's own, against the test file's class."""
    target, predicted = test.class_attribute, answers.predicted
    if target.is_number:
        if lacking := int(np.count_nonzero(~np.isfinite(predicted) & ~np.isnan(test.target))):
            raise DataError(f"{lacking} of the {len(test)} rows have no prediction")
    elif costs:
        # A label that the teacher has no price for costs what no answer does.
        predicted = np.where(predicted < len(target.values), predicted, np.nan)
    else:
        target = answers.attribute
    # There are no training rows here to take a baseline from.
    unknown = np.broadcast_to(np.nan, len(test))
    said = Predictions(target, test.target, predicted, test.weights, unknown, answers.probabilities)
    return score(said, costs)


def _flag_identical(grades: Iterable[Grade]) -> None:
    alike = defaultdict(list)
    for each in grades:
        if each.digest:
            alike[each.digest].append(each)
    for group in alike.values():
        for each in group:
            first = [other.file for other in group[: _MOST_COPIES_NAMED + 1] if other is not each]
            each.copies, each.identical_to = len(group) - 1, first[:_MOST_COPIES_NAMED]
