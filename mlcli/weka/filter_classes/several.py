"""MultiFilter, which runs filters in turn, and AllFilter, which does nothing."""

from dataclasses import dataclass, replace

from mlcli.weka.filter_declaration import FilterSetup, WekaFilter
from mlcli.weka.flags import Flags
from mlcli.weka.scheme import Flag, Options, Value


@dataclass(frozen=True)
class _Members(Flag):
    """The setup that holds them lists them."""

    argument: str = '"FILTER FLAGS"...'

    def read(self, text: str, flags: Flags) -> Options:
        return {}

    def spell(self, options: Options) -> list[str]:
        return []


def _holding(setup: FilterSetup) -> FilterSetup:
    held = tuple(map(FilterSetup.parse, setup.flags.every("-F") or [ALL_FILTER.name]))
    return replace(setup, held=held, steps=tuple(step for each in held for step in each.steps))


ALL_FILTER = WekaFilter("weka.filters.AllFilter", "")
MULTI_FILTER = WekaFilter(
    "weka.filters.MultiFilter", "", (_Members("-F"), Value("-S", "seed", "SEED")), finish=_holding
)
