"""`mlcli show`."""

import click

from mlcli.cli.options import example
from mlcli.cli.output import Output, picture_options


@click.command("show", epilog=example("mlcli show iris.model --as rules"))
@click.argument("model_file", metavar="MODEL")
@click.option(
    "--as",
    "form",
    type=click.Choice(["tree", "rules", "dot"]),
    default="tree",
    help="Print the model as it is, as rules, or a tree for Graphviz.",
)
@picture_options
@click.option(
    "--depth",
    type=click.IntRange(1, 30),
    metavar="N",
    help="Draw a tree down to this depth.  [default: as much as stays readable]",
)
def command(model_file: str, form: str, output: Output, depth: int | None) -> None:
    """Print a saved model in full, with the data, options and seed that it came from."""
    from mlcli.model.loading import load
    from mlcli.report.show import has_picture, outline_of, show_report, tree_dot

    if form == "dot" and output.format != "text":
        raise click.UsageError("--as dot is a format of its own; leave out --format")
    if depth and not output.files():
        raise click.UsageError("--depth says how much to draw, so it needs --plot or --report")
    output.protect([model_file])
    model = load(model_file)
    if depth:
        outline_of(model, "--depth")
    elif output.plot and not has_picture(model):
        raise click.UsageError(
            f"--plot is for a single tree or a loss by step, and {model.learner.name} has neither; "
            "`mlcli test` and `mlcli importance` draw any model"
        )
    output.show(
        lambda: show_report(model, as_rules=form == "rules", depth=depth),
        instead=tree_dot(model) if form == "dot" else None,
    )
