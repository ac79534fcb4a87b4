"""Putting a sum of many parts, and the words or attributes that weigh most in it, into text."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from mlcli.core.arrays import Bools, Floats, Longs
from mlcli.core.digits import number_text

MOST_PARTS = 20
_MOST_WORDS = 15
_MOST_ATTRIBUTES = 10


def signed(number: float, detail: float = math.inf, factor: float = 1) -> str:
    """Such as `+ 2.5`, with digits enough to show a change of `detail` in `number * factor`."""
    return f"{'-' if number < 0 else '+'} {number_text(abs(number), detail / (factor or 1))}"


def joined(parts: Sequence[str]) -> str:
    """A sum of parts that each start with `signed`."""
    text = " ".join(parts)
    return text[2:] if text[0] == "+" else f"-{text[2:]}"


def largest_parts(
    amounts: Floats, text: Callable[[int], str], detail: float = math.inf, *, ranked: bool
) -> list[str]:
    """The `text` of the largest amounts, by size if `ranked`, and then the sum of the others."""
    largest = np.argsort(-np.abs(amounts), kind="stable")
    shown, rest = largest[:MOST_PARTS].tolist(), largest[MOST_PARTS:]
    parts = [*filter(None, map(text, shown if ranked else sorted(shown)))]
    if len(rest):
        parts.append(f"{signed(amounts[rest].sum(), detail)} ({len(rest)} smaller terms)")
    return parts


def top_words(head: str, names: Sequence[str], figures: Floats, eligible: Bools) -> Iterator[str]:
    """Under `head`, a line for each of the `eligible` words whose figures are largest in size."""
    words: Longs = np.flatnonzero(eligible)
    if len(words):
        yield head
    for word in words[np.argsort(-np.abs(figures[words]), kind="stable")[:_MOST_WORDS]]:
        yield f"{number_text(figures[word], digits=4):>11}  {names[word]}"


def gain_shares(head: str, names: Sequence[str], gains: Floats) -> Iterator[str]:
    """Under `head`, the attributes that gained most, each with its share of all that was gained."""
    if (total := gains.clip(0).sum()) > 0:
        yield head
        for place in np.argsort(-gains, kind="stable")[:_MOST_ATTRIBUTES]:
            if gains[place] > 0:
                yield f"{gains[place] / total:7.1%}  {names[place]}"
