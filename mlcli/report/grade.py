"""The gradebook."""

from collections.abc import Sequence
from statistics import median
from typing import Any

from mlcli.core.dataset import Dataset
from mlcli.evaluate.classification import OF_POSITIVE
from mlcli.evaluate.evaluation import SHARES
from mlcli.experiments.grade import Grade
from mlcli.experiments.marking import Marker
from mlcli.report.document import Block, Cell, Report, Table, cell_text, percent, plural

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


def _opening(summary: dict[str, Any], test: Dataset, positive: str | None) -> list[Block]:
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
        f"has an {name} of {shown('baseline')}."
        + f" The positive class is {positive!r}."
        * (positive is not None),
    ]


def grade_report(grades: Sequence[Grade], marker: Marker, also_show: Sequence[str]) -> Report:
    test, labels = marker.test, marker.test.class_attribute.values
    positive = None if marker.positive is None else labels[marker.positive]
    names = list(dict.fromkeys([*_SHOWN[test.task], *also_show]))
    judged = grades[0].passed is not None

    def row(grade: Grade) -> list[Cell]:
        return [
            grade.file,
            grade.learner,
            *(_cell(name, grade.figures.get(name)) for name in names),
            *["pass" if grade.passed else "fail"] * judged,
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

    headers = ["file", "learner", *names, *["result"] * judged]

    def sheet() -> Table:
        about = [positive] * any(name in OF_POSITIVE for name in names)
        rows = [[*row(each), each.status, _flags(each), *about] for each in grades]
        return Table([*headers, "status", "flags", *["positive"] * len(about)], rows)

    main = _MAIN_FIGURE[test.task]
    summary = _summary(grades, main, marker.baseline().figure(main))
    # Causes and flags are sentences, which would make every row of the figures as long.
    causes = [[each.file, each.status] for each in grades if each.status != "ok"]
    flags = [[each.file, text] for each in grades if (text := _flags(each))]
    return Report(
        [
            *_opening(summary, test, positive),
            Table(headers, list(map(row, grades))),
            *[Table(["file", "cause"], causes, "Refused")] * bool(causes),
            *[Table(["file", "flags"], flags, "Flagged")] * bool(flags),
        ],
        lambda: {
            "summary": summary,
            "labels": labels,
            "positive": positive,
            "submissions": list(map(described, grades)),
        },
        sheet,
    )
