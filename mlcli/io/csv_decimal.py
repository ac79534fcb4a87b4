"""Which decimal mark a delimited file uses."""

import re
from collections.abc import Sequence

import numpy as np

from mlcli.core.columns import listed_columns
from mlcli.core.dataset import Dataset
from mlcli.io import numbers
from mlcli.io.column import Column
from mlcli.io.csv_layout import Layout
from mlcli.io.csv_parser import Parser
from mlcli.io.options import ReadOptions
from mlcli.io.settle import likes_by_position
from mlcli.io.source import Text


def _witnesses(names: list[str], options: ReadOptions) -> list[int]:
    """The columns that have a say: not those that are left out, or are labels by choice."""
    likes = likes_by_position(names, options)
    silent = set(listed_columns(names, *options.ignore, *options.nominal))
    silent |= {index for index, like in likes.items() if like.type != "numeric"}
    left_out = set(options.trained.columns).difference(like.name for like in options.like)
    return [i for i, name in enumerate(names) if i not in silent and name not in left_out]


def _are_numbers(cells: Sequence[str]) -> bool:
    """Lists such as `1,2` and `1,2,3` are not, and show no decimal comma."""
    digits = [cell for cell in cells[:200] if any(map(str.isdigit, cell))]
    return 2 * len(digits) >= len(cells[:200]) and all(map(numbers.is_number, digits))


def sample_mark(layout: Layout, names: list[str], options: ReadOptions) -> str | None:
    """The mark that the user gives, or the first rows show, or else the training file had."""
    cells = []
    for index in _witnesses(names, options)[:200]:
        column = [row[index] for row in layout.sample if index < len(row) and row[index]]
        if "," not in "".join(column) or _are_numbers(list(dict.fromkeys(column))):
            cells += column
    return options.decimal or numbers.evident_mark(cells) or options.trained.decimal or None


def may_group_thousands(text: Text, layout: Layout) -> bool:
    """Where spreadsheets separate by semicolons, they also write 1500 as `1.500`."""
    grouped = re.compile(rb"\.\d{3}(?!\d)")
    return layout.dialect.delimiter == ";" and bool(grouped.search(text.content, layout.start))


def table_mark(found: Dataset, parser: Parser, options: ReadOptions) -> str | None:
    """The mark that any row shows. Without one, a cell such as `1.500` is an error."""
    witnesses = _witnesses(found.names, options)
    if options.like:
        witnesses = sorted(likes_by_position(found.names, options).keys() & witnesses)
    texts = {i: [text.strip() for text in found.attributes[i].values] for i in witnesses}
    texts = {index: column for index, column in texts.items() if _are_numbers(column)}
    if mark := numbers.evident_mark(text for column in texts.values() for text in column):
        return mark
    for index, column in texts.items():
        if (doubtful := np.array(list(map(numbers.could_be_thousands, column)), bool)).any():
            where = Column(
                found.attributes[index], found.cells[index], found.source, parser.line_of
            )
            raise where.error(doubtful, numbers.TWO_WAYS)
    return None
