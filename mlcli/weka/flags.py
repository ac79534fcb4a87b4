"""Reading WEKA's command lines: class names, flags, and the commands nested in their values."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from mlcli.core.errors import UsageError, listing, suggestion
from mlcli.weka.text import escaped

Number = TypeVar("Number", int, float)
Arguments = Mapping[str, str]
"""Each flag, with the name of its value, or nothing if it takes none.

A flag may be given several times if that name ends with `...`.
"""

_WORD = re.compile(r'"((?:\\.|[^"\\])*)"|([^\s"]\S*)|(")', re.DOTALL)
_UNESCAPED = {"t": "\t", "n": "\n", "r": "\r"} | {char: char for char in "\\'\"%"}
_USUALLY_MEANT = {"NominalToBinary": "unsupervised.attribute.NominalToBinary"}


class HelpWanted(Exception):
    """`-h` was among the flags; the text is what to print."""


def short_name(name: str) -> str:
    return name.rpartition(".")[2]


def resolve(name: str, known: Iterable[str], kind: str = "class") -> str:
    """The full name that ends with `name`."""
    known, name = list(known), _USUALLY_MEANT.get(name, name)
    found = [each for each in known if f".{each}".endswith(f".{name.removeprefix('.')}")]
    if len(found) > 1:
        raise UsageError(f"{name} may be {' or '.join(found)}; write more of the name")
    if not found:
        same = [each for each in known if short_name(each) == short_name(name)]
        hint = (
            suggestion(name, same) if same else suggestion(short_name(name), map(short_name, known))
        )
        raise UsageError(f"the {kind} {name} is not supported; {hint}")
    return found[0]


def unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _UNESCAPED.get(match[1], match[0]), text)


def split_words(text: str) -> list[str]:
    """A command that is the value of a flag. Double quotes and backslashes nest further ones."""
    words = []
    for quoted, bare, unclosed in _WORD.findall(text):
        if unclosed:
            raise UsageError(f"a quote is not closed in {text!r}")
        words.append(bare or unescaped(quoted))
    if not words:
        raise UsageError("a flag needs the name of a class, but its value is empty")
    return words


def join_words(words: Iterable[str]) -> str:
    return " ".join(f'"{escaped(word)}"' if re.search(r'[\s"]', word) else word for word in words)


def usage(arguments: Arguments) -> str:
    return " ".join(f"[{flag} {value}".rstrip() + "]" for flag, value in arguments.items())


@dataclass
class Flags:
    """What was given to `owner`. `nested` holds the words after `--`.

    `pairs` has each flag and its value in order, with the repeats that `given` leaves out.
    """

    owner: str
    given: dict[str, str] = field(default_factory=dict)
    nested: list[str] | None = None
    pairs: list[tuple[str, str]] = field(default_factory=list)

    @staticmethod
    def parse(name: str, words: Sequence[str], arguments: Arguments) -> "Flags":
        flags, rest = Flags(short_name(name)), iter(words)
        for word in rest:
            if word in ("-h", "-help", "--help"):
                raise HelpWanted(f"{name} {usage(arguments)}")
            if word not in arguments:
                what = "flag" if word.startswith("-") else "stray word"
                takes = listing(arguments, 40) or "no flags"
                raise UsageError(
                    f"{flags.owner}: the {what} {word} is not supported; it takes {takes}"
                )
            if word in flags and not arguments[word].endswith("..."):
                raise flags.error(f"{word} is given twice")
            if word == "--":
                flags.nested = list(rest)
            elif (value := next(rest, None) if arguments[word] else "") is None:
                raise flags.error(f"{word} needs a value: {word} {arguments[word]}")
            else:
                flags.given[word] = value
                flags.pairs.append((word, value))
        return flags

    def __contains__(self, flag: str) -> bool:
        return flag in self.given

    def get(self, flag: str) -> str | None:
        return self.given.get(flag)

    def every(self, flag: str) -> list[str]:
        return [value for name, value in self.pairs if name == flag]

    def need(self, flag: str, what: str) -> str:
        if flag not in self:
            raise self.error(f"name {what} with {flag}")
        return self.given[flag]

    def number(
        self, flag: str, default: Number, low: float = -1e300, high: float = 1e300
    ) -> Number:
        """Of the type of `default`."""
        if flag not in self:
            return default
        try:
            number = type(default)(self.given[flag])
        except ValueError:
            kind = "a whole number" if isinstance(default, int) else "a number"
            raise self.error(f"{flag} needs {kind}, not {self.given[flag]!r}") from None
        if not low <= number <= high:
            bounds = f"at least {low:g}" if high == 1e300 else f"from {low:g} to {high:g}"
            raise self.error(f"{flag} must be {bounds}, not {self.given[flag]}")
        return number

    def exclusive(self, *flags: str) -> None:
        if len(both := [flag for flag in flags if flag in self]) > 1:
            raise self.error(f"{' and '.join(both)} cannot be used together")

    def error(self, problem: str) -> UsageError:
        return UsageError(f"{self.owner}: {problem}")
