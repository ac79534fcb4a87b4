"""`mlcli compare`."""

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from mlcli.cli.grids import scheduler_option
from mlcli.cli.learning import (
    Deciding,
    Dividing,
    by_option,
    complete_learner,
    deciding_options,
    experiment_options,
    figure_named,
    folds_option,
    repeats_option,
)
from mlcli.cli.options import example, filter_option
from mlcli.cli.output import Output

if TYPE_CHECKING:
    from mlcli.io.options import ReadOptions


@click.command("compare", epilog=example("mlcli compare @iris @vote -l tree -l knn:k=5 -l bayes"))
@click.argument("sources", nargs=-1, required=True, metavar="DATA...")
@click.option(
    "-l",
    "--learner",
    "learners",
    multiple=True,
    required=True,
    metavar="NAME[:OPTIONS]",
    shell_complete=lambda _, __, start: complete_learner(start),
    help="A learner; repeat it. Each is tested against the first.",
)
@filter_option
@deciding_options
@folds_option("10")
@repeats_option(10)
@by_option("The figure to compare.  [default: accuracy, or rmse for numbers]")
@scheduler_option
@experiment_options
def command(
    sources: tuple[str, ...],
    learners: tuple[str, ...],
    filters: tuple[str, ...],
    deciding: Deciding,
    folds: int | str,
    repeats: int,
    by: str | None,
    loss: str | None,
    dividing: Dividing,
    output: Output,
    seed: int,
    scheduler: str | None,
    reading: "ReadOptions",
) -> None:
    """Cross-validate learners on the same folds, and test each against the first."""
    from pathlib import Path

    from mlcli.core.errors import DataError
    from mlcli.evaluate.crossval import Plan
    from mlcli.evaluate.examples import examples_for
    from mlcli.evaluate.spoilers import note_spoilers
    from mlcli.experiments.compare import compare
    from mlcli.experiments.executor import executor_at
    from mlcli.io.read import read
    from mlcli.model.recipe import Recipe
    from mlcli.report.compare import compare_report

    by = figure_named(by, loss)
    decision = deciding.decision()
    recipes = [Recipe.parse(learner, filters, decision) for learner in learners]
    output.protect([*sources, deciding.costs, *(f for each in recipes for f in each.files())])
    reading = replace(reading, prefer_numeric_class=all(each.only_regression for each in recipes))
    group, order = dividing.group, dividing.order
    tables = [examples_for(recipes, read(source, reading), group, order) for source in sources]
    if order is not None:
        given = click.get_current_context().get_parameter_source("repeats")
        repeats = 1 if given is click.core.ParameterSource.DEFAULT else repeats
        Plan.of(tables[0], folds, repeats)
    for data in tables:
        note_spoilers(data, divided=True)
    names = [Path(source.removeprefix("@").removesuffix(".gz")).stem for source in sources]
    plan = Plan(folds, tuple(range(seed, seed + repeats)), group is not None, order is not None)
    with executor_at(scheduler) as executor:
        contests = [
            compare(
                name if names.count(name) == 1 else source,
                data,
                recipes,
                plan,
                by,
                loss,
                executor,
            )
            for name, source, data in zip(names, sources, tables, strict=True)
        ]
    reasons = [standing.reason for contest in contests for standing in contest.standings]
    if all(reasons):
        raise DataError(f"no learner could be scored: {reasons[0]}", sources[0])
    plan = replace(plan, seeds=plan.seeds[: max(contest.repeats for contest in contests)])
    output.show(compare_report(contests, learners, plan))
