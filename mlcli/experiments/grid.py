"""`--vary`: lists and ranges of option values, and every combination of them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product

from mlcli.core.errors import UsageError
from mlcli.core.options import OptionValue, value_text
from mlcli.model.recipe import Recipe

MAX_SETTINGS = 10_000

_NUMBER = r"-?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,3})?"
_RANGE = re.compile(rf"({_NUMBER})\.\.({_NUMBER})(?:(?::|\.\.)({_NUMBER}))?")


@dataclass(frozen=True)
class Setting:
    """`options` holds those that vary."""

    options: dict[str, OptionValue]
    recipe: Recipe

    def __str__(self) -> str:
        varied = ",".join(f"{name}={value_text(value)}" for name, value in self.options.items())
        return varied or self.recipe.spec()


def grid(recipe: Recipe, varied: Sequence[str]) -> list[Setting]:
    """The first `--vary` changes slowest. With none there is one setting: the recipe itself."""
    axes: dict[str, list[str]] = {}
    for text in varied:
        name, equals, values = (part.strip() for part in text.partition("="))
        if not (name and equals and values):
            raise UsageError(f"write --vary {text!r} like k=1..15 or votes=equal,inverse")
        if name in axes:
            raise UsageError(f"{name} is varied twice; list all its values in one --vary")
        axes[name] = list(dict.fromkeys(expand(values)))
    _check_size(math.prod(map(len, axes.values())))
    settings = []
    for combination in product(*axes.values()):
        changed = recipe.with_options(dict(zip(axes, combination, strict=True)))
        settings.append(Setting({name: changed.option(name) for name in axes}, changed))
    for name in axes:
        reasons = [setting.recipe.why_idle(name) for setting in settings]
        if all(reasons):
            raise UsageError(f"--vary {name} would change nothing: {reasons[0]}")
    return settings


def expand(text: str) -> list[str]:
    """Read a list such as `1,3,5..9,20..100:20`. A range includes its end."""
    values: list[str] = []
    for item in map(str.strip, text.split(",")):
        if not (match := _RANGE.fullmatch(item)):
            values.append(item)
            continue
        start, end, step = Decimal(match[1]), Decimal(match[2]), Decimal(match[3] or 1)
        if step <= 0 or end < start:
            raise UsageError(f"the range {item} must go upwards")
        if not match[3] and (start != int(start) or end != int(end)):
            raise UsageError(f"the range {item} needs a step, as in 0.1..0.5:0.1")
        count = int((end - start) / step) + 1
        _check_size(len(values) + count)
        values += [f"{(start + i * step).normalize():f}" for i in range(count)]
    return values


def _check_size(settings: int) -> None:
    if settings > MAX_SETTINGS:
        raise UsageError(f"that makes too many settings; the limit is {MAX_SETTINGS:,}")
