"""Numbers and names as WEKA spells them."""

import math
import re

import numpy as np

from mlcli.filters.nominal import number_labels

_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "\\'\"%"}
    | {"\t": "\\t", "\n": "\\n", "\r": "\\r", "\x1e": "\\u001E"}
)
_NEEDS_QUOTES = re.compile(r"[\\'\"%{},\x00-\x20]|^\??$")


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def quoted(text: str) -> str:
    """A name or label in an ARFF file."""
    return f"'{escaped(text)}'" if _NEEDS_QUOTES.search(text) else text


def in_full(number: float) -> str:
    """As Java writes a double: `10.0`, `1.0E-4`."""
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "-Infinity" if number < 0 else "Infinity"
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(float(number))
    digits, _, exponent = np.format_float_scientific(number, trim="0").partition("e")
    return f"{digits}E{int(exponent)}"


def rounded(number: float, decimals: int) -> str:
    """Half up, without trailing zeros, and with no more digits than tell the number apart."""
    if not math.isfinite(number):
        return in_full(number)
    if abs(number) * 10**decimals > 1e15:
        shortest = np.format_float_positional(float(number), trim="-")
        if len(shortest.partition(".")[2]) <= decimals:
            return shortest
    return number_labels([number], decimals)[0]


def aligned(number: float, width: int, decimals: int) -> str:
    """`rounded`, padded so that the points line up. A number too long for that is not padded."""
    text = rounded(number, decimals)
    room = width - (decimals + 1 if decimals else 0) - len(text.partition(".")[0])
    return text if room < 0 else (" " * room + text).ljust(width)


def count(weight: float) -> str:
    """To two decimals, keeping at least one: `3.0`, `15.27`."""
    return in_full(math.floor(weight * 100 + 0.5) / 100)


def fixed(number: float, decimals: int) -> str:
    """With exactly so many decimals. Java rounds the shortest digits half up, not the double."""
    whole, _, fraction = repr(float(number)).partition(".")
    if fraction[decimals:] == "5":
        number = float(f"{whole}.{fraction}1")
    return f"{number:.{decimals}f}"
