"""`--axes`. This imports no matplotlib, so that a wrong name is refused at once."""

from collections.abc import Sequence

from mlcli.core.dataset import Dataset, find_column
from mlcli.core.errors import UsageError


def axis_columns(data: Dataset, named: Sequence[str]) -> list[int]:
    columns = [find_column(data.names, name) for name in named]
    if len(set(columns)) < len(columns):
        raise UsageError("--axes names the same attribute twice")
    for index in columns:
        if index == data.class_index or data.attributes[index].type == "string":
            kind = "the class" if index == data.class_index else "a string attribute"
            raise UsageError(f"{data.names[index]!r} is {kind}, so it cannot be one of the --axes")
    return columns
