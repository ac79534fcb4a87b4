"""The filters that drop or move columns."""

from mlcli.weka.filter_classes.ranges import COLUMNS
from mlcli.weka.filter_declaration import Batch, FilterSetup, WekaFilter, through_steps
from mlcli.weka.scheme import Switch

_PLAIN = "weka.filters.unsupervised.attribute."
_INVERT = Switch("-V", "invert")


def _remove(setup: FilterSetup, batch: Batch) -> Batch:
    """Remove reorders columns only if it also drops one."""
    removed = through_steps(setup, batch)
    return batch if len(removed[0].attributes) == len(batch[0].attributes) else removed


REMOVE = WekaFilter(f"{_PLAIN}Remove", "remove:columns=", (_INVERT, COLUMNS), alone=_remove)
