"""The whole-process workloads: the same job for mlcli and for each peer that can do it."""

import shutil
from dataclasses import dataclass, field
from functools import cache

from peers import python_with, weka_command
from timing import HERE, MLCLI, WORK, dataset, public, python, run_once, texts

MILLION, TENTH = "noisy-1000000", "noisy-100000"
SPECS = {
    "boost": "boost:trees=100,rate=0.1,leaves=31,patience=none",
    "mlp": "mlp:hidden=100,epochs=50,patience=none",
    "linear-svm": "svm:kernel=linear",
    "extra": "forest:extra=true",
    "grove": "forest:trees=10",
}
WEKA_CLASSES = {
    "tree": "trees.J48",
    "forest": "trees.RandomForest -num-slots 0",
    "knn:k=5": "lazy.IBk -K 5",
    "oner": "rules.OneR",
    "bayes": "bayes.NaiveBayes",
    "logistic": "functions.Logistic",
    "linear": "functions.LinearRegression -S 1 -C",
}
# Each environment's packages, and the modules that are imported once to compile their bytecode.
ENVIRONMENTS = {
    "specialists": ("lightgbm xgboost-cpu polars numpy", "lightgbm, xgboost, polars"),
    "ydf": ("ydf polars", "ydf, polars"),
    "intel": ("scikit-learn-intelex pandas pyarrow", "sklearnex.svm, sklearnex.ensemble, pandas"),
}
HOMES = {"Intel": "intel", "Yggdrasil": "ydf"}


@dataclass
class Workload:
    """`peers` are WEKA, scikit-learn and TiMBL. In each group the likely fastest stands first.

    `setup` commands run once, untimed.
    """

    name: str
    ours: list
    peers: dict
    specialists: dict = field(default_factory=dict)
    setup: tuple = ()


def mlcli(line):
    return [MLCLI, *line.split()]


def sklearn(line):
    return python("sklearn_peer.py", *line.split())


def weka(line):
    return [*weka_command(), *f"weka.{line}".split()]


@cache
def interpreter(environment):
    packages, modules = ENVIRONMENTS[environment]
    program = python_with(environment, *packages.split())
    run_once([program, "-c", f"import {modules}"])
    return program


def specialists(names, line):
    def command(name):
        script = "sklearn_peer.py" if name == "Intel" else "specialist_peer.py"
        program = interpreter(HOMES.get(name, "specialists"))
        return [program, HERE / script, name.lower(), *line.split()]

    return {name: command(name) for name in names}


def size_of(stem):
    kind, _, rows = stem.rpartition("-")
    if not rows.isdecimal():
        return stem.removesuffix("-train")
    columns = {"clusters": 16, "wide": 5000}.get(kind, 20)
    return f"{int(rows):,} x {columns:,}"


def crossval(learner, name, *libraries):
    stem, spec = dataset(name), SPECS.get(learner, learner)
    job = f"crossval {stem}.csv {learner}"
    peers = {"scikit-learn": sklearn(job)}
    if learner in WEKA_CLASSES:
        peers["WEKA"] = weka(f"classifiers.{WEKA_CLASSES[learner]} -t {stem}.arff -v -o")
    ours = mlcli(f"crossval {stem}.arff -l {spec}")
    title = f"10-fold `{learner}`, {size_of(stem)}"
    return Workload(title, ours, peers, specialists(libraries, job))


def train(learner, name, *libraries, suffix="arff"):
    """Fit, save the model, and score the training rows and the held-out ones."""
    stem, test = dataset(name, "train"), dataset(name, "test")
    saved, peers = f"{learner.partition(':')[0]}-{stem}", {}
    job = f"train {stem}.csv {test}.csv {learner} {saved}.pickle"
    if learner != "oner":
        peers["scikit-learn"] = sklearn(job)
    files = f"{stem}.{suffix}", f"{test}.{suffix}"
    if learner in WEKA_CLASSES:
        # WEKA cannot match the labels of two CSV files, so it always gets ARFF.
        flags = f"-t {stem}.arff -T {test}.arff -o -d {saved}.java"
        peers["WEKA"] = weka(f"classifiers.{WEKA_CLASSES[learner]} {flags}")
    spec = SPECS.get(learner, learner)
    return Workload(
        f"train `{SPECS['extra'] if learner == 'extra' else learner}`, {size_of(stem)}"
        + ", CSV" * (suffix == "csv"),
        mlcli(f"train {files[0]} --test {files[1]} -l {spec} -o {saved}.model"),
        peers,
        specialists(libraries, job),
    )


