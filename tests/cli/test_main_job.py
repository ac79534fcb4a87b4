import csv
import io
from pathlib import Path

import pytest

TRAIN = "@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n1,a\n2,a\n10,b\n11,b\n"


@pytest.fixture
def trained(cli):
    Path("train.arff").write_text(TRAIN)
    assert cli("train", "train.arff", "-o", "m").status == 0


def test_crossval_of_iris(cli):
    result = cli("crossval", "@iris", "--format", "json").json["results"]["crossval"]
    assert (result["rows"], result["correct"]) == (150, 144)
    assert result["confusion"] == [[49, 1, 0], [0, 47, 3], [0, 2, 48]]
    assert cli("crossval", "@iris", "--metric", "correct").out == "144\n"
    assert cli("crossval", "@iris", "--metric", "accuracy").out == "0.96\n"


def test_training_error_is_no_estimate(cli):
    assert "no estimate" in cli("train", "@iris").out
    assert cli("train", "@iris", "--metric", "train.correct").out == "147\n"
    refused = cli("train", "@iris", "--metric", "accuracy", "-o", "m")
    assert (refused.status, Path("m").exists()) == (2, False)
    assert "no estimate" in cli("train", "@iris", "--test", "@iris").out


def test_a_split_gives_three_rows(cli):
    results = cli("train", "@diabetes", "--split", "50/25/25", "--format", "json").json["results"]
    assert {name: part["rows"] for name, part in results.items()} == {
        "train": 384,
        "validation": 192,
        "test": 192,
    }
    bare = cli("train", "@diabetes", "--split", "50/25/25", "--metric", "accuracy")
    assert float(bare.out) == results["test"]["accuracy"]


def test_validation_rows_that_prune_are_marked(cli):
    arguments = "train", "@diabetes", "--split", "50/25/25"
    assert "validation (used in fitting)" in cli(*arguments, "-l", "tree:prune=validation").out
    assert "used in fitting" not in cli(*arguments).out


def test_regression(cli):
    described = cli("crossval", "@cpu", "--format", "json").json
    result = described["results"]["crossval"]
    assert described["learner"] == "linear"
    assert result["rmse"] ** 2 == pytest.approx(result["squared_loss"])
    assert cli("crossval", "@cpu").out.startswith("Regression")


def test_a_class_never_seen_is_an_error_in_the_matrix(cli, trained):
    Path("test.csv").write_text("y,x\nb,12\nc,12\n?,1\n")
    run = cli("test", "m", "test.csv", "--format", "json")
    assert run.json["labels"] == ["a", "b", "c"]
    assert run.json["results"]["test"]["confusion"] == [[0, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert "not seen in training (y = 'c')" in run.err


def test_predict(cli, trained):
    Path("new.csv").write_text("x\n12\n1\n")
    assert cli("predict", "m", "new.csv").out == "row,predicted\n1,b\n2,a\n"
    run = cli("predict", "m", "train.arff", "--probabilities", "--explain")
    assert list(csv.reader(io.StringIO(run.out)))[:2] == [
        ["row", "actual", "predicted", "p(a)", "p(b)", "explanation"],
        ["1", "a", "a", "1", "0", "x <= 2 -> a (2 rows)"],
    ]
    assert "nothing to score" in cli("test", "m", "new.csv").err


def test_require(cli, trained):
    assert cli("test", "m", "train.arff", "--require", "accuracy>=100%").status == 0
    run = cli("train", "@iris", "--split", "70/30", "--require", "accuracy>1", "-o", "new")
    assert (run.status, Path("new").exists()) == (3, False)
    assert "Confusion matrix" in run.out and "not > 1" in run.err


def test_costs_and_rejections(cli):
    Path("costs.csv").write_text("actual;bad;good\ngood;1;0\nbad;0;5\n")
    plain, careful = (
        cli("crossval", "@credit-g", "-l", "bayes", "--format", "json", *more).json
        for more in ([], ["--costs", "costs.csv"])
    )
    (_, false_bad), (false_good, _) = careful["results"]["crossval"]["confusion"]
    assert careful["results"]["crossval"]["cost"] == (false_bad + 5 * false_good) / 1000
    assert false_good < plain["results"]["crossval"]["confusion"][1][0] / 2
    report = cli("crossval", "@credit-g", "--reject-below", "0.9").out
    assert "(rejected)" in report and "coverage" in report


def test_many_classes_and_a_huge_tree_stay_short(cli):
    rows = [f"{i % 200 + (i % 7 == 0)},c{i % 200}" for i in range(2000)]
    Path("many.csv").write_text("\n".join(["x,y", *rows]))
    report = cli("train", "many.csv").out
    assert "mlcli show" in report and "commonest errors" in report
    assert len(report.splitlines()) < 90


def test_show(cli):
    Path("odd.arff").write_text(TRAIN.replace("x numeric", "'x \"&lt;\\\\' numeric"))
    cli("train", "odd.arff", "-o", "m", "--seed", "7")
    assert "seed:       7" in cli("show", "m").out
    assert r'n0 [label="x \"&amp;lt;\\"];' in cli("show", "m", "--as", "dot").out
    assert len(cli("show", "m", "--as", "rules", "--format", "json").json["rules"]) == 2


def test_learners_lists_bias_parameters_and_defaults(cli):
    listed = {each["name"]: each for each in cli("learners", "--format", "json").json["learners"]}
    assert all(each["bias"] and each["learns"] for each in listed.values())
    assert {each["name"]: each["default"] for each in listed["tree"]["options"]}["min_leaf"] == 2
    assert "confidence=0.25" in cli("learners").out


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("train absent.arff -o m", 1, "absent.arff"),
        ("train bad.arff -o m", 1, "bad.arff, line 9"),
        ("train @iris -l tre -o m", 2, "did you mean 'tree'"),
        ("train @iris -l tree:confidnce=0.1 -o m", 2, "did you mean 'confidence'"),
        ("train @iris -c clas -o m", 2, "did you mean 'class'"),
        ("train @iris -l linear -o m", 1, "needs a numeric class"),
        ("train @iris --loss squared -o m", 2, "for a numeric class"),
        ("train @iris --loss cost --metric train.rows -o m", 2, "--costs"),
        ("train @iris --metric train.rmse -o m", 2, "no metric 'rmse'"),
        ("train @iris --split 50 -o m", 2, "two or three"),
        ("train @iris --lerner knn", 2, "--learner"),
        ("train train.arff -o train.arff", 2, "also an input"),
        ("train @iris -o nowhere/m", 1, "no folder"),
        ("crossval train.arff", 1, "10 folds need"),
        ("crossval @iris --metric acuracy", 2, "did you mean 'accuracy'"),
        ("crossval @cpu --reject-below 0.5", 2, "nominal class"),
        ("test train.arff train.arff", 1, "not an mlcli model"),
        ("test m @iris", 1, "needs the attribute 'x'"),
        ("predict m train.arff -o m", 2, "also an input"),
        ("crossval @iris --require error<=2", 2, "write 2%"),
        ("trian", 2, "did you mean 'train'"),
    ],
)
def test_mistakes_are_short_and_damage_nothing(cli, trained, arguments, status, message):
    Path("bad.arff").write_text(TRAIN + "12\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    run = cli(*arguments.split())
    assert (run.status, run.out, len(run.err.splitlines())) == (status, "", 1)
    assert message in run.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
