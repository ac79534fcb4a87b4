import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from saved_models import SAVED, answers

import mlcli
from mlcli.filters.catalogue import FILTERS
from mlcli.learners.catalogue import LEARNERS

# A model keeps the options that it was trained with, so a spec names those that are no default now.
SPELT_OUT = {
    "select": "select:top=2,by=info_gain -> id3:max_depth=2",
    "linear": "linear:ridge=0",
    "logistic": "logistic:iterations=1000",
    "words": "words:columns=1,top=1000,value=presence -> id3:max_depth=2",
}


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("name", [*LEARNERS.places, *FILTERS.places])
def test_a_released_model_opens_whole(name, gaps):
    then = json.loads((SAVED / f"{name}{'.gaps' * gaps}.json").read_text())
    now = answers(mlcli.load(SAVED / f"{name}.model"), gaps)
    assert now["spec"] == SPELT_OUT.get(name, then["spec"])
    np.testing.assert_allclose(now["output"], then["output"], atol=2e-9)


@pytest.mark.parametrize("name", [*LEARNERS.places, *FILTERS.places])
def test_every_saved_option_comes_back_exactly(name):
    class Header(pickle.Unpickler):
        def find_class(self, *_):
            return lambda _version, header, *_: json.loads(header)

    with (SAVED / f"{name}.model").open("rb") as file:
        header = Header(file).load()
    model = mlcli.load(SAVED / f"{name}.model")
    steps = [*model.preparation.filters, model.learner]
    for then, now in zip([*header["filters"], header["learner"]], steps, strict=True):
        options = {key: now.options()[key] for key in then["options"]}
        assert (now.name, json.loads(json.dumps(options))) == (then["name"], then["options"])


def test_the_saved_impute_has_gaps_to_fill():
    model = mlcli.load(SAVED / "impute.model")
    bare = replace(model, preparation=replace(model.preparation, filters=(), transforms=()))
    assert answers(bare, gaps=True)["output"] != answers(model, gaps=True)["output"]
