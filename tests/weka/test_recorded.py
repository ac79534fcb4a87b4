"""`mlcli weka` and the native learners against output recorded from WEKA 3.9.6."""

import json
import re
import shlex
from pathlib import Path

import pytest

import mlcli

HERE = Path(__file__).parent


def recorded(name):
    _, *parts = re.split(r"(?m)^#### (.*)\n", (HERE / name).read_text())
    return dict(zip(parts[::2], parts[1::2], strict=True))


EXACT = {
    line: text
    for path in sorted(HERE.glob("recorded/*.txt"))
    for line, text in recorded(path).items()
}
APPROXIMATE = recorded("approximate.txt")
CONFUSION = json.loads((HERE / "confusion.json").read_text())


@pytest.fixture
def weka(cli, monkeypatch):
    def run(line):
        monkeypatch.chdir(HERE / "data")
        result = cli("weka", *shlex.split(line))
        assert result.status == 0, result.err
        return re.sub(r"(?m)^(Time taken.*: )\d+(\.\d\d?)?( seconds)$", r"\g<1>0\3", result.out)

    return run


@pytest.mark.parametrize("line", EXACT)
def test_output_is_identical(weka, line):
    assert weka(line) == EXACT[line]


@pytest.mark.parametrize("line", [line for line in APPROXIMATE if line.startswith("Logistic")])
def test_logistic_agrees_to_the_optimisers_tolerance(weka, line):
    ours, theirs = (re.split(r" *(-?\d[\d.]*) *", text) for text in (weka(line), APPROXIMATE[line]))
    assert ours[::2] == theirs[::2]
    numbers = [[float(number) for number in pieces[1::2]] for pieces in (ours, theirs)]
    assert numbers[0] == pytest.approx(numbers[1], rel=1e-3, abs=1.1e-3)


@pytest.mark.parametrize("line", CONFUSION)
def test_native_learners_give_wekas_confusion_matrix(line):
    name, folds = re.search(r"(@\S+) -x (\d+)", line).groups()
    # Only segment has values under 1e-5 apart, between which J48 cannot cut.
    tree = "tree:compat=weka" if name == "@segment" else "tree"
    learner = tree if line.startswith("J48") else "knn:k=5,compat=weka"
    result = mlcli.crossval(mlcli.read(name), learner, folds=int(folds))
    assert result.confusion.tolist() == CONFUSION[line]
