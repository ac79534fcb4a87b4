"""`mlcli curve`."""

from typing import TYPE_CHECKING

import click

from mlcli.cli.grids import scheduler_option, varied_columns, vary_option
from mlcli.cli.learning import (
    Dividing,
    Learning,
    experiment_options,
    folds_option,
    learning_options,
    repeats_option,
)
from mlcli.cli.options import example
from mlcli.cli.output import Output

if TYPE_CHECKING:
    from mlcli.io.options import ReadOptions


@click.command(
    "curve", epilog=example("mlcli curve @polynomial --vary degree=1,3,6 --bias-variance")
)
@click.argument("source", metavar="DATA")
@learning_options
@vary_option("Draw a curve for each setting")
@click.option(
    "--sizes",
    metavar="ROWS",
    help="Numbers of training rows: 10,30,100 or 20..100:20.  [default: ten even steps]",
)
@folds_option("10")
@repeats_option(1)
@click.option(
    "--bias-variance", is_flag=True, help="Split the held-out squared loss, by bootstrap samples."
)
@click.option(
    "--resamples",
    type=click.IntRange(2, 1000),
    default=20,
    show_default=True,
    metavar="N",
    help="Samples per fold and size, for --bias-variance.",
)
@scheduler_option
@experiment_options
def command(
    source: str,
    learning: Learning,
    vary: tuple[str, ...],
    sizes: str | None,
    folds: int | str,
    repeats: int,
    bias_variance: bool,
    resamples: int,
    dividing: Dividing,
    loss: str | None,
    output: Output,
    seed: int,
    scheduler: str | None,
    reading: "ReadOptions",
) -> None:
    """Show training and held-out loss against the number of training rows, with the spread."""
    from mlcli.evaluate.crossval import Plan
    from mlcli.evaluate.spoilers import note_spoilers
    from mlcli.experiments.curve import learning_curves
    from mlcli.experiments.executor import executor_at
    from mlcli.experiments.grid import expand, grid
    from mlcli.report.curve import curve_report

    counts = [] if sizes is None else expand(sizes)
    if not all(count.isdecimal() and int(count) for count in counts):
        raise click.UsageError(f"--sizes takes numbers of rows, such as 10,30,100, not {sizes!r}")
    recipe, data = learning.read(source, reading, dividing, varied_columns(vary))
    output.protect([source, learning.costs, *recipe.files()])
    settings = grid(recipe, vary)
    note_spoilers(data, divided=True)
    plan, draws = Plan.of(data, folds, repeats, seed), resamples if bias_variance else 0
    with executor_at(scheduler) as executor:
        curves = learning_curves(
            settings, data, plan, list(map(int, counts)), loss, draws, executor
        )
    output.show(curve_report(curves, data, recipe.spec()))
