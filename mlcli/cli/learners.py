"""`mlcli learners`."""

import click

from mlcli.cli.learning import complete_learner
from mlcli.cli.options import example
from mlcli.cli.output import Output, output_options


@click.command("learners", epilog=example("mlcli learners knn"))
@click.argument(
    "names", nargs=-1, metavar="[NAME]...", shell_complete=lambda _, __, s: complete_learner(s)
)
@output_options
def command(names: tuple[str, ...], output: Output) -> None:
    """List each learner's inductive bias, what it learns and its options; then the filters."""
    from mlcli.core.errors import unknown
    from mlcli.filters.catalogue import FILTERS
    from mlcli.learners.catalogue import LEARNERS
    from mlcli.report.learners import Step, learners_report

    known = [*LEARNERS.places, *FILTERS.places]
    steps: list[Step] = []
    for name in names or known:
        if name not in known:
            raise unknown("learner or filter", name, known)
        steps.append(LEARNERS[name] if name in LEARNERS.places else FILTERS[name])
    output.show(learners_report(steps, in_full=bool(names)))
