"""The report of `curve`."""

from typing import Any

from mlcli.core.dataset import Dataset
from mlcli.experiments.curve import Curves, Point
from mlcli.report.document import Cell, Pictures, Report, Table
from mlcli.report.losses import LOSS_TITLES, loss_cell
from mlcli.report.results import task_line
from mlcli.report.tune import led_by_figures, option_cells, summaries_json


def curve_report(curves: Curves, data: Dataset, spec: str) -> Report:
    def row(point: Point) -> list[Cell]:
        cells = [*option_cells(point.setting), point.rows]
        for result in point.results.values():
            spread = None if result.spread is None else loss_cell(curves.loss, result.spread)
            cells += [loss_cell(curves.loss, result.loss), spread]
        return [*cells, point.bias, point.variance] if curves.resamples else cells

    def described(point: Point) -> dict[str, Any]:
        split = {"bias": point.bias, "variance": point.variance} if curves.resamples else {}
        results = summaries_json(point.results)
        return {"rows": point.rows, "options": point.setting.options, "results": results, **split}

    def pictures() -> Pictures:
        from mlcli.report.pictures.losses import draw_curves

        yield draw_curves(curves, spec, data.name)

    headers = [*curves.points[0].setting.options, "rows", "train loss", "train std"]
    headers += ["held-out loss", "held-out std"]
    method = f"{curves.plan.describe()} cross-validation"
    if curves.resamples:
        headers += ["bias^2 + noise", "variance"]
        method += f", {curves.resamples} bootstrap samples per fold"
    title = f"{LOSS_TITLES[curves.loss].capitalize()} by training-set size ({method})"
    table = sheet = Table(headers, [row(point) for point in curves.points], title)
    if data.task == "regression":
        held_out = [point.results["crossval"] for point in curves.points]
        table = led_by_figures(sheet, headers.index("train loss"), "held-out", held_out)
    return Report(
        [task_line(data.class_attribute, spec, data.name), table],
        lambda: {
            "learner": curves.points[0].setting.recipe.learner.name,
            "class": data.class_attribute.name,
            "labels": data.class_attribute.values,
            "loss": curves.loss,
            "sizes": [described(point) for point in curves.points],
        },
        sheet,
        pictures,
    )
