"""Naming columns, and lists of them, as the user does.

`names` are the columns at hand. A number counts the columns of `numbered`, which by default are the
same; for a table that lacks some columns of its file, they are the file's.
"""

from collections.abc import Sequence

from mlcli.core.errors import UsageError, unknown


def find_column(
    names: Sequence[str], column: str | int, kind: str = "attribute", numbered: Sequence[str] = ()
) -> int:
    """The position of a column given by name, by number from 1, or as `first` or `last`."""
    numbered = numbered or names
    name = numbered[_number(names, numbered, str(column), kind)]
    if name not in names:
        raise _left_out(kind, name)
    return names.index(name)


def listed_columns(
    names: Sequence[str], *lists: str, numbered: Sequence[str] = (), counted: bool = False
) -> list[int]:
    """The positions that `1,3-5,name` stands for, once each, in the order listed.

    A range passes over the columns that are left out. If `counted`, no item is a name.
    """
    if counted:
        names, numbered = ([f" {name}" for name in each] for each in (names, numbered))
    numbered = numbered or names
    positions = {name: index for index, name in enumerate(names)}
    listed: list[int] = []
    for text in lists:
        for item in filter(None, [text] if text in numbered else map(str.strip, text.split(","))):
            span = [numbered[number] for number in _span(names, numbered, item)]
            if len(span) == 1 and span[0] not in positions:
                raise _left_out("attribute", span[0])
            listed += [positions[name] for name in span if name in positions]
    return list(dict.fromkeys(listed))


def _left_out(kind: str, name: str) -> UsageError:
    return UsageError(f"the {kind} {name!r} is a column that is left out")


def _number(names: Sequence[str], numbered: Sequence[str], column: str, kind: str) -> int:
    """Where the column stands in `numbered`."""
    if column in numbered:
        return numbered.index(column)
    if column in ("first", "last"):
        present = set(names)
        numbers = [number for number, name in enumerate(numbered) if name in present]
        return numbers[0 if column == "first" else -1]
    if not column.isdecimal():
        raise unknown(kind, column, names)
    if not 1 <= int(column) <= len(numbered):
        raise UsageError(f"there is no {kind} {column}; the columns are 1 to {len(numbered)}")
    return int(column) - 1


def _span(names: Sequence[str], numbered: Sequence[str], item: str) -> range:
    """One column, or the range between two. A name may itself hold hyphens."""
    ends = item, item
    for at in (at for at, char in enumerate(item) if char == "-" and item not in numbered):
        pair = item[:at].strip(), item[at + 1 :].strip()
        if all(end in numbered or end in ("first", "last") or end.isdecimal() for end in pair):
            ends = pair
            break
    first, last = (_number(names, numbered, end, "attribute") for end in ends)
    if first > last:
        raise UsageError(f"the range {item!r} runs backwards")
    return range(first, last + 1)
