"""The report of `tune`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mlcli.core.options import value_text
from mlcli.evaluate.classification import OF_POSITIVE
from mlcli.evaluate.holdout import Scores
from mlcli.experiments.grid import Setting
from mlcli.experiments.trials import Summary
from mlcli.experiments.tune import Candidate, Tuning
from mlcli.report.document import Block, Cell, Figure, Pictures, Report, Table, plural
from mlcli.report.losses import LEADING_FIGURES, LOSS_TITLES, loss_cell
from mlcli.report.results import score_blocks, score_pictures, task_line


def option_cells(setting: Setting) -> list[Cell]:
    return [
        Figure(value, value_text(value)) if type(value) in (int, float) else value_text(value)  # type: ignore[arg-type]
        for value in setting.options.values()
    ]


def summaries_json(results: dict[str, Summary]) -> dict[str, Any]:
    return {
        name: each.figures | ({} if each.spread is None else {"std": each.spread})
        for name, each in results.items()
    }


def led_by_figures(table: Table, at: int, part: str, results: Sequence[Summary]) -> Table:
    """With the RMSE, MAE and R² of each row's result put in before column `at`."""
    titles = [f"{part} {title}" for title in LEADING_FIGURES]
    rows = [
        [*row[:at], *(result.figures[name] for name in LEADING_FIGURES.values()), *row[at:]]
        for row, result in zip(table.rows, results, strict=True)
    ]
    return Table([*table.headers[:at], *titles, *table.headers[at:]], rows, table.title)


def tune_report(tuning: Tuning, spec: str) -> Report:
    selection, best, data = tuning.selection, tuning.best, tuning.selection.parts["train"]
    tested = {} if tuning.test is None else {"test": selection.summary(tuning.test)}
    measure = selection.by or selection.loss

    def results(candidate: Candidate) -> dict[str, Summary]:
        return candidate.results | tested if candidate is best else candidate.results

    parts = list(results(best))
    rows: list[list[Cell]] = [
        [
            *option_cells(each.setting),
            each.size,
            *(loss_cell(measure, r[p].loss) if p in r else "" for p in parts),
            "chosen" if each is best else "",
        ]
        for each in tuning.candidates
        for r in [results(each)]
    ]
    noun = selection.by or "loss"
    headers = [*best.setting.options, "model size", *(f"{part} {noun}" for part in parts), "choice"]
    sizes = ", ".join(f"{len(rows)} {name}" for name, rows in selection.parts.items())
    decision = best.setting.recipe.decision
    title = selection.by or LOSS_TITLES[selection.loss].capitalize()
    if selection.by in OF_POSITIVE and decision.positive is not None:
        title += f", for {decision.positive!r},"
    table = sheet = Table(headers, rows, f"{title} of each setting (rows: {sizes})")
    if data.task == "regression":
        judged = [each.results[selection.judge] for each in tuning.candidates]
        table = led_by_figures(sheet, len(best.setting.options), selection.judge, judged)
    judge = (
        f"{selection.plan.describe()} cross-validation" if selection.plan else f"validation {noun}"
    )
    choice = best.setting.recipe.spec()
    if decision.threshold is not None:
        choice += f" --threshold {decision.threshold}"
    blocks: list[Block] = [
        task_line(data.class_attribute, spec, data.name),
        table,
        *([] if decision.threshold is None else [f"The threshold is about {decision.positive!r}."]),
        f"Chosen by {judge}, the simplest on a tie: {choice}",
    ]
    if tuning.test is None:
        blocks.append(
            f"The choice's {noun} is the best of several, so it is optimistic. "
            "For a fair estimate, use --test or crossval --vary."
        )
    else:
        refit = f"Error of the choice, refitted on {plural(len(selection.refit_data), 'row')}"
        blocks += score_blocks(
            replace(selection.overlap, results={"test": tuning.test}), selection.loss, refit
        )

    def described(each: Candidate) -> dict[str, Any]:
        return {
            "options": each.setting.recipe.learner.options() | each.setting.options,
            "size": each.size,
            "chosen": each is best,
            "results": summaries_json(results(each)),
        }

    def json() -> dict[str, Any]:
        return {
            "learner": best.setting.recipe.learner.name,
            "class": data.class_attribute.name,
            "labels": data.class_attribute.values,
            "positive": best.setting.recipe.decision.positive,
            "trained_rows": selection.overlap.trained_rows,
            "loss": selection.loss,
            "by": selection.by,
            "varied": list(best.setting.options),
            "settings": [described(each) for each in tuning.candidates],
            "best": described(best),
        }

    def pictures() -> Pictures:
        from mlcli.report.pictures.losses import draw_tuning

        yield draw_tuning(tuning, spec)
        if tuning.test is not None:
            chosen = best.setting.recipe.spec()
            yield from score_pictures(Scores({"test": tuning.test}), chosen, data.name)

    return Report(blocks, json, sheet, pictures)
