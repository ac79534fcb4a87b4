"""Numbers as people and spreadsheets write them, and the words for a missing one."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from mlcli.core.arrays import Floats

BLANKS = ("", "?")
"""Missing in any column."""
MARKERS = ("NA", "N/A", "n/a", "NaN", "nan", "NAN", "#N/A", "<NA>", "NaT", "NULL", "null", r"\N")
"""Missing among numbers or dates."""
NEVER_LABELS = ("NaN", "nan", "#N/A", "<NA>", "NaT", r"\N")
"""The markers that only programs write, which are missing among labels too."""
LOOSE_MARKERS = ("na", "n.a.", "none", "nil", "missing", "-", "--", "\u2013", "\u2014", ".")
"""Missing among measurements, in any letter case, but labels among a few codes."""
INFINITY = re.compile(r"(?i)[+-]?(inf|infinity|∞)|#DIV/0!|#NUM!")
TWO_WAYS = "can be read in two ways; give --decimal . or --decimal ,"

_PLAIN = r"[+-]?(?:\d++{0}?\d*+|{0}\d++)(?:[eE][+-]?\d++)?"
PLAIN = {mark: re.compile(_PLAIN.format(re.escape(mark)), re.ASCII) for mark in ".,"}
_GROUPED = {
    mark: re.compile(
        rf"[+-]?[1-9]\d{{0,2}}(?:([{other} '\u2019\xa0\u202f])(?:\d\d\1)*\d{{3}})(?:\1\d{{3}})*"
        rf"(?:[{mark}]\d*)?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
# The usual cell, which no grouping of thousands could give.
_POINT_ONLY = re.compile(r"-?[0-9]++\.(?:[0-9]{4,}+|[0-9]{1,2})")
_UNIT = re.compile(r"\s?([$€£¥₹%])\s?")
_MEASURED = re.compile(r"([-+\d.,]{1,30}+)\s?+([^\W\d_][^\s\d]{0,9}|°[CF]?)")
_PLAIN_SIGNS = str.maketrans("０１２３４５６７８９．，＋－\u2212", "0123456789.,+--")


def is_marker(text: str) -> bool:
    return text in BLANKS or text in MARKERS or text.upper() in MARKERS


def parse_number(text: str, mark: str) -> float:
    """NaN if it is no number when `mark` is the decimal mark. `12%` is 0.12, and `(5)` is -5."""
    if PLAIN[mark].fullmatch(text):
        return float(text.replace(",", "."))
    if len(text) > 60 or text[-1:].isalpha():
        return np.nan
    bare = _UNIT.sub("", text, count=1).translate(_PLAIN_SIGNS)
    if bare.startswith("(") and bare.endswith(")"):
        bare = f"-{bare[1:-1]}"
    if grouped := _GROUPED[mark].fullmatch(bare):
        bare = bare.replace(grouped[1], "")
    elif not PLAIN[mark].fullmatch(bare):
        return np.nan
    bare = bare.replace(",", ".")
    if "%" in text:
        # Moving the point before rounding gives the very number that 0.123 would.
        return np.nan if "e" in bare.lower() else float(f"{bare}e-2")
    return float(bare)


def parse_numbers(texts: Sequence[str], mark: str) -> Floats:
    return np.fromiter((parse_number(text, mark) for text in texts), float, len(texts))


def is_number(text: str) -> bool:
    return any(not np.isnan(parse_number(text, mark)) for mark in ".,")


def units(texts: Iterable[str]) -> set[str]:
    """The currency and percent signs in these texts."""
    return set(_UNIT.findall("|".join(texts)))


def shared_unit(texts: Iterable[str]) -> str | None:
    """The word, such as `kg`, that follows a number in all of these texts, and in more than one."""
    found, count = None, 0
    for count, text in enumerate(texts, 1):  # noqa: B007
        match = _MEASURED.fullmatch(text)
        if not match or found not in (None, match[2]) or not is_number(match[1]):
            return None
        found = match[2]
    return found if count > 1 else None


def evident_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark, if most cells that can be read in only one way agree on it."""
    lead = 0
    for text in texts:
        if _POINT_ONLY.fullmatch(text):
            lead += 1
        elif "," in text or "." in text:
            lead += int(np.isnan(parse_number(text, ","))) - int(np.isnan(parse_number(text, ".")))
    return None if lead == 0 else "." if lead > 0 else ","


def could_be_thousands(text: str) -> bool:
    """Such as `1.500` or `1,500`."""
    point, comma = (parse_number(text, mark) for mark in ".,")
    return point != comma and not np.isnan(point) and not np.isnan(comma)


def is_long_code(text: str) -> bool:
    """A whole number that a double would change, such as a card number."""
    return 15 < len(text) < 300 and text.isdecimal() and int(text) != float(text)


def has_leading_zero(text: str) -> bool:
    return len(text) > 1 and text[0] == "0" and text.isdecimal()


def number_label(number: float) -> str:
    return repr(number + 0.0).removesuffix(".0")
