"""Scoring many submissions against one test set. No submission can stop the others."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mlcli.core.errors import DataError, MlcliError, collected_notes
from mlcli.core.progress import tracked
from mlcli.core.threads import parallel_stream
from mlcli.evaluate.requirements import Requirement, failures
from mlcli.evaluate.scoring import require_labelled
from mlcli.experiments.marking import Marker
from mlcli.experiments.submissions import Caps, Examiner, content_of
from mlcli.experiments.trials import Summary

_MOST_COPIES_NAMED = 10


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
    paths: Sequence[Path],
    examiner: Examiner,
    marker: Marker,
    caps: Caps,
    requirements: Sequence[Requirement],
) -> list[Grade]:
    # A mistake of the teacher's own, such as an unknown metric, must stop the batch.
    perfect = marker.perfect()
    failures(requirements, {"test": require_labelled(perfect, marker.test.source)})
    perfect.figures()

    def grade_one(path: Path) -> Grade:
        result = Grade(str(path), passed=False if requirements else None)
        try:
            content = content_of(path, caps)
            result.digest = hashlib.sha256(content).digest() if content else b""
            with collected_notes():
                answers = examiner.answers(path, content)
            result.learner, result.trained_rows = answers.learner, answers.trained_rows
            evaluation, result.foreign = marker.mark(answers)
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


def _flag_identical(grades: Iterable[Grade]) -> None:
    alike = defaultdict(list)
    for each in grades:
        if each.digest:
            alike[each.digest].append(each)
    for group in alike.values():
        for each in group:
            first = [other.file for other in group[: _MOST_COPIES_NAMED + 1] if other is not each]
            each.copies, each.identical_to = len(group) - 1, first[:_MOST_COPIES_NAMED]
