"""Telling a column of sentences from one of labels, names, codes or file paths."""

import re
from collections.abc import Sequence
from functools import cache

from mlcli.core.scripts import UNSPACED

_SAMPLE = 300
_OPENING = 300
_LONGEST_NAME = 5
_FEWEST_WORDS = 3
_MOST_LABELS = 100
_PATH = r"(?s)\S*[/\\]\S*|[^\s/\\]*(?:[/\\][^/\\\n]+)+\.[A-Za-z]\w{0,4}|\S+\.[A-Za-z]\w{1,3}"
_WORD = r"(?<!\S)\W*([^\W\d_][^\s\d_]*)(?!\S)"


def are_phrases(texts: Sequence[str]) -> bool:
    """Whether most of these texts are two words or more, and not a name or a path."""
    sample = _sample(texts)
    return 2 * sum(map(_is_phrase, sample)) >= len(sample) > 0


def are_sentences(labels: Sequence[str], rows: int) -> bool:
    """Whether the distinct `labels` of so many rows are text: phrases that seldom repeat."""
    if 2 * len(labels) <= rows and len(labels) <= _MOST_LABELS:
        return False
    fewest = _FEWEST_WORDS if 2 * len(labels) > rows else _LONGEST_NAME + 1
    sample = _sample(labels)
    return sum(len(_words(text)) for text in sample) >= fewest * len(sample) and are_phrases(sample)


def are_paths(labels: Sequence[str], rows: int) -> bool:
    """Whether every row has a file name of its own."""
    return len(labels) == rows > 2 and all(
        _is_path(text) and re.search(r"[^\W_]\.[A-Za-z]\w{1,3}$", text) for text in _sample(labels)
    )


def _sample(texts: Sequence[str]) -> list[str]:
    return [text[:_OPENING] for text in texts[:: 1 + len(texts) // _SAMPLE] if text]


@cache
def _unspaced_pair() -> re.Pattern[str]:
    """Two letters, or the last three of a run."""
    letter = f"[{''.join(f'{chr(low)}-{chr(high)}' for low, high in UNSPACED)}]"
    return re.compile(f"{letter}{{2}}(?:{letter}(?!{letter}))?")


def _words(text: str) -> list[str]:
    """Runs of letters between spaces. In a script without spaces, a word is about two letters."""
    return re.findall(_WORD, text if text.isascii() else _unspaced_pair().sub(" x ", text))


def _is_path(text: str) -> bool:
    return re.fullmatch(_PATH, text) is not None


def _is_phrase(text: str) -> bool:
    words = _words(text)
    is_name = len(words) <= _LONGEST_NAME and all(word[0].isupper() for word in words)
    return len(words) > 1 and not is_name and not (len(words) <= _LONGEST_NAME and _is_path(text))
