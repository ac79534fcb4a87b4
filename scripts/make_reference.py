"""Write docs/commands.md and docs/options.md from the code's own declarations."""

from pathlib import Path

import click

from mlcli.cli.main import mlcli
from mlcli.filters.catalogue import FILTERS
from mlcli.learners.catalogue import LEARNERS
from mlcli.report import escape
from mlcli.report.learners import facts, option_table

DOCS = Path(__file__).resolve().parent.parent / "docs"
NOTICE = "<!-- Made by `make docs`; edit the code, not this file. -->"


def help_sections(command, name, parent=None):
    settings = mlcli.context_settings | {"terminal_width": 100}
    context = click.Context(command, parent, name, **settings)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from help_sections(command.get_command(context, child), child, context)


def preset_of(step):
    """The learner from which this one differs only in its defaults, if there is one."""
    parent = step.__base__
    is_listed = getattr(parent, "name", None) in LEARNERS.places
    return parent if is_listed and parent().options().keys() == step().options().keys() else None


def step_section(step):
    lines = [f"### {step.name}", ""]
    lines += [f"- **{name.capitalize()}:** {fact}" for name, fact in facts(step).items()]
    table = option_table(step)
    if parent := preset_of(step):
        settings = [
            f"{row[0]}={row[1]}" for row in table.rows if row not in option_table(parent).rows
        ]
        link = f"[`{parent.name}`](#{parent.name})"
        lines.append(f"- **Options:** those of {link}, with `{','.join(settings)}`")
        return "\n".join(lines)
    if table.rows:
        lines += ["", f"| {' | '.join(table.headers)} |", "| --- | --- | --- | --- |"]
    for name, default, takes, meaning in table.rows:
        meaning = escape.markdown(meaning).replace("\\`", "`")
        lines.append(f"| `{name}` | `{default}` | {takes} | {meaning} |")
    return "\n".join(lines)


def pages():
    options = [
        "# Learners and filters",
        NOTICE,
        "Write a learner as `-l NAME` or `-l NAME:option=value,option=value`, and a filter the "
        "same way after `-f`. `mlcli learners NAME` prints the same facts. "
        "[Which learner to choose](choosing.md) compares them.",
    ]
    for title, catalogue in ("Learners", LEARNERS), ("Filters", FILTERS):
        options += [f"## {title}", *(step_section(catalogue[name]) for name in catalogue.places)]
    commands = ["# Commands", NOTICE, *help_sections(mlcli, "mlcli")]
    return {
        DOCS / "commands.md": "\n\n".join(commands) + "\n",
        DOCS / "options.md": "\n\n".join(options) + "\n",
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
