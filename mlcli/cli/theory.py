"""`mlcli theory`."""

import click

from mlcli.cli.options import Decorator, example, seed_option
from mlcli.cli.output import Output, page_options, picture_options
from mlcli.core.errors import UsageError
from mlcli.theory.classes import SHAPES, hypothesis_class, shapes


def _hypothesis_option(*names: str) -> Decorator:
    return click.option(
        "--hypothesis",
        type=click.Choice(names),
        help="The hypothesis class.  [default: rectangle]",
    )


_dimensions_option = click.option(
    "--dimensions", type=int, metavar="N", help="Of the space.  [default: 2; 1 for an interval]"
)
_size_option = click.option(
    "--size", metavar="COUNT", help="The hypotheses in a finite class, such as 1000 or 3^10."
)
_list_option = click.option("--list", "list_all", is_flag=True, help="List them even if many.")


@click.group("theory", epilog=example("mlcli theory pac --epsilon 0.1 --delta 0.05"))
def command() -> None:
    """PAC bounds, shattering, VC dimension, and the functions that examples leave."""


@command.command(epilog=example("mlcli theory pac --epsilon 0.1 --delta 0.05 --simulate"))
@click.option("--epsilon", type=float, metavar="E", help="The true error to stay within.")
@click.option("--delta", type=float, metavar="D", help="The allowed chance of exceeding it.")
@click.option("--examples", type=int, metavar="N", help="The size of the sample.")
@_hypothesis_option("interval", "rectangle", "box", "finite")
@_dimensions_option
@_size_option
@click.option("--simulate", is_flag=True, help="Draw samples, fit S and measure its true error.")
@click.option("--trials", type=int, metavar="N", help="Samples to simulate.  [default: 1000]")
@seed_option
@picture_options
def pac(
    epsilon: float | None,
    delta: float | None,
    examples: int | None,
    hypothesis: str | None,
    dimensions: int | None,
    size: str | None,
    simulate: bool,
    trials: int | None,
    seed: int,
    output: Output,
) -> None:
    """Given two of epsilon, delta and the examples, find the third."""
    from mlcli.report.pac import pac_report
    from mlcli.theory.pac import pac_bound

    output.protect([])
    bound = pac_bound(hypothesis_class(hypothesis, dimensions, size), epsilon, delta, examples)
    outcome = None
    if simulate or trials is not None:
        from mlcli.theory import simulation

        outcome = simulation.simulate(bound, 1000 if trials is None else trials, seed)
    output.show(pac_report(bound, outcome))


@command.command(
    epilog=example("mlcli theory shatter 0,0 1,1 0,1 1,0 --hypothesis line"),
    # Otherwise a point such as -1,0 would be taken for an option.
    context_settings={"ignore_unknown_options": True},
)
@click.argument("words", metavar="POINT...", nargs=-1)
@click.option("--points", "text", metavar="TEXT", help="The points in one word: '0,0 1,1'.")
@_hypothesis_option(*SHAPES)
@_list_option
@picture_options
def shatter(
    words: tuple[str, ...], text: str | None, hypothesis: str | None, list_all: bool, output: Output
) -> None:
    """Try every labelling of some points, and name one that fails."""
    from mlcli.report.shatter import shatter_report
    from mlcli.theory import shatter

    for word in words:
        if word.startswith("--"):
            raise UsageError(f"no such option: {word}")
    output.protect([])
    points = shatter.parse_points(" ".join([text or "", *words]), hypothesis == "interval")
    result = shatter.shatter(points, shapes(hypothesis or "rectangle", len(points)))
    output.show(shatter_report(result, list_all))


@command.command(epilog=example("mlcli theory vc --hypothesis rectangle --dimensions 3"))
@_hypothesis_option(*SHAPES, "finite")
@_dimensions_option
@_size_option
@_list_option
@picture_options
def vc(
    hypothesis: str | None, dimensions: int | None, size: str | None, list_all: bool, output: Output
) -> None:
    """The VC dimension, with a shattered set and its labellings."""
    from mlcli.report.shatter import vc_report
    from mlcli.theory.vc import vc_dimension

    result = vc_dimension(hypothesis_class(hypothesis, dimensions, size))
    if output.plot and result.witness is None:
        raise UsageError("--plot draws a shattered set, and none is worked out for this class")
    output.show(vc_report(result, list_all))


@command.command(epilog=example("mlcli theory functions 00=0 01=1"))
@click.argument("labelled", metavar="[INPUTS=OUTPUT]...", nargs=-1)
@click.option(
    "-d", "--inputs", "--dimensions", type=int, metavar="D", help="Boolean inputs.  [default: 2]"
)
@click.option("--examples", type=int, metavar="N", help="How many distinct examples were seen.")
@_list_option
@page_options
def functions(
    labelled: tuple[str, ...],
    inputs: int | None,
    examples: int | None,
    list_all: bool,
    output: Output,
) -> None:
    """Count and list the Boolean functions that fit some examples."""
    from mlcli.report.functions import functions_report
    from mlcli.theory.functions import functions_left

    output.show(functions_report(functions_left(inputs, examples, labelled), list_all))
