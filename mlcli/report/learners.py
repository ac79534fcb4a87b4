"""The learners and filters, described from their own declarations."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from mlcli.core.filter import Filter
from mlcli.core.learner import Learner
from mlcli.core.options import Option, value_text
from mlcli.report.document import Block, Report, Table, Verbatim

Step = type[Learner] | type[Filter]

WIDTH = 98
_CLASSES = {"classification": "nominal", "regression": "numeric"}


def _in_order(step: Step) -> list[Option]:
    return sorted(step.declared(), key=lambda each: each.advanced)


def facts(step: Step) -> dict[str, str]:
    if issubclass(step, Filter):
        return {"filter": step.purpose}
    kinds = " or ".join(_CLASSES[task] for task in step.tasks)
    return {"bias": step.bias, "learns": step.parameters, "class": kinds}


def option_table(step: Step) -> Table:
    rows = [[o.name, value_text(o.default), o.accepts(), o.help] for o in _in_order(step)]
    return Table(["option", "default", "takes", "meaning"], rows)


def _lines(step: Step, *, in_full: bool) -> Iterator[str]:
    def wrapped(lead: str, text: str) -> list[str]:
        return textwrap.wrap(text, WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead))

    for name, fact in facts(step).items():
        yield from wrapped(f"  {name + ':':9}", fact)
    settings = [f"{each.name}={value_text(each.default)}" for each in _in_order(step)]
    if not in_full:
        yield from wrapped("  options: ", " ".join(settings) or "none")
        return
    for setting, each in zip(settings, _in_order(step), strict=True):
        yield from wrapped(f"  {setting:23} ", f"{each.help}. Takes {each.accepts()}.")


def _json(step: Step) -> dict[str, Any]:
    options = [
        {"name": o.name, "default": o.default, "takes": o.accepts(), "help": o.help}
        for o in _in_order(step)
    ]
    return {"name": step.name, **facts(step), "options": options}


def learners_report(steps: Sequence[Step], *, in_full: bool) -> Report:
    blocks: list[Block] = [Verbatim(list(_lines(s, in_full=in_full)), s.name) for s in steps]
    if not in_full:
        blocks.append(
            "The options are hyperparameters, shown with their defaults; set them as in "
            "-l knn:k=3,votes=inverse. `mlcli learners NAME` explains each."
        )
    described = {
        "learners": [_json(step) for step in steps if issubclass(step, Learner)],
        "filters": [_json(step) for step in steps if issubclass(step, Filter)],
    }
    rows = [[step.name, *row] for step in steps for row in option_table(step).rows or [[None] * 4]]
    return Report(blocks, described, Table(["name", *option_table(steps[0]).headers], rows))
