"""The command lines that the parity run gives to both programs."""

import shlex
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from parity_filters import filter_lines

import mlcli
from mlcli.weka.flags import resolve, short_name
from mlcli.weka.run import JOBS

# Above this many cells a data set gets only each class's first two command lines.
LARGE = 100_000
# Past these, WEKA's Logistic can take minutes.
MOST_COEFFICIENTS = 400
MOST_CELLS_WITHOUT_RIDGE = 13_000

PLAIN = "weka.filters.unsupervised.attribute"

# A file per classifier lists its flags for a class of `labels` and for one of `numbers`, and may
# give the `most_cells` that WEKA takes in good time, or take `only_counts`.
# DATA stands for the file, and COSTS for a
# matrix of its size.
CLASSIFIERS = {
    path.stem: tomllib.loads(path.read_text())
    for path in sorted(Path(__file__).with_name("parity_lines").glob("*.toml"))
}
FILTERS = [
    f"{PLAIN}.Normalize -c last",
    f"{PLAIN}.Discretize -B 5",
    f"{PLAIN}.Remove -R 1,3",
    f"{PLAIN}.Remove -V -R last,1-2",
    f"{PLAIN}.Normalize -S 2 -T -1",
    f"{PLAIN}.Standardize",
    f"{PLAIN}.NominalToBinary -c last",
    f"{PLAIN}.NominalToBinary -A -N",
    f"{PLAIN}.NumericToNominal -R 1-2,last",
    f"{PLAIN}.ReplaceMissingValues -c last",
    f"{PLAIN}.Discretize -F -B 4 -c last",
    "Randomize -S 7",
    "RemovePercentage -P 30",
    "RemovePercentage -P 30 -V",
    "StratifiedRemoveFolds -c last -N 3 -F 2 -S 1",
    "StratifiedRemoveFolds -c last -N 4 -V",
    "CSVSaver",
]
SELECTING = [
    "CfsSubsetEval -s weka.attributeSelection.BestFirst",
    "CorrelationAttributeEval -D",
    "CfsSubsetEval -M -s 'weka.attributeSelection.GreedyStepwise -R -N 2' -x 3",
    "ReliefFAttributeEval -M 100 -W",
    "weka.filters.supervised.attribute.AttributeSelection",
    f"{PLAIN}.PrincipalComponents -c last -M 2",
]
SUPERVISED = [
    "InfoGainAttributeEval",
    "GainRatioAttributeEval -s 'weka.attributeSelection.Ranker -N 3'",
    "weka.filters.supervised.attribute.Discretize -c last",
    "weka.filters.supervised.attribute.Discretize -c last -E -D",
    "SymmetricalUncertAttributeEval -M",
]


@dataclass(frozen=True)
class Case:
    """`files` are small inputs, by name, that must be in the working folder."""

    data: Path
    words: tuple[str, ...]
    files: dict[str, str]
    has_missing: bool
    has_rare_class: bool

    @property
    def group(self) -> str:
        return "Filters" if ".filters." in self.words[0] else short_name(self.words[0])

    def __str__(self) -> str:
        words = (self.data.name if word == str(self.data) else word for word in self.words[1:])
        return shlex.join([short_name(self.words[0]), *words])


def cases(path: Path) -> Iterator[Case]:
    data = mlcli.read(path)
    labels = len(data.class_attribute.values)
    matrix = (1 - np.eye(labels, dtype=int)) * (1 + np.arange(labels) % 3 * 2)[:, None]
    rows = [" ".join(map(str, row)) for row in matrix]
    cost_file = f"costs{labels}.cost"
    files = {cost_file: "\n".join(["% Rows are actual classes", f"{labels} {labels}", *rows, ""])}
    filled = {"DATA": str(path), "COSTS.cost": cost_file, "COSTS": f"[{'; '.join(rows)}]"}
    has_missing = bool(np.isnan(data.cells).any())
    has_rare_class = bool(labels) and data.class_weights().min() < 3
    most = 2 if data.cells.size > LARGE else None

    def case(line: str) -> Case:
        name, *words = shlex.split(line)
        words = [resolve(name, JOBS), *(filled.get(each, each) for each in words)]
        return Case(path, tuple(words), files, has_missing, has_rare_class)

    yield case("Instances DATA")
    lines = [line for line in FILTERS[:most] if len(data.attributes) > 2 or ".Remove " not in line]
    yield from (case(f"{line} -i DATA") for line in lines)
    yield from map(case, filter_lines(data, most))
    if any(attribute.type == "string" for attribute in data.attributes):
        return
    yield from (case(f"{line} -i DATA") for line in SELECTING[:most])
    if labels:
        yield from (case(f"{line} -i DATA") for line in SUPERVISED[:most])
    width = sum(max(len(attribute.values), 1) for attribute in data.feature_attributes)
    are_counts = width == len(data.feature_attributes) and (data.features >= 0).all()
    for name, listed in CLASSIFIERS.items():
        if data.cells.size > listed.get("most_cells", data.cells.size):
            continue
        if listed.get("only_counts") and not are_counts:
            continue
        lines = listed.get("labels" if labels else "numbers", [])
        # With about as many columns as rows, WEKA's greedy selection runs for minutes.
        if name == "LinearRegression" and 2 * width > len(data):
            lines = lines[:4]
        if name == "Logistic" and data.cells.size > MOST_CELLS_WITHOUT_RIDGE:
            lines = [line for line in lines if "-R" in line]
        if name != "Logistic" or width * (labels - 1) <= MOST_COEFFICIENTS:
            yield from (case(f"{name} -t DATA {line}") for line in lines[:most])
