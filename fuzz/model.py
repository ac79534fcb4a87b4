"""Feed the model loader damaged files for SECONDS. Only DataError may come out.

Most cases carry a correct checksum, as a forged file would, so that they reach the checks on the
arrays. A model that loads must then predict, describe itself and explain without failing.
"""

import json
import pickle
import random
import struct
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

import mlcli
from mlcli.filters.catalogue import FILTERS
from mlcli.learners.catalogue import LEARNERS
from mlcli.learners.tree.predictor import FittedTree
from mlcli.model.file import checksum_of, model_bytes, reduce_model
from mlcli.report.show import show_report, tree_dot

ODD_VALUES = [None, True, False, -1, 0, 1, 2, 3, 7, 10**6, 2**31, 2**63, -0.5, 0.0, 1e308, "", "x"]
ODD_VALUES += ["nominal", "string", "date", "numeric", "edit", "cosine", [], {}, float("nan")]
ODD_BYTES = [struct.pack("<i", n) for n in (-2, -1, 0, 1, 2, 5, 40, 2**31 - 1, -(2**31))]
ODD_BYTES += [struct.pack("<d", x) for x in (-1, 0, 0.5, 1, 3, 99, 1e300, 5e-324, 1e400, 1e400 * 0)]
OPTIONS = {"forest": "trees=2", "boost": "trees=3", "mlp": "hidden=3x2,epochs=3"}
OPTIONS |= dict.fromkeys(("bag", "adaboost", "additive"), "members=2") | {"auto": "effort=0.1"}
OPTIONS |= dict.fromkeys(("remove", "keep", "words"), "columns=1")
OPTIONS |= {"nominal": "columns=2", "select": "top=2"}
LEARNER_VARIANTS = ["knn:metric=edit", "knn:metric=cosine", "knn:k=3,compat=weka"]
LEARNER_VARIANTS += ["linear:degree=2", "linear:lasso=1", "logistic:lasso=1", "bayes:compat=weka"]
LEARNER_VARIANTS += ["tree:binary=true,missing=branch", "mlp:hidden=2,epochs=3,compat=weka"]
LEARNER_VARIANTS += ["svm:kernel=linear", "svm:kernel=rbf", "svm:kernel=poly,compat=weka"]
LEARNER_VARIANTS += ["table:unmatched=nearest", "m5:rules=true,min_leaf=2,prune=false"]
FILTER_VARIANTS = ["words:ngrams=2,value=tfidf,length=mean", "words:compat=weka"]


class Forged:
    def __init__(self, *arguments):
        self.arguments = arguments

    def __reduce__(self):
        return mlcli.restore, self.arguments


def tables(folder):
    """Labels and numbers to predict, from dense, text and sparse columns."""
    yield mlcli.read("@weather-numeric")
    yield mlcli.read("@weather-numeric", class_column=2)
    yield mlcli.read("@iris").take(np.arange(0, 150, 5, dtype=np.int32))
    numbers = "".join(f"@attribute a{j} numeric\n" for j in range(500))
    files = {
        "text": (
            "@attribute t string\n@attribute n numeric\n",
            [f"'see the {'abc'[i % 3]} word {'pqrst'[i % 5]}',{i % 7},{i % 3}" for i in range(24)],
        ),
        "sparse": (
            f"@attribute k {{u,v}}\n{numbers}",
            [f"{{0 {'uv'[i % 2]},{1 + i % 3} 1,{9 + i} 2,501 {i % 3}}}" for i in range(24)],
        ),
    }
    for name, (header, rows) in files.items():
        for kind in "{0,1,2}", "numeric":
            path = folder / f"{name}.arff"
            path.write_text(f"@relation r\n{header}@attribute y {kind}\n@data\n" + "\n".join(rows))
            yield mlcli.read(path, task="regression" if kind == "numeric" else None)
            path.unlink()


