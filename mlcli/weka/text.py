"""Numbers and names as WEKA spells them."""

import math

from mlcli.learners.weka_text import escaped as escaped
from mlcli.learners.weka_text import in_full as in_full
from mlcli.learners.weka_text import quoted as quoted
from mlcli.learners.weka_text import rounded as rounded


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
