from pathlib import Path

import pytest

import mlcli
from mlcli.core.errors import UsageError
from mlcli.core.folds import folds
from mlcli.experiments.grid import expand

KNN = "@diabetes", "-l", "knn"
JSON = "--format", "json"


def test_lists_and_ranges():
    assert expand("1,3..5,10..30:10,all") == ["1", "3", "4", "5", "10", "20", "30", "all"]
    assert expand("0.1..0.3:0.1") == ["0.1", "0.2", "0.3"]
    for wrong in "5..1", "0.1..0.5", "1..1e99", "1..5:0":
        with pytest.raises(UsageError):
            expand(wrong)


def test_each_row_is_what_train_gives_and_only_the_choice_is_tested(cli):
    tuned = cli(
        "tune", *KNN, "--vary", "k=1..7:3", "--vary", "metric=euclidean,manhattan", *JSON
    ).json
    assert len(tuned["settings"]) == 6
    for setting in tuned["settings"]:
        spec = "knn:k={k},metric={metric}".format(**setting["options"])
        alone = cli("train", "@diabetes", "-l", spec, "--split", "50/25/25", *JSON).json["results"]
        for part in "train", "validation":
            assert setting["results"][part]["confusion"] == alone[part]["confusion"]
        assert ("test" in setting["results"]) == (setting == tuned["best"])
    best = max(setting["results"]["validation"]["accuracy"] for setting in tuned["settings"])
    assert tuned["best"]["results"]["validation"]["accuracy"] == best


def test_the_winner_is_refitted_without_the_test_rows(cli):
    cli("split", "@diabetes", "-o", "d")
    files = "d.train.arff", "--validation", "d.validation.arff", "--test", "d.test.arff"
    arguments = "tune", *files, "-l", "knn", "--vary", "k=1..9"
    tuned = cli(*arguments, "-o", "m", "--show-test", *JSON).json
    assert all("test" in setting["results"] for setting in tuned["settings"])
    assert mlcli.load("m").origin.rows == 576
    saved = cli("test", "m", "d.test.arff", "--metric", "correct").out
    assert saved == cli(*arguments, "--metric", "correct").out
    assert int(saved) == tuned["best"]["results"]["test"]["correct"]


def test_folds_give_the_figures_of_crossval(cli):
    arguments = "tune", *KNN, "--vary", "k=1,15", "--vary", "votes=equal,inverse", "--folds", "10"
    tuned = cli(*arguments, *JSON).json
    for setting in tuned["settings"]:
        alone = mlcli.crossval(
            mlcli.read("@diabetes"), "knn:k={k},votes={votes}".format(**setting["options"])
        )
        assert setting["results"]["crossval"]["confusion"] == alone.confusion.tolist()
        if setting == tuned["best"]:
            assert float(cli(*arguments, "--metric", "roc_area").out) == alone.roc_area


def test_the_simplest_wins_a_tie(cli):
    rows = [f"{i + 100 * (i % 2)},{'ab'[i % 2]}" for i in range(40)]
    Path("easy.csv").write_text("\n".join(["x,y", *rows]))

    def choice(learner, varied):
        best = cli("tune", "easy.csv", "-l", learner, "--vary", varied, *JSON).json["best"]
        return best["options"][varied.partition("=")[0]]

    assert choice("knn", "k=1,5,3") == 5
    assert choice("tree", "max_depth=4,1,2") == 1


def test_rows_that_choose_do_not_prune(cli):
    tuned = cli("tune", "@diabetes", "--vary", "prune=validation", *JSON).json["best"]
    cli("split", "@diabetes", "-o", "d")
    cli("train", "d.train.arff", "-l", "tree:prune=validation", "-o", "m")
    unaided = cli("test", "m", "d.validation.arff", "--metric", "correct").out
    assert tuned["results"]["validation"]["correct"] == int(unaided)


def test_filter_options_vary_too(cli):
    tuned = cli("tune", "@vote", "-l", "bayes", "-f", "select", "--vary", "top=1,4", *JSON).json
    assert [setting["options"]["top"] for setting in tuned["settings"]] == [1, 4]
    assert tuned["settings"][0]["size"] < tuned["settings"][1]["size"]


def test_a_nested_choice_sees_only_the_training_rows_of_its_fold(cli):
    data, correct = mlcli.read("@diabetes"), 0
    for train, test in folds(data, 3, seed=1):
        inner = {k: mlcli.crossval(data.take(train), f"knn:k={k}", folds=5) for k in (25, 9, 3)}
        best = max(inner, key=lambda k, inner=inner: inner[k].correct)
        correct += mlcli.test(
            mlcli.train(data.take(train), f"knn:k={best}"), data.take(test)
        ).correct
    nested = cli("crossval", *KNN, "--folds", "3", "--vary", "k=3,9,25", *JSON).json
    assert nested["results"]["crossval"]["correct"] == correct
    assert sum(nested["choices"].values()) == 3


