"""The flags that choose a filter's columns."""

import re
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
