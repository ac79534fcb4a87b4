"""WEKA's searches over subsets of attributes: their flags, and the text that they print."""

from collections.abc import Sequence
from dataclasses import dataclass

from mlcli.weka.flags import Flags
from mlcli.weka.scheme import Inert, Options, Part, Refused, Switch, Value
from mlcli.weka.text import aligned


@dataclass(frozen=True)
class _Columns(Value):
    def read(self, text: str, flags: Flags) -> Options:
        return {self.option: text or None}


START = _Columns("-P", "start", "COLUMNS", when=lambda options: options["start"])
_DIRECTIONS = {"0": "backward", "1": "forward", "2": "both"}

BEST_FIRST = Part(
    "weka.attributeSelection.BestFirst",
    {"search": "best_first"},
    (
        START,
        Value("-D", "direction", "0|1|2", _DIRECTIONS, only=True),
        Value("-N", "patience"),
        Value("-S", "memory", when=lambda _: False),
    ),
)
GREEDY_STEPWISE = Part(
    "weka.attributeSelection.GreedyStepwise",
    {"search": "greedy"},
    (
        Switch("-B", "direction", "backward"),
        Switch("-C", "accepts_ties"),
        START,
        Refused("-R", "a ranking"),
        Inert("-T", "-1.7976931348623157E308"),
        Inert("-N", "-1"),
        Inert("-num-slots", "1"),
        Inert("-D"),
    ),
)


def start_text(start: Sequence[int], class_at: int) -> str:
    """Positions from 0. WEKA skips the entry whose place in the list is the class's position."""
    texts = [f"{each + 1}," * (place != class_at) for place, each in enumerate(start)]
    return "".join(texts[:-1]) + texts[-1].rstrip(",")


def search_text(options: Options, start: str | None, merit: float, evaluated: int) -> str:
    direction = str(options["direction"])
    start = start or ("all attributes" if direction == "backward" else "no attributes")
    if options["search"] == "greedy":
        lines = [f"Greedy Stepwise ({direction}s).", f"Start set: {start}"]
    else:
        lines = [
            "Best first.",
            f"Start set: {start}",
            f"Search direction: {'bi-directional' if direction == 'both' else direction}",
            f"Stale search after {options['patience']} node expansions",
            f"Total number of subsets evaluated: {evaluated}",
        ]
    lines.append(f"Merit of best subset found: {aligned(abs(merit), 8, 3)}")
    return "".join(f"\t{line}\n" for line in lines)
