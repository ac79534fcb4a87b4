"""The running command as a line to copy."""

import shlex
from collections.abc import Collection

import click
from click.core import ParameterSource


def retyped(without: Collection[str], *more: str) -> str:
    """The arguments that the user gave, but for the parameters named in `without`, then `more`."""
    context = click.get_current_context()
    words = ["mlcli", str(context.info_name)]
    for parameter in context.command.params:
        name = str(parameter.name)
        typed = context.get_parameter_source(name) == ParameterSource.COMMANDLINE
        if not typed or name in without or name not in context.params:
            continue
        given = context.params[name]
        if not isinstance(parameter, click.Option):
            words.append(str(given))
        elif parameter.is_flag:
            words.append((parameter.opts if given else parameter.secondary_opts)[0])
        else:
            for value in given if parameter.multiple else [given]:
                words += [parameter.opts[0], str(value)]
    return shlex.join([*words, *more])
