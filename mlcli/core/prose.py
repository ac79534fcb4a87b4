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
_ENDING = r"[^\W_]\.[A-Za-z]\w{1,3}$"
_FILE_NAME = r"(?i)[^\n]*\S\.(txt|eml|msg|md|html?|xml|json|csv|pdf|docx?|jpe?g|png|wav|mp[34])"
_WORD = r"(?<!\S)\W*([^\W\d_][^\s\d_]*)(?!\S)"


def are_phrases(texts: Sequence[str]) -> bool:
    """Whether most of these texts are two words or more, and not a name or a path."""
    sample = _sample(texts)
    return 2 * sum(map(_is_phrase, sample)) >= len(sample) > 0 and not _share_folders(sample)


def are_sentences(labels: Sequence[str], rows: int) -> bool:
    """Whether the distinct `labels` of so many rows are text: phrases that seldom repeat."""
    if _are_few(labels, rows):
        return False
    fewest = _FEWEST_WORDS if 2 * len(labels) > rows else _LONGEST_NAME + 1
    sample = _sample(labels)
    return sum(len(_words(text)) for text in sample) >= fewest * len(sample) and are_phrases(sample)


def are_paths(labels: Sequence[str], rows: int) -> bool:
    """Whether the distinct `labels` of so many rows name files.

    Several rows may come from one file, but a name that repeats must be no `example.org`.
    """
    if len(labels) <= 2 or _are_few(labels, rows):
        return False
    sample = _sample(labels)
    named = [text for text in sample if _is_path(text) and re.search(_ENDING, text)]
    if len(labels) < rows:
        named = [text for text in named if re.search(r"[/\\]", text) or _is_file_name(text)]
    return 2 * len(named) > len(sample)


def _are_few(labels: Sequence[str], rows: int) -> bool:
    return 2 * len(labels) <= rows and len(labels) <= _MOST_LABELS


def _share_folders(texts: list[str]) -> bool:
    """Whether most are a short name after one of a few folders, which may all have spaces."""
    parts = (text.replace("\\", "/").rpartition("/") for text in texts)
    folders = [folder for folder, _, name in parts if folder and len(name.split()) <= _LONGEST_NAME]
    return 2 * len(folders) > len(texts) and 2 * len(set(folders)) <= len(folders)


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
    return re.fullmatch(_PATH, text) is not None or _is_file_name(text)


def _is_file_name(text: str) -> bool:
    """A familiar ending tells a name with spaces from a sentence, unless it ends a link."""
    return re.fullmatch(_FILE_NAME, text) is not None and "://" not in text


def _is_phrase(text: str) -> bool:
    words = _words(text)
    is_name = len(words) <= _LONGEST_NAME and all(word[0].isupper() for word in words)
    is_path = _is_file_name(text) or (len(words) <= _LONGEST_NAME and _is_path(text))
    return len(words) > 1 and not is_name and not is_path
