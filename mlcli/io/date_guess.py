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
_WEEKDAY = re.compile(r"(?i)(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*(,? )")
_YEAR = r"(?:\d{4}|\d\d)(?![\d./:-])"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}"
_DAYS = {
    r"\d{4}([-/.])\d\d?\1\d\d?(?![\d./-])": ["y{0}M{0}d"],
    rf"\d\d?([-/])\d\d?\1{_YEAR}": ["d{0}M{0}y", "M{0}d{0}y"],
    r"(?:\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d)(?![\d.])": ["d.M.y"],
    r"\d\d([-/.])\d\d\1\d\d(?![\d./-])": ["yy{0}MM{0}dd"],
    rf"\d\d?([- /]){_MONTH}\1{_YEAR}": ["d{0}MMM{0}y"],
    rf"\d{{4}}([- /]){_MONTH}\1\d\d?(?!\d)": ["y{0}MMM{0}d"],
    rf"{_MONTH} +\d\d?(,?) \d{{4}}": ["MMM d{0} y"],
    rf"{_MONTH} +\d\d?(?= \d\d:.* \d{{4}}$)": ["MMM d"],
    r"(?:19|20)\d\d([-/])\d\d$": ["y{0}M"],
    r"\d\d?([-/])(?:19|20)\d\d$": ["M{0}y"],
    rf"{_MONTH}([- ])\d{{4}}$": ["MMM{0}y"],
    rf"\d{{4}}([- ]){_MONTH}$": ["y{0}MMM"],
    rf"{_MONTH}-\d\d$": ["MMM-y"],
    r"(?=\d\d?:\d\d)": [""],
}
"""The ways to begin a date, each with the patterns that it may mean. The last is a time alone."""
_TIME = re.compile(
    r"(?P<gap>^|,? |T| at )\d\d?:\d\d(?P<seconds>:\d\d)?(?P<fraction>\.\d+)?"
    r"(?P<half> ?[AaPp][Mm])?(?P<zone> ?(?:[A-Z]{1,4}|(?:GMT|UTC)?[+-][\d:]+))?(?P<year> \d{4})?$"
)
_FRACTION = re.compile(r"(?<=:\d\d\.)\d+")
_ZEROS = str.maketrans("123456789", "0" * 9)
_SAMPLE = 20


def looks_like_date(text: str) -> bool:
    return any(day or _TIME.match(text) for day in _day_patterns(text))


def _day_patterns(text: str) -> list[str]:
    """The patterns that the text may begin with, up to any time of day."""
    weekday = _WEEKDAY.match(text)
    prefix, rest = (f"EEE{weekday[1]}", text[weekday.end() :]) if weekday else ("", text)
    return [
        prefix + pattern.format(*match.groups())
        for shape, patterns in _DAYS.items()
        if (match := re.match(shape, rest, re.ASCII)) and (patterns != [""] or not weekday)
        for pattern in patterns
    ]


def _time_pattern(text: str) -> str:
    """The pattern of the time of day that ends the text, if one does."""
    if not (time := _TIME.search(text)):
        return ""
    pattern = re.sub("[A-Za-z]+", r"'\g<0>'", time["gap"]) + ("h:mm" if time["half"] else "H:mm")
    parts = {"seconds": ":ss", "fraction": ".SSS", "half": "a", "zone": "z", "year": "y"}
    for name, field in parts.items():
        if time[name]:
            pattern += " " * time[name].startswith(" ") + field
    return pattern


def best_readings(
    texts: Sequence[str], given: str | None, remembered: Sequence[str], first_year: int
) -> list[Reading]:
    """The readings that fit the most texts, if any does. More than one means ambiguity.

    The user's pattern is taken if it fits at all. The patterns `remembered` from training are taken
    unless another fits more texts, and their order of day, month and year settles a tie. One text
    alone does not turn that order round for the others, since it may be a typing error.
    """

    def read(pattern: str, some: Sequence[str]) -> Floats:
        return DatePattern(pattern, first_year).parse_all(some)

    if given and not np.isnan(read(given, texts[:_SAMPLE])).all():
        return [(given, read(given, texts))]
    texts = _with_milliseconds(texts)
    guessed = _guessed_readings(texts, first_year)
    known = [each for each in remembered if each]
    if not (guessed and _ISO.match(texts[0])):
        trained = _most_fitting([(pattern, read(pattern, texts)) for pattern in known])
        if trained and all(
            _fitted(trained[0]) + swaps_day_and_month(each[0], trained[0][0]) >= _fitted(each)
            for each in guessed
        ):
            return trained[:1]
    best = _most_fitting(guessed)
    alike = [each for each in best if _order(each[0]) in map(_order, known)]
    return alike or _most_fitting(_without_unlikely_years(guessed))