def examples(folder):
    """Each learner, filter and variant, on each of the tables that it takes."""
    learners, filters = (
        [f"{name}:{OPTIONS[name]}" if name in OPTIONS else name for name in catalogue.places]
        for catalogue in (LEARNERS, FILTERS)
    )
    recipes = [(spec, ()) for spec in learners + LEARNER_VARIANTS]
    recipes += [("tree", (spec,)) for spec in filters + FILTER_VARIANTS]
    unused = dict.fromkeys(recipes)
    for data in tables(folder):
        for learner, steps in recipes:
            try:
                yield mlcli.train(data, learner, filters=list(steps)), data
                unused.pop((learner, steps), None)
            except mlcli.MlcliError as refusal:
                if (learner, steps) in unused:
                    unused[learner, steps] = str(refusal)
    assert not unused, f"no table suits these, so give them OPTIONS: {unused}"


def damage_header(node, chance):
    keys = list(node) if isinstance(node, dict) else range(len(node))
    key = chance.choice(keys)
    if node[key] and isinstance(node[key], dict | list) and chance.random() < 0.9:
        damage_header(node[key], chance)
    elif isinstance(node, list) and chance.random() < 0.3:
        node[key : key + 1] = [node[key]] * chance.choice([0, 2])
    elif type(node[key]) is int and chance.random() < 0.6:
        node[key] += chance.choice([-1, 1])
    else:
        node[key] = json.loads(json.dumps(chance.choice(ODD_VALUES)))


def damage_bytes(content, chance):
    piece = chance.choice([*ODD_BYTES, chance.randbytes(1)])
    at = chance.randrange(len(content) + 1) // len(piece) * len(piece)
    return (content[:at] + piece + content[at + len(piece) :])[: len(content)]


def damaged(model, chance):
    if chance.random() < 0.1:
        content = damage_bytes(b"".join(model_bytes(model)), chance)
        return content[: chance.choice([len(content), chance.randrange(len(content))])]
    version, header, arrays, _ = reduce_model(model)[1]
    parts = json.loads(header)
    for _ in range(chance.choice([1, 1, 2, 4])):
        if chance.random() < 0.5:
            damage_header(parts, chance)
        else:
            arrays = damage_bytes(arrays, chance)
    header = json.dumps(parts)
    return pickle.dumps(Forged(version, header, arrays, checksum_of(header, arrays)))


def use(model, data):
    model.predict(data)
    mlcli.test(model, data).figures()
    list(islice(model.describe(), 1000))
    if isinstance(model.predictor, FittedTree):
        show_report(model, as_rules=True)
        tree_dot(model)
    model.explain(data.take(data.cell_rows()[:5]))


def causes(error):
    while error := error.__context__:
        yield error


def is_stray_index(error):
    return isinstance(error, IndexError) and "buffer access" in str(error)


def main(seconds, seed):
    warnings.simplefilter("ignore")
    # The loader turns any exception into a refusal, and some kernels cannot raise at all.
    strays = []
    sys.unraisablehook = lambda unraisable: strays.append(unraisable.exc_value)
    path = Path(tempfile.mkdtemp()) / "fuzzed.model"
    chance, models = random.Random(seed), list(examples(path.parent))
    cases = loaded = 0
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        model, data = chance.choice(models)
        path.write_bytes(damaged(model, chance))
        cases += 1
        try:
            try:
                forged = mlcli.load(path)
                loaded += 1
                # Not every learner explains itself.
                with suppress(mlcli.UsageError):
                    use(forged, data)
            except mlcli.DataError as refusal:
                strays += filter(is_stray_index, causes(refusal))
            if strays:
                raise strays[0]
        except BaseException:
            print(f"case {cases} of seed {seed} ({model.spec()}) is in {path}", file=sys.stderr)
            raise
    path.unlink()
    path.parent.rmdir()
    print(f"model loader: {cases:,} cases of {len(models)} models, {loaded:,} used, no failure")


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1)
