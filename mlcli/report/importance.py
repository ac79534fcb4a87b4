"""The report of `importance`."""

from dataclasses import asdict

from mlcli.evaluate.evaluation import LOWER_IS_BETTER
from mlcli.evaluate.importance import Importance
from mlcli.model.model import Model
from mlcli.report.document import Block, Cell, Pictures, Report, Table, plural
from mlcli.report.losses import loss_cell, loss_text
from mlcli.report.results import task_line

MOST_LISTED = 40


def importance_report(found: Importance, model: Model, data_name: str) -> Report:
    figure = found.figure + ("" if found.positive is None else f" of {found.positive!r}")
    change = f"{'Rise' if found.figure in LOWER_IS_BETTER else 'Fall'} in {figure}"
    rows: list[list[Cell]] = [
        [each.name, loss_cell(found.figure, each.score), loss_cell(found.figure, each.std)]
        for each in found.attributes
    ]
    remarks = _remarks(found)
    blocks: list[Block] = [
        task_line(model.target, model.spec(), data_name),
        Table(["attribute", "score", "std"], rows[:MOST_LISTED], f"{change} when each is shuffled"),
        *remarks,
    ]
    if rows[MOST_LISTED:]:
        blocks.append(f"--format csv or json has all {len(rows):,} attributes.")

    def pictures() -> Pictures:
        from mlcli.report.pictures.importance import draw_importance
        from mlcli.report.pictures.text import subject

        yield draw_importance(found, subject(model.spec(), data_name), change, remarks)

    return Report(blocks, lambda: asdict(found), Table(["name", "score", "std"], rows), pictures)


def _remarks(found: Importance) -> list[str]:
    rows = plural(found.rows, "row")
    if found.rows < found.labelled:
        rows = f"a random {found.rows} of the {found.labelled} rows (see --rows)"
    remarks = [
        f"Mean and standard deviation of {found.repeats} shuffles of {rows}. "
        f"Unshuffled, {found.figure} is {loss_text(found.figure, found.unshuffled)}."
    ]
    if found.used_in_fitting:
        remarks.append(
            "This is the model's training data, so an attribute that it merely memorised scores "
            "too. Give held-out rows to see what helps on new ones."
        )
    elif found.trained_rows:
        remarks.append(f"Among the model's training data: {plural(found.trained_rows, 'row')}.")
    return remarks
