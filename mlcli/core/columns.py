"""Naming columns, and lists of them, as the user does."""

from collections.abc import Sequence

from mlcli.core.errors import UsageError, unknown


def find_column(names: Sequence[str], column: str | int, kind: str = "attribute") -> int:
    """The position of a column given by name, by number from 1, or as `first` or `last`."""
    column = str(column)
    if column in names:
        return names.index(column)
    if column in ("first", "last"):
        return 0 if column == "first" else len(names) - 1
    if not column.isdecimal():
        raise unknown(kind, column, names)
    if not 1 <= int(column) <= len(names):
        raise UsageError(f"there is no {kind} {column}; the columns are 1 to {len(names)}")
    return int(column) - 1


def _span(names: Sequence[str], item: str) -> range:
    """One column, or the range between two. A name may itself hold hyphens."""
    if item not in names:
        for at in (at for at, char in enumerate(item) if char == "-"):
            ends = item[:at].strip(), item[at + 1 :].strip()
            if all(end in names or end in ("first", "last") or end.isdecimal() for end in ends):
                first, last = (find_column(names, end) for end in ends)
                if first > last:
                    raise UsageError(f"the range {item!r} runs backwards")
                return range(first, last + 1)
    index = find_column(names, item)
    return range(index, index + 1)


def listed_columns(names: Sequence[str], *lists: str) -> list[int]:
    """The positions that `1,3-5,name` stands for, once each, in the order listed."""
    items = [
        i for text in lists for i in ([text] if text in names else map(str.strip, text.split(",")))
    ]
    return list(dict.fromkeys(index for item in items if item for index in _span(names, item)))
