"""`mlcli importance`."""

from typing import TYPE_CHECKING

import click

from mlcli.cli.learning import Deciding, by_option, deciding_options, figure_named, loss_option
from mlcli.cli.options import example, jobs_option, seed_option
from mlcli.cli.output import Output, picture_options
from mlcli.cli.reading import test_reading_options

if TYPE_CHECKING:
    from mlcli.io.options import ReadOptions


@click.command("importance", epilog=example("mlcli importance iris.model new.csv --plot bars.png"))
@click.argument("model_file", metavar="MODEL")
@click.argument("source", metavar="DATA")
@by_option("The figure that gets worse, such as roc_area or rmse.  [default: the loss]")
@loss_option
@click.option(
    "--repeats",
    type=click.IntRange(2, 1000),
    default=5,
    show_default=True,
    metavar="N",
    help="How often each attribute is shuffled.",
)
@click.option(
    "--rows",
    type=click.IntRange(2),
    metavar="N",
    help="Use at most so many random rows.  [default: 20,000, or fewer for a slow or wide model]",
)
@deciding_options
@picture_options
@seed_option
@jobs_option
@test_reading_options
def command(
    model_file: str,
    source: str,
    by: str | None,
    loss: str | None,
    repeats: int,
    rows: int | None,
    deciding: Deciding,
    output: Output,
    seed: int,
    reading: "ReadOptions",
) -> None:
    """Show how much the loss grows when each attribute is shuffled. DATA should be held out."""
    from mlcli.evaluate.evaluation import LOSS_FIGURES, default_loss
    from mlcli.evaluate.importance import permutation_importance
    from mlcli.model.loading import load
    from mlcli.report.importance import importance_report

    by = figure_named(by, loss)
    output.protect([model_file, source, deciding.costs])
    model = load(model_file).deciding(deciding.decision())
    by = by or LOSS_FIGURES[default_loss(model.task, loss, model.preparation.decision.costs)]
    data = model.read(source, reading)
    found = permutation_importance(model, data, by, repeats, rows, seed)
    output.show(importance_report(found, model, data.name))
