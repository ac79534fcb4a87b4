"""Time mlcli beside other programs, and print the tables of docs/speed.md."""

import argparse
import re
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from timing import (
    HERE,
    MLCLI,
    WORK,
    RunError,
    dataset,
    heading,
    measure,
    public,
    python,
    row,
    run_once,
)
from workloads import MILLION, TENTH, mlcli, sklearn, workloads

PEERS = ("scikit-learn", "WEKA", "TiMBL")
# A peer is stopped once it is this late and another of its group has already beaten it.
PATIENCE_SECONDS = 4
# Any peer is stopped once it is this late and has taken twice our time.
LIMIT_SECONDS = 30
SKLEARN_MODULES = "ensemble, svm, neural_network, naive_bayes, feature_selection, datasets"


def prepare(data, _):
    """Make the data, the environments and the bytecode, so that no timed run pays for them."""
    list(workloads(data))
    run_once([sys.executable, "-m", "compileall", "-q", HERE.parent / "mlcli"])
    run_once([sys.executable, "-c", f"import pandas; from sklearn import {SKLEARN_MODULES}"])


def _race(commands, ours):
    """The timing of each peer of a group. One that fails is reported and left out."""
    timings, limit = {}, max(LIMIT_SECONDS, 2 * ours.seconds)
    for peer, command in commands.items():
        try:
            timings[peer] = measure(command, limit)
        except RunError as error:
            print(error, file=sys.stderr)
            continue
        limit = min(limit, max(timings[peer].seconds, PATIENCE_SECONDS))
    return timings


def _cell(timing):
    return " / ".join(filter(None, [*timing.cells(), timing.error()])) if timing else ""


def _speed_up(timings, ours):
    """Over the fastest of these, and as text: a lower bound if that one was stopped."""
    fastest = min(timings, key=lambda timing: timing.seconds)
    ratio = fastest.seconds / ours.seconds
    return ratio, f"{'>' * fastest.stopped}{ratio:.1f}x"


def process(data, pattern):
    prepare(data, pattern)
    columns = "mlcli", *PEERS, "speed-up", "specialists", "over the fastest"
    heading("Whole process: seconds / peak MB / held-out error", "workload", *columns)
    general, overall, heavier = [], {}, []
    for workload in workloads(data):
        if not re.search(pattern, workload.name):
            continue
        try:
            for command in workload.setup:
                run_once(command)
            ours = measure(workload.ours)
        except RunError as error:
            print(error, file=sys.stderr)
            row(workload.name, "failed")
            continue
        peers, specialists = _race(workload.peers, ours), _race(workload.specialists, ours)
        if not peers:
            row(workload.name, _cell(ours), "failed")
            continue
        everyone = [*peers.values(), *specialists.values()]
        ratio, shown = _speed_up(peers.values(), ours)
        general.append(ratio)
        overall[workload.name], least = _speed_up(everyone, ours)
        if min(everyone, key=lambda timing: timing.seconds).megabytes < ours.megabytes:
            heavier.append(workload.name)
        named = "<br>".join(f"{name} {_cell(timing)}" for name, timing in specialists.items())
        row(workload.name, *map(_cell, [ours, *map(peers.get, PEERS)]), shown, named, least)
    if general:
        worst = min(overall, key=overall.get)
        print(
            f"\nOver {len(general)} workloads, against the fastest of {', '.join(PEERS)}: "
            f"geometric mean {statistics.geometric_mean(general):.1f}x, least {min(general):.1f}x."
            f"\nAgainst the fastest peer, specialists included: least {overall[worst]:.1f}x "
            f"({worst}); {sum(ratio < 2 for ratio in overall.values())} workloads are under 2x."
            f"\nMore memory than the fastest peer: {'; '.join(heavier) or 'none'}."
        )


def api(data, pattern):
    columns = "fit", "scikit-learn's fit", "predict", "scikit-learn's predict"
    heading("Python API: milliseconds", "learner and data", *columns)
    cases = [("tree", TENTH), ("bayes", MILLION), ("logistic", MILLION), ("perceptron", MILLION)]
    cases += [("linear", "regression-1000000"), ("knn:k=5", "noisy-20000")]
    for name in *public(data, "letter"), "@diabetes":
        cases += [(learner, name) for learner in ("tree", "forest", "knn:k=5", "bayes")]
    for learner, name in cases:
        if re.search(pattern, learner):
            stem = dataset(name)
            output = run_once(python("in_process.py", "api", learner, f"{stem}.csv")).output
            fit, predict, their_fit, their_predict = map(float, output.split()[-4:])
            times = (
                f"{1000 * seconds:.1f}" for seconds in (fit, their_fit, predict, their_predict)
            )
            row(f"`{learner}`, {stem}", *times)


def _read(reader, file):
    runs = [run_once(python("in_process.py", "read", reader, file)) for _ in range(3)]
    return sorted((float(run.output.split()[-1]), run.megabytes) for run in runs)[1]


