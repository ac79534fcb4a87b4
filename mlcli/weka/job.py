"""What every WEKA command has in common: it can be run, or put in native words."""

import re
import shlex
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import BinaryIO

from mlcli.report.escape import printable

STANDARD_OUTPUT = "-"


@dataclass(frozen=True)
class Output:
    """Each file to write, standard output among them, with what writes it."""

    writers: Sequence[tuple[str, Callable[[BinaryIO], object]]]

    @staticmethod
    def of(text: str, files: Mapping[str, Callable[[], list[bytes]]] | None = None) -> "Output":
        def writer(content: Callable[[], list[bytes]]) -> Callable[[BinaryIO], None]:
            return lambda file: file.writelines(content())

        if sys.stdout.isatty():
            # A label must not steer the terminal. A pipe gets WEKA's bytes.
            text = re.sub(r"[^\t\n]+", lambda match: printable(match[0]), text)
        contents = [*(files or {}).items(), (STANDARD_OUTPUT, lambda: [text.encode()])]
        return Output([(path, writer(content)) for path, content in contents])


class Job(ABC):
    """Made from a class's full name and the words after it, which are checked at once."""

    @abstractmethod
    def __init__(self, name: str, words: Sequence[str]) -> None: ...

    @property
    def inputs(self) -> list[str | None]:
        return []

    @property
    def outputs(self) -> list[str]:
        """The files that `run` is going to name."""
        return []

    @abstractmethod
    def run(self) -> Output: ...

    @abstractmethod
    def explain(self) -> list[str]:
        """Native commands, with a comment line for each way in which they differ."""


def native(*words: object) -> str:
    return shlex.join(["mlcli", *map(str, words)])
