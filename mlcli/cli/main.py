"""The entry point: finds the command, runs it, and turns failures into short messages."""

import atexit
import ctypes
import gc
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from mlcli import __version__
from mlcli.cli.streams import is_closed_pipe, open_standard_streams
from mlcli.core.errors import MlcliError, Note, unknown

# The summaries stand here so that `--help` need import no command.
COMMANDS = {
    "train": "Fit a model; print it, its errors and its confusion matrix.",
    "test": "Evaluate a saved model.",
    "crossval": "Estimate a learner's error by cross-validation.",
    "predict": "Label rows with a saved model, as CSV.",
    "importance": "Show which attributes a saved model relies on.",
    "show": "Print a saved model and where it came from.",
    "info": "Describe the attributes of a data set.",
    "rank": "Rank the attributes by what they say about the class.",
    "split": "Write train, validation and test files, or folds.",
    "convert": "Change a file's format, and apply filters.",
    "tune": "Choose hyperparameters on held-out rows.",
    "curve": "Show error against training-set size.",
    "compare": "Compare learners on data sets, with significance tests.",
    "grade": "Score many models or prediction files.",
    "theory": "PAC bounds, shattering and VC dimension.",
    "generate": "Make synthetic data.",
    "weka": "Run WEKA's own command line, with its report layout.",
    "learners": "List the learners and filters, with their options.",
    "datasets": "List the bundled data sets.",
}
INTERRUPTED = 130
CLOSED_PIPE = 141
LONG_JOB_SECONDS = 2
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


class LazyGroup(click.Group):
    """Imports `mlcli.cli.NAME` and takes its `command` only when it is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing:
                return None
            raise unknown("command", cmd_name, COMMANDS)
        command: click.Command = import_module(f"mlcli.cli.{cmd_name}").command
        command.short_help = COMMANDS[cmd_name]
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _quiet_endings(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _quiet_endings(ctx):
            super().invoke(ctx)
            sys.stdout.flush()


@contextmanager
def _quiet_endings(ctx: click.Context) -> Iterator[None]:
    """Left to itself, click would give a closed pipe and Ctrl-C the status of bad data."""
    try:
        yield
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        ctx.exit(CLOSED_PIPE)
    except KeyboardInterrupt:
        ctx.exit(INTERRUPTED)


def _print_version(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        from mlcli.core.kernels import mode

        click.echo(f"mlcli {__version__} ({mode()})")
        ctx.exit()


@click.group(
    "mlcli",
    cls=LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExample:\n  mlcli train @iris --split 50/25/25 -o iris.model",
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_version,
    help="Show the version, and whether the compiled code runs.",
)
def mlcli() -> None:
    """Supervised learning on ARFF and CSV files.

    DATA is an ARFF, CSV or TSV file, perhaps gzipped; - is standard input, and @iris is a bundled
    data set. Exit status: 0 done, 1 bad data or model file, 2 bad usage, 3 --require not met.
    """


def main(arguments: list[str] | None = None) -> int:
    """Run one command and return its exit status."""
    said: set[str] = set()

    def say_once(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in said:
            said.add(str(message))
            _say("note", message)

    with warnings.catch_warnings():
        warnings.simplefilter("always", Note)
        warnings.showwarning = say_once
        try:
            typed = ["mlcli", *(sys.argv[1:] if arguments is None else arguments)]
            status = mlcli.main(arguments, prog_name="mlcli", standalone_mode=False, obj=typed)
        except MlcliError as error:
            _say("error", error)
            return error.exit_status
        except click.exceptions.NoArgsIsHelpError as error:
            with suppress(OSError):
                error.show()
            return error.exit_code
        except click.ClickException as error:
            _say("error", " ".join(error.format_message().split()))
            return error.exit_code
        except click.Abort:
            return INTERRUPTED
        except OSError as error:
            _say("error", f"{error.filename or 'output'}: {error.strerror or error}")
            return 1
        except MemoryError:
            _say("error", "there is not enough memory for this job")
            return 1
    return int(status or 0)


def _say(kind: str, message: object) -> None:
    from mlcli.report.escape import printable

    # With nowhere to say it, the result and the status must still come out right.
    with suppress(OSError):
        click.echo(f"mlcli: {kind}: {printable(str(message))}", err=True)


def _recommend_compiling() -> None:
    from mlcli.core.kernels import is_compiled, mode

    if not is_compiled():
        _say(
            "note",
            f"this copy runs as {mode()}, up to hundreds of times slower than it could; "
            "install a C compiler, then reinstall mlcli with pip's --force-reinstall",
        )


def _keep_freed_memory() -> None:
    """glibc returns each fold's arrays to the system, and threads queue to get them anew."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        libc.mallopt(_M_TRIM_THRESHOLD, 32 << 20)
        libc.mallopt(_M_MMAP_THRESHOLD, 8 << 20)


def run() -> NoReturn:
    """The `mlcli` program."""
    # mlcli runs its own threads. Those of BLAS would slow start-up and could reorder sums.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = "1"
    # Imports make many objects and no garbage, so collecting during them is wasted.
    gc.set_threshold(200_000)
    _keep_freed_memory()
    open_standard_streams()
    if "_MLCLI_COMPLETE" in os.environ:
        from mlcli.cli.completion import complete_file_names

        complete_file_names()
    reminder = threading.Timer(LONG_JOB_SECONDS, _recommend_compiling)
    reminder.daemon = True
    reminder.start()
    status = main()
    # Libraries remove their temporary folders here, as matplotlib does without a home to write in.
    atexit._run_exitfuncs()
    with suppress(OSError):
        sys.stderr.flush()
    # Every file is closed by now. This skips a slow teardown, and threads cut off by Ctrl-C.
    os._exit(status)
