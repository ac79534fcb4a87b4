"""`mlcli train`."""

from typing import TYPE_CHECKING

import click

from mlcli.cli.learning import (
    Learning,
    learning_options,
    loss_option,
    model_files,
    model_output_option,
    read_held_out,
    test_option,
    validation_option,
)
from mlcli.cli.options import example, group_option, jobs_option, seed_option
from mlcli.cli.output import Output, output_options
from mlcli.cli.reading import reading_options
from mlcli.cli.verdict import Verdict, verdict_options

if TYPE_CHECKING:
    from mlcli.io.options import ReadOptions


@click.command("train", epilog=example("mlcli train @diabetes --split 50/25/25 -o diabetes.model"))
@click.argument("source", metavar="DATA")
@learning_options
@model_output_option
@validation_option
@test_option
@click.option("--split", metavar="RATIOS", help="Hold rows of DATA out: 50/25/25, or 70/30.")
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
    model_file: str | None,
    validation: str | None,
    test: str | None,
    split: str | None,
    group: str | None,
    loss: str | None,
    verdict: Verdict,
    output: Output,
    seed: int,
    reading: "ReadOptions",
) -> None:
    """Fit a model; print it, its error on each part of the data, and its confusion matrix."""
    from mlcli.evaluate.crossval import without_group
    from mlcli.evaluate.evaluation import default_loss
    from mlcli.evaluate.holdout import hold_out, score_parts
    from mlcli.report.results import holdout_report

    recipe, data = learning.read(source, reading)
    loss = default_loss(data.task, loss, recipe.decision.costs)
    output.protect([source, validation, test, learning.costs, *recipe.files()], model_file)
    given = read_held_out(validation, test, reading, data)
    data, groups = without_group(data, group)
    parts = hold_out(data, split, *given, seed, groups)
    wanted = verdict.parts_needed(parts, output)
    model = recipe.fit(parts["train"], seed, parts.get("validation"))
    scores = score_parts(model, parts, wanted)
    verdict.deliver(
        scores.results,
        lambda: holdout_report(model, scores, data.name, loss, with_model=True),
        output,
        model_files(model, model_file),
    )
