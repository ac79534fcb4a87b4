"""Users' text in a picture: made to fit, and set in fonts that have its characters."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from mlcli.core.errors import listing, note
from mlcli.report import escape

FONT = "DejaVu Sans"
"""It comes with matplotlib, so it is the same everywhere."""

_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


@cache
def _characters(family: str) -> frozenset[str]:
    try:
        path = font_manager.findfont(
            font_manager.FontProperties(family=[family]), fallback_to_default=False
        )
        font = font_manager.get_font(path)
    except (OSError, RuntimeError, ValueError):
        return frozenset()
    return frozenset(map(chr, font.get_charmap()))


@cache
def _advance(character: str) -> float:
    if character not in _characters(FONT):
        return 0.0 if unicodedata.combining(character) else 1.1
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[FONT])))
    font.set_size(100, 72)
    return float(font.load_char(ord(character)).linearHoriAdvance) / 65536 / 100


def ems(text: str) -> float:
    """The width of the longest line, in units of the font's size."""
    return max(sum(map(_advance, line)) for line in text.split("\n"))


def inches(texts: Sequence[str], points: float = 10) -> float:
    """The width of the widest."""
    return max(map(ems, texts), default=0) * points / 72


def _fitting(text: str, width: float) -> int:
    return sum(total <= width for total in accumulate(map(_advance, text[:400])))


def short(text: str, width: float = 16) -> str:
    """One printable line of at most `width` ems. Labels often differ at the end, so that stays."""
    text = _NOT_XML.sub("\ufffd", escape.printable(text))
    if _fitting(text, width) == len(text):
        return text
    head, tail = _fitting(text, (width - 1) * 0.6), _fitting(text[::-1], (width - 1) * 0.4)
    return f"{text[:head].rstrip()}…{text[len(text) - tail :].lstrip()}"


def distinct(texts: Sequence[str], width: float = 16) -> list[str]:
    """Each one `short`, with its number where that makes two look alike."""
    names = [short(text, width) for text in texts]
    uses = Counter(dict(zip(texts, names, strict=True)).values())
    return [f"{name} [{k}]" if uses[name] > 1 else name for k, name in enumerate(names, 1)]


def subject(spec: str, data_name: str) -> str:
    """What a title says that the picture is of."""
    return f"{short(spec, 36)} on {short(data_name)}"


def wrapped(text: str, width: float) -> str:
    lines = [""]
    for word in text.split(" "):
        word = short(word, width)
        if lines[-1] and ems(f"{lines[-1]} {word}") > width:
            lines.append(word)
        else:
            lines[-1] = f"{lines[-1]} {word}".lstrip()
    return "\n".join(lines)


def choose_fonts(figure: Figure, *, viewer_has_fonts: bool) -> None:
    """Add installed fonts for the characters that ours lacks, and say if some are in none."""
    texts = figure.findobj(Text)
    lacking = {each for text in texts for each in text.get_text()} - _characters(FONT)
    lacking = {each for each in lacking if each.isprintable()}
    families = []
    for family in _installed() if lacking else ():
        if found := lacking & _characters(family):
            families.append(family)
            lacking -= found
        if not lacking:
            break
    for text in texts if families else ():
        text.set_fontfamily([FONT, *families, "sans-serif"])
    if lacking and not viewer_has_fonts:
        note(
            f"no installed font has {listing(sorted(lacking), 4)}, so the picture shows boxes; "
            "an .svg leaves the fonts to its viewer"
        )


def _installed() -> list[str]:
    """Plain sans-serif families first. Placeholders and bitmap emoji cannot set text."""
    names = {font.name for font in font_manager.fontManager.ttflist}
    usable = (name for name in names if not re.search("Last ?Resort|Color Emoji|^cm", name))
    return sorted(usable, key=lambda name: ("Sans" not in name, "Mono" in name, name))
