"""`mlcli predict`."""

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from mlcli.cli.answers import answer_options, check_probabilities
from mlcli.cli.learning import Deciding, deciding_options
from mlcli.cli.options import example, jobs_option
from mlcli.cli.reading import test_reading_options

if TYPE_CHECKING:
    from mlcli.io.options import ReadOptions


@click.command("predict", epilog=example("mlcli predict iris.model new.csv --probabilities"))
@click.argument("model_file", metavar="MODEL")
@click.argument("source", metavar="DATA")
@answer_options
@click.option(
    "--explain", is_flag=True, help="Add why: the tree's path, the neighbours or the linear terms."
)
@click.option("-o", "--output", "path", default="-", metavar="FILE", help="Write to this file.")
@click.option(
    "--format",
    type=click.Choice(["csv", "text", "json"]),
    default="csv",
    show_default=True,
    help="text is the same as csv.",
)
@deciding_options
@jobs_option
@test_reading_options
def command(
    model_file: str,
    source: str,
    keep: tuple[str, ...],
    probabilities: bool,
    explain: bool,
    path: str,
    format: str,
    deciding: Deciding,
    reading: "ReadOptions",
) -> None:
    """Label each row of DATA, which need not have a class. A rejected row gets an empty cell."""
    from mlcli.io.atomic import atomic_outputs, check_outputs, write_whole
    from mlcli.io.later import options_like
    from mlcli.io.typed import read_keeping
    from mlcli.model.loading import load
    from mlcli.report.predictions import prediction_file

    check_outputs([path], [model_file, source, deciding.costs])
    model = load(model_file).deciding(deciding.decision())
    check_probabilities(probabilities, model.target)
    reading = options_like(model, replace(reading, keep_empty_rows=True))
    data, kept = read_keeping(source, reading, keep)
    data = model.preparation.aligned(data)
    content = prediction_file(
        model.predictions(data),
        path,
        format=format,
        kept=kept,
        probabilities=probabilities,
        explanations=model.explain(data) if explain else None,
    )
    with atomic_outputs([path]) as (file,):
        write_whole(file, content)
