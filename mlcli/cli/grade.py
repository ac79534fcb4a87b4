"""`mlcli grade`."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import click

from mlcli.cli.learning import Deciding, read_like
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
    from mlcli.experiments.grade import baseline, grade
    from mlcli.experiments.submissions import Caps, Examiner, find_submissions
    from mlcli.io.read import read
    from mlcli.io.typed import read_typed
    from mlcli.report.grade import grade_report

    if source == "-":
        raise click.UsageError("TEST is read with each model's types, so it must be a file")
    requirements = [Requirement.parse(text) for text in require]
    paths = list(find_submissions(submissions))
    if not any(path.is_symlink() or path.is_file() for path in paths):
        raise DataError("there is no file to grade here", submissions[0])
    output.protect([source, costs, *map(str, paths)])
    reading = replace(reading, keep_empty_rows=True)
    test, caps = read(source, reading), Caps(int(max_size * 2**20), max_work)
    decision = Deciding(costs, None).decision()
    decision.check(test.class_attribute)
    like = lru_cache(8)(partial(read_like, source, reading))
    examiner = Examiner(test, read_typed(source, reading), lambda m: like(m.attributes), caps)
    grades = grade(test, paths, examiner, caps, requirements, decision.costs)
    also_show = [each.metric.name for each in requirements] + ["cost"] * bool(costs)
    output.show(grade_report(grades, test, baseline(test, decision.costs), also_show))
    failed = sum(each.passed is False for each in grades)
    enforce([f"{failed} of {len(grades)} submissions failed"] if failed else [])
