"""`mlcli grade`."""

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from mlcli.cli.learning import Deciding, positive_option
from mlcli.cli.options import example, jobs_option
from mlcli.cli.output import Output, page_options
from mlcli.cli.reading import reading_options
from mlcli.cli.verdict import require_option

if TYPE_CHECKING:
    from mlcli.io.options import ReadOptions


@click.command(
    "grade",
    epilog=example("mlcli grade secret.csv handed-in/ --require 'accuracy>=0.9' --format csv"),
)
@click.argument("source", metavar="TEST")
@click.argument("submissions", nargs=-1, required=True, metavar="SUBMISSION...")
@require_option
@positive_option
@click.option(
    "--costs", metavar="FILE", help="A CSV cost matrix; adds each submission's mean cost."
)
@click.option(
    "--max-size",
    type=click.FloatRange(0, 8192, min_open=True),
    default=64,
    show_default=True,
    metavar="MIB",
    help="The largest file that is opened.",
)
@click.option(
    "--max-work",
    type=click.FloatRange(1),
    default=1e10,
    show_default="1e10",
    metavar="STEPS",
    help="The most steps that a model may need for all test rows.",
)
@page_options
@jobs_option
@reading_options
def command(
    source: str,
    submissions: tuple[str, ...],
    require: tuple[str, ...],
    positive: str | None,
    costs: str | None,
    max_size: float,
    max_work: float,
    output: Output,
    reading: "ReadOptions",
) -> None:
    """Score models and prediction files, or folders of them, against TEST.

    Every submission gets a row: its figures, or why it could not be scored. A prediction file is
    a table with TEST's IDs or row numbers, a bare list, or WEKA's listing.
    The status is 3 if any submission fails --require.
    """
    from mlcli.core.errors import DataError
    from mlcli.evaluate.requirements import Requirement, enforce
    from mlcli.experiments.grade import grade
    from mlcli.experiments.marking import Marker
    from mlcli.experiments.submissions import Caps, Examiner, find_submissions
    from mlcli.io.read import open_file
    from mlcli.model.positive import choose_positive
    from mlcli.report.grade import grade_report

    requirements = [Requirement.parse(text) for text in require]
    paths = list(find_submissions(submissions))
    if not any(path.is_symlink() or path.is_file() for path in paths):
        raise DataError("there is no file to grade here", submissions[0])
    output.protect([source, costs, *map(str, paths)])
    reading = replace(reading, keep_empty_rows=True)
    file = open_file(source, reading)
    test, caps = file.read(reading), Caps(int(max_size * 2**20), max_work)
    decision = Deciding(costs, None, positive, None).decision()
    decision.check(test.class_attribute)
    marker = Marker(test, decision.costs, choose_positive(test, positive))
    grades = grade(paths, Examiner(test, file, reading, caps), marker, caps, requirements)
    also_show = [each.metric.name for each in requirements] + ["cost"] * bool(costs)
    also_show += ["precision", "recall", "f1"] * (positive is not None)
    output.show(grade_report(grades, marker, also_show))
    failed = sum(each.passed is False for each in grades)
    enforce([f"{failed} of {len(grades)} submissions failed"] if failed else [])
