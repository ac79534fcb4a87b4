"""Keeps a model of every learner and filter in model/saved/. Run it to add the missing ones.

A saved model stands for the files that users hold, so it is never written again. Nor is what the
release that saved it answered: NAME.json for whole rows, and NAME.gaps.json for rows with gaps.
"""

import json
from pathlib import Path

import numpy as np

import mlcli
from mlcli.filters.catalogue import FILTERS
from mlcli.learners.catalogue import LEARNERS

SAVED = Path(__file__).parent / "model" / "saved"
OPTIONS = {"forest": "trees=2", "remove": "columns=1", "keep": "columns=1", "words": "columns=1"}
OPTIONS |= {"nominal": "columns=2", "select": "top=2"}
OPTIONS |= {"bag": "members=2,base.filters=normalize", "adaboost": "members=3"}
OPTIONS |= {"additive": "members=3", "boost": "trees=3", "mlp": "hidden=3x2", "auto": "effort=0.1"}
OPTIONS |= {"drop": "column=2,below=70", "strings": "columns=1"}


def answers(model, gaps=False):
    """What a model says of the rows that it was trained on, and its options."""
    data = mlcli.read("@weather-numeric", like=model)
    if gaps:
        cells = data.cells.copy()
        cells.ravel()[::3] = np.nan
        data = data.with_columns(data.attributes, cells, data.class_index)
    said = model.predictions(data)
    numbers = said.predicted if said.probabilities is None else said.probabilities
    return {"spec": model.spec(), "output": np.round(numbers, 9).tolist()}


def train(name):
    spec = f"{name}:{OPTIONS[name]}" if name in OPTIONS else name
    data = mlcli.read(
        "@weather-numeric",
        class_column="humidity" if name in ("linear", "m5") else "last",
        ignore=["outlook", "windy"] if name == "rectangle" else [],
    )
    if name in FILTERS.places:
        costs = mlcli.Costs(("yes", "no"), np.array([[0.0, 1], [2, 0]]))
        return mlcli.train(data, "id3:max_depth=2", filters=spec, costs=costs, reject_below=0.5)
    return mlcli.train(data, spec)


if __name__ == "__main__":
    for name in [*LEARNERS.places, *FILTERS.places]:
        if not (path := SAVED / f"{name}.model").exists():
            train(name).save(path)
        for ending, gaps in (".json", False), (".gaps.json", True):
            if not (said := SAVED / f"{name}{ending}").exists():
                said.write_text(json.dumps(answers(mlcli.load(path), gaps)) + "\n")
