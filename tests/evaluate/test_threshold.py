import csv

import numpy as np
import pytest
from sklearn import metrics

import mlcli
from mlcli.learners.linear.logistic import Logistic

LOGISTIC = ["-l", "logistic"]


def answers(cli, *arguments):
    rows = list(csv.DictReader(cli("predict", *arguments, "--probabilities").out.splitlines()))
    assert rows
    return rows


def test_the_threshold_is_saved_and_can_be_replaced(cli):
    cli("train", "@diabetes", "-l", "knn:k=4,compat=weka", "--threshold", 0.2, "-o", "m")
    for options, threshold in ([], 0.2), (["--threshold", 0.7], 0.7):
        rows = answers(cli, "m", "@diabetes", *options)
        said = [row["predicted"] == "tested_positive" for row in rows]
        assert said == [float(row["p(tested_positive)"]) >= threshold for row in rows]
        recall = metrics.recall_score([row["actual"] == "tested_positive" for row in rows], said)
        tested = cli("test", "m", "@diabetes", *options, "--metric", "recall")
        assert float(tested.out) == pytest.approx(recall)
    assert cli("show", "m", "--format", "json").json["threshold"] == 0.2


def test_a_probability_equal_to_the_threshold_is_enough():
    data = mlcli.from_arrays(np.arange(4.0)[:, None], ["yes", "no", "no", "no"])
    share = mlcli.train(data, "majority").probabilities(data).min()
    assert mlcli.train(data, "majority", threshold=share).predict(data)[0] == "yes"
    assert mlcli.train(data, "majority", threshold=share + 1e-9).predict(data)[0] == "no"


def test_below_the_threshold_the_likeliest_other_class_is_answered():
    model = mlcli.train("@iris", "bayes", positive="Iris-versicolor", threshold=0.99)
    expected = [
        model.labels[1 if p[1] >= 0.99 else 2 * int(p[2] > p[0])]
        for p in model.probabilities("@iris")
    ]
    assert model.predict("@iris") == expected and expected.count("Iris-versicolor") < 45


@pytest.mark.parametrize(
    ("by", "figure"),
    [("f1", metrics.f1_score), ("balanced_accuracy", metrics.balanced_accuracy_score)],
)
def test_thresholds_are_tuned_on_one_fit(cli, monkeypatch, by, figure):
    cli("split", "@diabetes", "--ratios", "70/30", "-o", "p")
    cli("train", "p.train.arff", *LOGISTIC, "-o", "m")
    rows = answers(cli, "m", "p.test.arff")
    actual = [row["actual"] == "tested_positive" for row in rows]
    said = np.array([float(row["p(tested_positive)"]) for row in rows])
    expected = [figure(actual, said >= step / 50) for step in range(1, 50)]
    fits, fit = [], Logistic.fit
    monkeypatch.setattr(Logistic, "fit", lambda *a: fits.append(a) or fit(*a))
    tuned = cli(
        *("tune", "p.train.arff", "--validation", "p.test.arff", *LOGISTIC, "--by", by),
        *("--vary", "threshold=0.02..0.98:0.02", "--format", "json", "-o", "best"),
    ).json
    assert [s["results"]["validation"][by] for s in tuned["settings"]] == pytest.approx(expected)
    best = (np.argmax(expected) + 1) / 50
    assert tuned["best"]["options"]["threshold"] == best
    assert len(fits) == 2, "one to choose by, and the refit"
    assert cli("show", "best", "--format", "json").json["threshold"] == best


def test_a_grid_of_thresholds_and_options_equals_each_run_alone(cli):
    common = ["@diabetes", "-l", "knn", "--folds", 3, "--format", "json"]
    tuned = cli("tune", *common, "--vary", "threshold=0.2,0.6", "--vary", "k=3,8").json
    for setting in tuned["settings"]:
        k, threshold = (setting["options"][name] for name in ("k", "threshold"))
        alone = mlcli.crossval("@diabetes", f"knn:k={k}", folds=3, threshold=threshold)
        assert setting["results"]["crossval"]["confusion"] == alone.confusion.tolist()


