"""The report of `train`, `test` and `crossval`: the model, its errors, and where they fall."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from mlcli.core.attribute import Attribute
from mlcli.core.errors import DataError, UsageError
from mlcli.core.filter import Filter
from mlcli.core.learner import Learner
from mlcli.evaluate.classification import Classification
from mlcli.evaluate.crossval import Plan
from mlcli.evaluate.evaluation import Evaluation
from mlcli.evaluate.holdout import Scores
from mlcli.model.decision import Decision
from mlcli.model.model import Model
from mlcli.model.recipe import Recipe
from mlcli.report.classes import class_blocks
from mlcli.report.document import (
    Block,
    Cell,
    Pictures,
    Report,
    Table,
    Verbatim,
    count,
    percent,
    plural,
)
from mlcli.report.losses import LEADING_FIGURES, LOSS_TITLES, loss_cell, loss_text

MOST_MODEL_LINES = 60
SUMMARY_LINES = 20


def task_line(target: Attribute, spec: str, data_name: str) -> str:
    if target.is_number:
        return f"Regression on {target.name!r} with {spec}, on {data_name}"
    labels = plural(len(target.values), "label")
    return f"Classification of {target.name!r} ({labels}) with {spec}, on {data_name}"


def model_block(model: Model) -> Verbatim:
    lines = list(islice(model.describe(), MOST_MODEL_LINES + 1))
    if len(lines) > MOST_MODEL_LINES:
        lines[SUMMARY_LINES:] = ["... save the model with -o; `mlcli show MODEL` prints all of it"]
    return Verbatim(lines, f"Model: {model.summary()}")


def threshold_blocks(decision: Decision) -> list[Block]:
    if decision.threshold is None:
        return []
    return [f"The answer is {decision.positive!r} from a probability of {decision.threshold}."]


def train_command(spec: str) -> str:
    return f"mlcli train DATA -l {spec}"


def alternative_blocks(model: Model, command: Callable[[str], str] = train_command) -> list[Block]:
    """The simpler learners that a model suggests, each as a `command` to copy."""
    found = model.predictor.alternatives().items()
    return [Verbatim([command(spec)], f"The {title}") for title, spec in found]


def holdout_report(
    model: Model,
    scores: Scores,
    data_name: str,
    loss: str | None,
    *,
    with_model: bool,
    draw: str | None = None,
) -> Report:
    blocks: list[Block] = [task_line(model.target, model.spec(), data_name)]
    if with_model:
        blocks.append(model_block(model))
    decision = model.preparation.decision
    blocks += [*threshold_blocks(decision), *score_blocks(scores, loss)]

    def json() -> dict[str, Any]:
        described = setting_json(model.learner, model.preparation.filters)
        return (
            described
            | results_json(scores)
            | {"threshold": decision.threshold, "model": model_json(model)}
        )

    return Report(
        blocks,
        json,
        lambda: results_sheet(scores),
        lambda: score_pictures(scores, model.spec(), data_name, draw),
    )


def crossval_report(
    recipe: Recipe,
    evaluation: Evaluation,
    plan: Plan,
    data_name: str,
    loss: str | None,
    choices: Counter[str] | None = None,
    draw: str | None = None,
) -> Report:
    """`choices` counts the settings that the folds of a nested cross-validation chose."""
    scores = Scores({"crossval": evaluation})
    title = task_line(evaluation.predictions.target, recipe.spec(), data_name)
    method = f"Error in {plan.describe()} cross-validation, seed {plan.seed}"
    blocks = [title, *threshold_blocks(recipe.decision)]
    if plan.ordered:
        blocks.append("Each fold is tested after its training rows, so the earliest rows are not.")
    blocks += score_blocks(scores, loss, method)
    if choices:
        blocks.append(Table(["setting", "folds"], choices.most_common(), "Chosen inside the folds"))

    def json() -> dict[str, Any]:
        described = setting_json(recipe.learner, recipe.filters) | results_json(scores)
        described |= {"folds": plan.folds, "repeats": plan.repeats, "seed": plan.seed}
        described["threshold"] = recipe.decision.threshold
        described["results"]["crossval"]["fold_losses"] = evaluation.fold_losses(loss)
        return described | ({"choices": dict(choices.most_common())} if choices else {})

    return Report(
        blocks,
        json,
        lambda: results_sheet(scores),
        lambda: score_pictures(scores, recipe.spec(), data_name, draw),
    )


def _rows_of(part: str) -> str:
    return {"train": "training rows", "crossval": "all folds"}.get(part, f"{part} rows")


def score_pictures(scores: Scores, spec: str, data_name: str, kind: str | None = None) -> Pictures:
    """Of the last part. `kind` names a picture to put first, which is the one that --plot takes."""
    from mlcli.report.pictures.confusion import draw_confusion
    from mlcli.report.pictures.probabilities import curve_labels, draw_probabilities
    from mlcli.report.pictures.regression import draw_errors
    from mlcli.report.pictures.text import subject

    name, last = list(scores.results.items())[-1]
    seen = ", used in fitting" * (name in scores.fitted_on and name != "train")
    shown = f"{subject(spec, data_name)} ({_rows_of(name)}{seen})"
    if kind is not None and kind != "errors":
        if not isinstance(last, Classification):
            raise UsageError(f"--draw {kind} needs a nominal class")
        if not curve_labels(last):
            raise DataError(f"there is no {kind} curve: {last.why_undefined('roc_area')}")
        yield draw_probabilities(last, [kind], f"Probabilities of {shown}")
    if not isinstance(last, Classification):
        yield draw_errors(last, f"Errors of {shown}")
        return
    yield draw_confusion(last, f"Errors of {shown}")
    if curve_labels(last) and (rest := [each for each in ("pr", "calibration") if each != kind]):
        yield draw_probabilities(last, rest, f"Probabilities of {shown}")


def score_blocks(scores: Scores, loss: str | None, title: str = "Error") -> list[Block]:
    name, last = list(scores.results.items())[-1]
    blocks: list[Block] = [_error_table(scores, loss, title), *_remarks(scores, loss)]
    if isinstance(last, Classification):
        blocks += class_blocks(last, _rows_of(name))
    return blocks


def _error_table(scores: Scores, loss: str | None, title: str) -> Table:
    rejects = any(isinstance(e, Classification) and e.rejected for e in scores.results.values())
    rows = [_error_row(scores, name, loss, rejects) for name in scores.results]
    return Table(list(rows[0]), [list(row.values()) for row in rows], title)


def _error_row(scores: Scores, name: str, loss: str | None, rejects: bool) -> dict[str, Cell]:
    result, seen = scores.results[name], name in scores.fitted_on
    loss = result.choose_loss(loss)
    row: dict[str, Cell] = {
        "": f"{name} (used in fitting)" if seen and name != "train" else name,
        "rows": count(result.rows),
    }
    bounds, baseline = () if seen else result.interval(loss), result.baseline_loss(loss)
    if not isinstance(result, Classification):
        title, power = ("RMSE", 0.5) if loss == "squared" else ("MAE", 1)
        row |= {shown: result.figure(figure) for shown, figure in LEADING_FIGURES.items()}
        row[f"95% interval of {title}"] = _interval_text(loss, [end**power for end in bounds])
        row[f"{title} of mean baseline"] = baseline**power
        row["squared loss"] = result.loss("squared")
        return row | {"correlation": result.figure("correlation")}
    row |= {"correct": count(result.correct), "accuracy": percent(result.accuracy)}
    if rejects:
        answered = result.correct + result.incorrect
        row["coverage"] = percent(result.coverage)
        row["error if answered"] = percent(result.incorrect / answered if answered else None)
    row[LOSS_TITLES[loss]] = loss_cell(loss, result.loss(loss))
    row["95% interval"] = _interval_text(loss, bounds)
    row["loss of majority baseline"] = loss_cell(loss, baseline)
    return row | {"kappa": result.kappa}


def _interval_text(loss: str, bounds: Sequence[float]) -> str:
    texts = [loss_text(loss, bound) for bound in bounds]
    return " to ".join(texts) if texts and "-" not in texts else "-"


def _remarks(scores: Scores, loss: str | None) -> list[str]:
    remarks = []
    for name, result in scores.results.items():
        if len(losses := result.fold_losses(loss)) > 1:
            kind, lead = result.choose_loss(loss), "Over the folds"
            if result.task == "regression":
                lead = f"{'RMSE' if kind == 'squared' else 'MAE'} over the folds"
                losses = losses**0.5 if kind == "squared" else losses
            low, high, mean, deviation = (
                loss_text(kind, value)
                for value in (losses.min(), losses.max(), losses.mean(), losses.std(ddof=1))
            )
            remarks.append(f"{lead}: mean {mean}, standard deviation {deviation}, {low} to {high}.")
        if (trained := scores.trained_rows.get(name)) and name not in scores.fitted_on:
            remarks.append(f"Trained on, so the {name} error is too low: {plural(trained, 'row')}.")
        if result.unlabelled:
            remarks.append(f"Left out of {name}: {plural(result.unlabelled, 'row')} with no class.")
    if scores.fitted_on >= scores.results.keys():
        remarks.append(
            "The model has seen these rows, so this is no estimate of its error on new ones. "
            "For that, use --split, --test or crossval."
        )
    return remarks


def model_json(model: Model) -> dict[str, Any]:
    learnt = model.predictor
    return {"summary": model.summary(), "size": learnt.size, **learnt.details()}


def setting_json(learner: Learner, filters: Sequence[Filter]) -> dict[str, Any]:
    return {
        "learner": learner.name,
        "options": learner.options(),
        "filters": [{"filter": each.name, "options": each.options()} for each in filters],
    }


def results_json(scores: Scores) -> dict[str, Any]:
    """All parts share one list of labels, which ends with those that training never saw."""
    targets = [result.predictions.target for result in scores.results.values()]
    labels = list(dict.fromkeys(label for target in targets for label in target.values))
    last = list(scores.results.values())[-1]
    return {
        "task": "regression" if targets[0].is_number else "classification",
        "class": targets[0].name,
        "labels": labels,
        "positive": last.positive if isinstance(last, Classification) else None,
        "results": {
            name: result_json(result, labels)
            | {"used_in_fitting": name in scores.fitted_on}
            | ({"trained_rows": scores.trained_rows[name]} if name in scores.trained_rows else {})
            for name, result in scores.results.items()
        },
    }


def result_json(result: Evaluation, labels: Sequence[str] | None = None) -> dict[str, Any]:
    figures = result.figures()
    if isinstance(result, Classification):
        figures["confusion"] = result.confusion_for(labels or result.labels)
        figures["classes"] = [
            {"label": label, "rows": count(rows).value, "rejected": count(rejected).value}
            | dict(zip(("precision", "recall", "f1", "roc_area"), rates, strict=True))
            for label, rows, rejected, *rates in zip(
                *(result.labels, result.class_rows, result.rejected_by_class),
                *(result.class_precision, result.class_recall, result.class_f1),
                result.class_roc_area,
                strict=True,
            )
        ]
    return figures | {"baseline_loss": result.baseline_loss(), "unlabelled": result.unlabelled}


def results_sheet(scores: Scores) -> Table:
    """A spreadsheet row per part, under the names that JSON and `--metric` use."""
    first = next(iter(scores.results.values()))
    names = first.available_figures()
    positive = {"positive": first.positive} if isinstance(first, Classification) else {}
    rows: list[list[Cell]] = [
        [part, *map(result.figure, names), *positive.values()]
        for part, result in scores.results.items()
    ]
    return Table(["part", *names, *positive], rows)
