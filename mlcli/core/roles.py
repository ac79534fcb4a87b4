"""The columns that `--group` and `--order` name, which say how rows may be divided."""

from copy import copy

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, note


def grouped_by(data: Dataset, column: str | int | None) -> Dataset:
    """This column becomes the `groups`. It names rows, so it is not there to be learnt from."""
    if column is None:
        return data
    index = data.find(column, "group")
    if index == data.class_index:
        raise UsageError("the class cannot be the group: each fold would test an unseen class")
    grouped = data.without([index])
    grouped.groups = data.column(index)
    if missing := np.count_nonzero(np.isnan(grouped.groups)):
        note(
            f"{data.attributes[index].name!r} is missing in {missing} of the {len(data)} rows; "
            "each is a group of its own, which flatters the figures if it belongs to another"
        )
    return grouped


def ordered_by(data: Dataset, column: str | int | None) -> Dataset:
    """This column gives the `order`, and is still an attribute."""
    if column is None:
        return data
    if data.groups is not None:
        raise UsageError("give --order or --group, not both: a cut in time may divide a group")
    index = data.find(column, "order")
    attribute, times = data.attributes[index], data.column(index)
    if index == data.class_index:
        raise UsageError("the class cannot be the order: each fold would test unseen answers")
    if missing := np.count_nonzero(np.isnan(times)):
        raise data.error(
            f"--order needs every row's time, but {attribute.name!r} is missing in {missing} "
            f"of the {len(data)} rows, first in row {np.isnan(times).argmax() + 1}"
        )
    if not attribute.is_number:
        try:
            times = np.array(attribute.values, np.float64)[times.astype(np.intp)]
        except ValueError:
            times = np.array([np.nan])
        if np.isnan(times).any():
            raise data.error(
                f"--order needs numbers or dates, but {attribute.name!r} is {attribute.type}; "
                "if it holds dates, give their --date-format"
            )
    ordered = copy(data)
    ordered.order = times
    return ordered
