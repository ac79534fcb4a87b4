"""`mlcli tune`."""

from typing import TYPE_CHECKING

import click

from mlcli.cli.grids import scheduler_option, varied_columns, vary_option
from mlcli.cli.learning import (
    Dividing,
    Learning,
    by_option,
    experiment_options,
    figure_named,
    folds_option,
    learning_options,
    model_files,
    model_output_option,
    read_held_out,
    repeats_option,
    test_option,
    validation_option,
)
from mlcli.cli.options import example
from mlcli.cli.output import Output
from mlcli.cli.verdict import Verdict, verdict_options

if TYPE_CHECKING:
    from mlcli.io.options import ReadOptions


@click.command("tune", epilog=example("mlcli tune @credit-g -l knn --vary k=1..15 -o best.model"))
@click.argument("source", metavar="DATA")
@learning_options
@vary_option("The settings to try", required=True)
@by_option("Choose by this figure, such as f1.  [default: the loss]")
@click.option(
    "--split",
    metavar="RATIOS",
    help="Divide DATA so.  [default: 50/25/25, less the parts that files or --folds replace]",
)
@validation_option
@test_option
@folds_option(None, "Choose by cross-validation instead of a validation set.")
@repeats_option(1)
@click.option("--show-test", is_flag=True, help="Test every setting, for teaching.")
@model_output_option
@verdict_options
@scheduler_option
@experiment_options
def command(
    source: str,
    learning: Learning,
    vary: tuple[str, ...],
    by: str | None,
    split: str | None,
    validation: str | None,
    test: str | None,
    folds: int | str | None,
    repeats: int,
    show_test: bool,
    model_file: str | None,
    dividing: Dividing,
    loss: str | None,
    verdict: Verdict,
    output: Output,
    seed: int,
    scheduler: str | None,
    reading: "ReadOptions",
) -> None:
    """Choose among settings by their held-out loss, or --by another figure; the simplest on a tie.

    The choice is refitted on all but the test rows; that model is tested, and saved by -o.
    """
    from mlcli.evaluate.spoilers import note_spoilers
    from mlcli.experiments.executor import executor_at
    from mlcli.experiments.grid import grid
    from mlcli.experiments.tune import Selection, Tuning, divide_for_tuning
    from mlcli.report.tune import tune_report

    if repeats > 1 and folds is None:
        raise click.UsageError("--repeats repeats a cross-validation, so it needs --folds")
    by = figure_named(by, loss)
    recipe, data = learning.read(source, reading, dividing, varied_columns(vary))
    settings = grid(recipe, vary)
    files = [file for setting in settings for file in setting.recipe.files()]
    output.protect([source, validation, test, learning.costs, *files], model_file)
    given = read_held_out(validation, test, reading, data)
    parts, plan = divide_for_tuning(data, split, *given, folds, repeats, seed)
    if show_test and "test" not in parts:
        raise click.UsageError("--show-test needs test rows: --test FILE or --split")
    note_spoilers(data, divided=validation is None or split is not None)
    selection = Selection(settings, parts, plan, loss, seed, by)
    named = verdict.parts_named([*parts, selection.judge])
    with executor_at(scheduler) as executor:
        tuning = Tuning(selection, executor, show_test=show_test)
        results = selection.in_full(tuning.best.setting, executor) if named - {"test"} else {}
    if tuning.test is not None:
        results["test"] = tuning.test
    verdict.deliver(
        results,
        lambda: tune_report(tuning, recipe.spec()),
        output,
        model_files(tuning.model, model_file) if model_file else None,
    )
