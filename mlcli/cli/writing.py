"""The options of the commands that write data files."""

from typing import get_args

import click

from mlcli.cli.options import Decorator
from mlcli.io.options import Format

lossy_option = click.option(
    "--lossy", is_flag=True, help="Drop what the format cannot hold, such as row weights in CSV."
)


def to_option(default: str) -> Decorator:
    kinds = click.Choice(get_args(Format))
    return click.option("--to", type=kinds, help=f"The format to write.  [default: {default}]")
