"""The gradebook."""

from collections.abc import Sequence
from typing import Any

from mlcli.core.dataset import Dataset
from mlcli.core.errors import listing
from mlcli.experiments.grade import Grade
from mlcli.report.compare import SHARES
from mlcli.report.document import Cell, Report, Table, percent, plural

_SHOWN = {
    "classification": ("rows", "correct", "accuracy", "kappa"),
    "regression": ("rows", "squared_loss", "absolute_loss", "rmse", "correlation"),
}


def _flags(grade: Grade) -> str:
    flags = [f"identical to {listing(grade.identical_to, 2)}"] * bool(grade.identical_to)
    if rejected := grade.figures.get("rejected"):
        flags.append(f"{plural(rejected, 'row')} unanswered")
    return "; ".join(flags + ["trained on the test rows"] * grade.trained_on_test)


def grade_report(grades: Sequence[Grade], test: Dataset, also_show: Sequence[str]) -> Report:
    names = list(dict.fromkeys([*_SHOWN[test.task], *also_show]))
    judged = grades[0].passed is not None

    def row(grade: Grade) -> list[Cell]:
        figures = (grade.figures.get(name) for name in names)
        return [
            grade.file,
            grade.learner,
            *(percent(v) if name in SHARES else v for name, v in zip(names, figures, strict=True)),
            *["pass" if grade.passed else "fail"] * judged,
            grade.status,
            _flags(grade),
        ]

    def described(grade: Grade) -> dict[str, Any]:
        return {
            "file": grade.file,
            "status": grade.status,
            "learner": grade.learner or None,
            **dict.fromkeys(names),
            **grade.figures,
            "passed": grade.passed,
            "unmet": grade.unmet,
            "identical_to": grade.identical_to,
            "trained_on_test": grade.trained_on_test,
        }

    headers = ["file", "learner", *names, *["result"] * judged, "status", "flags"]
    title = f"Submissions scored on {test.class_attribute.name!r} of {test.name}"
    totals = f"{plural(len(grades), 'submission')}, {sum(g.status == 'ok' for g in grades)} scored"
    if judged:
        totals += f", {sum(bool(each.passed) for each in grades)} passed"
    return Report(
        [Table(headers, list(map(row, grades)), title), f"{totals}."],
        lambda: {
            "labels": test.class_attribute.values,
            "submissions": list(map(described, grades)),
        },
    )
