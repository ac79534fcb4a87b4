"""Telling what kind of difference there is between WEKA's output and ours."""

import math
import re

from parity_cases import Case

IDENTICAL, UNEXPLAINED = "identical", "UNEXPLAINED"

_BY_CLASS = re.compile(r"(Weighted Avg\.| {13}) {4}[\d?]")
_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:E-?\d+)?)")
_AREAS = slice(75, 95)


def _only_areas_differ(theirs: list[str], ours: list[str]) -> bool:
    def without_areas(line: str) -> str:
        return line[: _AREAS.start] + line[_AREAS.stop :] if _BY_CLASS.match(line) else line

    return list(map(without_areas, theirs)) == list(map(without_areas, ours))


def _agree(theirs: list[str], ours: list[str], relative: float, absolute: float = 0) -> bool:
    """Whether only numbers differ, and by no more than this. Padding may follow their length."""

    def pieces(lines: list[str]) -> list[str]:
        return _NUMBER.split(
            re.sub(r"([ =])\1+", r"\1", re.sub(r"(?m)^ +| +$", "", "\n".join(lines)))
        )

    one, other = pieces(theirs), pieces(ours)
    return one[::2] == other[::2] and all(
        math.isclose(float(a), float(b), rel_tol=relative, abs_tol=absolute)
        for a, b in zip(one[1::2], other[1::2], strict=True)
    )


def _without_areas(lines: list[str]) -> list[str]:
    return [
        line[: _AREAS.start] + line[_AREAS.stop :] if _BY_CLASS.match(line) else line
        for line in lines
    ]


def judge(case: Case, theirs: list[str], ours: list[str]) -> str:
    if theirs == ours:
        return IDENTICAL
    if _agree(theirs, ours, 1e-12):
        return "last digits"
    if _agree(_without_areas(theirs), _without_areas(ours), 1e-12):
        return "areas"
    return UNEXPLAINED
