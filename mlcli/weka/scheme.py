"""A WEKA class as a table of flags over a native learner or filter, read in both directions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, Self, TypeVar

from mlcli.core.errors import UsageError
from mlcli.core.options import OptionValue, under, value_text
from mlcli.weka.flags import Flags, join_words, resolve, split_words
from mlcli.weka.text import in_full

Options = Mapping[str, OptionValue]


class Adjustable(Protocol):
    def with_options(self, changes: Options) -> Self: ...


Step = TypeVar("Step", bound=Adjustable)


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


class Percent(Value):
    def read(self, text: str, flags: Flags) -> Options:
        return {self.option: flags.number(self.name, 100, 1, 100) / 100}

    def spell(self, options: Options) -> list[str]:
        return [self.name, f"{100 * float(options[self.option] or 0):.0f}"] * bool(
            self.when(options)
        )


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
class Refused(Flag):
    """A flag of WEKA's that would change the result, and is not implemented."""

    what: str
    argument: str = ""

    def read(self, text: str, flags: Flags) -> Options:
        raise flags.error(f"{self.name} ({self.what}) is not supported")

    def spell(self, options: Options) -> list[str]:
        return []


@dataclass(frozen=True)
class Inert(Flag):
    """A flag that sets no option: it is about speed, memory or what a printer shows.

    Without a `default` it is a switch. WEKA lists a value `always`, or else if it is changed.
    """

    default: str | None = None
    always: bool = True
    listed: bool = True

    @property
    def argument(self) -> str:
        return "" if self.default is None else "N"

    def read(self, text: str, flags: Flags) -> Options:
        if self.default is not None:
            flags.number(self.name, 0.0)
        return {self.name: text}

    def spell(self, options: Options) -> list[str]:
        if self.default is None:
            return [self.name] * (self.listed and self.name in options)
        text = str(options.get(self.name, self.default))
        return [self.name, text] * (self.always or text != self.default)


@dataclass(frozen=True)
class Part:
    """A class inside a flag's value, such as a kernel. It `sets` options, and so do its flags."""

    name: str
    sets: Options = field(default_factory=dict)
    flags: Sequence[Flag] = ()

    def holds(self, options: Options) -> bool:
        free = {option for flag in self.flags for option in flag.controls}
        return all(name in free or options[name] == value for name, value in self.sets.items())


@dataclass(frozen=True)
class Nested(Flag):
    """A flag whose value is one of `parts` with its flags, as in `-K "RBFKernel -G 0.1"`.

    It is spelt as the part that was given, or else the first that `sets` what the options hold.
    """

    kind: str
    parts: Sequence[Part]

    @property
    def argument(self) -> str:
        return f'"{self.kind.upper()} FLAGS"'

    @property
    def controls(self) -> tuple[str, ...]:
        inner = (option for part in self.parts for flag in part.flags for option in flag.controls)
        return (*(option for part in self.parts for option in part.sets), *inner)

    def read(self, text: str, flags: Flags) -> Options:
        name, *words = split_words(text)
        name = resolve(name, (part.name for part in self.parts), self.kind)
        part = next(part for part in self.parts if part.name == name)
        given = Flags.parse(name, words, arguments_of(part.flags))
        options = {**part.sets, f"{self.name} {name}": ""}
        for flag in part.flags:
            if flag.name in given:
                read = flag.read(given.given[flag.name], given)
                options |= {f"-{name}{k}" if k[0] == "-" else k: v for k, v in read.items()}
        return options

    def spell(self, options: Options) -> list[str]:
        named = [part for part in self.parts if f"{self.name} {part.name}" in options]
        fitting = [part for part in self.parts if part.holds(options)]
        part = (named or fitting or self.parts)[0]
        own = native_options(options) | under(f"-{part.name}", options)
        words = (word for flag in part.flags for word in flag.spell(own))
        return [self.name, f"{part.name} {join_words(words)}"]


def arguments_of(flags: Iterable[Flag]) -> dict[str, str]:
    return {flag.name: flag.argument for flag in flags}


def native_options(options: Options) -> dict[str, OptionValue]:
    """Without the seed, and the notes that flags keep under names that start with a dash."""
    return {k: v for k, v in options.items() if k != "seed" and not k.startswith("-")}


def applied(step: Step, declared: Iterable[Flag], flags: Flags) -> tuple[Step, Options]:
    """`step` with the options that the flags set, and all that they read."""
    everything: dict[str, OptionValue] = {}
    for flag in declared:
        if (text := flags.get(flag.name)) is not None:
            everything |= (read := flag.read(text, flags))
            try:
                step = step.with_options(native_options(read))
            except UsageError as error:
                problem = str(error).partition(": ")[2]
                raise flags.error(f"{flag.name} {text}: {problem}") from None
    return step, everything
