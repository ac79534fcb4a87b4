"""The words of an ARFF file, and its header."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from mlcli.core.attribute import Attribute, numeric_attributes
from mlcli.core.errors import DataError
from mlcli.io.limits import check_attributes
from mlcli.io.source import Text, excerpt

DEFAULT_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"

_FEW_ATTRIBUTES = 100
_MANY_ATTRIBUTES = 50_000
_TOKEN = re.compile(
    rb"""[\0-\t\v- ,]*+(?:%[^\n]*+)?+(
        \n(?:[\0- ]++|%[^\n]*+)*+ | [{}]
        | '(?:[^'\\\n]++|\\.)*+' | "(?:[^"\\\n]++|\\.)*+" | ['"]
        | [^\0- ,%{}]++
    )""",
    re.VERBOSE,
)
_PLAIN_LINE = rb"""@attribute ([^\0- ,%{}'"]++|'[^'\\\n]++'|"[^"\\\n]++") (?:numeric|real)\n"""
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|.)")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_NUMERIC = re.compile(rb"(numeric|real|integer)([\[(].*)?")


@dataclass(frozen=True)
class Header:
    """`spellings` holds each attribute's labels as they were written. The rows begin at `end`."""

    relation: str
    attributes: list[Attribute]
    spellings: list[list[bytes]]
    end: int
    weighted: list[str]
    """The attributes that have a weight other than 1."""


def starts_like_arff(text: Text) -> bool:
    start = rb"(?i)(?:\s++|%[^\n]*+)*+@(relation|attribute)\s"
    return re.match(start, text.content) is not None


def unquote(token: bytes) -> str:
    if token[0] not in b"'\"":
        return token.decode()
    inside = token[1:-1].decode()
    return _ESCAPE.sub(_unescape, inside) if "\\" in inside else inside


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if len(code) == 5 else _CONTROLS.get(code, code)


def line_tokens(text: Text, start: int) -> list[bytes]:
    """The words and braces from `start` to the end of its line."""
    tokens: list[bytes] = _TOKEN.findall(text.content, start, text.content.find(b"\n", start) + 1)
    return tokens[:-1]


def read_header(text: Text) -> Header:
    return _Parser(text).header()


class _Parser:
    def __init__(self, text: Text) -> None:
        self.text = text
        self.offset = 0
        self.tokens = self._tokens(0)
        self.weighted: dict[str, float] = {}

    def _tokens(self, start: int) -> Iterator[bytes]:
        """Words, quoted words and braces; a run of line ends and comments is one `\\n`."""
        for match in _TOKEN.finditer(self.text.content, start):
            self.offset = match.start(1)
            token = match[1]
            if token in (b"'", b'"'):
                raise self.error("a quote is not closed")
            yield b"\n" if token[0] == 10 else token
        raise self.text.error("there is no @data line; the file may be cut short")

    def error(self, cause: str) -> DataError:
        return self.text.error(cause, self.offset)

    def rest_of_line(self) -> list[bytes]:
        return list(iter(self.tokens.__next__, b"\n"))

    def header(self) -> Header:
        relation = ""
        attributes: dict[str, Attribute] = {}
        spellings: list[list[bytes]] = []
        while (keyword := (word := next(self.tokens)).lower()) != b"@data":
            if keyword == b"@relation":
                relation = " ".join(map(unquote, self.rest_of_line()))
            elif keyword == b"@attribute":
                before = len(attributes)
                if names := self.plain_numeric_run(attributes):
                    attributes.update(zip(names, numeric_attributes(names), strict=True))
                    spellings += [[]] * len(names)
                else:
                    attribute, labels = self.attribute()
                    if attribute.name in attributes:
                        raise self.error(f"two attributes are named {excerpt(attribute.name)}")
                    if attribute.name in self.weighted:
                        attribute = replace(attribute, weight=self.weighted[attribute.name])
                    attributes[attribute.name] = attribute
                    spellings.append(labels)
                if before < _MANY_ATTRIBUTES <= len(attributes):
                    # Counting the rest is far quicker than parsing them up to the limit.
                    lines = re.finditer(rb"(?im)^[\0-\t\v- ,]*+@attribute", self.text.content)
                    check_attributes(sum(1 for _ in lines), self.text.file)
            elif keyword != b"\n":
                raise self.error(f"expected @attribute or @data, not {excerpt(word.decode())}")
        if not attributes:
            raise self.error("there is no @attribute line before @data")
        end = self.offset + len(b"@data")
        return Header(relation, list(attributes.values()), spellings, end, list(self.weighted))

    def plain_numeric_run(self, taken: Mapping[str, Attribute]) -> list[str]:
        """Pass many lines at once that each declare a new number in the usual way, if they do."""
        content = self.text.content
        if len(taken) < _FEW_ATTRIBUTES:
            return []
        if not (run := re.compile(rb"(?:%s){1,500}" % _PLAIN_LINE).match(content, self.offset)):
            return []
        names = [unquote(name) for name in re.findall(_PLAIN_LINE, run[0])]
        if len(set(names)) < len(names) or any(name in taken for name in names):
            return []
        self.tokens = self._tokens(run.end())
        return names

    def attribute(self) -> tuple[Attribute, list[bytes]]:
        name = next(self.tokens)
        if name in (b"\n", b"{", b"}") or (kind := next(self.tokens)) == b"\n":
            raise self.error("@attribute needs a name and a type")
        if kind == b"{":
            return self.nominal(unquote(name))
        return self.typed(unquote(name), kind, self.rest_before_weight(unquote(name))), []

    def rest_before_weight(self, name: str) -> list[bytes]:
        """The rest of an attribute's line, which may end in a weight such as `{0.5}`."""
        rest = self.rest_of_line()
        if len(rest) < 3 or (rest[-3], rest[-1]) != (b"{", b"}"):
            return rest
        try:
            if not 0 <= (weight := float(rest[-2])) < math.inf:
                raise self.error(f"the weight of {excerpt(name)} must be finite, and 0 or more")
            if weight != 1:
                self.weighted[name] = weight
        except ValueError:
            cause = f"the weight {excerpt(rest[-2].decode())} of {excerpt(name)} is not a number"
            raise self.error(cause) from None
        return rest[:-3]

    def typed(self, name: str, kind: bytes, rest: list[bytes]) -> Attribute:
        word = kind.lower()
        numeric = _NUMERIC.fullmatch(word)
        if numeric and (numeric[2] or not rest or rest[0][0] in b"[({"):
            return Attribute(name)
        if word == b"string" and not rest:
            return Attribute(name, "string")
        if word == b"date" and not (rest and _NUMERIC.fullmatch(rest[0].lower())):
            from mlcli.io.dates import DatePattern

            pattern = " ".join(map(unquote, rest)) or DEFAULT_DATE_FORMAT
            try:
                DatePattern(pattern)
            except ValueError as problem:
                raise self.error(f"attribute {excerpt(name)}: {problem}") from None
            return Attribute(name, "date", date_format=pattern)
        if word == b"relational":
            raise self.error(f"{excerpt(name)} is a relational attribute, which is not supported")
        hint = "put a name with spaces in quotes" if rest else "use numeric, string, date or {a,b}"
        written = b" ".join([kind, *rest]).decode()
        raise self.error(f"attribute {excerpt(name)} has unknown type {excerpt(written)}; {hint}")

    def nominal(self, name: str) -> tuple[Attribute, list[bytes]]:
        start = self.offset
        labels: dict[str, bytes] = {}
        while (token := next(self.tokens)) != b"}":
            if token == b"\n" and not self._declaration_follows():
                continue
            if token in (b"\n", b"{"):
                raise self.text.error(f"the labels of {excerpt(name)} do not end with }}", start)
            if (label := unquote(token)) in labels:
                raise self.error(f"attribute {excerpt(name)} lists {excerpt(label)} twice")
            labels[label] = token
        if self.rest_before_weight(name):
            raise self.error(f"there is more text after the labels of {excerpt(name)}")
        return Attribute(name, "nominal", tuple(labels)), list(labels.values())

    def _declaration_follows(self) -> bool:
        line_ends = _TOKEN.match(self.text.content, self.offset)
        assert line_ends
        return self.text.content[line_ends.end() : line_ends.end() + 1] in (b"@", b"")