def test_curve(cli):
    sizes = cli("curve", "@segment", *JSON).json["sizes"]
    errors = [size["results"]["crossval"]["zero_one_loss"] for size in sizes]
    assert len(sizes) == 10 and errors[0] > 1.5 * errors[-1]
    assert errors[-1] == pytest.approx(mlcli.crossval(mlcli.read("@segment")).zero_one_loss)
    assert sizes[0]["results"]["train"]["rows"] == 10 * sizes[0]["rows"]


def test_bias_falls_and_variance_rises_with_complexity(cli):
    arguments = "curve", "@cpu", "-l", "knn", "--vary", "k=1,40", "--sizes", "60", "--bias-variance"
    flexible, stiff = cli(*arguments, *JSON).json["sizes"]
    assert flexible["bias"] < stiff["bias"] and flexible["variance"] > stiff["variance"]
    total = flexible["results"]["crossval"]["squared_loss"]
    assert flexible["bias"] + flexible["variance"] == pytest.approx(total)


def test_compare(cli):
    compared = cli(
        "compare", "@iris", "@cpu", "-l", "tree", "-l", "majority", "-l", "linear", *JSON
    )
    (tree, majority, linear), on_cpu = (each["learners"] for each in compared.json["datasets"])
    by_fold = mlcli.crossval(mlcli.read("@iris"), repeats=10).fold_losses()
    assert (tree["mean"], tree["std"]) == pytest.approx((1 - by_fold.mean(), by_fold.std(ddof=1)))
    assert majority["t"] == pytest.approx(
        (1 / 3 - tree["mean"]) / tree["std"] / (0.01 + 1 / 9) ** 0.5
    )
    assert linear["mean"] is None and "numeric class" in linear["status"]
    assert on_cpu[1]["t"] > 0 and on_cpu[1]["outcome"] == "loss"
    assert compared.json["summary"][0] == {"learner": "majority", "wins": 0, "ties": 0, "losses": 2}


@pytest.mark.parametrize("format", ["text", "json", "csv", "markdown", "latex"])
@pytest.mark.parametrize(
    "command",
    ["tune @iris --vary min_leaf=1,9", "curve @iris --folds 2", "compare @iris -l tree -l knn"],
)
def test_every_format_is_the_same_on_any_number_of_threads(cli, command, format):
    one, three = (cli(*command.split(), "--format", format, "-j", jobs) for jobs in (1, 3))
    assert (one.status, one.err) == (0, "") and one.out and one.out == three.out


def test_rows_given_as_validation_and_test_are_not_trained_on(cli):
    cli("split", "@diabetes", "--ratios", "70/30", "-o", "d")
    both = "--validation", "d.test.arff", "--test", "d.test.arff"
    run = cli("tune", "d.train.arff", "-l", "knn", "--vary", "k=1", *both, "-o", "m")
    assert mlcli.load("m").origin.rows == 538
    assert "test (used in fitting)" in run.out and "among the validation rows" in run.err
    assert (
        "test (used in fitting)"
        in cli("train", "d.train.arff", "-l", "id3:prune=validation", *both).out
    )
    assert "used in fitting" not in cli("train", "d.train.arff", *both).out
    assert "among the training rows" in cli("train", "@diabetes", "--test", "d.test.arff").err


@pytest.mark.parametrize("folds", ["loo", "14"])
def test_repeating_leave_one_out_is_no_new_evidence(cli, folds):
    arguments = "compare", "@weather", "-l", "id3", "-l", "oner", "--folds", folds, *JSON
    once, often = (cli(*arguments, "--repeats", n).json["datasets"] for n in (1, 10))
    assert once == often


def test_folds_of_one_row_compare_by_the_squared_loss(cli):
    arguments = "compare", "@cpu", "-l", "linear", "--folds", "loo"
    (contest,) = cli(*arguments, *JSON).json["datasets"]
    pooled = mlcli.crossval("@cpu", folds="loo").squared_loss
    assert (contest["figure"], contest["learners"][0]["mean"]) == (
        "squared_loss",
        pytest.approx(pooled),
    )
    (contest,) = cli(*arguments, "--by", "rmse", *JSON).json["datasets"]
    assert contest["learners"][0]["mean"] == pytest.approx(pooled**0.5)
