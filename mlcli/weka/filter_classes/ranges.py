"""The flags that several filters share: ranges of columns, and texts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from mlcli.weka.filters import range_text
from mlcli.weka.flags import Flags
from mlcli.weka.scheme import Flag, Options, Switch

ALL = "first-last"


@dataclass(frozen=True)
class Range(Flag):
    argument: str = "COLUMNS"
    controls: tuple[str, ...] = ("columns",)

    def read(self, text: str, flags: Flags) -> Options:
        return {"columns": range_text(flags, self.name)}

    def spell(self, options: Options) -> list[str]:
        columns = ALL if options["columns"] is None else str(options["columns"])
        return [self.name, re.sub(r"\b0+(?=\d)", "", columns)] if columns else []


@dataclass(frozen=True)
class _Invert(Switch):
    """Natively, all columns are chosen when none is listed, inverted or not."""

    def read(self, text: str, flags: Flags) -> Options:
        return {"invert": True} | ({} if "-R" in flags else {"columns": ALL})


COLUMNS, INVERT = Range("-R"), _Invert("-V", "invert")


@dataclass(frozen=True)
class Text(Flag):
    """A flag whose value is any text. WEKA does not list an empty one."""

    option: str
    argument: str = "TEXT"

    @property
    def controls(self) -> tuple[str, ...]:
        return (self.option,)

    def read(self, text: str, flags: Flags) -> Options:
        if text.strip().lower() == "none":
            raise flags.error(f"{self.name} {text} is not supported")
        return {self.option: text}

    def spell(self, options: Options) -> list[str]:
        text = options.get(self.option)
        return [self.name, str(text)] if text else []


@dataclass(frozen=True)
class Places(Text):
    """A range, or one place, that sets an `option` other than the columns."""

    argument: str = "PLACES"

    def read(self, text: str, flags: Flags) -> Options:
        return {self.option: range_text(flags, self.name)}


def numbers(columns: Iterable[int]) -> str:
    return ",".join(str(index + 1) for index in columns)
