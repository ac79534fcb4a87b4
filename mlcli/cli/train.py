"""`mlcli train`."""

from typing import TYPE_CHECKING

import click

from mlcli.cli.grids import scheduler_option
from mlcli.cli.learning import (
    Dividing,
    Learning,
    experiment_options,
    learning_options,
    model_files,
    model_output_option,
    read_held_out,
    test_option,
    validation_option,
)
from mlcli.cli.options import example
from mlcli.cli.output import Output, draw_option
from mlcli.cli.verdict import Verdict, verdict_options

if TYPE_CHECKING:
    from mlcli.core.dataset import Dataset
    from mlcli.io.options import ReadOptions


def _axes(text: str, data: "Dataset", *, filtered: bool) -> list[str]:
    """Checked before the fit, unless filters may yet make the columns that are named."""
    from mlcli.report.pictures.axes import axis_columns

    names = [text] if text in data.names else [name.strip() for name in text.split(",")]
    if len(names) > 2:
        raise click.UsageError(f"--axes takes one or two attributes, not {len(names)}")
    if not filtered:
        axis_columns(data, names)
    return names


def _with_learner(spec: str) -> str:
    """This command with another learner, and overwriting none of this run's files."""
    from mlcli.cli.retyping import retyped

    return retyped(
        ("learner", "model_file", "plot", "page", "axes", "draw", "scheduler"), "-l", spec
    )


@click.command("train", epilog=example("mlcli train @vote --split 50/25/25 -o vote.model"))
@click.argument("source", metavar="DATA")
@learning_options
@model_output_option
@validation_option
@test_option
@click.option("--split", metavar="RATIOS", help="Hold rows of DATA out: 50/25/25, or 70/30.")
@verdict_options
@draw_option
@click.option(
    "--axes",
    metavar="A[,B]",
    help="Draw the model along these attributes: a slice, if it has others.",
)
@scheduler_option
@experiment_options
def command(
    source: str,
    learning: Learning,
    model_file: str | None,
    validation: str | None,
    test: str | None,
    split: str | None,
    dividing: Dividing,
    loss: str | None,
    verdict: Verdict,
    draw: str | None,
    output: Output,
    axes: str | None,
    scheduler: str | None,
    seed: int,
    reading: "ReadOptions",
) -> None:
    """Fit a model; print it, its error on each part of the data, and its confusion matrix."""
    from mlcli.evaluate.evaluation import default_loss
    from mlcli.evaluate.holdout import hold_out, score_parts
    from mlcli.evaluate.spoilers import note_spoilers
    from mlcli.experiments.executor import executor_at
    from mlcli.report.training import training_report

    output.check_drawing(axes=axes, draw=draw)
    if axes is not None and draw and output.plot:
        raise click.UsageError("--plot draws one picture, so give --axes or --draw")
    recipe, data = learning.read(source, reading, dividing, [axes or ""])
    loss = default_loss(data.task, loss, recipe.decision.costs)
    output.protect([source, validation, test, learning.costs, *recipe.files()], model_file)
    given = read_held_out(validation, test, reading, data)
    drawn = [] if axes is None else _axes(axes, data, filtered=bool(recipe.filters))
    parts = hold_out(data, split, *given, seed)
    wanted = verdict.parts_needed(parts, output)
    note_spoilers(data, divided=split is not None)
    with executor_at(scheduler) as executor:
        model = recipe.fit(parts["train"], seed, parts.get("validation"), executor)
    scores = score_parts(model, parts, wanted)
    verdict.deliver(
        scores.results,
        lambda: training_report(model, scores, parts, loss, drawn, _with_learner, draw),
        output,
        model_files(model, model_file),
    )
