"""Reading the predictions that WEKA lists with `-p`, as plain text or as CSV."""

import re
from itertools import takewhile

from mlcli.core.attribute import Attribute
from mlcli.core.errors import DataError, listing
from mlcli.experiments.sheet import Column, Sheet

_HEADER = re.compile(r"^ *+inst#([,;\t]?) *+actual\1 *+predicted\1 *+error(.*)\n", re.MULTILINE)
_QUOTED = r"'(?:\\.|[^'\\])*+'"
_CUT_AT = 10
"""Older versions cut `3:Iris-virginica` to this many characters in plain text."""


def read_listing(text: str, target: Attribute) -> Sheet | None:
    """None if there is no listing. It ends at an empty line; the text around it is skipped."""
    text = text.replace("\r", "")
    headers = list(_HEADER.finditer(text))
    if not headers:
        return None
    if len(headers) > 1:
        raise DataError("there are several lists of predictions; hand in that of the test rows")
    (header,) = headers
    gap, shown = header[1], _shown_attributes(header[2], header[1])
    pattern = _line_pattern(gap, target.is_number)
    rows = []
    first_line = text.count("\n", 0, header.end()) + 1
    lines = takewhile(str.strip, text[header.end() :].split("\n"))
    for number, line in enumerate(lines, first_line):
        if not (match := pattern.match(line)):
            raise DataError("this is not a line of WEKA's list of predictions", line=number)
        row, actual, predicted = match.groups()
        if not target.is_number:
            actual, predicted = _label(actual), _whole_label(predicted, target, not gap)
        beside = line.split(gap) if gap else line.rpartition(" (")[2].rstrip(") ").split(",")
        beside = ([""] * len(shown) + beside)[len(beside) :]
        rows.append([row, actual, predicted, *map(_unquoted, beside)])
    names = ["inst#", "actual", "predicted", *shown]
    columns = [Column(name, [row[i] for row in rows]) for i, name in enumerate(names)]
    return Sheet(columns, None if gap == ";" else ".")


def _shown_attributes(rest_of_header: str, gap: str) -> list[str]:
    """Those that `-p RANGE` adds at the end of each line."""
    names = rest_of_header.split(gap) if gap else rest_of_header.partition("(")[2].split(",")
    names = [name.strip(") ").casefold() for name in names]
    return [name for name in names if name not in ("", "prediction", "distribution")]


def _line_pattern(gap: str, numeric: bool) -> re.Pattern[str]:
    """The row's number, its actual class and its predicted one."""
    between = gap or " ++"
    if numeric:
        cell = f"([^ {gap}]++)"
        return re.compile(rf" *+(\d++){between}{cell}{between}{cell}")
    # A predicted label is not quoted, so it runs up to the column that marks errors with a plus.
    end = rf"{gap}\+?{gap}" if gap else "  "
    actual, predicted = rf"(\?|\d++:(?:{_QUOTED}|.*?))", r"(\?|\d++:.+?)"
    return re.compile(rf" *+(\d++){between}(?>{actual}(?<! ){between}(?=\?|\d++:)){predicted}{end}")


def _unquoted(word: str) -> str:
    return re.sub(r"\\(.)", r"\1", word[1:-1]) if re.fullmatch(_QUOTED, word) else word


def _label(cell: str) -> str:
    """The number before a label counts the student's labels, so only the label itself is used."""
    return _unquoted(cell.partition(":")[2])


def _whole_label(cell: str, target: Attribute, may_be_cut: bool) -> str:
    label = _label(cell)
    if not may_be_cut or len(cell) != _CUT_AT or label in target.values:
        return label
    meant = [each for each in target.values if each.startswith(label)]
    if len(meant) > 1:
        raise DataError(
            f"{cell!r} is cut short, and could be any of {listing(map(repr, meant), 3)}; "
            "hand in WEKA's CSV listing"
        )
    return meant[0] if meant else label