def cross_validations(data):
    for name in "@credit-g", *public(data, "mushroom", "letter"), "@words":
        yield crossval("tree", name)
    for name in public(data, "letter"):
        yield crossval("knn:k=5", name, "Intel")
    for name in *public(data, "optdigits"), "@words":
        yield crossval("knn:k=5", name)
    yield crossval("boost", "@credit-g", "LightGBM", "XGBoost")
    yield crossval("svm", "clusters-11000", "Intel")
    if shutil.which("timbl"):
        # Unweighted overlap, as ours. Its k counts distances, so k=1 is our k=1 with its ties.
        timbl = "timbl -f words.columns -t leave_one_out -w 0 -o timbl.out"
        ours = mlcli("crossval words.arff -l knn --folds loo")
        yield Workload("leave-one-out `knn`, words", ours, {"TiMBL": timbl.split()})
    for stem in map(dataset, public(data, "letter")):
        # WEKA chooses k by leave-one-out, but only once it has a row to classify.
        peers = {
            "scikit-learn": sklearn(f"sweep {stem}.csv"),
            "WEKA": weka(
                f"classifiers.lazy.IBk -K 15 -X -t {stem}.arff -split-percentage 99.9 -v -o"
            ),
        }
        ours = mlcli(f"tune {stem}.arff -l knn --vary k=1..15 --folds 10")
        yield Workload(f"sweep of k=1..15, {stem}", ours, peers)


def trainings(data):
    for name in public(data, "letter"):
        yield train("forest", name, "Intel", "Yggdrasil")
        yield train("extra", name, "Intel")
        yield train("boost", name, "XGBoost", "LightGBM")
        yield train("svm", name, "Intel")
    yield train("tree", TENTH, "Yggdrasil")
    yield train("forest", TENTH, "Intel", "Yggdrasil")
    yield train("knn:k=5", TENTH, "Intel")
    for learner in "oner", "perceptron", "mlp":
        yield train(learner, TENTH)
    yield train("logistic", "wide-2000")
    yield train("tree", MILLION, "Yggdrasil")
    yield train("boost", MILLION, "XGBoost", "LightGBM")
    yield train("bayes", MILLION)
    yield train("logistic", MILLION, "Intel", suffix="csv")
    yield train("linear", "regression-1000000", "polars", suffix="csv")


def on_a_million_rows(_):
    fitting, saved, stem = train("tree", TENTH), f"tree-{TENTH}", dataset(MILLION)
    arff, csv = f"{stem}.arff", f"{stem}.csv"
    peers = {
        "scikit-learn": sklearn(f"predict {csv} {saved}.pickle"),
        "WEKA": weka(f"classifiers.trees.J48 -l {saved}.java -T {arff} -p 0"),
    }
    setup = tuple(
        command
        for suffix, command in zip(
            ("model", "pickle", "java"), (fitting.ours, *fitting.peers.values()), strict=True
        )
        if suffix == "model" or not (WORK / f"{saved}.{suffix}").exists()
    )
    ours = mlcli(f"predict {saved}.model {arff}")
    yield Workload("`predict`, 1,000,000 x 20", ours, peers, setup=setup)
    # WEKA writes one part per run, so it is timed on half of the rows.
    halved = f"filters.supervised.instance.StratifiedRemoveFolds -N 2 -c last -i {arff}"
    for job, ours, theirs, wekas in [
        ("split", "-o part", "part", halved),
        ("convert", "out.csv", "out.csv", f"core.converters.CSVSaver -i {arff} -o out.csv"),
        ("info", "", "", f"core.Instances {arff}"),
        ("rank", "", "", f"attributeSelection.InfoGainAttributeEval -i {arff}"),
    ]:
        line = f"{job} {csv} {theirs}"
        yield Workload(
            f"`{job}`, 1,000,000 x 20",
            mlcli(f"{job} {arff} {ours}"),
            {"WEKA": weka(wekas), "scikit-learn": sklearn(line)},
            specialists(["polars"] * (job != "rank"), line),
        )


def on_text(_):
    for job, name, title, learners in [
        ("texts", "texts-200000.tsv", "200,000 texts", "bayes logistic linear-svm"),
        ("sparse", "bags-20000.libsvm", "20,000 x 100,000 sparse", "logistic knn:k=5 tree grove"),
    ]:
        file, test = texts(name), texts(name.replace("-", "-test-"))
        for learner in learners.split():
            spec = SPECS.get(learner, learner)
            ours = mlcli(f"train {file} --test {test} -l {spec} -o {job}.model")
            peers = {"scikit-learn": sklearn(f"train_{job} {file} {test} {learner} {job}.pickle")}
            yield Workload(f"train `{spec}`, {title}", ours, peers)


def as_weka(_):
    for classifier, name in [
        ("functions.SMO", "clusters-11000"),
        ("rules.JRip", "@credit-g"),
        ("trees.RandomForest", "@credit-g"),
    ]:
        line = f"classifiers.{classifier} -t {dataset(name)}.arff -v -o"
        title = f"`mlcli weka` {classifier.partition('.')[2]}, 10-fold, {size_of(dataset(name))}"
        yield Workload(title, mlcli(f"weka weka.{line}"), {"WEKA": weka(line)})


def workloads(data):
    for group in cross_validations, as_weka, trainings, on_a_million_rows, on_text:
        yield from group(data)
