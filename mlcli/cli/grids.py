"""The options of the commands that run a grid of fits."""

import click

from mlcli.cli.options import Decorator

scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster that has this scheduler."
)


def vary_option(purpose: str, *, required: bool = False) -> Decorator:
    return click.option(
        "--vary",
        multiple=True,
        required=required,
        metavar="OPTION=VALUES",
        help=f"{purpose}: k=1..15, k=1..15:2, select.top=5,10 or threshold=0.1..0.9:0.1. "
        "Repeat it for a grid.",
    )


def varied_columns(vary: tuple[str, ...]) -> list[str]:
    """The lists of columns that `--vary` names."""
    pairs = (text.partition("=") for text in vary)
    return [values for name, _, values in pairs if name.strip().endswith("columns")]
