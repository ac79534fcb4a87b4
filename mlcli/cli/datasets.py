"""`mlcli datasets`."""

import click

from mlcli.cli.options import example
from mlcli.cli.output import Output, output_options
from mlcli.core.errors import unknown


@click.command("datasets", epilog=example("mlcli datasets", "mlcli datasets iris"))
@click.argument("names", nargs=-1, metavar="[NAME]...")
@output_options
def command(names: tuple[str, ...], output: Output) -> None:
    """List the bundled data sets, or give the source and licence of some.

    Any command reads one as @NAME, and `mlcli convert @NAME FILE` makes a copy.
    """
    from mlcli.io import bundled
    from mlcli.report.files import datasets_report

    chosen = [name.removeprefix("@") for name in names]
    for name in chosen:
        if name not in bundled.names():
            raise unknown("bundled data set", name, bundled.names())
    output.protect([])
    output.show(datasets_report(chosen or bundled.names(), with_credits=bool(chosen)))
