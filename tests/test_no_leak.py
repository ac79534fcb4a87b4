"""Changing held-out rows, or their labels, changes no fitted model."""

import numpy as np
import pytest

import mlcli
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.filters.catalogue import FILTERS
from mlcli.learners.catalogue import LEARNERS
from mlcli.learners.tree.learner import Tree
from mlcli.model.file import model_bytes
from mlcli.model.recipe import Recipe

OPTIONS = {"remove": "columns=1", "keep": "columns=1", "nominal": "columns=2", "select": "top=1"}
OPTIONS |= {"bag": "members=3", "adaboost": "members=3", "additive": "members=3"}
OPTIONS |= {"forest": "trees=3", "auto": "effort=0.1", "words": "columns=note"}
FURTHER_FILTERS = ["balance:method=smote", "balance:method=under", "discretize:method=mdl"]
TRAINING_ROWS = np.flatnonzero(np.arange(90) % 3).astype(np.int32)


def named(name):
    return f"{name}:{OPTIONS[name]}" if name in OPTIONS else name


def rows(task, poisoned, texts):
    """The same training rows, among held-out rows that are like them or wildly unlike."""
    random = np.random.default_rng(0)
    cells = np.vstack([random.uniform(1, 9, (2, 90)).round(1), random.integers(0, 2, (2, 90))])
    cells[3] = cells[0] + random.normal(size=90) > 5
    cells[1, ::7] = np.nan
    if poisoned:
        cells[:2, ::3] = random.uniform(-20, 30, (2, 30)).round(2)
        cells[2:, ::3] = [[2], [1]]
    sentences = ("the cat sat on the mat", "a dog ran in the park", "poison words of no use")
    note = Attribute("note", "string", sentences) if texts else Attribute("note")
    target = Attribute("y") if task == "regression" else Attribute("y", "nominal", ("no", "yes"))
    return Dataset([Attribute("a"), Attribute("b"), note, target], cells)


def cases():
    for name in LEARNERS.places:
        for task in LEARNERS[name].tasks:
            yield named(name), [], task, False
            if name != "rectangle":
                yield named(name), [], task, True
    for spec in [*map(named, FILTERS.places), *FURTHER_FILTERS]:
        yield "knn:k=3", [spec], "classification", spec.startswith("words")
        inside = f"bag:members=2,base.filters={spec.replace(':', ',base.')}"
        yield inside, [], "classification", spec.startswith("words")


@pytest.mark.parametrize(("learner", "filters", "task", "texts"), list(cases()))
def test_a_fold_learns_nothing_from_the_rows_beside_it(learner, filters, task, texts):
    def fitted(poisoned):
        data = rows(task, poisoned, texts)
        recipe = Recipe.parse(learner, filters).for_data(data.take(TRAINING_ROWS))
        recipe.prepare(data)
        model = recipe.fit(data.take(TRAINING_ROWS))
        return model_bytes(model)[3:7]

    assert fitted(poisoned=False) == fitted(poisoned=True)


COMMANDS = [
    "train --split 70/30",
    "train --split 50/25/25",
    "crossval --folds 3",
    "crossval --folds loo",
    "crossval --folds 3 --vary min_leaf=1,3",
    "tune --vary min_leaf=1,3",
    "curve --folds 3",
    "compare --folds 3 --repeats 2 -l majority",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_no_command_lets_a_row_shape_a_model_that_is_tested_on_it(cli, monkeypatch, command):
    """A row is changed. Every fit that it is not among must see and learn just what it did."""
    seen, fit = {}, Tree.fit

    def spy(self, data, context):
        predictor = fit(self, data, context)
        learnt = data.cells.tobytes(), list(predictor.describe(data.attributes))
        seen[self.min_leaf, frozenset(data.column(0).tolist())] = learnt
        return predictor

    def fits(changed):
        random = np.random.default_rng(0)
        x, y = random.normal(size=(2, 24)).round(2)
        y += x
        if changed is not None:
            x[changed], y[changed] = 1e3, -1e3
        lines = [f"{n + 0.5},{x[n]},{y[n]}" for n in range(24)]
        with open("d.csv", "w") as file:  # noqa: PTH123
            file.write("\n".join(["place,x,y", *lines]))
        seen.clear()
        name, *flags = command.split()
        run = cli(name, "d.csv", *flags, "-l", "tree:prune=none", "-f", "standardize:columns=x")
        assert run.status == 0, run.err
        return dict(seen)

    monkeypatch.setattr(Tree, "fit", spy)
    clean, compared = fits(None), 0
    for row in range(0, 24, 3):
        without = {key: learnt for key, learnt in fits(row).items() if row + 0.5 not in key[1]}
        shared = without.keys() & clean.keys()
        assert all(without[key] == clean[key] for key in shared)
        compared += len(shared)
    assert compared


def test_leave_one_out_refits_the_filters():
    """With all rows, `select` would see each left-out label, and do far better than chance."""
    random = np.random.default_rng(0)
    data = mlcli.from_arrays(random.normal(size=(30, 300)), np.array(["a", "b"] * 15))
    steps = {"learner": "knn:k=3", "filters": "select:top=3"}
    expected = sum(
        mlcli.test(
            mlcli.train(data.take(np.delete(np.arange(30), row)), **steps), data.take([row])
        ).correct
        for row in range(30)
    )
    assert mlcli.crossval(data, folds="loo", **steps).correct == expected
