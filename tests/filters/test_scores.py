import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score
from tables import numeric_table, table

from mlcli.core.errors import DataError
from mlcli.core.threads import using_jobs
from mlcli.filters.mdl import Supervisor
from mlcli.filters.scores import attribute_scores, entropy
from mlcli.io.read import read

# Printed by WEKA 3.9.6's InfoGainAttributeEval and GainRatioAttributeEval.
WEKA = {
    ("@iris", "info_gain"): {"petallength": 1.418, "sepallength": 0.698, "sepalwidth": 0.376},
    ("@iris", "gain_ratio"): {"petalwidth": 0.871, "petallength": 0.734, "sepalwidth": 0.242},
    ("@vote", "info_gain"): {"physician-fee-freeze": 0.708, "el-salvador-aid": 0.403},
    ("@credit-g", "info_gain"): {"checking_status": 0.095, "age": 0.011, "num_dependents": 0},
    ("@weather-numeric", "info_gain"): {"outlook": 0.247, "humidity": 0, "temperature": 0},
}


def numeric_rows(*rows):
    lines = ["@relation r", "@attribute a real", "@attribute b real", "@attribute y {0,1}", "@data"]
    Path("rows.arff").write_text("\n".join([*lines, *rows]))
    return "rows.arff"


def scores(run):
    return {each["name"]: each["score"] for each in run.json["attributes"]}


@pytest.mark.parametrize(("source", "by"), WEKA)
def test_scores_are_wekas(cli, source, by):
    found = scores(cli("rank", source, "--by", by, "--format", "json"))
    assert {name: round(found[name], 3) for name in WEKA[source, by]} == WEKA[source, by]
    assert list(found.values()) == sorted(found.values(), reverse=True)


def test_the_lectures_entropies():
    assert entropy(np.array([2.0, 2.0])) == 1
    assert entropy(np.array([3.0, 1.0])) == pytest.approx(0.8113, abs=1e-4)


def test_the_lectures_gains_from_numeric_columns(cli):
    run = cli("rank", numeric_rows("0,0,0", "0,1,0", "1,0,1", "1,1,1"), "--format", "json")
    assert (scores(run), run.err) == ({"a": 1, "b": 0}, "")


def test_a_tiny_table_that_mdl_cannot_cut_is_scored_at_its_best_cuts(cli):
    path = numeric_rows("0,0,0", "0,1,0", "1,0,0", "1,1,1")
    run = cli("rank", path, "--format", "json")
    assert scores(run) == pytest.approx({"a": 0.3113, "b": 0.3113}, abs=1e-4)
    assert "too few for the MDL test" in run.err
    assert scores(cli("rank", path, "--cuts", "mdl", "--format", "json")) == {"a": 0, "b": 0}


def test_explain_writes_out_the_sums(cli):
    out = cli("rank", "@weather-numeric", "--explain").out
    assert "H(play) = -9/14 log2(9/14) - 5/14 log2(5/14) = 0.9403" in out
    assert "H(play | windy) = 6/14 * 1.0000 + 8/14 * 0.8113 = 0.8922" in out
    assert "gain = 0.9403 - 0.8922 = 0.0481" in out
    assert "none (82.5 would score 0.1518)" in out
    out = cli("rank", "@weather", "--explain", "--by", "accuracy").out
    assert "accuracy = (3 + 4 + 3)/14 = 0.7143" in out


def test_gain_is_mutual_information():
    data = read("@words")
    expected = [
        mutual_info_score(column, data.target) / math.log(2) for column in data.features.astype(int)
    ]
    assert attribute_scores(data, "info_gain") == pytest.approx(expected)


def textbook_cuts(x, y, w):
    def information(rows):
        counts = np.bincount(y[rows], w[rows])
        return entropy(counts), np.count_nonzero(counts), counts.sum()

    values = np.unique(x)
    cuts = (values[:-1] + values[1:]) / 2
    if not len(cuts):
        return []
    sides = [(information(x <= cut), information(x > cut)) for cut in cuts]
    bits = [round(low[0] * low[2] + high[0] * high[2], 9) for low, high in sides]
    cut, ((h1, k1, _), (h2, k2, _)) = cuts[np.argmin(bits)], sides[np.argmin(bits)]
    h, k, n = information(x == x)
    cost = math.log2(len(cuts)) + math.log2(3**k - 2) - k * h + k1 * h1 + k2 * h2
    if n * h - min(bits) <= max(cost, 1e-8):
        return []
    low, high = (textbook_cuts(x[side], y[side], w[side]) for side in (x <= cut, x > cut))
    return [*low, cut, *high]


@given(st.integers(0, 10**6), st.sampled_from([8, 1000]), st.booleans())
def test_mdl_cuts_are_those_of_the_plain_algorithm(seed, distinct, fractional):
    random = np.random.default_rng(seed)
    x = random.integers(0, distinct, 80).astype(float)
    y = np.where(random.random(80) < 0.1, 3, x * 5 // distinct % 3).astype(int)
    w = random.random(80) + 0.5 if fractional else random.integers(1, 3, 80).astype(float)
    supervisor = Supervisor(numeric_table(x[:, None], y, 4).reweighted(w), "this")
    [cuts] = supervisor.each([0], "mdl_candidates", lambda _, cuts: cuts)
    assert cuts.tolist() == textbook_cuts(x, y, w)


def test_threads_and_hundreds_of_classes_change_nothing():
    x = np.random.default_rng(0).random((70_000, 5))
    data = numeric_table(x, np.floor(x[:, 0] * 700), 700)
    with using_jobs(1):
        alone = attribute_scores(data, "gain_ratio")
    assert alone == pytest.approx([1, 0, 0, 0, 0])
    with using_jobs(3):
        assert (attribute_scores(data, "gain_ratio") == alone).all()


def test_empty_and_constant_columns_score_nothing():
    data = table([(None, 1, "k", "a"), (None, 1, None, "b"), (None, 2, "k", None)])
    assert attribute_scores(data, "gain_ratio").tolist() == [0, 0, 0]
    assert attribute_scores(data, "accuracy").tolist() == [0.5, 0.5, 0.5]


def test_a_numeric_class_is_refused():
    with pytest.raises(DataError, match="needs a nominal class"):
        attribute_scores(read("@cpu"), "info_gain")
