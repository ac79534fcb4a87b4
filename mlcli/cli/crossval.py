"""`mlcli crossval`."""

from typing import TYPE_CHECKING

import click

from mlcli.cli.learning import Learning, folds_option, learning_options, loss_option, repeats_option
from mlcli.cli.options import example, group_option, jobs_option, seed_option
from mlcli.cli.output import Output, output_options
from mlcli.cli.reading import reading_options
from mlcli.cli.verdict import Verdict, verdict_options

if TYPE_CHECKING:
    from mlcli.io.options import ReadOptions


@click.command("crossval", epilog=example("mlcli crossval @iris -l knn:k=3 --metric accuracy"))
@click.argument("source", metavar="DATA")
@learning_options
@folds_option("10")
@repeats_option(1)
@group_option
@loss_option
@verdict_options
@output_options
@seed_option
@jobs_option
@reading_options
def command(
    source: str,
    learning: Learning,
    folds: int | str,
    repeats: int,
    group: str | None,
    loss: str | None,
    verdict: Verdict,
    output: Output,
    seed: int,
    reading: "ReadOptions",
) -> None:
    """Estimate a learner's error by stratified cross-validation, on the folds that WEKA uses."""
    from mlcli.evaluate.crossval import Plan, cross_validate, without_group
    from mlcli.report.results import crossval_report

    verdict.parts_needed(["crossval"], output)
    recipe, data = learning.read(source, reading)
    output.protect([source, learning.costs, *recipe.files()])
    data, groups = without_group(data, group)
    plan = Plan(folds, repeats, seed, groups)
    evaluation = cross_validate(recipe, data, plan)
    verdict.deliver(
        {"crossval": evaluation},
        lambda: crossval_report(recipe, evaluation, plan, data.name, loss),
        output,
    )
