"""The options that say how to present a report. A command gets them as `output`."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import click

from mlcli.cli.options import bundle
from mlcli.report.document import Report
from mlcli.report.render import render


@dataclass(frozen=True)
class Output:
    format: str

    def files(self) -> list[str]:
        """The files that `show` is going to write."""
        return []

    def protect(self, inputs: Iterable[str | None], *outputs: str | None) -> None:
        """Before the work starts, refuse outputs that cannot be written or that are inputs."""
        if paths := [path for path in (*outputs, *self.files()) if path is not None]:
            from mlcli.io.atomic import check_outputs

            check_outputs(paths, [path for path in inputs if path is not None])

    def show(
        self,
        report: Report | Callable[[], Report],
        *,
        instead: str | None = None,
        files: Mapping[str, Callable[[], list[bytes]]] | None = None,
    ) -> None:
        """Print the report, or `instead`, and write the command's `files`: all of it or no file."""
        text = instead
        if text is None:
            coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
            built = report() if callable(report) else report
            text = render(built, self.format, _heading if coloured else str)
        if not files:
            _print(text)
            return
        from mlcli.io.atomic import atomic_outputs

        reader_left = None
        with atomic_outputs(list(files)) as opened:
            for file, content in zip(opened, files.values(), strict=True):
                file.writelines(content())
                file.flush()
            try:
                _print(text)
            except BrokenPipeError as error:
                # `mlcli train -o MODEL | head` still wants its model.
                reader_left = error
        if reader_left:
            raise reader_left


def _print(text: str) -> None:
    sys.stdout.write(text)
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