@pytest.mark.parametrize(("by", "best"), [("roc_area", max), ("log_loss", min), ("recall", max)])
def test_the_best_of_any_figure_is_chosen(cli, by, best):
    options = ["-l", "knn", "--vary", "k=1,5,25", "--by", by, "--show-test", "--format", "json"]
    tuned = cli("tune", "@diabetes", *options).json
    figures = [each["results"]["validation"][by] for each in tuned["settings"]]
    assert tuned["best"]["results"]["validation"][by] == best(figures) and len(set(figures)) > 1


def test_nested_folds_choose_by_the_figure(cli):
    options = ["@diabetes", *LOGISTIC, "--folds", 3, "--vary", "threshold=0.1,0.5"]
    assert cli("crossval", *options, "--format", "json").json["choices"] == {"threshold=0.5": 3}
    chosen = cli("crossval", *options, "--by", "recall", "--format", "json").json
    assert chosen["choices"] == {"threshold=0.1": 3}


def test_costs_and_a_threshold_replace_each_other(cli, tmp_path):
    (tmp_path / "c.csv").write_text(",good,bad\ngood,0,1\nbad,5,0\n")
    kinds = ["--costs", "c.csv"], ["--threshold", 0.4]
    for name, options in zip("ab", kinds, strict=True):
        cli("train", "@credit-g", *LOGISTIC, *options, "-o", name)
    assert answers(cli, "a", "@credit-g") != answers(cli, "b", "@credit-g")
    assert answers(cli, "a", "@credit-g", *kinds[1]) == answers(cli, "b", "@credit-g")
    assert answers(cli, "b", "@credit-g", *kinds[0]) == answers(cli, "a", "@credit-g")
    assert "a --threshold of its own" in cli("test", "b", "@credit-g", "--positive", "good").err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train @credit-g --threshold 0.3 --costs c.csv", "not both"),
        ("tune @credit-g --vary threshold=0.3,0.4 --costs c.csv", "not both"),
        ("train @credit-g --threshold 30", "0 to 1"),
        ("train @credit-g --threshold nan", "0 to 1"),
        ("tune @credit-g --vary threshold=low", "0 to 1"),
        ("train @iris --threshold 0.3", "--positive"),
        ("tune @iris --vary threshold=0.3,0.4", "--positive"),
        ("train @cpu --threshold 0.3", "nominal class"),
        ("tune @credit-g --vary threshold=0.3,0.4 --by roc_area", "no threshold changes"),
        ("tune @credit-g -l majority --vary threshold=0.9,1 --by precision", "for every setting"),
        ("tune @cpu --vary degree=1,2 --by f1", "no metric 'f1'"),
        ("crossval @credit-g --by f1", "needs --vary"),
    ],
)
def test_refusals(cli, tmp_path, command, cause):
    (tmp_path / "c.csv").write_text(",good,bad\ngood,0,1\nbad,5,0\n")
    done = cli(*command.split())
    assert done.status and cause in done.err


@pytest.mark.parametrize(
    ("deciding", "clause"),
    [
        (["--threshold", 0.1], "the threshold makes the answer bad"),
        (["--costs", "costs.csv"], "the costs make the answer bad"),
        (["--reject-below", 0.8], "that is too unsure, so there is no answer"),
    ],
)
def test_an_explanation_says_when_the_likeliest_label_is_not_the_answer(
    cli, tmp_path, deciding, clause
):
    (tmp_path / "costs.csv").write_text(",good,bad\ngood,0,1\nbad,5,0\n")
    cli("train", "@credit-g", *LOGISTIC, "-o", "m")
    plain = answers(cli, "m", "@credit-g", "--explain")
    decided = answers(cli, "m", "@credit-g", "--explain", *deciding)
    changed = [a["predicted"] != b["predicted"] for a, b in zip(plain, decided, strict=True)]
    assert any(changed) and not all(changed)
    assert [row["explanation"] for row in decided] == [
        row["explanation"] + f"; but {clause}" * differs
        for row, differs in zip(plain, changed, strict=True)
    ]
