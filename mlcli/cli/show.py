"""`mlcli show`."""

import click

from mlcli.cli.options import example
from mlcli.cli.output import Output, output_options


@click.command("show", epilog=example("mlcli show iris.model --as rules"))
@click.argument("model_file", metavar="MODEL")
@click.option(
    "--as",
    "form",
    type=click.Choice(["tree", "rules", "dot"]),
    default="tree",
    help="Print a tree as it is, as rules, or for Graphviz.",
)
@output_options
def command(model_file: str, form: str, output: Output) -> None:
    """Print a saved model in full, with the data, options and seed that it came from."""
    from mlcli.model.file import load
    from mlcli.report.show import show_report, tree_dot

    if form == "dot" and output.format != "text":
        raise click.UsageError("--as dot is a format of its own; leave out --format")
    output.protect([model_file])
    model = load(model_file)
    output.show(
        lambda: show_report(model, as_rules=form == "rules"),
        instead=tree_dot(model) if form == "dot" else None,
    )
