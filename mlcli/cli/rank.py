"""`mlcli rank`."""

from typing import TYPE_CHECKING

import click

from mlcli.cli.options import example, filter_option, jobs_option
from mlcli.cli.output import Output, picture_options
from mlcli.cli.reading import reading_options
from mlcli.io.options import ReadOptions

if TYPE_CHECKING:
    from mlcli.filters.ranking import Cuts

_SCORES = ["auto", "info_gain", "gain_ratio", "accuracy", "uncertainty", "chi_squared"]
_SCORES += ["correlation", "relief", "cfs"]


@click.command("rank", epilog=example("mlcli rank @varro --by gain_ratio --explain"))
@click.argument("source", metavar="DATA")
@click.option(
    "--by",
    type=click.Choice(_SCORES),
    default="auto",
    show_default=True,
    help="The score. auto is info_gain, or for a numeric class correlation.",
)
@click.option("--explain", is_flag=True, help="Show the worked sums behind each score.")
@click.option(
    "--cuts",
    type=click.Choice(["auto", "mdl", "best"]),
    default="auto",
    show_default=True,
    help="Cut numbers by MDL, as WEKA does, or once at the best place. "
    "auto is mdl, unless that scores every attribute of a small table 0.",
)
@click.option("--top", type=click.IntRange(1), metavar="N", help="Show only the best N.")
@filter_option
@reading_options
@picture_options
@jobs_option
def command(
    source: str,
    by: str,
    explain: bool,
    cuts: "Cuts",
    top: int | None,
    filters: tuple[str, ...],
    reading: ReadOptions,
    output: Output,
) -> None:
    """Rank the attributes by what each says about the class."""
    from mlcli.evaluate.identifiers import without_counters
    from mlcli.filters.catalogue import FILTERS
    from mlcli.filters.ranking import rank
    from mlcli.io.read import read
    from mlcli.report.rank import rank_report

    steps = [FILTERS.parse(spec) for spec in filters]
    output.protect([source])
    named = [listed for step in steps for listed in step.column_lists()]
    data = without_counters(read(source, reading), named)
    for step in steps:
        data = step.fit(data).apply(data)
    output.show(rank_report(rank(data, by, cuts, explain, top)))
