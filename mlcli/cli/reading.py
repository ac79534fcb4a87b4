"""The options that say how to read a data file. A command gets them as `reading`."""

import click

from mlcli.cli.options import Decorator, bundle
from mlcli.io.options import ReadOptions


def _columns(name: str, help: str) -> Decorator:
    return click.option(name, multiple=True, metavar="COLUMNS", help=help)


_FILE_OPTIONS: dict[str, Decorator] = {
    "sheet": click.option(
        "--sheet", metavar="NAME", help="The sheet of a workbook.  [default: the first table]"
    ),
    "delimiter": click.option("--delimiter", metavar="CHAR", help="The separator of a CSV file."),
    "header": click.option(
        "--header/--no-header", default=None, help="The first CSV line holds names, or data."
    ),
    "encoding": click.option("--encoding", metavar="NAME", help="The file's text encoding."),
    "decimal": click.option(
        "--decimal", type=click.Choice([".", ","]), help="The decimal mark of a CSV file."
    ),
    "date_format": click.option(
        "--date-format", metavar="PATTERN", help="How a CSV file writes dates, as in dd/MM/yyyy."
    ),
    "missing": click.option(
        "--missing",
        multiple=True,
        metavar="WORD",
        help="A CSV cell that means missing; repeatable.",
    ),
}

test_reading_options = bundle("reading", ReadOptions, **_FILE_OPTIONS)
"""For data whose class and types a model has already fixed."""

reading_options = bundle(
    "reading",
    ReadOptions,
    class_column=click.option(
        "-c",
        "--class",
        "class_column",
        default="last",
        show_default=True,
        metavar="COLUMN",
        help="The class: a name, a number from 1, first or last.",
    ),
    task=click.option(
        "--task",
        type=click.Choice(["classification", "regression"]),
        help="Read the class as labels or as numbers.",
    ),
    ignore=_columns("--ignore", "Leave these columns out (names or numbers, with commas)."),
    nominal=_columns("--nominal", "Read these columns as labels."),
    numeric=_columns("--numeric", "Read these columns as numbers."),
    **_FILE_OPTIONS,
)
