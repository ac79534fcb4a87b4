"""The filters that drop or move columns."""

from dataclasses import replace
from itertools import groupby

from mlcli.core.dataset import Dataset
from mlcli.filters.subset import Remove
from mlcli.weka.filter_classes.ranges import ALL, COLUMNS, Places, Text
from mlcli.weka.filter_declaration import Batch, FilterSetup, WekaFilter, through_steps
from mlcli.weka.filters import by_position
from mlcli.weka.scheme import Options, Switch, Value

_PLAIN = "weka.filters.unsupervised.attribute."
_INVERT = Switch("-V", "invert")
_TYPES = {name: name for name in ("nominal", "numeric", "string", "date")}


def _remove(setup: FilterSetup, batch: Batch) -> Batch:
    """Remove reorders columns only if it also drops one."""
    removed = through_steps(setup, batch)
    return batch if len(removed[0].attributes) == len(batch[0].attributes) else removed


def _as_ranges(columns: list[int]) -> str:
    runs = groupby(enumerate(columns), lambda pair: pair[1] - pair[0])
    numbers = ([index + 1 for _, index in run] for _, run in runs)
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in numbers)


def _through_remove(setup: FilterSetup, data: Dataset) -> FilterSetup:
    """The relation's name has the Remove that does the work."""
    (step,) = setup.steps
    assert isinstance(step, Remove)
    options: Options = {"invert": step.invert, "columns": _as_ranges(step.listed(data))}
    return replace(setup, held=(FilterSetup(REMOVE, (), setup.flags, options),))


def _assigned(setup: FilterSetup) -> FilterSetup:
    place = setup.flags.given.get("-C", "last")
    return replace(setup, options={**setup.options, "class": "first" if place == "1" else place})


def _assign(setup: FilterSetup, batch: Batch) -> Batch:
    place = str(setup.options["class"])
    return [
        each.with_class(None if place == "0" else by_position(place, each.names)) for each in batch
    ]


REMOVE = WekaFilter(f"{_PLAIN}Remove", "remove:columns=", (_INVERT, COLUMNS), alone=_remove)
REMOVE_BY_NAME = WekaFilter(
    f"{_PLAIN}RemoveByName",
    "remove:matching=^.*id$",
    (Text("-E", "matching", "REGEX"), _INVERT),
    seen=_through_remove,
)
REMOVE_TYPE = WekaFilter(
    f"{_PLAIN}RemoveType",
    "remove:type=string",
    (_INVERT, Value("-T", "type", "TYPE", _TYPES, only=True)),
)
REORDER = WekaFilter(f"{_PLAIN}Reorder", f"keep:columns={ALL},compat=weka", (COLUMNS,))
CLASS_ASSIGNER = WekaFilter(
    f"{_PLAIN}ClassAssigner",
    "",
    (Places("-C", "class", "COLUMN"),),
    finish=_assigned,
    alone=_assign,
    only_alone=True,
)
