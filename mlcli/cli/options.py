"""The options that mean the same on every command."""

import functools
from collections.abc import Callable
from typing import Any

import click

from mlcli.core.threads import set_jobs

Callback = Callable[..., None]
Decorator = Callable[[Callback], Callback]


def example(*lines: str) -> str:
    """The epilog that ends a command's `--help`."""
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator. `--help` lists them in this order."""

    def decorate(command: Callback) -> Callback:
        for add_option in reversed(options):
            command = add_option(command)
        return command

    return decorate


def bundle(name: str, build: Callable[..., Any], **options: Decorator) -> Decorator:
    """Add several options, and hand the command one argument, `name`, built from their values."""

    def decorate(command: Callback) -> Callback:
        @functools.wraps(command)
        def with_bundle(**arguments: Any) -> None:
            arguments[name] = build(**{key: arguments.pop(key) for key in options})
            command(**arguments)

        return together(*options.values())(with_bundle)

    return decorate


seed_option = click.option(
    "--seed", type=int, default=1, show_default=True, help="Seeds every shuffle and random choice."
)
jobs_option = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, 1024),
    metavar="N",
    expose_value=False,
    callback=lambda _, __, count: set_jobs(count),
    help="Threads to use; the result is the same.  [default: all cores]",
)
group_option = click.option(
    "--group", metavar="COLUMN", help="Keep together the rows that share this column's value."
)
order_option = click.option(
    "--order",
    metavar="COLUMN",
    help="Hold out later rows only, by this column of numbers or dates.",
)


def _complete_filter(start: str) -> list[str]:
    from mlcli.filters.catalogue import FILTERS

    return [name for name in FILTERS.places if name.startswith(start)]


filter_option = click.option(
    "-f",
    "--filter",
    "filters",
    multiple=True,
    metavar="NAME[:OPTIONS]",
    shell_complete=lambda _, __, start: _complete_filter(start),
    help="Transform the columns first; repeatable. `mlcli learners` lists the filters.",
)
