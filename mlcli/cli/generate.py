"""`mlcli generate`."""

import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast, get_args

import click

from mlcli.cli.options import Decorator, bundle, example, seed_option
from mlcli.core.errors import UsageError
from mlcli.io.options import Format

if TYPE_CHECKING:
    from mlcli.core.dataset import Dataset

DATA_FORMATS = get_args(Format)


@dataclass(frozen=True)
class Destination:
    path: str
    format: str | None

    def send(self, data: "Dataset") -> None:
        from mlcli.io.write import save, write

        if self.format in (None, *DATA_FORMATS):
            format = cast("Format | None", self.format)
            if self.path == "-":
                write(data, sys.stdout.buffer, format or "arff")
            else:
                save(data, self.path, format=format)
        elif self.path == "-":
            from mlcli.cli.output import Output
            from mlcli.report.generate import rows_report

            Output(str(self.format)).show(rows_report(data))
        else:
            raise UsageError(f"-o writes data files; --format {self.format} goes to the screen")


_destination_options = bundle(
    "destination",
    Destination,
    path=click.option(
        "-o", "--output", "path", default="-", metavar="FILE", help="[default: standard output]"
    ),
    format=click.option(
        "--format",
        type=click.Choice([*DATA_FORMATS, "text", "json", "markdown", "latex"]),
        help="[default: by the file's name, or arff]",
    ),
)


def _number_option(name: str, default: float, help: str) -> Decorator:
    return click.option(name, default=default, show_default=True, help=help)


@click.group("generate", epilog=example("mlcli generate family-car --label-noise 0.1 -o cars.arff"))
def command() -> None:
    """Make synthetic data whose true concept is known."""


@command.command("family-car", epilog=example("mlcli generate family-car --classes 3 -o cars.csv"))
@_number_option("--rows", 200, "How many cars.")
@_number_option("--classes", 2, "Family cars and the rest, or this many types of car.")
@_number_option("--label-noise", 0.0, "The chance that a row gets a wrong label.")
@_number_option("--attribute-noise", 0.0, "The deviation of errors, as a share of the range.")
@click.option("--hidden", is_flag=True, help="Let the unrecorded number of seats matter too.")
@click.option("--show-hidden", is_flag=True, help="The same cars as --hidden, with their seats.")
@seed_option
@_destination_options
def family_car(destination: Destination, **settings: Any) -> None:
    """Cars by price and engine power; each class is a rectangle."""
    from mlcli.theory.generate import family_cars

    destination.send(family_cars(**settings))


@command.command(epilog=example("mlcli generate polynomial --coefficients 1,0,-2 -o curve.arff"))
@_number_option("--rows", 60, "How many points.")
@click.option(
    "--degree", type=int, help="Use the Chebyshev polynomial of this degree.  [default: 3]"
)
@click.option("--coefficients", metavar="C0,C1,...", help="Use these, from the constant upward.")
@_number_option("--noise", 0.2, "The standard deviation of the noise on y.")
@seed_option
@_destination_options
def polynomial(
    destination: Destination, degree: int | None, coefficients: str | None, **settings: Any
) -> None:
    """Noisy values of a polynomial, for x from -1 to 1."""
    from mlcli.theory import generate

    if coefficients is None:
        numbers = generate.wavy_coefficients(3 if degree is None else degree)
    elif degree is None:
        numbers = [click.FLOAT(each) for each in coefficients.split(",")]
    else:
        raise UsageError("give --degree or --coefficients, not both")
    destination.send(generate.polynomial(numbers, **settings))
