import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression

import mlcli
from mlcli.evaluate import importance as module


def scores(found):
    return {each.name: each.score for each in found.attributes}


def test_scores_and_spreads_are_those_of_scikit_learn():
    random = np.random.default_rng(0)
    X = random.normal(size=(600, 3))
    y = X @ [1, 3, 0] + random.normal(size=600)
    train, test = (
        mlcli.from_arrays(X[rows], y[rows], names=[*"abcy"])
        for rows in (slice(300), slice(300, None))
    )
    found = mlcli.importance(mlcli.train(train, "linear"), test, repeats=300)
    theirs = permutation_importance(
        *(LinearRegression().fit(X[:300], y[:300]), X[300:], y[300:]),
        scoring="neg_mean_squared_error",
        n_repeats=300,
        random_state=0,
    )
    assert [each.name for each in found.attributes] == [*"bac"] and not found.used_in_fitting
    for each, at in zip(found.attributes, [1, 0, 2], strict=True):
        assert each.score == pytest.approx(theirs.importances_mean[at], rel=0.03, abs=0.005)
        assert each.std == pytest.approx(theirs.importances_std[at], rel=0.25)


@pytest.mark.parametrize(
    ("learner", "by"), [("logistic", "log_loss"), ("tree", None), ("bayes", "f1"), ("linear", None)]
)
def test_sparse_data_gets_the_scores_of_its_dense_twin(learner, by, monkeypatch):
    monkeypatch.setattr(module, "_CELLS_AT_ONCE", 5000)
    random = np.random.default_rng(1)
    X = random.integers(1, 4, (160, 210)) * (random.random((160, 210)) < 0.06) * 1.0
    X[3, 1] = np.nan
    y = np.nansum(X[:, :12], axis=1) + (0.5 if learner == "linear" else 0)
    y = y if learner == "linear" else np.where(y > 1, "yes", "no")
    model = mlcli.train(mlcli.from_arrays(sparse.csr_array(X[:100]), y[:100]), learner)
    thin = mlcli.from_arrays(sparse.csr_array(X[100:]), y[100:])
    dense = mlcli.Dataset(thin.attributes, thin.sparse.cells())
    assert dense.sparse is None
    expected = scores(mlcli.importance(model, dense, by=by, repeats=2))
    assert scores(mlcli.importance(model, thin, by=by, repeats=2)) == pytest.approx(
        expected, abs=1e-6
    )
    assert max(expected.values()) > 0


def test_a_text_is_one_attribute():
    random = np.random.default_rng(2)
    liked = random.random(200) < 0.5
    texts = [f"a {'good' if x else 'poor'} film, seen on day {i}" for i, x in enumerate(liked)]
    frame = pd.DataFrame(
        {"y": np.where(liked, "yes", "no"), "text": texts, "x": random.random(200)}
    )
    model = mlcli.train(mlcli.read(frame[:100], class_column="y"), "logistic")
    found = scores(mlcli.importance(model, frame[100:]))
    assert found == pytest.approx({"text": 0.5, "x": 0}, abs=0.08)


def test_the_report_says_when_the_rows_were_trained_on(cli):
    cli("split", "@iris", "--ratios", "70/30", "-o", "p")
    cli("train", "p.train.arff", "-l", "stump", "-o", "m")
    assert "the model's training data" in cli("importance", "m", "p.train.arff").out
    assert "training data" not in cli("importance", "m", "p.test.arff").out
    found = cli("importance", "m", "p.test.arff", "--format", "json", "--rows", 30).json
    first, *unused = found["attributes"]
    assert list(first) == ["name", "score", "std"] and first["score"] > 0.1 and found["rows"] == 30
    assert [(each["score"], each["std"]) for each in unused] == [(0, 0)] * 3


def test_rows_without_a_class_are_refused(cli, tmp_path):
    (tmp_path / "new.csv").write_text("x\n0.1\n0.2\n")
    cli("train", "@polynomial", "-o", "m")
    done = cli("importance", "m", "new.csv")
    assert done.status == 1 and "nothing to score" in done.err


def test_an_unseen_value_is_noted_once(cli, tmp_path):
    (tmp_path / "old.csv").write_text("x,y\n" + "a,p\nb,q\n" * 3)
    (tmp_path / "new.csv").write_text("x,y\na,q\nb,p\nc,p\n")
    cli("train", "old.csv", "-o", "m")
    assert cli("importance", "m", "new.csv").err.count("not seen in training") == 1


@pytest.mark.parametrize("by", ["rows", "train.accuracy"])
def test_a_figure_that_cannot_judge_is_refused(cli, by):
    with pytest.raises(mlcli.MlcliError, match="figure of merit"):
        mlcli.importance(mlcli.train("@iris"), "@iris", by=by)
    for command in "tune --vary min_leaf=1,2", "compare -l tree":
        run = cli(*command.split(), "@iris", "--by", by)
        assert run.status == 2 and "figure of merit" in run.err


def test_rises_and_falls_that_cancel_score_zero():
    random = np.random.default_rng(0)
    data = mlcli.from_arrays(random.normal(size=(70, 200)), random.choice(["p", "q"], 70))
    model = mlcli.train(data.take(np.arange(30, dtype=np.int32)), "knn:k=5")
    found = mlcli.importance(model, data).attributes
    assert any(each.score == 0 < each.std for each in found)
    assert not any(0 < abs(each.score) < 1e-9 for each in found)
