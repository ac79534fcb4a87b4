"""Predictions that are no table: a list as Python prints it, and the JSON of `predict`."""

import json
import re

from mlcli.core.errors import DataError
from mlcli.experiments.sheet import Column, Sheet

_ITEM = re.compile(r"""'([^']*+)'|"([^"]*+)"|([^\s,\[\]]++)""")
_LIST = re.compile(r"\[(?:[^\[\]]*+|(?:\s*+\[[^\[\]]*+\],?)++)\]")
_ARRAY = re.compile(r"(?s)(?:array|tensor)\((\[.*\])[^\[\]]*+(?<=\))")
_SCALAR = re.compile(r"\bnp\.\w++\(([^()]*+)\)")


def read_printed(text: str, count: int) -> Sheet | None:
    """None unless it is that JSON, or `count` answers in square brackets or on one line."""
    text = text.strip()
    if re.match(r'\{\s*"predictions"\s*:\s*\[\s*\{', text):
        return _from_json(text)
    if array := _ARRAY.fullmatch(text):
        text = array[1]
    if "\n" in text and not _LIST.fullmatch(text):
        return None
    text = _SCALAR.sub(r"\1", text)
    cells = ["".join(item) for item in _ITEM.findall(text)]
    return Sheet([Column("predicted", cells)], ".") if len(cells) == count > 1 else None


def _from_json(text: str) -> Sheet:
    try:
        rows = json.loads(text)["predictions"]
        columns = [
            Column(name.casefold(), ["" if row[name] is None else str(row[name]) for row in rows])
            for name in rows[0]
        ]
    except (ValueError, LookupError, TypeError):
        raise DataError("this JSON is not as predict writes it") from None
    return Sheet(columns, ".")
