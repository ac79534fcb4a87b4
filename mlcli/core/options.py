"""Options of learners and filters: declared once, then parsed, checked and listed from that."""

import dataclasses
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, ClassVar, Generic, Self, TypeVar

from mlcli.core.errors import UsageError, suggestion, unknown

OptionValue = bool | int | float | str | None
Step = TypeVar("Step")
Fact = TypeVar("Fact")

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Option:
    """One declaration. `kinds` are the alternatives in the field's type annotation."""

    name: str
    default: OptionValue
    kinds: tuple[str, ...]
    help: str
    choices: tuple[str, ...] = ()
    low: float = -math.inf
    high: float = math.inf
    above: float = -math.inf
    advanced: bool = False
    file: bool = False
    """Any text that is not one of the `choices` names a file."""
    holds: str = ""
    """For an option that holds other learners, what it takes, in words."""

    def parse(self, given: OptionValue) -> OptionValue:
        text = value_text(given)
        word = text.strip().lower()
        if "None" in self.kinds and word == "none":
            return None
        if word in self.choices:
            return word
        if "bool" in self.kinds and word in _TRUTH:
            return _TRUTH[word]
        if "str" in self.kinds and (self.file or not self.choices):
            return text
        if "int" in self.kinds or "float" in self.kinds:
            try:
                number = int(word) if "int" in self.kinds else float(word)
            except ValueError:
                number = math.nan
            if self.low <= number <= self.high and self.above < number < math.inf:
                return number
        elif self.choices:
            raise UsageError(f"{self.name} cannot be {text!r}; {suggestion(text, self.choices)}")
        raise UsageError(f"{self.name} must be {self.accepts()}, not {text!r}")

    def accepts(self) -> str:
        """The allowed values, in words."""
        if self.holds:
            return self.holds
        allowed = [*self.choices, "a file"] if self.file else list(self.choices)
        if "bool" in self.kinds:
            allowed = ["true", "false"]
        elif "int" in self.kinds or "float" in self.kinds:
            bounds = (("from", self.low), ("above", self.above), ("up to", self.high))
            words = [f"{word} {bound:,.12g}" for word, bound in bounds if math.isfinite(bound)]
            noun = "a whole number" if "int" in self.kinds else "a number"
            allowed.insert(0, " ".join([noun, *words]))
        elif not allowed:
            allowed = ["text"]
        return " or ".join(allowed + ["none"] * ("None" in self.kinds))


def option(default: OptionValue, help: str, **rules: Any) -> Any:
    """Declare a field of a learner or filter; `rules` are the later fields of `Option`."""
    return dataclasses.field(default=default, metadata={"help": help, **rules})


def preset(parent: type["Configurable"], name: str, default: OptionValue) -> Any:
    """Inherit an option with another default."""
    return dataclasses.field(default=default, metadata=parent.__dataclass_fields__[name].metadata)


def compat_option(flaws: str) -> Any:
    return option("none", f"`weka` {flaws}", choices=("none", "weka"), advanced=True)


def value_text(value: OptionValue) -> str:
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def split_spec(spec: str) -> tuple[str, dict[str, OptionValue]]:
    """Read `NAME` or `NAME:option=value,option=value`. A value may hold commas."""
    name, _, settings = spec.partition(":")
    changes: dict[str, OptionValue] = {}
    for setting in re.split(r",(?=\s*[\w.]+\s*=)", settings) if settings.strip() else []:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise UsageError(f"write {setting!r} as option=value, in {spec!r}")
        if key in changes:
            raise UsageError(f"{key} is given twice in {spec!r}")
        changes[key] = value
    return name.strip().lower(), changes


def join_spec(name: str, changes: Mapping[str, OptionValue]) -> str:
    settings = ",".join(f"{key}={value_text(value)}" for key, value in changes.items())
    return f"{name}:{settings}" if settings else name


def plus_list(given: OptionValue) -> list[str]:
    """The names in `tree+knn`."""
    return [name.strip().lower() for name in value_text(given).split("+")]


def prefixed(
    steps: Mapping[str, Step], facts: Callable[[Step], Mapping[str, Fact]]
) -> dict[str, Fact]:
    """What each step says of its options, with the step's prefix before each option's name."""
    return {
        prefix + name: fact for prefix, step in steps.items() for name, fact in facts(step).items()
    }


def under(prefix: str, changes: Mapping[str, OptionValue]) -> dict[str, OptionValue]:
    """The changes that are meant for the step with this prefix, under its own names."""
    return {key.removeprefix(prefix): v for key, v in changes.items() if key.startswith(prefix)}


@dataclass(frozen=True)
class Configurable:
    """A frozen dataclass whose fields are all declared with `option`."""

    name: ClassVar[str]

    def __post_init__(self) -> None:
        for declared in self.declared():
            if not declared.holds:
                parsed = declared.parse(getattr(self, declared.name))
                object.__setattr__(self, declared.name, parsed)

    @classmethod
    def declared(cls) -> list[Option]:
        return _declared(cls)  # type: ignore[arg-type]

    def options(self) -> dict[str, OptionValue]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def files(self) -> dict[str, str]:
        """The options that are set to the name of a file."""
        return {
            each.name: getattr(self, each.name)
            for each in self.declared()
            if each.file and getattr(self, each.name) not in each.choices
        }

    def column_lists(self) -> list[str]:
        """The columns that the options name, as lists such as `1,3-5,age`."""
        listed = self.options().get("columns")
        return [listed] if isinstance(listed, str) else []

    def idle_options(self) -> dict[str, str]:
        """The options that have no effect in this setting, each with the reason."""
        return {}

    def weka_only(self, *names: str) -> dict[str, str]:
        """These options as idle ones, unless `compat` is weka."""
        as_weka = getattr(self, "compat", None) == "weka"
        return {} if as_weka else dict.fromkeys(names, "it needs compat=weka")

    def with_options(self, changes: Mapping[str, OptionValue]) -> Self:
        known = self.options()
        for name in changes:
            if name not in known:
                raise UsageError(f"{self.name} has no option {name!r}; {suggestion(name, known)}")
        try:
            return dataclasses.replace(self, **changes)
        except UsageError as error:
            raise UsageError(f"{self.name}: {error}") from None

    def changes(self, start: Self | None = None) -> dict[str, OptionValue]:
        """The options that differ from those of `start`, or else from the defaults."""
        before = (start or type(self)()).options()
        return {name: value for name, value in self.options().items() if value != before.get(name)}

    def spec(self) -> str:
        """The shortest text that names this setting, such as `knn:k=3`."""
        return join_spec(self.name, self.changes())


@cache
def _declared(kind: Any) -> list[Option]:
    return [
        Option(field.name, field.default, _kinds(field.type), **field.metadata)  # type: ignore[arg-type]
        for field in dataclasses.fields(kind)
    ]


def _kinds(annotation: object) -> tuple[str, ...]:
    text = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    return tuple(text.split(" | "))


Entry = TypeVar("Entry", bound=Configurable)


@dataclass(frozen=True)
class Catalogue(Generic[Entry]):
    """Names, each with the `module:Class` to import when it is first asked for."""

    kind: str
    places: Mapping[str, str]

    def __getitem__(self, name: str) -> type[Entry]:
        if name not in self.places:
            raise unknown(self.kind, name, self.places)
        module, _, class_name = self.places[name].partition(":")
        entry: type[Entry] = getattr(import_module(module), class_name)
        return entry

    def parse(self, spec: str | Entry) -> Entry:
        if not isinstance(spec, str):
            return spec
        name, changes = split_spec(spec)
        return self[name]().with_options(changes)
