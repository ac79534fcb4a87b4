"""weka.core.Instances: a summary of a data set, and the commands that join or shuffle files."""

from collections.abc import Iterator, Sequence

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, listing
from mlcli.core.folds import shuffled
from mlcli.core.random_kernel import Random
from mlcli.weka.files import arff_output, file_and_flags, read_data
from mlcli.weka.flags import Flags
from mlcli.weka.job import Job, Output, native

_TYPES = {"numeric": "Num", "nominal": "Nom", "string": "Str", "date": "Dat"}
_COMMANDS = {"append": "FILE FILE", "merge": "FILE FILE", "randomize": "SEED FILE"}


class Instances(Job):
    def __init__(self, name: str, words: Sequence[str]) -> None:
        self.command = words[0] if words and words[0] in _COMMANDS else None
        if words[:1] in (["help"], ["-h"], ["-help"]):
            Flags.parse(f"{name} FILE |", ["-h"], _COMMANDS)
        if words[:1] == ["headers"] and len(words) > 1:
            raise UsageError("Instances: headers is not supported")
        if self.command is None:
            self.sources = [file_and_flags(name, words, {})[0]]
        elif len(words) != 3:
            raise UsageError(f"Instances: write {self.command} {_COMMANDS[self.command]}")
        elif self.command == "randomize":
            self.seed = Flags("Instances", {"randomize": words[1]}).number("randomize", 1)
            self.sources = [words[2]]
        else:
            self.sources = list(words[1:])

    def run(self) -> Output:
        first, *others = (read_data(source, None) for source in self.sources)
        if self.command is None:
            return Output.of("".join(f"{line}\n" for line in _summary(first)))
        if self.command == "randomize":
            return arff_output([first.take(shuffled(len(first), Random(self.seed)))], gap="")
        if self.command == "merge":
            return arff_output([_side_by_side(first, *others)], gap="")
        _check_same_header(first, *others)
        return arff_output([first, *others])

    def explain(self) -> list[str]:
        if self.command == "randomize":
            return [native("convert", *self.sources, "-", "-f", "sample:percent=100")]
        if self.command:
            return [f"# no native command does what {self.command} does"]
        return [native("info", *self.sources)]


def _check_same_header(first: Dataset, second: Dataset) -> None:
    if len(first.attributes) != len(second.attributes):
        counts = (
            f"{len(second.attributes)} attributes, but {first.source} has {len(first.attributes)}"
        )
        raise second.error(f"there are {counts}")
    for one, other in zip(first.attributes, second.attributes, strict=True):
        if one.declaration() != other.declaration():
            raise second.error(
                f"{other.name!r} is not declared as {one.name!r} is in {first.source}"
            )


def _side_by_side(left: Dataset, right: Dataset) -> Dataset:
    """The rows keep the left file's form. As in WEKA, each then has the weight 1."""
    from mlcli.core.sparse_table import SparseTable

    if len(left) != len(right):
        raise right.error(f"there are {len(right)} rows, but {left.source} has {len(left)}")
    if both := sorted(set(left.names) & set(right.names)):
        raise right.error(f"{left.source} also has {listing(map(repr, both))}")
    attributes = left.attributes + right.attributes
    places = np.split(np.arange(len(attributes), dtype=np.int32), [len(left.attributes)])
    one, other = (
        SparseTable.holding(data.stored).renumbered(own, len(attributes))
        for data, own in zip((left, right), places, strict=True)
    )
    table = SparseTable(
        one.block.merged(other.block),
        np.append(one.dense_columns, other.dense_columns),
        np.vstack([one.dense, other.dense]),
    )
    name = f"{left.name}_{right.name}"
    return Dataset(attributes, table, class_index=None, name=name, reading=left.reading)


def _summary(data: Dataset) -> Iterator[str]:
    def percent(count: int) -> str:
        return f"{int(100 * count / max(len(data), 1) + 0.5):>3}%"

    yield f"Relation Name:  {data.name}"
    yield f"Num Instances:  {len(data)}"
    yield f"Num Attributes: {len(data.attributes)}"
    yield ""
    yield f"{'':5}{'Name':<26}Type  Nom  Int Real     Missing      Unique  Dist"
    digits = len(str(len(data.attributes)))
    for index, attribute in enumerate(data.attributes):
        column = data.column(index)
        values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
        known, unique = int(counts.sum()), int((counts == 1).sum())
        # To WEKA an integer is what fits Java's int.
        whole = int(
            counts[(np.abs(values - np.trunc(values)) < 1e-6) & (np.abs(values) < 2**31)].sum()
        )
        kinds = (0, whole, known - whole) if attribute.is_number else (known, 0, 0)
        yield (
            f"{index + 1:>{digits}} {attribute.name[:25]:<25}  {_TYPES[attribute.type]} "
            f"{' '.join(map(percent, kinds))} {len(data) - known:>5} /{percent(len(data) - known)} "
            f"{unique:>5} /{percent(unique)} {len(values):>5} "
        )
    yield ""
