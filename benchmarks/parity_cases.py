"""The command lines that the parity run gives to both programs."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import mlcli
from mlcli.weka.flags import resolve, short_name
from mlcli.weka.run import JOBS

# Above this many cells a data set gets only each class's first two command lines.
LARGE = 100_000
# Past these, WEKA's Logistic can take minutes.
MOST_COEFFICIENTS = 400
MOST_CELLS_WITHOUT_RIDGE = 13_000

PLAIN = "weka.filters.unsupervised.attribute"
OUTPUT = "weka.classifiers.evaluation.output.prediction"
SEARCH = "weka.core.neighboursearch.LinearNNSearch -A weka.core"
J48 = "weka.classifiers.trees.J48"
BAYES = "weka.classifiers.bayes.NaiveBayes"
IBK = "weka.classifiers.lazy.IBk"

# DATA stands for the file, and COSTS for a matrix of its size.
FOR_LABELS = {
    "J48": [
        "",
        "-U -M 5 -s 2 -x 5",
        "-C 0.1 -M 1 -s 7",
        "-B -split-percentage 66",
        "-S -O -x 3 -m COSTS.cost",
        "-R -N 4 -Q 3 -s 3",
        "-A -J -x 4",
        "-C 0.4 -g",
        "-x 3 -p 1,2 -distribution",
        f"-T DATA -classifications '{OUTPUT}.CSV -p first-last'",
    ],
    "IBk": ["-K 5 -v", "-x 3 -v", "-K 3 -I -s 2", "-K 7 -F -split-percentage 70", "-K 9 -X -x 3"],
    "ZeroR": ["", "-split-percentage 80 -s 5", "-x 4 -p 0"],
    "OneR": ["", "-B 2 -s 3 -x 5", "-B 20 -split-percentage 50 -preserve-order"],
    "NaiveBayes": ["", "-s 4 -x 3 -m COSTS.cost", "-T DATA -p 0 -distribution"],
    "DecisionStump": ["", "-s 9 -x 4", "-split-percentage 60 -p 0"],
    "Logistic": ["-R 1 -x 3", "-R 0.01 -split-percentage 66", "-x 5"],
    "RandomForest": ["-I 50 -x 5 -v", "-I 30 -K 3 -depth 6 -S 2 -x 5 -v"],
    "FilteredClassifier": [
        f"-x 3 -W {BAYES}",
        f"-x 3 -F '{PLAIN}.Remove -R 1' -W {J48} -- -C 0.2",
        f"-x 3 -F {PLAIN}.ReplaceMissingValues -W {IBK} -- -K 3",
        f"-x 3 -F '{PLAIN}.Discretize -F -B 4' -W {J48}",
    ],
    "CostSensitiveClassifier": [
        f"-x 3 -C COSTS.cost -M -m COSTS.cost -W {BAYES}",
        f"-x 3 -cost-matrix COSTS -W {J48} -- -M 3",
        f"-x 3 -C COSTS.cost -W {BAYES}",
    ],
}
FOR_LABELS["IBk"] += [
    f"-K 3 -x 3 -A '{SEARCH}.ManhattanDistance'",
    f"-K 3 -I -x 3 -A '{SEARCH}.ChebyshevDistance'",
]
FOR_NUMBERS = {
    "LinearRegression": [
        "",
        "-S 1 -C -s 2",
        "-S 1 -R 0.5 -x 5",
        "-C -R 10 -split-percentage 66",
        "-S 2 -x 3",
        "-S 1 -C -T DATA -p 1",
    ],
    "IBk": ["-K 5 -v", "-x 3 -v", "-K 3 -I -s 2", "-K 6 -F", "-K 9 -X -x 3", "-K 9 -X -E -I -x 3"],
    "ZeroR": ["", f"-x 3 -classifications {OUTPUT}.CSV"],
    "DecisionStump": ["", "-s 9 -x 4"],
    "RandomForest": ["-I 50 -x 5 -v"],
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
SUPERVISED = [
    "InfoGainAttributeEval",
    "GainRatioAttributeEval -s 'weka.attributeSelection.Ranker -N 3'",
    "weka.filters.supervised.attribute.Discretize -c last",
    "weka.filters.supervised.attribute.Discretize -c last -E -D",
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
    if any(attribute.type == "string" for attribute in data.attributes):
        return
    if labels:
        yield from (case(f"{line} -i DATA") for line in SUPERVISED[:most])
    width = sum(max(len(attribute.values), 1) for attribute in data.feature_attributes)
    for name, lines in (FOR_LABELS if labels else FOR_NUMBERS).items():
        # With about as many columns as rows, WEKA's greedy selection runs for minutes.
        if name == "LinearRegression" and 2 * width > len(data):
            lines = lines[:4]
        if name == "Logistic" and data.cells.size > MOST_CELLS_WITHOUT_RIDGE:
            lines = [line for line in lines if "-R" in line]
        if name != "Logistic" or width * (labels - 1) <= MOST_COEFFICIENTS:
            yield from (case(f"{name} -t DATA {line}") for line in lines[:most])
