"""The whole-process workloads: the same job for mlcli and for each peer that can do it."""

import shutil
from dataclasses import dataclass

from peers import weka_command
from timing import MLCLI, WORK, dataset, public, python

MILLION, TENTH = "noisy-1000000", "noisy-100000"
WEKA_CLASSES = {
    "tree": "trees.J48",
    "stump": "trees.DecisionStump",
    "forest": "trees.RandomForest -num-slots 0",
    "knn:k=5": "lazy.IBk -K 5",
    "oner": "rules.OneR",
    "majority": "rules.ZeroR",
    "bayes": "bayes.NaiveBayes",
    "logistic": "functions.Logistic",
    "linear": "functions.LinearRegression -S 1 -C",
}


@dataclass
class Workload:
    """`peers` stand with the likely fastest first. `setup` commands run once, untimed."""

    name: str
    ours: list
    peers: dict
    setup: tuple = ()


def mlcli(line):
    return [MLCLI, *line.split()]


def sklearn(line):
    return python("sklearn_peer.py", *line.split())


def weka(line):
    return [*weka_command(), *f"weka.{line}".split()]


def crossval(learner, name):
    stem = dataset(name)
    peers = {
        "scikit-learn": sklearn(f"crossval {stem}.csv {learner}"),
        "WEKA": weka(f"classifiers.{WEKA_CLASSES[learner]} -t {stem}.arff -v -o"),
    }
    return Workload(
        f"10-fold `{learner}`, {stem}", mlcli(f"crossval {stem}.arff -l {learner}"), peers
    )


def train(learner, name, suffix="arff"):
    stem, peers = dataset(name), {}
    saved = f"{learner.partition(':')[0]}-{stem}"
    if learner != "oner":
        peers["scikit-learn"] = sklearn(f"train {stem}.csv {learner} {saved}.pickle")
    if learner in WEKA_CLASSES:
        flags = f"-t {stem}.{suffix} -no-cv -o -d {saved}.java"
        peers["WEKA"] = weka(f"classifiers.{WEKA_CLASSES[learner]} {flags}")
    size = f"{int(stem.rpartition('-')[2]):,} rows" if stem[-1].isdigit() else stem
    return Workload(
        f"train `{learner}`, {size}{', CSV' * (suffix == 'csv')}",
        mlcli(f"train {stem}.{suffix} -l {learner} -o {saved}.model"),
        peers,
    )


def cross_validations(data):
    for name in "@credit-g", *public(data, "mushroom", "hypothyroid", "letter"), "@words":
        yield crossval("tree", name)
    for name in *public(data, "letter", "optdigits", "spambase"), "@words":
        yield crossval("knn:k=5", name)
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
        yield train("forest", name)
    for learner in dict.fromkeys([*WEKA_CLASSES, "id3", "perceptron"]):
        yield train(learner, "regression-100000" if learner == "linear" else TENTH)
    yield train("tree", MILLION)
    for suffix in "arff", "csv":
        yield train("bayes", MILLION, suffix)
        yield train("logistic", MILLION, suffix)
        yield train("linear", "regression-1000000", suffix)


def on_a_million_rows():
    fitting, saved, arff = train("tree", TENTH), f"tree-{TENTH}", f"{MILLION}.arff"
    setup = () if (WORK / f"{saved}.java").exists() else (fitting.ours, *fitting.peers.values())
    loaded = f"classifiers.trees.J48 -l {saved}.java -T {arff}"
    # WEKA writes one part per run, so it is timed on half of the rows.
    halved = f"filters.supervised.instance.StratifiedRemoveFolds -N 2 -c last -i {arff}"
    for job, ours, theirs, wekas in [
        ("test", f"{saved}.model {arff}", f"{saved}.pickle", f"{loaded} -o"),
        ("predict", f"{saved}.model {arff}", f"{saved}.pickle", f"{loaded} -p 0"),
        ("split", f"{arff} -o part", "part", halved),
        ("convert", f"{arff} out.csv", "out.csv", f"core.converters.CSVSaver -i {arff} -o out.csv"),
        ("info", arff, "", f"core.Instances {arff}"),
        ("rank", arff, "", f"attributeSelection.InfoGainAttributeEval -i {arff}"),
    ]:
        peers = {"scikit-learn": sklearn(f"{job} {MILLION}.csv {theirs}"), "WEKA": weka(wekas)}
        first = setup if job == "test" else ()
        yield Workload(f"`{job}`, 1,000,000 rows", mlcli(f"{job} {ours}"), peers, first)


def on_text():
    def made(file):
        stem = file.partition(".")[0]
        return () if (WORK / file).exists() else (python("texts.py", WORK, stem),)

    for learner, rows in ("bayes", 20_000), ("bayes", 200_000), ("logistic", 200_000):
        file = f"texts-{rows}.tsv"
        ours = mlcli(f"train {file} -l {learner} -o texts.model")
        peers = {"scikit-learn": sklearn(f"train_texts {file} {learner} texts.pickle")}
        yield Workload(f"train `{learner}`, {rows:,} texts", ours, peers, made(file))
    file = "bags-20000.libsvm"
    for learner in "logistic", "perceptron", "knn:k=5", "tree":
        ours = mlcli(f"train {file} -l {learner} -o bags.model")
        peers = {"scikit-learn": sklearn(f"train_sparse {file} {learner} bags.pickle")}
        yield Workload(f"train `{learner}`, 20,000 x 100,000 sparse", ours, peers, made(file))


def workloads(data):
    yield from cross_validations(data)
    yield from trainings(data)
    yield from on_a_million_rows()
    yield from on_text()
