"""`mlcli info`."""

import click

from mlcli.cli.options import example, jobs_option
from mlcli.cli.output import Output, picture_options
from mlcli.cli.reading import reading_options
from mlcli.io.options import ReadOptions


@click.command("info", epilog=example("mlcli info @credit-g"))
@click.argument("source", metavar="DATA")
@reading_options
@picture_options
@jobs_option
def command(source: str, reading: ReadOptions, output: Output) -> None:
    """Describe each attribute and the class.

    Points out ID-like and constant columns, duplicate rows, and columns that give the class away.
    """
    from mlcli.evaluate.description import describe
    from mlcli.evaluate.identifiers import without_counters
    from mlcli.io.read import read
    from mlcli.report.info import info_report

    output.protect([source])
    output.show(info_report(describe(without_counters(read(source, reading)))))
