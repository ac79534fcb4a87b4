"""Finding out how a column of text spells its dates."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.attribute import EPOCH
from mlcli.io.dates import DatePattern, in_range, iso_pattern

Reading = tuple[str, Floats]
"""A pattern, and the moment that it makes of each text, or NaN."""

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]|$)")
_YEAR = r"(?:\d{4}|\d\d)(?![\d./-])"
_SPELLINGS = {
    r"\d{4}([-/.])\d\d?\1\d\d?(?![\d./-])": ["y{0}M{0}d"],
    rf"\d\d?([-/])\d\d?\1{_YEAR}": ["d{0}M{0}y", "M{0}d{0}y"],
    r"(?:\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d)(?![\d.])": ["d.M.y"],
    rf"\d\d?([- /])[A-Za-z]{{3,9}}\1{_YEAR}": ["d{0}MMM{0}y"],
    r"[A-Za-z]{3,9} \d\d?(,?) \d{4}": ["MMM d{0} y"],
    r"[A-Za-z]{3,9}, [A-Za-z]{3,9} \d\d?, \d{4}": ["EEE, MMM d, y"],
    r"[A-Za-z]{3,9}, \d\d? [A-Za-z]{3,9} \d{4}": ["EEE, d MMM y"],
}
_TIMES = ("", " H:mm", " H:mm:ss", " h:mm a", " h:mm:ss a", " H:mm:ss z")
_SAMPLE = 20


def looks_like_date(text: str) -> bool:
    return bool(_day_patterns(text))


def _day_patterns(text: str) -> list[str]:
    if sum(map(str.isdigit, text[:30])) >= 3:
        for shape, patterns in _SPELLINGS.items():
            if match := re.match(shape, text, re.ASCII):
                return [pattern.format(*match.groups()) for pattern in patterns]
    return []


def best_readings(texts: Sequence[str], given: str | None = None) -> list[Reading]:
    """The readings that fit the most texts, if any does. More than one means ambiguity."""
    if given and not np.isnan(DatePattern(given).parse_all(texts[:_SAMPLE])).all():
        return [(given, DatePattern(given).parse_all(texts))]
    days = dict.fromkeys(day for text in texts[:_SAMPLE] for day in _day_patterns(text))
    if not days:
        return []
    iso = np.fromiter(map(_iso_moment, texts), float, len(texts))
    iso[~in_range(iso)] = np.nan
    readings = [(iso_pattern(iso), iso)]
    if np.isnan(iso).any():
        readings += [_with_times(day, texts, iso) for day in days]
    fitted = [np.count_nonzero(~np.isnan(moments)) for _, moments in readings]
    best = [reading for reading, n in zip(readings, fitted, strict=True) if n == max(fitted) > 0]
    return best[:1] + [r for r in best[1:] if not np.array_equal(r[1], best[0][1], equal_nan=True)]


def _iso_moment(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text.removesuffix(" UTC") if _ISO.match(text) else "")
    except ValueError:
        return np.nan
    since = moment.replace(tzinfo=None) - EPOCH - (moment.utcoffset() or timedelta())
    return since / timedelta(milliseconds=1)


def _with_times(day: str, texts: Sequence[str], iso: Floats) -> Reading:
    """Cells of one column may give the time of day to different lengths, or not at all."""
    pattern, moments = day, iso.copy()
    for time in _TIMES:
        left = np.flatnonzero(np.isnan(moments))
        if left.size:
            moments[left] = DatePattern(day + time).parse_all([texts[i] for i in left.tolist()])
            if not np.isnan(moments[left]).all():
                pattern = day + time
    return pattern, moments
