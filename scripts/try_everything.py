"""`try_everything.py WORKBOOK`: use every module, learner, filter and format of an installed mlcli.

It writes in the current folder, and needs nothing that mlcli itself does not require.
"""

import contextlib
import importlib
import io
import json
import pkgutil
import shlex
import sys
from pathlib import Path
from typing import get_args

import mlcli
from mlcli.cli.main import main
from mlcli.filters.catalogue import FILTERS
from mlcli.io.options import Format
from mlcli.learners.catalogue import LEARNERS

OPTIONS = {"auto": "effort=0.1", "remove": "columns=1", "keep": "columns=3", "words": "columns=1"}
OPTIONS |= {"nominal": "columns=1", "drop": "column=1,below=5", "strings": "columns=1"}
# A filter that needs labels or texts gets data that has them.
FILTER_DATA = {"words": "@vote", "strings": "@vote"}
# `__main__` runs the program, and `estimators` needs the extra `sklearn`.
NOT_IMPORTED = "mlcli.__main__", "mlcli.estimators"
# Each reaches a dependency that is imported only when it is used.
OTHER_JOBS = [
    "compare @iris -l majority -l bayes --repeats 1 --format markdown",
    "crossval @iris --format latex --plot errors.png --report report.html",
    "crossval @iris -f balance:method=smote",
    "crossval @weather -l knn:metric=edit --folds 3",
    "crossval texts -l bayes --folds 2 --require correct=4",
    "info latin.csv",
    "theory vc --hypothesis rectangle",
    "weka weka.classifiers.trees.J48 -t iris.arff",
]


def run(line):
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as out:
        status = main(shlex.split(line))
    if status:
        sys.exit(f"failed: mlcli {line}")
    out.seek(0)
    return out.read()


def spec(name):
    return f"{name}:{OPTIONS[name]}" if name in OPTIONS else name


def train_and_test(data, choice, requirement):
    run(f"train {data} {choice} -o model")
    run(f"test model {data} --require {requirement}")


def check_rows(path, rows):
    if json.loads(run(f"info {shlex.quote(path)} --format json"))["rows"] != rows:
        sys.exit(f"failed: {path} does not have {rows} rows")


def write_texts():
    Path("latin.csv").write_bytes("ord,klass\nblåbär,bär\n'räksmörgås',rätt\n".encode("cp1252"))
    for label, text in ("spam", "win a free prize"), ("ham", "see you at lunch"):
        Path("texts", label).mkdir(parents=True)
        for day in "today", "tomorrow":
            Path("texts", label, f"{day}.txt").write_text(f"{text} {day}")


def try_everything(workbook):
    for module in pkgutil.walk_packages(mlcli.__path__, "mlcli."):
        if module.name not in NOT_IMPORTED:
            importlib.import_module(module.name)
    for name in LEARNERS.places:
        choice, learns = f"-l {spec(name)}", name != "majority"
        if "classification" in LEARNERS[name].tasks:
            train_and_test("@iris", choice, "accuracy>0.6" if learns else "correct=50")
        if "regression" in LEARNERS[name].tasks:
            train_and_test("@cpu", choice, "r2>0.2" if learns else "rows=209")
    for name in FILTERS.places:
        train_and_test(FILTER_DATA.get(name, "@iris"), f"-f {spec(name)}", "accuracy>0.6")
    for format in get_args(Format):
        run(f"convert @iris iris.{format} --to {format}")
        run(f"crossval iris.{format} --require correct>=140")
    run("convert @iris iris.csv.gz")
    check_rows("iris.csv.gz", 150)
    check_rows(workbook, 3)
    write_texts()
    for line in OTHER_JOBS:
        run(line)
    print(f"{len(LEARNERS.places)} learners, {len(FILTERS.places)} filters and every format work")


if __name__ == "__main__":
    try_everything(sys.argv[1])
