"""Figures mean what their names say, in every command."""

from pathlib import Path

import numpy as np
import pytest
from saved_models import SAVED
from scipy import stats
from sklearn import metrics
from tables import table

import mlcli
from mlcli.core.folds import folds
from mlcli.model.positive import choose_positive

JSON = "--format", "json"


def write_rare(path="rare.csv", rows=80, every=16):
    random = np.random.default_rng(3)
    lines = [
        f"{random.normal(1.5 * (i % every == 0)):.3f},{'ok' if i % every else 'leak'}"
        for i in range(rows)
    ]
    Path(path).write_text("\n".join(["pressure,state", *lines]) + "\n")
    return path


@pytest.mark.parametrize(
    ("common", "rare", "positive"),
    [
        ("yes", "no", "yes"),
        ("False", "True", "True"),
        ("1", "-1", "1"),
        ("1.0", "0.0", "1.0"),
        ("tested_positive", "tested_negative", "tested_positive"),
        ("spam", "not spam", "spam"),
        ("smoker", "nonsmoker", "smoker"),
        ("good", "bad", "bad"),
        ("1", "2", "2"),
    ],
)
def test_the_positive_class_is_the_affirmative_or_the_rarer(common, rare, positive):
    for labels in ([common, common, rare], [rare, common, common]):
        data = table([(1.0, label) for label in labels])
        assert data.class_attribute.values[choose_positive(data)] == positive


def test_the_later_of_two_equal_classes_is_positive_and_three_have_none():
    assert choose_positive(table([(1.0, "left"), (1.0, "right")])) == 1
    assert choose_positive(mlcli.read("@iris")) is None


def test_a_model_that_finds_nothing_fails_a_requirement_on_recall(cli):
    done = cli("crossval", write_rare(), "-l", "majority", "--require", "recall>=0.9")
    assert done.status == 3 and "recall of 'leak' is 0," in done.err
    assert "leak (positive)" in done.out
    other = cli("crossval", "rare.csv", "-l", "majority", "--positive", "OK", *JSON).json
    assert (other["positive"], other["results"]["crossval"]["recall"]) == ("ok", 1)
    assert "did you mean 'leak'" in cli("crossval", "rare.csv", "--positive", "leek").err


def test_the_model_keeps_its_positive_class_whatever_the_test_file(cli):
    cli("train", write_rare(), "-o", "m")
    Path("new.csv").write_text("pressure,state\n2,leak\n3,leak\n0,ok\n")
    assert cli("test", "m", "new.csv", *JSON).json["positive"] == "leak"
    assert cli("test", "m", "new.csv", "--positive", "ok", *JSON).json["positive"] == "ok"
    assert cli("test", SAVED / "tree.model", "@weather-numeric", *JSON).json["positive"] == "yes"


def test_positive_sets_the_rectangles_option(cli):
    said = cli("train", "@iris", "-l", "rectangle", "--positive", "Iris-setosa", *JSON).json
    assert said["options"]["positive"] == said["positive"] == "Iris-setosa"
    assert cli("train", write_rare(), "-l", "rectangle", *JSON).json["options"]["positive"] is None


@pytest.mark.parametrize("count", [2, 7, 10, 40])
def test_ignoring_the_attributes_gives_half_the_roc_area(cli, count):
    arguments = "crossval", write_rare(), "-l", "majority", "--folds", count
    assert cli(*arguments, "--metric", "roc_area").out == "0.5\n"


def test_areas_compare_rows_of_one_fold():
    data = mlcli.read("@diabetes").take(np.arange(100, dtype=np.int32))
    by_fold, positives, pairs = [], [], []
    for train, test in folds(data, 4, 1):
        actual = data.target[test]
        scores = mlcli.train(data.take(train), "bayes").probabilities(data.take(test))[:, 1]
        by_fold.append(
            [metrics.roc_auc_score(actual, scores), metrics.average_precision_score(actual, scores)]
        )
        positives.append(actual.sum())
        pairs.append(actual.sum() * (1 - actual).sum())
    ours, (roc, pr) = mlcli.crossval(data, "bayes", folds=4), np.transpose(by_fold)
    assert ours.roc_area == pytest.approx(np.average(roc, weights=pairs))
    assert ours.pr_area == pytest.approx(np.average(pr, weights=positives))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("crossval rare.csv -l knn --folds loo --metric roc_area", "--folds"),
        ("crossval rare.csv -l bayes --folds 80 --metric pr_area", "--folds"),
        ("crossval rare.csv -l knn --folds loo --require roc_area>0", "--folds"),
        ("crossval rare.csv -l majority --metric precision", "no row is predicted to be 'leak'"),
        ("train rare.csv -l majority --test fine.csv --metric recall", "every row has the class"),
        ("train rare.csv -l majority --test fine.csv --metric kappa", "every row has the class"),
        ("train @cpu -l majority --split 70/30 --metric correlation", "the same prediction"),
        ("train rare.csv --test other.csv", "it answers 'leak', 'ok', not 'A', 'B'"),
        ("tune rare.csv -l knn --vary k=1,3 --validation other.csv", "known to the model"),
        ("crossval names.csv --folds 2", "a value of 'name' of its own"),
        ("train names.csv --split 50/50", "a value of 'name' of its own"),
    ],
)
def test_a_figure_that_means_nothing_is_an_error(cli, arguments, cause):
    write_rare()
    Path("fine.csv").write_text("pressure,state\n0,ok\n1,ok\n")
    Path("other.csv").write_text("pressure,state\n0,A\n1,B\n")
    Path("names.csv").write_text("x,name\n" + "".join(f"{i % 3},n{i}\n" for i in range(8)))
    done = cli(*arguments.split())
    assert done.status and cause in done.err


