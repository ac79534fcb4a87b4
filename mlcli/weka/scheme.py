"""A WEKA class as a table of flags over a native learner or filter, read in both directions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic

from mlcli.core.errors import UsageError
from mlcli.core.options import Catalogue, Entry, OptionValue, value_text
from mlcli.weka.flags import Flags
from mlcli.weka.text import in_full

Options = Mapping[str, OptionValue]


def same_value(text: str, other: str) -> bool:
    try:
        return float(text) == float(other)
    except ValueError:
        return text == other


@dataclass(frozen=True)
class Flag(ABC):
    name: str

    @property
    def argument(self) -> str:
        return ""

    @property
    def controls(self) -> tuple[str, ...]:
        """The native options that it may set."""
        return ()

    @abstractmethod
    def read(self, text: str, flags: Flags) -> Options:
        """What the flag sets, given with this value."""

    @abstractmethod
    def spell(self, options: Options) -> list[str]:
        """The words that WEKA lists for these settings, which include the `seed`."""


@dataclass(frozen=True)
class Switch(Flag):
    option: str
    value: OptionValue = True

    @property
    def controls(self) -> tuple[str, ...]:
        return (self.option,)

    def read(self, text: str, flags: Flags) -> Options:
        return {self.option: self.value}

    def spell(self, options: Options) -> list[str]:
        return [self.name] * (options[self.option] == self.value)


@dataclass(frozen=True)
class Value(Flag):
    """`words` are the values that the option has another word for; with `only`, all that it has.

    WEKA lists the flag `when` that holds of the options.
    """

    option: str
    argument: str = "N"
    words: Options = field(default_factory=dict)
    only: bool = False
    text: Callable[[OptionValue], str] = value_text
    when: Callable[[Options], object] = bool

    @property
    def controls(self) -> tuple[str, ...]:
        return (self.option,)

    def read(self, text: str, flags: Flags) -> Options:
        for word, value in self.words.items():
            if same_value(text, word):
                return {self.option: value}
        if self.only:
            raise flags.error(f"{self.name} must be {' or '.join(self.words)}, not {text!r}")
        flags.number(self.name, 0.0)
        return {self.option: text}

    def spell(self, options: Options) -> list[str]:
        value = options[self.option]
        word = next((word for word, each in self.words.items() if each == value), None)
        return [self.name, word or self.text(value)] if self.when(options) else []


def as_double(value: OptionValue) -> str:
    return in_full(float(value or 0))


@dataclass(frozen=True)
class Fixed(Flag):
    """A flag that WEKA's Explorer writes into every command. Only its default is supported."""

    argument: str = ""

    def read(self, text: str, flags: Flags) -> Options:
        if not same_value(text, self.argument):
            raise flags.error(
                f"{self.name} {text} is not supported, only {self.name} {self.argument}"
            )
        return {}

    def spell(self, options: Options) -> list[str]:
        return [self.name, self.argument]


@dataclass(frozen=True)
class Scheme(Generic[Entry]):
    """`base` is the native setting with no flags, and `flags` are in the order that WEKA lists."""

    name: str
    catalogue: Catalogue[Entry]
    base: str
    flags: Sequence[Flag] = ()
    check: Callable[[Flags], None] | None = None

    @property
    def arguments(self) -> dict[str, str]:
        return {flag.name: flag.argument for flag in self.flags}

    def build(self, flags: Flags) -> Entry:
        if self.check:
            self.check(flags)
        step = self.catalogue.parse(self.base)
        for flag in self.flags:
            if (text := flags.get(flag.name)) is not None:
                changes = {k: v for k, v in flag.read(text, flags).items() if k != "seed"}
                try:
                    step = step.with_options(changes)
                except UsageError as error:
                    problem = str(error).partition(": ")[2]
                    raise flags.error(f"{flag.name} {text}: {problem}") from None
        return step

    def seed(self, flags: Flags) -> int:
        seeds = (flags.number(flag.name, 1) for flag in self.flags if "seed" in flag.controls)
        return next(seeds, 1)

    def covers(self, step: Entry) -> bool:
        """Whether some flags of this class give `step`."""
        if step.name != self.base.partition(":")[0]:
            return False
        free = {option for flag in self.flags for option in flag.controls}
        base = self.catalogue.parse(self.base).options()
        return all(name in free or base[name] == value for name, value in step.options().items())

    def spell(self, step: Entry, seed: int = 1) -> list[str]:
        options = step.options() | {"seed": seed}
        return [word for flag in self.flags for word in flag.spell(options)]
