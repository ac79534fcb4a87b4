"""`--metric` and `--require`. A command gets them as `verdict`."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from mlcli.cli.options import bundle
from mlcli.cli.output import Output
from mlcli.report.document import Report

if TYPE_CHECKING:
    from mlcli.evaluate.evaluation import Evaluation
    from mlcli.evaluate.requirements import Metric, Requirement


@dataclass(frozen=True)
class Verdict:
    metric: "Metric | None"
    requirements: list["Requirement"]

    def parts_named(self, parts: Collection[str]) -> set[str]:
        """Refuses a figure that `parts` cannot give."""
        metrics = [self.metric, *(each.metric for each in self.requirements)]
        return {metric.part_among(parts) for metric in metrics if metric}

    def parts_needed(self, parts: Collection[str], output: Output) -> Collection[str]:
        """A bare figure needs only its own part to be scored."""
        named = self.parts_named(parts)
        return named if self.metric and not output.files() else parts

    def deliver(
        self,
        results: Mapping[str, "Evaluation"],
        report: Callable[[], Report],
        output: Output,
        files: Mapping[str, Callable[[], list[bytes]]] | None = None,
    ) -> None:
        """Print the result. Files are written only if every requirement is met, for `make`."""
        from mlcli.evaluate.requirements import enforce, failures

        unmet = failures(self.requirements, results)
        figure = None if self.metric is None else f"{self.metric.value(results)}\n"
        if unmet:
            output, files = Output(output.format), None
        output.show(report, instead=figure, files=files)
        enforce(unmet)


def _build(metric: str | None, require: tuple[str, ...]) -> Verdict:
    from mlcli.evaluate.requirements import Metric, Requirement

    chosen = None if metric is None else Metric.parse(metric)
    return Verdict(chosen, [Requirement.parse(text) for text in require])


require_option = click.option(
    "--require",
    multiple=True,
    metavar="BOUND",
    help="Exit with status 3 unless this holds, such as 'accuracy>=0.9'; repeatable.",
)
verdict_options = bundle(
    "verdict",
    _build,
    metric=click.option(
        "--metric",
        metavar="NAME",
        help="Print only this held-out figure, such as accuracy, kappa or rmse.",
    ),
    require=require_option,
)
