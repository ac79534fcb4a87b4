"""The report of `tune`."""

from dataclasses import replace
from typing import Any

from mlcli.core.options import value_text
from mlcli.evaluate.holdout import Scores
from mlcli.experiments.grid import Setting
from mlcli.experiments.trials import Summary
from mlcli.experiments.tune import Candidate, Tuning
from mlcli.report.document import Block, Cell, Figure, Pictures, Report, Table, plural
from mlcli.report.losses import LOSS_TITLES, loss_cell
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


def tune_report(tuning: Tuning, spec: str) -> Report:
    selection, best, data = tuning.selection, tuning.best, tuning.selection.parts["train"]
    tested = {} if tuning.test is None else {"test": Summary.of(tuning.test, selection.loss)}

    def results(candidate: Candidate) -> dict[str, Summary]:
        return candidate.results | tested if candidate is best else candidate.results

    parts = list(results(best))
    rows: list[list[Cell]] = [
        [
            *option_cells(each.setting),
            each.size,
            *(loss_cell(selection.loss, r[p].loss) if p in r else "" for p in parts),
            "chosen" if each is best else "",
        ]
        for each in tuning.candidates
        for r in [results(each)]
    ]
    headers = [*best.setting.options, "model size", *(f"{part} loss" for part in parts), "choice"]
    sizes = ", ".join(f"{len(rows)} {name}" for name, rows in selection.parts.items())
    title = f"{LOSS_TITLES[selection.loss].capitalize()} of each setting (rows: {sizes})"
    judge = f"{selection.plan.describe()} cross-validation" if selection.plan else "validation loss"
    blocks: list[Block] = [
        task_line(data.class_attribute, spec, data.name),
        Table(headers, rows, title),
        f"Chosen by {judge}, the simplest on a tie: {best.setting.recipe.spec()}",
    ]
    if tuning.test is None:
        blocks.append(
            "The choice's loss is the best of several, so it is optimistic. "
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

    return Report(blocks, json, pictures=pictures)
