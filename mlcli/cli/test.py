"""`mlcli test`."""

from typing import TYPE_CHECKING

import click

from mlcli.cli.learning import Deciding, deciding_options, loss_option
from mlcli.cli.options import example, jobs_option
from mlcli.cli.output import Output, draw_option, picture_options
from mlcli.cli.reading import test_reading_options
from mlcli.cli.verdict import Verdict, verdict_options

if TYPE_CHECKING:
    from mlcli.io.options import ReadOptions


@click.command("test", epilog=example("mlcli test iris.model new.csv --require 'accuracy>=0.9'"))
@click.argument("model_file", metavar="MODEL")
@click.argument("source", metavar="DATA")
@deciding_options
@loss_option
@verdict_options
@draw_option
@picture_options
@jobs_option
@test_reading_options
def command(
    model_file: str,
    source: str,
    deciding: Deciding,
    loss: str | None,
    verdict: Verdict,
    draw: str | None,
    output: Output,
    reading: "ReadOptions",
) -> None:
    """Evaluate a saved model. Columns and labels are matched to the model's by name."""
    from mlcli.evaluate.holdout import score_parts
    from mlcli.model.loading import load
    from mlcli.report.results import holdout_report

    output.check_drawing(draw=draw)
    output.protect([model_file, source, deciding.costs])
    wanted = verdict.parts_needed(["test"], output)
    model, decision = load(model_file), deciding.decision()
    data = model.read(source, reading)
    # A model of format 1 names no positive class.
    unnamed = len(model.labels) == 2 and model.preparation.decision.positive is None
    if unnamed and decision.threshold is not None:
        decision = decision.for_data(model.preparation.aligned(data))
    model = model.deciding(decision)
    scores = score_parts(model, {"test": data}, wanted)
    verdict.deliver(
        scores.results,
        lambda: holdout_report(model, scores, data.name, loss, with_model=False, draw=draw),
        output,
    )
