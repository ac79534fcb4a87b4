"""Held-out error beside the specialist libraries, all at their defaults, on the same folds.

The error is the share of wrong labels, or the root mean squared error. Seconds are those of
fitting and predicting.
"""

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np
from peers import python_with, weka_samples
from timing import HERE, WORK, heading, row

import mlcli
from mlcli.core.folds import folds

CONTESTS = {
    "CatBoost": "auto",
    "FLAML": "auto",
    "LightGBM": "boost",
    "SVC": "svm",
    "MLP": "mlp",
}
PACKAGES = "catboost", "flaml", "lightgbm", "xgboost-cpu", "pandas", "scikit-learn"
FOLDS = 3
# One fold is enough to measure a large set, and is all that FLAML's 20 seconds a set allow.
LARGE_ROWS = 4000


def tested_folds(data, peer):
    """The fold of each row, or -1 for a row that is only trained on."""
    fold_of_row = np.full(len(data), -1)
    count = 1 if peer == "FLAML" or len(data) > LARGE_ROWS else FOLDS
    for fold, (_, test) in zip(range(count), folds(data, FOLDS, seed=1), strict=False):
        fold_of_row[test] = fold
    return fold_of_row


def error(data, answers, fold_of_row):
    """A set without a wrong label counts half of one, so that ratios stay finite."""
    tested = fold_of_row >= 0
    answers, target = np.asarray(answers)[tested], data.target[tested]
    if data.task == "regression":
        return float(np.sqrt(np.mean((answers - target) ** 2)))
    return max(np.count_nonzero(answers != target), 0.5) / len(target)


def ours(spec, data, fold_of_row):
    answers, start = np.full(len(data), np.nan), time.perf_counter()
    for fold in range(fold_of_row.max() + 1):
        train, test = np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)
        answers[test] = mlcli.train(data.take(train), spec).predictions(data.take(test)).predicted
    return error(data, answers, fold_of_row), time.perf_counter() - start


def theirs(peer, data, fold_of_row):
    nominal = [each.is_nominal for each in data.attributes]
    path = WORK / f"{peer}.npz"
    np.savez(path, cells=data.cells, nominal=nominal, folds=fold_of_row)
    command = [python_with("accuracy", *PACKAGES), HERE / "accuracy_peer.py", peer, path]
    said = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])
    return error(data, said["answers"], fold_of_row), said["seconds"]


def contest(peer, files):
    spec = CONTESTS[peer]
    heading(f"`{spec}` and {peer}", "data", spec, peer, "ratio", "seconds", f"{peer}'s")
    ratios, seconds = [], np.zeros(2)
    for path in files:
        data = mlcli.read(path).labelled()
        fold_of_row = tested_folds(data, peer)
        errors, times = zip(
            ours(spec, data, fold_of_row), theirs(peer, data, fold_of_row), strict=True
        )
        ratios.append(errors[0] / errors[1])
        seconds += times
        row(path.stem, *(f"{x:.4g}" for x in errors), *(f"{x:.2f}" for x in (ratios[-1], *times)))
    print(
        f"\nOver {len(ratios)} sets the error is {statistics.geometric_mean(ratios):.3f} of "
        f"{peer}'s in geometric mean, in {seconds[0]:.1f} s against {seconds[1]:.1f} s."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of ARFF files; by default WEKA's")
    parser.add_argument("peers", nargs="*", help=f"any of {', '.join(CONTESTS)}; by default all")
    given = parser.parse_args()
    if given.data:
        files = sorted(given.data.rglob("*.arff"))
    else:
        names = (
            "breast-cancer cpu credit-g diabetes glass ionosphere segment-challenge soybean vote"
        )
        files = [weka_samples() / f"{name}.arff" for name in names.split()]
    WORK.mkdir(parents=True, exist_ok=True)
    for peer in given.peers or CONTESTS:
        contest(peer, files)


if __name__ == "__main__":
    main()