def reading(*_):
    stem = dataset(MILLION)
    size = (WORK / f"{stem}.arff").stat().st_size / 2**20
    heading(f"Reading 1,000,000 rows of 21 columns ({size:.0f} MB)", "reader", "seconds", "peak MB")
    for title, reader, suffix in [
        ("mlcli, ARFF", "mlcli", "arff"),
        ("mlcli, CSV", "mlcli", "csv"),
        ("pandas, CSV", "c", "csv"),
        ("pandas with pyarrow, CSV", "pyarrow", "csv"),
        ("liac-arff", "liac-arff", "arff"),
    ]:
        seconds, megabytes = _read(reader, f"{stem}.{suffix}")
        row(title, f"{seconds:.2f}", f"{megabytes:.0f}")


def scaling(*_):
    heading("Ten times the rows", "job", "rows", "seconds", "seconds at 10x", "ratio", "peak MB")

    def report(title, rows, measured):
        (small, small_memory), (large, large_memory) = measured
        memory = f"{small_memory:.0f} to {large_memory:.0f}"
        row(title, f"{rows:,}", f"{small:.3f}", f"{large:.3f}", f"{large / small:.1f}", memory)

    for kind, rows in ("noisy", 100_000), ("wide", 400), ("sparse", 5000), ("values", 100_000):
        files = [f"{dataset(f'{kind}-{count}')}.arff" for count in (rows, 10 * rows)]
        report(f"read ARFF, {kind}", rows, [_read("mlcli", file) for file in files])
    for learner, rows in ("tree", 100_000), ("bayes", 100_000), ("knn:k=5", 10_000):
        stems = [dataset(f"noisy-{count}") for count in (rows, 10 * rows)]
        timings = [measure(mlcli(f"train {stem}.arff -l {learner}")) for stem in stems]
        report(f"train `{learner}`", rows, [(each.seconds, each.megabytes) for each in timings])


def shapes(_, pattern):
    learners = "tree", "forest:trees=10", "knn:k=5", "bayes", "logistic"
    heading("Odd shapes: seconds / peak MB of `train --split 70/30`", "data", *learners)
    for title, name in [
        ("plain: 20,000 rows, 20 columns", "noisy-20000"),
        ("5,000 columns, 2,000 rows", "wide-2000"),
        ("500 classes", "classes-20000"),
        ("an attribute with 50,000 values, 50,000 rows", "values-50000"),
        ("half of the cells missing", "missing-20000"),
        ("50 distinct rows, repeated", "duplicates-20000"),
        ("one column whose class alternates: a very deep tree", "deep-20000"),
    ]:
        if re.search(pattern, name):
            lines = [f"train {dataset(name)}.arff --split 70/30 -l {each}" for each in learners]
            row(title, *(" / ".join(run_once(mlcli(line), 60).cells()) for line in lines))


def experiments(data, _):
    heading("Experiments", "comparison", "first", "second", "ratio")
    stem = dataset([*public(data, "letter"), "@segment"][0])

    def compare(title, first, second, unit="seconds"):
        one, other = (getattr(timing, unit) for timing in (first, second))
        shown = "{:.2f} s" if unit == "seconds" else "{:.0f} MB"
        row(title, shown.format(one), shown.format(other), f"{one / other:.2f}")

    tune = f"tune {stem}.arff -l knn --folds 10 --vary"
    sweep = measure(mlcli(f"{tune} k=1..15"))
    compare(f"`tune` k=1..15 : `tune` k=15, {stem}", sweep, measure(mlcli(f"{tune} k=15")))
    single = measure(mlcli(f"crossval {stem}.arff -l knn:k=15"))
    compare("`tune` k=1..15 : `crossval` k=15", sweep, single)
    compare("GridSearchCV : `tune` k=1..15", measure(sklearn(f"sweep {stem}.csv")), sweep)

    shutil.rmtree(WORK / "handed-in", ignore_errors=True)
    run_once(python("submissions.py", "handed-in", "200"))
    loop = f'for m in handed-in/*; do "{MLCLI}" test "$m" @credit-g --metric accuracy; done'
    graded = measure(mlcli("grade @credit-g handed-in"))
    compare("shell loop of `test` : `grade`, 200 models", run_once(["sh", "-c", loop]), graded)

    contest = f"compare {stem}.arff @words -l tree -l knn:k=5 -l bayes -j"
    title = f"`compare` of 3 learners on {stem} and words, one thread : two"
    compare(title, *(measure(mlcli(f"{contest} {n}")) for n in (1, 2)))
    grids = (run_once(mlcli(f"tune {stem}.arff --vary min_leaf=1..{n}")) for n in (300, 30))
    compare("memory of `tune`, 300 settings : 30", *grids, unit="megabytes")


def accuracy(_, pattern):
    """accuracy.py on WEKA's samples; `--match` names one peer."""
    subprocess.run(python("accuracy.py", *pattern.split()), check=True)


PARTS = prepare, process, api, reading, scaling, shapes, experiments, accuracy
SECTIONS = {each.__name__: each for each in PARTS}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"some of: {' '.join(SECTIONS)}")
    parser.add_argument("--data", type=Path, help="a folder with letter.arff and the other sets")
    parser.add_argument("--match", default="", help="only the rows that match this expression")
    arguments = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    for name in arguments.sections or SECTIONS:
        SECTIONS[name](arguments.data, arguments.match)


if __name__ == "__main__":
    main()
