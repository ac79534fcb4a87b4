"""Keeping users' text as text in each format."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])")
_FORMULA = re.compile(r"'*+\s*+[=+\-@]")
_NUMBER_OR_SIGN = re.compile(r"\s*(?:[+-][.,]?\d[\d.,]*+(?:[eE][+-]?\d+)?%?|[=+\-@])\s*")


def printable(text: str) -> str:
    """Spell out line breaks and terminal escapes."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text))


def html(text: str) -> str:
    from html import escape

    return escape(printable(text))


def spreadsheet(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula.

    A formula that has apostrophes already gets one more, so that `grade` can undo this.
    """
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER_OR_SIGN.fullmatch(text) else text


def dot(text: str) -> str:
    """The inside of a quoted Graphviz label, which also reads HTML entities."""
    return printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
