"""`mlcli test`."""

from typing import TYPE_CHECKING

import click

from mlcli.cli.learning import Deciding, deciding_options, loss_option
from mlcli.cli.options import example, jobs_option
from mlcli.cli.output import Output, picture_options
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
@picture_options
@jobs_option
@test_reading_options
def command(
    model_file: str,
    source: str,
    deciding: Deciding,
    loss: str | None,
    verdict: Verdict,
    output: Output,
    reading: "ReadOptions",
) -> None:
    """Evaluate a saved model. Columns and labels are matched to the model's by name."""
    from mlcli.evaluate.holdout import score_parts
    from mlcli.model.loading import load
    from mlcli.report.results import holdout_report

    output.protect([model_file, source, deciding.costs])
    wanted = verdict.parts_needed(["test"], output)
    model = load(model_file).deciding(deciding.decision())
    data = model.read(source, reading)
    scores = score_parts(model, {"test": data}, wanted)
    verdict.deliver(
        scores.results,
        lambda: holdout_report(model, scores, data.name, loss, with_model=False),
        output,
    )
