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

import mlcli
from mlcli.learners.catalogue import LEARNERS
from mlcli.learners.tree.predictor import FittedTree
from mlcli.model.file import checksum_of, model_bytes, reduce_model
from mlcli.report.show import show_report, tree_dot

ODD_VALUES = [None, True, False, -1, 0, 1, 2, 3, 7, 10**6, 2**31, 2**63, -0.5, 0.0, 1e308, "", "x"]
ODD_VALUES += ["nominal", "string", "date", "numeric", "edit", "cosine", [], {}, float("nan")]
ODD_BYTES = [struct.pack("<i", n) for n in (-2, -1, 0, 1, 2, 5, 40, 2**31 - 1, -(2**31))]
ODD_BYTES += [struct.pack("<d", x) for x in (-1, 0, 0.5, 1, 3, 99, 1e300, 5e-324, 1e400, 1e400 * 0)]
FILTERS = ["normalize", "standardize", "binarize", "impute", "discretize", "select:top=2"]
FILTERS += ["remove:columns=1", "nominal:columns=2", "words:columns=1"]


class Forged:
    def __init__(self, *arguments):
        self.arguments = arguments

    def __reduce__(self):
        return mlcli.restore, self.arguments


def examples():
    specs = [name for name in LEARNERS.places if name != "forest"]
    specs += ["forest:trees=2", "knn:metric=edit", "knn:metric=cosine", "linear:degree=2"]
    specs += ["tree:binary=true,missing=branch", "knn:k=3,compat=weka", "bayes:compat=weka"]
    specs += ["svm:kernel=linear", "svm:kernel=poly,compat=weka"]
    specs += ["table:unmatched=nearest", "m5:rules=true,min_leaf=2,prune=false"]
    recipes = [(spec, []) for spec in specs] + [("tree", [each]) for each in FILTERS]
    for name, target in ("@weather-numeric", "last"), ("@weather-numeric", 2), ("@iris", "last"):
        data = mlcli.read(name, class_column=target)
        for learner, filters in recipes:
            try:
                yield mlcli.train(data, learner, filters=filters), data
            except mlcli.MlcliError:
                continue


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
    chance, models = random.Random(seed), list(examples())
    cases = loaded = 0
    deadline = time.monotonic() + seconds
    path = Path(tempfile.mkdtemp()) / "fuzzed.model"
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
    print(f"model loader: {cases:,} cases, {loaded:,} loaded and were used, no failure")


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1)
