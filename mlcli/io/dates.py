"""Dates written by a Java-style pattern, such as `dd/MM/yyyy HH:mm`. Always English, and UTC."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mlcli.core.arrays import Bools, Floats, Longs

DAY = 86_400_000
FIRST_MOMENT, LAST_MOMENT = -62_135_596_800_000, 253_402_300_799_999
"""The years 1 to 9999, in milliseconds."""

_MONTHS = ("January", "February", "March", "April", "May", "June", "July", "August")
_NAMES = {
    "M": (*_MONTHS, "September", "October", "November", "December"),
    "E": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    "a": ("AM", "PM"),
    "G": ("AD",),
}
_ALSO_SHORT = {"September": "Sept"}
_RANGES = {
    **{"y": (1, 9999), "M": (1, 12), "d": (1, 31), "D": (1, 366), "u": (1, 7)},
    **{"H": (0, 23), "k": (1, 24), "K": (0, 11), "h": (1, 12)},
    **{"m": (0, 59), "s": (0, 59), "S": (0, 999)},
}
_ZONE_HOURS = {
    **{"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "JST": 9, "NZST": 12, "NZDT": 13},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"WET": 0, "WEST": 1, "BST": 1, "EET": 2, "EEST": 3, "MSK": 3, "SAST": 2, "HKT": 8, "SGT": 8},
    **{"KST": 9, "AWST": 8, "AEST": 10, "AEDT": 11, "AKST": -9, "AKDT": -8, "HST": -10, "BRT": -3},
}
_ZONE = rf"(?:GMT|UTC)?[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?|{'|'.join(_ZONE_HOURS)}"
_UTC = {"z": "UTC", "Z": "+0000", "X": "Z"}
_PIECE = re.compile(r"(([A-Za-z])\2*)|'((?:[^']|'')++)'|(''|[^'])|'", re.DOTALL)
_MOST_FIELDS = 24


class DatePattern:
    def __init__(self, pattern: str, first_year: int = 1969) -> None:
        """Raises ValueError if the pattern cannot be used.

        A year of two digits lies in the century from `first_year`, by default as in POSIX. Java's
        century moves with the clock, which would change results from one day to the next.
        """
        self._first_year = first_year
        self._fields: list[str] = []
        pieces = [self._piece(match) for match in _PIECE.finditer(pattern[:500])]
        if len(self._fields) > _MOST_FIELDS or len(pattern) > 500:
            raise ValueError("the date pattern is too long")
        expression = self._template = ""
        for (field, literal), (next_field, _) in zip(pieces, [*pieces[1:], ("", "")], strict=True):
            if field:
                expression += f"({_expression(field, abuts=_is_number(next_field))})"
                self._template += f"%0{len(field)}d" if _is_number(field) else "%s"
            else:
                expression += re.escape(literal).replace(r"\ ", r"\s++")
                self._template += literal.replace("%", "%%")
        self._expression = expression

    def _piece(self, match: re.Match[str]) -> tuple[str, str]:
        """A field, or else literal text."""
        if match[0] == "'":
            raise ValueError("a quote in the date pattern is not closed")
        if not match[1]:
            return "", (match[3] or match[4]).replace("''", "'")
        field = match[1].replace("L", "M")
        if field[0] not in _RANGES | _NAMES | _UTC:
            raise ValueError(f"the letter {field[0]!r} in a date pattern is not supported")
        self._fields.append(field)
        return field, ""

    def parse_all(self, texts: Sequence[str]) -> Floats:
        """Milliseconds since 1970, and NaN for a text that does not fit."""
        match = re.compile(self._expression, re.ASCII | re.IGNORECASE).fullmatch
        moments = np.full(len(texts), np.nan)
        for start in range(0, len(texts), 20_000):
            some = texts[start : start + 20_000]
            if (parts := self._aligned_parts(some, match(some[0]))) is not None:
                moments[start : start + len(some)] = _moments(parts, len(some))
                continue
            found = [match(text.strip()) for text in some]
            if groups := [each.groups() for each in found if each]:
                fitting = start + np.flatnonzero([each is not None for each in found])
                moments[fitting] = _moments(self._parts(groups), len(groups))
        return moments

    def _parts(self, groups: list[tuple[Any, ...]]) -> dict[str, Longs]:
        parts: dict[str, Longs] = {}
        for field, words in zip(self._fields, zip(*groups, strict=True), strict=True):
            number = {word: _reader(field, self._first_year)(word) for word in set(words)}
            parts[field[0]] = np.fromiter(map(number.__getitem__, words), np.int64)
        return parts

    def _aligned_parts(
        self, texts: Sequence[str], first: re.Match[str] | None
    ) -> dict[str, Longs] | None:
        """The quick way, for texts that differ from the first only in its fields' digits."""
        if not first or not all(map(_is_number, self._fields)) or len(set(map(len, texts))) > 1:
            return None
        letters = np.frombuffer("".join(texts).encode("utf-32-le"), "<i4").reshape(len(texts), -1)
        literal, parts = np.ones(len(texts[0]), bool), {}
        for group, field in enumerate(self._fields, 1):
            span = slice(*first.span(group))
            digits, literal[span] = letters[:, span] - ord("0"), False
            if digits.min() < 0 or digits.max() > 9 or (field[0] == "y" and digits.shape[1] == 2):
                return None
            parts[field[0]] = digits @ 10 ** np.arange(digits.shape[1], dtype=np.int64)[::-1]
        return parts if (letters[:, literal] == letters[0, literal]).all() else None

    def format_all(self, moments: Floats) -> list[str]:
        if not self._fields:
            return [self._template % ()] * len(moments)
        days, time = np.divmod(np.rint(moments).astype(np.int64), DAY)
        date = days.astype("M8[D]")
        months, years, hours = date.astype("M8[M]"), date.astype("M8[Y]"), time // 3_600_000
        parts: dict[str, Any] = {
            "y": years.astype(np.int64) + 1970,
            "M": months.astype(np.int64) % 12 + 1,
            "d": (date - months).astype(np.int64) + 1,
            "D": (date - years).astype(np.int64) + 1,
            **dict.fromkeys("Eu", (days + 3) % 7 + 1),
            **{"H": hours, "k": (hours - 1) % 24 + 1, "K": hours % 12, "h": (hours - 1) % 12 + 1},
            **{"m": time // 60_000 % 60, "s": time // 1000 % 60, "S": time % 1000},
            **{"a": hours // 12 + 1, "G": np.ones_like(days)},
        }
        columns = []
        for field in self._fields:
            if field[0] in _UTC:
                columns.append([_UTC[field[0]]] * len(moments))
            elif _is_number(field):
                columns.append((parts[field[0]] % (100 if field == "yy" else 10_000)).tolist())
            else:
                names = [name if len(field) > 3 else name[:3] for name in _NAMES[field[0]]]
                columns.append([names[number - 1] for number in parts[field[0]].tolist()])
        return [self._template % row for row in zip(*columns, strict=True)]


def _moments(parts: dict[str, Longs], count: int) -> Floats:
    """Put together the fields, given by their letters. NaN for a date that does not exist."""
    valid: Bools = np.ones(count, bool)
    for letter in parts.keys() & _RANGES.keys():
        valid &= (_RANGES[letter][0] <= parts[letter]) & (parts[letter] <= _RANGES[letter][1])
    zero = np.zeros(count, np.int64)
    months = (parts.get("y", zero + 1970) - 1970) * 12 + parts.get("M", zero + 1) - 1
    first_day, span = months.astype("M8[M]"), "M8[M]" if "d" in parts else "M8[Y]"
    later_days = parts.get("d", parts.get("D", zero + 1)) - 1
    days = first_day.astype("M8[D]") + later_days.astype("m8[D]")
    valid &= days.astype(span) == first_day.astype(span)
    hours = parts.get("h", parts.get("K", zero)) % 12 + 12 * (parts.get("a", zero + 1) - 1)
    hours = parts.get("H", parts.get("k", hours)) % 24
    minutes = hours * 60 + parts.get("m", zero)
    minutes -= parts.get("z", parts.get("Z", parts.get("X", zero)))
    moments = days.astype(np.int64) * DAY + (minutes * 60 + parts.get("s", zero)) * 1000
    moments += parts.get("S", zero)
    return np.where(valid & in_range(moments), moments, np.nan)


def in_range(moments: Floats | Longs) -> Bools:
    return (moments >= FIRST_MOMENT) & (moments <= LAST_MOMENT)


def iso_pattern(moments: Floats) -> str:
    """The shortest ISO 8601 pattern that holds these moments."""
    known = moments[~np.isnan(moments)]
    if not (known % DAY).any():
        return "yyyy-MM-dd"
    return "yyyy-MM-dd'T'HH:mm:ss" + (".SSS" if (known % 1000).any() else "")


def iso_texts(moments: Floats) -> list[str]:
    """ISO 8601, down to the smallest unit that any of the moments needs."""
    whole = np.floor(moments)
    micro = whole.astype(np.int64) * 1000 + np.rint((moments - whole) * 1000).astype(np.int64)
    steps: dict[Any, int] = {"D": DAY * 1000, "s": 1_000_000, "ms": 1000, "us": 1}
    unit = next(unit for unit, step in steps.items() if not (micro % step).any())
    return list(np.datetime_as_string(micro.astype("M8[us]"), unit).tolist())


def _is_number(field: str) -> bool:
    return field[:1] in _RANGES and not field.startswith("MMM")


def _expression(field: str, abuts: bool) -> str:
    """As in Java, a number has a fixed width only where another number follows it directly."""
    if _is_number(field):
        return rf"\d{{{min(len(field), 9)}}}" if abuts else r"\d{1,9}+"
    if field[0] in _UTC:
        return _ZONE
    spellings = ((name, _ALSO_SHORT.get(name, name), name[:3]) for name in _NAMES[field[0]])
    return "|".join(dict.fromkeys(word for each in spellings for word in each))


def _reader(field: str, first_year: int) -> Callable[[str], int]:
    if field in ("y", "yy"):
        return lambda word: (
            first_year + (int(word) - first_year) % 100 if len(word) == 2 else int(word)
        )
    if _is_number(field):
        return int
    if field[0] in _UTC:
        return _zone_minutes
    return lambda word: [n[:3].lower() for n in _NAMES[field[0]]].index(word[:3].lower()) + 1


def _zone_minutes(word: str) -> int:
    if word.upper() in _ZONE_HOURS:
        return 60 * _ZONE_HOURS[word.upper()]
    digits = re.sub(r"\D", "", word)
    return (int(digits[:2]) * 60 + int(digits[2:] or 0)) * (-1 if "-" in word else 1)
