"""The gradebook."""

from collections.abc import Sequence
from statistics import median
from typing import Any

from mlcli.core.dataset import Dataset
from mlcli.experiments.grade import Grade
from mlcli.report.compare import SHARES
from mlcli.report.document import Cell, Report, Table, cell_text, percent, plural

_SHOWN = {
    "classification": ("rows", "correct", "accuracy", "kappa"),
    "regression": ("rows", "squared_loss", "absolute_loss", "rmse", "correlation"),
}
_MAIN_FIGURE = {"classification": "accuracy", "regression": "rmse"}
_BASELINE = {"classification": "commonest label", "regression": "mean"}


def _flags(grade: Grade) -> str:
    flags = []
    if grade.copies:
        more = f" and {grade.copies - 1} more" * (grade.copies > 1)
        flags.append(f"identical to {grade.identical_to[0]}{more}")
    if rejected := grade.figures.get("rejected"):
        flags.append(f"{plural(rejected, 'row')} unanswered")
    if grade.foreign:
        flags.append(f"{plural(grade.foreign, 'answer')} outside the class's labels")
    if grade.trained_rows:
        flags.append(f"trained on {plural(grade.trained_rows, 'test row')}")
    return "; ".join(flags)


def _cell(name: str, figure: float | None) -> Cell:
    return percent(figure) if name in SHARES else figure


def _summary(grades: Sequence[Grade], name: str, baseline: float) -> dict[str, Any]:
    figures = [each.figures[name] for each in grades if each.status == "ok"]
    spread = (min(figures), median(figures), max(figures)) if figures else (None,) * 3
    return {
        "handed_in": len(grades),
        "scored": len(figures),
        "refused": len(grades) - len(figures),
        "passed": None if grades[0].passed is None else sum(bool(g.passed) for g in grades),
        "figure": name,
        **dict(zip(("lowest", "median", "highest"), spread, strict=True)),
        "baseline": baseline,
    }


def _opening(summary: dict[str, Any], test: Dataset) -> list[str]:
    name = summary["figure"]

    def shown(key: str) -> str:
        return cell_text(_cell(name, summary[key]))

    outcomes = (key for key in ("scored", "refused", "passed") if summary[key] is not None)
    counts = ", ".join(f"{summary[key]} {key}" for key in outcomes)
    spread = f"The {name} runs from {shown('lowest')} to {shown('highest')}"
    spread = f"{spread}, with a median of {shown('median')}. " * bool(summary["scored"])
    return [
        f"{plural(summary['handed_in'], 'submission')} for {test.class_attribute.name!r} "
        f"of {test.name}: {counts}",
        f"{spread}The baseline, the test rows' {_BASELINE[test.task]}, "
        f"has an {name} of {shown('baseline')}.",
    ]


def grade_report(
    grades: Sequence[Grade], test: Dataset, baseline: dict[str, Any], also_show: Sequence[str]
) -> Report:
    names = list(dict.fromkeys([*_SHOWN[test.task], *also_show]))
    judged = grades[0].passed is not None

    def row(grade: Grade) -> list[Cell]:
        return [
            grade.file,
            grade.learner,
            *(_cell(name, grade.figures.get(name)) for name in names),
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
            "copies": grade.copies,
            "foreign_answers": grade.foreign,
            "trained_on_test": grade.trained_rows > 0,
            "trained_rows": grade.trained_rows,
        }

    headers = ["file", "learner", *names, *["result"] * judged, "status", "flags"]
    main = _MAIN_FIGURE[test.task]
    summary = _summary(grades, main, baseline[main])
    return Report(
        [*_opening(summary, test), Table(headers, list(map(row, grades)))],
        lambda: {
            "summary": summary,
            "labels": test.class_attribute.values,
            "submissions": list(map(described, grades)),
        },
    )
