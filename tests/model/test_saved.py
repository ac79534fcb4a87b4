import json

import numpy as np
import pytest
from saved_models import SAVED, answers

import mlcli
from mlcli.filters.catalogue import FILTERS
from mlcli.learners.catalogue import LEARNERS


@pytest.mark.parametrize("name", [*LEARNERS.places, *FILTERS.places])
def test_a_released_model_opens_whole(name):
    then = json.loads((SAVED / f"{name}.json").read_text())
    now = answers(mlcli.load(SAVED / f"{name}.model"))
    # These were the defaults of `words`, and so went without saying.
    assert now["spec"].replace(",top=1000,value=presence", "") == then["spec"]
    np.testing.assert_allclose(now["output"], then["output"], atol=2e-9)
