"""`mlcli crossval`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from mlcli.cli.answers import answer_options, check_probabilities
from mlcli.cli.grids import scheduler_option, varied_columns, vary_option
from mlcli.cli.learning import (
    Dividing,
    Learning,
    by_option,
    experiment_options,
    figure_named,
    folds_option,
    learning_options,
    repeats_option,
)
from mlcli.cli.options import example
from mlcli.cli.output import Output, draw_option
from mlcli.cli.verdict import Verdict, verdict_options

if TYPE_CHECKING:
    from mlcli.core.dataset import Dataset
    from mlcli.evaluate.evaluation import Evaluation
    from mlcli.io.options import ReadOptions
    from mlcli.io.read import OpenFile


def _check_predictions(path: str | None, has_columns: bool, repeats: int) -> None:
    if path is None:
        if has_columns:
            raise click.UsageError("--keep and --probabilities need --predictions FILE")
    elif path == "-":
        raise click.UsageError("the report goes to standard output, so --predictions needs a file")
    elif repeats > 1:
        raise click.UsageError("--predictions writes one answer per row, so leave out --repeats")


def _answers(
    path: str,
    file: "OpenFile",
    reading: "ReadOptions",
    data: "Dataset",
    keep: tuple[str, ...],
    probabilities: bool,
) -> Callable[["Evaluation"], bytes]:
    """What `--predictions` writes. A mistake in `--keep` is found now, before the folds run."""
    from mlcli.io.typed import input_rows, kept_columns
    from mlcli.report.predictions import Places, prediction_file

    typed, rows = input_rows(file, reading, data)
    kept, count = kept_columns(typed, keep) if keep else None, len(typed)
    return lambda evaluation: prediction_file(
        evaluation.all_predictions,
        path,
        kept=kept,
        places=Places(rows[evaluation.tested_rows], count),
        probabilities=probabilities,
    )


@click.command("crossval", epilog=example("mlcli crossval @iris -l knn:k=3 --metric accuracy"))
@click.argument("source", metavar="DATA")
@learning_options
@folds_option("10")
@repeats_option(1)
@vary_option("Choose among these settings inside each fold")
@by_option("Make that choice by this figure, such as f1.  [default: the loss]")
@click.option(
    "--inner-folds",
    type=click.IntRange(2),
    default=5,
    show_default=True,
    metavar="K",
    help="The folds that make that choice.",
)
@click.option(
    "--predictions",
    metavar="FILE",
    help="Write each row's out-of-fold answer, as predict does.",
)
@answer_options
@verdict_options
@draw_option
@scheduler_option
@experiment_options
def command(
    source: str,
    learning: Learning,
    folds: int | str,
    repeats: int,
    vary: tuple[str, ...],
    by: str | None,
    inner_folds: int,
    predictions: str | None,
    keep: tuple[str, ...],
    probabilities: bool,
    dividing: Dividing,
    loss: str | None,
    verdict: Verdict,
    draw: str | None,
    output: Output,
    seed: int,
    scheduler: str | None,
    reading: "ReadOptions",
) -> None:
    """Estimate a learner's error by stratified cross-validation, on the folds that WEKA uses."""
    from mlcli.evaluate.crossval import Plan, cross_validate
    from mlcli.evaluate.evaluation import default_loss
    from mlcli.evaluate.spoilers import note_spoilers
    from mlcli.experiments.executor import executor_at
    from mlcli.report.results import crossval_report

    output.check_drawing(draw=draw)
    verdict.parts_named(["crossval"])
    _check_predictions(predictions, bool(keep) or probabilities, repeats)
    if (by := figure_named(by, loss)) and not vary:
        raise click.UsageError("--by chooses among settings, so it needs --vary; see also --metric")
    recipe, data, file = learning.open(source, reading, dividing, varied_columns(vary))
    check_probabilities(probabilities, data.class_attribute)
    loss = default_loss(data.task, loss, recipe.decision.costs)
    output.protect([source, learning.costs, *recipe.files()], predictions)
    answers = (
        _answers(predictions, file, reading, data, keep, probabilities) if predictions else None
    )
    # The file's text may be as large as the data.
    del file
    plan = Plan.of(data, folds, repeats, seed)
    note_spoilers(data, divided=True)
    choices = None
    with executor_at(scheduler) as executor:
        if vary:
            from mlcli.experiments.grid import grid
            from mlcli.experiments.tune import nested_cross_validate

            settings = grid(recipe, vary)
            evaluation, choices = nested_cross_validate(
                settings, data, plan, inner_folds, loss, executor, by
            )
        else:
            evaluation = cross_validate(recipe, data, plan, executor)
    verdict.deliver(
        {"crossval": evaluation},
        lambda: crossval_report(recipe, evaluation, plan, data.name, loss, choices, draw),
        output,
        {predictions: lambda: [answers(evaluation)]} if predictions and answers else None,
    )