def swaps_day_and_month(pattern: str, other: str) -> bool:
    return {_order(pattern), _order(other)} == {"d", "M"} and "MMM" not in pattern + other


def _with_milliseconds(texts: Sequence[str]) -> Sequence[str]:
    """A pattern counts milliseconds, so `.5` must become `.500`. ISO dates need no pattern."""
    if not any(_FRACTION.search(text) and not _ISO.match(text) for text in texts[:_SAMPLE]):
        return texts
    return [_FRACTION.sub(lambda digits: f"{digits[0]}00"[:3], text) for text in texts]


def _guessed_readings(texts: Sequence[str], first_year: int) -> list[Reading]:
    days = dict.fromkeys(day for text in texts[:_SAMPLE] for day in _day_patterns(text))
    if not days:
        return []
    iso = np.fromiter(map(_iso_moment, texts), float, len(texts))
    iso[~in_range(iso)] = np.nan
    readings = [(iso_pattern(iso), iso)]
    if np.isnan(iso).any():
        shapes = {text[-40:].translate(_ZEROS) for text in texts}
        times = sorted(set(map(_time_pattern, shapes)), key=lambda time: (len(time), time))
        readings += [_with_times(day, times[:_SAMPLE], texts, iso, first_year) for day in days]
    return readings


def _fitted(reading: Reading) -> int:
    return int(np.count_nonzero(~np.isnan(reading[1])))


def _most_fitting(readings: list[Reading]) -> list[Reading]:
    """Those that fit the most texts, without those that only repeat the first."""
    most = max(map(_fitted, readings), default=0)
    best = [reading for reading in readings if _fitted(reading) == most > 0]
    return best[:1] + [r for r in best[1:] if not np.array_equal(r[1], best[0][1], equal_nan=True)]


def _order(pattern: str) -> str:
    """Which field comes first: `d`, `M`, `yy` for a year of two digits, or else nothing."""
    first = re.match(r"(?:E+\W+)?(d|M|yy(?!y)|)", pattern)
    return first[1] if first else ""


def _without_unlikely_years(readings: list[Reading]) -> list[Reading]:
    """`23/01/02` may begin with its year, which is rare unless hyphens join the fields.

    That reading is dropped if one with the year last fits most texts, and needs fewer years.
    """

    def years(reading: Reading) -> int:
        moments = reading[1][~np.isnan(reading[1])]
        return len(np.unique(moments.astype(np.int64).astype("M8[ms]").astype("M8[Y]")))

    def is_unlikely(first: Reading) -> bool:
        return any(
            2 * _fitted(last) > _fitted(first)
            and years(last) < years(first) + ("-" not in first[0])
            for last in readings
            if _order(last[0]) in ("d", "M")
        )

    return [each for each in readings if _order(each[0]) != "yy" or not is_unlikely(each)]


def _iso_moment(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text.removesuffix(" UTC") if _ISO.match(text) else "")
    except ValueError:
        return np.nan
    since = moment.replace(tzinfo=None) - EPOCH - (moment.utcoffset() or timedelta())
    return since / timedelta(milliseconds=1)


def _with_times(
    day: str, times: list[str], texts: Sequence[str], iso: Floats, first_year: int
) -> Reading:
    """Cells of one column may give the time of day to different lengths, or not at all."""
    pattern, moments = day, iso.copy()
    for time in times:
        left = np.flatnonzero(np.isnan(moments))
        if left.size and day + time:
            some = [texts[i] for i in left.tolist()]
            moments[left] = DatePattern(day + time, first_year).parse_all(some)
            if not np.isnan(moments[left]).all():
                pattern = day + time
    return pattern, moments
