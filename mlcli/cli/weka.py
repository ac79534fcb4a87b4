"""`mlcli weka`."""

import click

from mlcli.cli.options import example, jobs_option


class _Command(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from mlcli.weka.run import class_summaries

        with formatter.section("Classes"):
            formatter.write_dl(class_summaries(), col_max=24)
        super().format_epilog(ctx, formatter)


@click.command(
    "weka",
    cls=_Command,
    no_args_is_help=True,
    # Everything from the class on is WEKA's, `--` included.
    context_settings={"allow_interspersed_args": False, "ignore_unknown_options": True},
    epilog=example("mlcli weka weka.classifiers.trees.J48 -C 0.25 -M 2 -t @iris"),
)
@click.option(
    "--explain", is_flag=True, help="Print the equivalent native command, and run nothing."
)
@jobs_option
@click.argument("words", metavar="CLASS [FLAGS]...", nargs=-1, required=True)
def command(explain: bool, words: tuple[str, ...]) -> None:
    """Run WEKA's own command line, with its report layout.

    Put `mlcli weka` in the place of `java -cp weka.jar`. CLASS is a full name or a short one, and
    `mlcli weka CLASS -h` lists its flags. Any other class or flag is refused.
    """
    from mlcli.weka.run import run

    run([word for word in words if word != "--explain"], explain or "--explain" in words)
