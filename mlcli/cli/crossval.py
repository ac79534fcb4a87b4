"""`mlcli crossval`."""

from typing import TYPE_CHECKING

import click

from mlcli.cli.grids import scheduler_option, varied_columns, vary_option
from mlcli.cli.learning import Learning, folds_option, learning_options, loss_option, repeats_option
from mlcli.cli.options import example, group_option, jobs_option, seed_option
from mlcli.cli.output import Output, picture_options
from mlcli.cli.reading import reading_options
from mlcli.cli.verdict import Verdict, verdict_options

if TYPE_CHECKING:
    from mlcli.io.options import ReadOptions


@click.command("crossval", epilog=example("mlcli crossval @iris -l knn:k=3 --metric accuracy"))
@click.argument("source", metavar="DATA")
@learning_options
@folds_option("10")
@repeats_option(1)
@vary_option("Choose among these settings inside each fold")
@click.option(
    "--inner-folds",
    type=click.IntRange(2),
    default=5,
    show_default=True,
    metavar="K",
    help="The folds that make that choice.",
)
@group_option
@loss_option
@verdict_options
@picture_options
@seed_option
@jobs_option
@scheduler_option
@reading_options
def command(
    source: str,
    learning: Learning,
    folds: int | str,
    repeats: int,
    vary: tuple[str, ...],
    inner_folds: int,
    group: str | None,
    loss: str | None,
    verdict: Verdict,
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

    verdict.parts_named(["crossval"])
    recipe, data = learning.read(source, reading, group, varied_columns(vary))
    loss = default_loss(data.task, loss, recipe.decision.costs)
    output.protect([source, learning.costs, *recipe.files()])
    plan = Plan.of(data, folds, repeats, seed)
    note_spoilers(data, divided=True)
    choices = None
    with executor_at(scheduler) as executor:
        if vary:
            from mlcli.experiments.grid import grid
            from mlcli.experiments.tune import nested_cross_validate

            settings = grid(recipe, vary)
            evaluation, choices = nested_cross_validate(
                settings, data, plan, inner_folds, loss, executor
            )
        else:
            evaluation = cross_validate(recipe, data, plan, executor)
    verdict.deliver(
        {"crossval": evaluation},
        lambda: crossval_report(recipe, evaluation, plan, data.name, loss, choices),
        output,
    )
