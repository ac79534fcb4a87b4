"""Scoring many submissions against one test set. No submission can stop the others."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mlcli.core.align import match_names, relabel
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, MlcliError, collected_notes
from mlcli.core.predictions import Predictions
from mlcli.core.progress import tracked
from mlcli.core.threads import parallel_stream
from mlcli.evaluate.evaluation import Evaluation
from mlcli.evaluate.requirements import Requirement, failures
from mlcli.evaluate.scoring import require_labelled, score
from mlcli.experiments.submissions import Answers, Caps, Examiner, content_of
from mlcli.experiments.trials import Summary
from mlcli.model.decision import Costs


@dataclass
class Grade:
    """`status` is `ok`, or why there are no figures. `passed` is None when nothing is required."""

    file: str
    status: str = "ok"
    learner: str = ""
    figures: dict[str, Any] = field(default_factory=dict)
    passed: bool | None = None
    unmet: list[str] = field(default_factory=list)
    trained_on_test: bool = False
    digest: bytes = b""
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
            result.learner, result.trained_on_test = answers.learner, answers.trained_on_test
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


def _evaluate(answers: Answers, test: Dataset, costs: Costs | None) -> Evaluation:
    """Score against the teacher's own class column, matching labels by name."""
    target, predicted, probabilities = test.class_attribute, answers.predicted, None
    if target.is_number:
        if lacking := int(np.count_nonzero(~np.isfinite(predicted))):
            raise DataError(f"{lacking} of the {len(test)} rows have no prediction")
    else:
        own_labels = len(target.values)
        target, predicted = relabel(answers.attribute, predicted, target)
        if (predicted >= own_labels).all() and answers.probabilities is None:
            raise DataError(
                f"no prediction is a label of the class; the first is {target.text(predicted[0])!r}"
            )
        if costs:
            # A label that the teacher has no price for costs what no answer does.
            target = test.class_attribute
            predicted = np.where(predicted < own_labels, predicted, np.nan)
        if answers.probabilities is not None:
            probabilities = np.zeros((len(test), own_labels))
            places = match_names(answers.attribute.values, target.values[:own_labels])
            for column, place in enumerate(places):
                if place is not None:
                    probabilities[:, place] = answers.probabilities[:, column]
    # There are no training rows here, and a gradebook shows no baseline.
    baseline = np.broadcast_to(np.nan, len(test))
    return score(
        Predictions(target, test.target, predicted, test.weights, baseline, probabilities), costs
    )


def _flag_identical(grades: Iterable[Grade]) -> None:
    alike = defaultdict(list)
    for each in grades:
        if each.digest:
            alike[each.digest].append(each)
    for group in alike.values():
        for each in group:
            each.identical_to = [other.file for other in group if other is not each]
