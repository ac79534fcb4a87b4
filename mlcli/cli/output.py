"""The options that say how to present a report. A command gets them as `output`."""

import os
import sys
from dataclasses import dataclass

import click

from mlcli.cli.options import bundle
from mlcli.report.document import Report
from mlcli.report.render import render


@dataclass(frozen=True)
class Output:
    format: str

    def show(self, report: Report) -> None:
        coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        sys.stdout.write(render(report, self.format, _heading if coloured else str))
        sys.stdout.flush()


def _heading(title: str) -> str:
    return click.style(title, fg="cyan", bold=True)


output_options = bundle(
    "output",
    Output,
    format=click.option(
        "--format",
        type=click.Choice(["text", "json", "csv", "markdown", "latex"]),
        default="text",
        show_default=True,
        help="How to print the result.",
    ),
)
