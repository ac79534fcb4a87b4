"""Any text in a form that pdfLaTeX can set without a package."""

import re
import unicodedata

from anyascii import anyascii
from pylatexenc.latexencode import get_builtin_uni2latex_dict  # type: ignore[import-untyped]

from mlcli.core.errors import note
from mlcli.report.escape import printable

# Takes a code point, a text that starts with it, and a stand-in. It sets the text where the engine
# knows Unicode, as XeLaTeX and LuaLaTeX do, and the font has that character.
SCRIPT_COMMAND = r"\mlclitext"
SCRIPT_DEFINITION = (
    rf"\providecommand{{{SCRIPT_COMMAND}}}[3]"
    r"{\ifdefined\Umathchar\iffontchar\font#1 #2\else#3\fi\else#3\fi}"
)

# Latin, Greek and common symbols. The rest of pylatexenc's table needs packages, some of them rare.
_SETTABLE = re.compile(
    "[\xa0-\u0148\u014a-\u017f\u0386-\u038f\u0391-\u03ce"
    "–—‘’‚“”„†‡•…‰‹›€℃№™←↑→↓↔⇐⇒⇔∀∂∃∇∈∉∏∑−∓∗∘√∝∞∧∨∩∪∫∼≃≅≈≠≡≤≥≪≫⊂⊃⊆⊇⊕⊗⊥⋅]"
)
# The default font encoding lacks these, or garbles them in typewriter type.
_ONLY_IN_T1 = "«»‹›‚„ÐðÞþĐđŊŋĄąĘęĮįŲųŁłĊċĖėĠġİŻżŐőŰű–—“”"
_KNOWN = {
    chr(code): command
    for code, command in get_builtin_uni2latex_dict().items()
    if _SETTABLE.match(chr(code))
}
_COMMANDS = str.maketrans(
    {char: f"{{{command}}}" for char, command in _KNOWN.items()}
    | {char: rf"{{\fontencoding{{T1}}\selectfont{_KNOWN[char]}}}" for char in _ONLY_IN_T1}
    | {char: f"\\{char}" for char in "&%$#_{}"}
    # After a line's end, these would be read as its options.
    | {char: f"{{{char}}}" for char in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
    }
)
_OTHER_SCRIPT = re.compile(f"([^ -~{''.join(_KNOWN)}]+)")
_LIGATURE = re.compile(r"([-',])(?=\1)")


def escape(text: str) -> str:
    pieces = _pieces(text)
    pieces[::2] = map(_commands, pieces[::2])
    if pieces[1:]:
        note(
            "pdfLaTeX lacks some of these characters, and will show Latin letters or code points "
            "for them; XeLaTeX and LuaLaTeX show them as they are, given a font that has them"
        )
        pieces[1::2] = (
            f"{SCRIPT_COMMAND}{{{ord(run[0])}}}{{{run}}}{{{_commands(_stand_in(run))}}}"
            for run in pieces[1::2]
        )
    return "".join(pieces)


def shown(text: str) -> str:
    """The characters that pdfLaTeX puts on the page."""
    pieces = _pieces(text)
    pieces[1::2] = map(_stand_in, pieces[1::2])
    return "".join(pieces)


def _pieces(text: str) -> list[str]:
    """Runs that pdfLaTeX can set, at the even places, and between them those that it cannot."""
    text = printable(text).encode(errors="backslashreplace").decode()
    return _OTHER_SCRIPT.split(unicodedata.normalize("NFC", text))


def _commands(text: str) -> str:
    return _LIGATURE.sub(r"\1{}", text.translate(_COMMANDS))


def _stand_in(run: str) -> str:
    """Ideographs get their code points: in Latin letters, those for buy and sell are both `Mai`."""
    return "".join(
        (not unicodedata.name(char, "").startswith("CJK") and printable(anyascii(char)))
        or f"[U+{ord(char):04X}]"
        for char in run
    )