@pytest.mark.parametrize(
    "figure", ["accuracy", "kappa", "recall", "macro_f1", "roc_area", "log_loss", "correct"]
)
def test_compare_gives_the_figures_of_crossval(cli, figure):
    mlcli_data = mlcli.read(write_rare())
    weights = [f",{{{1 + 4 * (i % 3)}}}" for i in range(len(mlcli_data))]
    rows = [f"{x},{y}{w}" for (x, y), w in zip(mlcli_data.to_rows(), weights, strict=True)]
    header = "@relation r\n@attribute x numeric\n@attribute y {ok,leak}\n@data\n"
    Path("w.arff").write_text(header + "\n".join(rows))
    learners = "majority", "knn", "bayes"
    options = [word for learner in learners for word in ("-l", learner)]
    (contest,) = cli("compare", "w.arff", *options, "--repeats", 2, "--by", figure, *JSON).json[
        "datasets"
    ]
    expected = [mlcli.crossval("w.arff", each, repeats=2).figure(figure) for each in learners]
    assert [each["mean"] for each in contest["learners"]] == pytest.approx(expected)
    assert all(0 <= each["p"] <= 1 for each in contest["learners"][1:])


def test_compare_tests_the_folds_own_accuracies_where_the_folds_are_equal(cli):
    arguments = "compare", "@iris", "-l", "stump", "-l", "knn", "--repeats", 3
    (contest,) = cli(*arguments, *JSON).json["datasets"]
    stump, knn = (
        mlcli.crossval("@iris", each, repeats=3).fold_losses() for each in ("stump", "knn")
    )
    plain = stats.ttest_rel(stump, knn).statistic
    assert contest["learners"][1]["t"] == pytest.approx(plain / (1 + 30 / 9) ** 0.5)
    assert contest["learners"][1]["std"] == pytest.approx(knn.std(ddof=1))


def test_compare_says_why_a_figure_is_undefined(cli):
    done = cli("compare", write_rare(), "-l", "knn", "-l", "majority", "--by", "precision")
    assert "precision is undefined: no row is predicted to be 'leak'" in done.out
    assert "The positive class of rare is 'leak'." in done.out


@pytest.mark.parametrize("learner", ["tree", "bayes", "logistic", "oner", "majority", "forest"])
def test_weights_that_are_shares_count_as_rows(learner):
    data = mlcli.read("@iris")
    shares = data.reweighted(np.full(150, 1 / 150))
    expected = mlcli.train(data, learner).probabilities(data)
    np.testing.assert_array_equal(mlcli.train(shares, learner).probabilities(data), expected)


def test_other_weights_and_weka_s_stay_counts():
    data = mlcli.read("@weather")
    halves, tenths = data.reweighted(data.weights / 2), data.reweighted(data.weights / 10)
    assert mlcli.train(halves, "majority").probabilities(data)[0, 0] == 5.5 / 9
    assert mlcli.train(tenths, "tree:compat=weka").predictor.size == 1


def test_an_unknown_metric_lists_them_all(cli):
    message = cli("crossval", "@iris", "--metric", "zzz").err
    assert all(name in message for name in ("rows", "pr_area", "r2", "mae"))


def test_show_names_the_positive_class(cli):
    cli("train", "@vote", "-l", "majority", "--positive", "democrat", "-o", "m")
    assert "positive:   democrat" in cli("show", "m").out
    assert cli("show", "m", "--format", "json").json["positive"] == "democrat"
