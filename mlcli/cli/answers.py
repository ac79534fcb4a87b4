"""The options that say what a file of answers holds, for `predict` and `crossval`."""

from typing import TYPE_CHECKING

import click

from mlcli.cli.options import together

if TYPE_CHECKING:
    from mlcli.core.attribute import Attribute

answer_options = together(
    click.option(
        "--keep",
        multiple=True,
        metavar="COLUMNS",
        help="Write these columns of DATA, as typed, in place of the row number.",
    ),
    click.option("--probabilities", is_flag=True, help="Add a column p(LABEL) for each label."),
)


def check_probabilities(wanted: bool, target: "Attribute") -> None:
    if wanted and target.is_number:
        raise click.UsageError(f"{target.name!r} is numeric, so there are no probabilities")
