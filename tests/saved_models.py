"""Keeps a model of every learner and filter in model/saved/. Run it to add the missing ones.

A saved model stands for the files that users hold, so it is never written again.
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


def answers(model):
    """What a model says of the rows that it was trained on, and its options."""
    said = model.predictions(mlcli.read("@weather-numeric", like=model))
    numbers = said.predicted if said.probabilities is None else said.probabilities
    return {"spec": model.spec(), "output": np.round(numbers, 9).tolist()}


def train(name):
    spec = f"{name}:{OPTIONS[name]}" if name in OPTIONS else name
    data = mlcli.read(
        "@weather-numeric",
        class_column="humidity" if name == "linear" else "last",
        ignore=["outlook", "windy"] if name == "rectangle" else [],
    )
    if name in FILTERS.places:
        costs = mlcli.Costs(("yes", "no"), np.array([[0.0, 1], [2, 0]]))
        return mlcli.train(data, "id3:max_depth=2", filters=spec, costs=costs, reject_below=0.5)
    return mlcli.train(data, spec)


if __name__ == "__main__":
    SAVED.mkdir(exist_ok=True)
    for name in [*LEARNERS.places, *FILTERS.places]:
        if not (SAVED / f"{name}.model").exists():
            model = train(name)
            model.save(SAVED / f"{name}.model")
            (SAVED / f"{name}.json").write_text(json.dumps(answers(model)) + "\n")
