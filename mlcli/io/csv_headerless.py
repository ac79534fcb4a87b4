"""Names for the columns of a file that has no header."""

import re

from mlcli.core.errors import listing, note
from mlcli.io import numbers
from mlcli.io.csv_dialect import Row
from mlcli.io.csv_header import are_values, column_of, default_name
from mlcli.io.options import ReadOptions
from mlcli.io.source import Text


def invented_names(text: Text, rows: list[Row], options: ReadOptions) -> list[str]:
    """The model's names if there is a model, and else `column1`, `column2` and so on.

    Empty columns at the right get the name "".
    """
    width = cells = len(rows[0])
    while width > 1 and not any(cell for row in rows for cell in row[width - 1 : width]):
        width -= 1
    names = _models_names(text, rows, width, options) if options.like else None
    what = "taken to be the model's, in its order"
    if names is None:
        names, what = list(map(default_name, range(width))), "named column1, column2 and so on"
    if options.header is None:
        note(f"{text.file} seems to have no header, so its columns are {what}; or give --header")
    return names + [""] * (cells - len(names))


def _models_names(
    text: Text, rows: list[Row], width: int, options: ReadOptions
) -> list[str] | None:
    """The file has the training file's columns or only the model's, perhaps without the last.

    Where two of these have its width, its cells must decide.
    """
    used = [attribute.name for attribute in options.like]
    numbered = all(re.fullmatch(r"column\d+", name) for name in used)
    if numbered and not options.trained.columns:
        return None
    trained = list(options.trained.columns)
    shapes = [trained] if set(used) <= set(trained) else []
    shapes += [used] if not (shapes and options.ignore) else []
    shapes += [[name for name in shape if name != used[-1]] for shape in shapes]
    fitting = [shape for shape in shapes if len(shape) == len(rows[0])]
    fitting = fitting or [shape for shape in shapes if len(shape) == width]
    if not fitting:
        if numbered:
            return None
        raise text.error(f"there is no header, and {width} columns for the model's {len(used)}")
    first, last = fitting[0], fitting[-1]
    if first == last:
        return first
    lead = _misfits(last, rows, options) - _misfits(first, rows, options)
    if not lead:
        raise text.error(
            f"there is no header, and the columns may be {listing(first, 4)} or "
            f"{listing(last, 4)}; add a header line with their names"
        )
    return first if lead > 0 else last


def _misfits(names: list[str], rows: list[Row], options: ReadOptions) -> int:
    """How many columns hold something else than the training columns of these names did."""
    likes = {like.name: like for like in options.like}
    kinds, misfits = options.trained.kind_by_name(), 0
    for index, name in enumerate(names):
        column, like = column_of(rows, index), likes.get(name)
        if not column:
            continue
        if like and like.is_nominal:
            known = {label.rstrip(".") for label in like.values}
            misfits += known.isdisjoint(cell.rstrip(".") for cell in column)
        elif like:
            misfits += like.is_number and not are_values(column)
        elif (kind := kinds.get(name)) == "whole":
            misfits += not all(numbers.parse_number(cell, ".").is_integer() for cell in column)
        elif kind in ("words", "shares", "numbers"):
            misfits += are_values(column) == (kind == "words")
    return misfits
