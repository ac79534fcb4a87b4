"""The options that say how to present a report. A command gets them as `output`."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache

import click

from mlcli.cli.options import Decorator, bundle
from mlcli.cli.streams import is_closed_pipe
from mlcli.report.document import Report
from mlcli.report.render import render


@dataclass(frozen=True)
class Output:
    format: str
    plot: str | None = None
    page: str | None = None

    def files(self) -> list[str]:
        """The files that `show` is going to write."""
        return [path for path in (self.plot, self.page) if path is not None]

    def check_drawing(self, **flags: str | None) -> None:
        """Refuse options that say what to draw, where nothing is drawn."""
        for flag, value in flags.items():
            if value is not None and not self.files():
                raise click.UsageError(
                    f"--{flag} says what to draw, so it needs --plot or --report"
                )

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

        @cache
        def built() -> Report:
            return report() if callable(report) else report

        files = dict(files or {})
        if plot := self.plot:
            files[plot] = lambda: [_picture(built(), _suffix(plot))]
        if self.page:
            files[self.page] = lambda: [_page(built())]
        text = instead
        if text is None:
            coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
            text = render(built(), self.format, _heading if coloured else str)
        if not files:
            _print(text)
            return
        from mlcli.io.atomic import staged_outputs

        reader_left = None
        with staged_outputs(list(files)) as open_output:
            for path, content in files.items():
                with open_output(path) as file:
                    file.writelines(content())
            try:
                _print(text)
            except OSError as error:
                if not is_closed_pipe(error):
                    raise
                # `mlcli train -o MODEL | head` still wants its model.
                reader_left = error
        if reader_left:
            raise reader_left


def _picture(report: Report, format: str) -> bytes:
    from mlcli.report.pictures.export import images

    (image,) = images(report, format, most=1)
    return image.content


def _page(report: Report) -> bytes:
    from mlcli.report.html import page
    from mlcli.report.pictures.export import images

    typed = click.get_current_context().obj
    return page(report, typed, images(report, "svg")).encode(errors="backslashreplace")


def _print(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()


def _heading(title: str) -> str:
    return click.style(title, fg="cyan", bold=True)


def _suffix(path: str) -> str:
    return path.rpartition(".")[2].lower() if "." in path else ""


def _file_option(flag: str, name: str, suffixes: tuple[str, ...], help: str) -> Decorator:
    def check(_: click.Context, __: click.Parameter, path: str | None) -> str | None:
        if path is not None and _suffix(path) not in suffixes:
            endings = " or ".join(f".{suffix}" for suffix in suffixes)
            raise click.BadParameter(f"{path!r} must end in {endings}.")
        return path

    return click.option(
        flag, name, type=click.Path(readable=False), metavar="FILE", callback=check, help=help
    )


_FORMAT = click.option(
    "--format",
    type=click.Choice(["text", "json", "csv", "markdown", "latex"]),
    default="text",
    show_default=True,
    help="How to print the result.",
)
_PLOT = _file_option(
    "--plot", "plot", ("svg", "png", "pdf"), "Also draw the result, as .svg, .png or .pdf."
)
_PAGE = _file_option(
    "--report", "page", ("html", "htm"), "Also write the command and its result as one .html page."
)

draw_option = click.option(
    "--draw",
    type=click.Choice(["errors", "roc", "pr", "calibration"]),
    help="What --plot draws: the errors, or the ROC, precision-recall or calibration curve.",
)

output_options = bundle("output", Output, format=_FORMAT)
page_options = bundle("output", Output, format=_FORMAT, page=_PAGE)
"""For a result that is worth handing in, but has no picture."""
picture_options = bundle("output", Output, format=_FORMAT, plot=_PLOT, page=_PAGE)
