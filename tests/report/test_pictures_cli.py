"""`--plot` as users meet it: the files, their bytes, and awkward data."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from mlcli.learners.catalogue import LEARNERS
from mlcli.report.pictures import text

LABELS = ["$x^2$", "<b>\"a\"&'b'</b>", "_first", "\\frac{a}{"]


def words_in(path):
    return " ".join(" ".join(ElementTree.parse(path).getroot().itertext()).split())


def write_csv(rows, name="data.csv"):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return name


def labelled_csv(labels):
    rows = [(i % len(labels) + i / 10, i % 3, labels[i % len(labels)]) for i in range(40)]
    return write_csv([("$a$", "b", "class"), *rows])


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("train @iris --split 70/30 --axes 3,4", "A slice of the decision regions"),
        ("train @family-car --split 70/30", "held out"),
        ("train @iris -l bayes --split 70/30", "Errors of bayes on iris (test rows)"),
        ("train @diabetes -l boost:trees=5", "Loss by round"),
        ("train @family-car --draw calibration", "actual share"),
        ("crossval @diabetes --draw pr", "average precision"),
        ("crossval @diabetes --draw roc", "false positive rate"),
        ("tune @diabetes --vary threshold=0.2,0.4 --by f1", "f1 against the threshold"),
        ("train @iris -l bayes --axes 1", "says Iris-"),
        ("train @family-car -l rectangle:doubt=reject", "doubt, rejected"),
        ("train @cpu", "residual"),
        ("train @cpu --axes MMAX,CACH", "predicted class"),
        ("crossval @iris", "accuracy 96.00%"),
        ("crossval @cpu", "RMSE"),
        ("tune @iris -l knn --vary k=1..5", "k (← more complex)"),
        (
            "tune @iris -l knn --vary k=1,3,all --vary votes=equal,inverse --folds 3",
            "votes=inverse",
        ),
        ("curve @polynomial --vary degree=1,3 --sizes 10,15 --bias-variance --folds 2", "variance"),
        ("compare @iris @cpu -l majority -l bayes --repeats 1", "not scored"),
        ("compare @iris -l linear -l tree --repeats 1", "not tested"),
        ("rank @weather", "0.2467"),
        ("info @weather", "overcast"),
        ("theory vc", "16 of the 16 labellings"),
        ("theory vc --hypothesis line --dimensions 3", "dividing plane"),
        ("theory shatter 0,0,0 1,1,1 2,2,2", "impossible"),
        ("theory pac --epsilon 0.1 --delta 0.05 --trials 20", "0 of 20 trials"),
        ("theory pac --examples 2 --delta 0.05 --size 1000", "by the bound"),
    ],
)
def test_a_picture_is_written_and_the_output_stays_the_same(cli, command, expected):
    run = cli(*command.split(), "--plot", "picture.svg")
    assert run == cli(*re.split(" --axes| --draw", command)[0].split())
    assert run.status == 0
    assert expected in words_in("picture.svg")


def test_labels_stay_text_in_every_picture(cli):
    data = labelled_csv(LABELS)
    for command in ("train", data, "-o", "m"), ("show", "m"), ("test", "m", data), ("info", data):
        assert cli(*command, "--plot", "p.svg").status == 0
        assert all(label in words_in("p.svg") for label in LABELS)


def test_missing_glyphs_get_one_note(cli, monkeypatch):
    monkeypatch.setattr(text, "_installed", list)
    run = cli("train", labelled_csv(["猫猫", "犬"]), "--plot", "p.png")
    assert run.status == 0
    assert run.err.count("\n") == 1
    assert "no installed font has 犬, 猫" in run.err


def test_an_installed_font_fills_in(cli):
    # matplotlib's own STIX fonts have this letter, and DejaVu Sans has not.
    letter = "\N{MATHEMATICAL SCRIPT CAPITAL A}"
    assert letter not in text._characters(text.FONT)
    assert cli("train", labelled_csv([letter, "b"]), "--plot", "p.png").err == ""


RERUN = """
from mlcli.cli.main import main
for suffix in "svg", "png", "pdf":
    assert not main(["train", "@family-car", "-l", "rectangle", "--plot", "p." + suffix])
"""


def test_the_same_bytes_whatever_the_settings_and_the_clock(tmp_path):
    def draw(folder, **environment):
        (folder := tmp_path / folder).mkdir(exist_ok=True)
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])} | environment
        run = subprocess.run(
            [sys.executable, "-c", RERUN], cwd=folder, env=environment, capture_output=True
        )
        assert (run.returncode, run.stderr) == (0, b"")
        return [(folder / f"p.{suffix}").read_bytes() for suffix in ("svg", "png", "pdf")]

    (tmp_path / "odd").mkdir()
    settings = (
        "text.usetex: True\nfont.size: 30\nsavefig.bbox: tight\naxes.formatter.use_locale: True\nx"
    )
    (tmp_path / "odd" / "matplotlibrc").write_text(settings)
    svg, png, pdf = draw("plain", PYTHONHASHSEED="1")
    odd = {"MPLBACKEND": "nonsense", "SOURCE_DATE_EPOCH": "5", "TZ": "Asia/Tokyo", "LC_ALL": "C"}
    assert draw("odd", PYTHONHASHSEED="2", **odd) == [svg, png, pdf]
    assert (svg[:5], png[:4], pdf[:4]) == (b"<?xml", b"\x89PNG", b"%PDF")


def test_matplotlib_is_imported_only_for_a_picture():
    code = (
        "import sys; from mlcli.cli.main import main; main(['train', '@iris']);"
        "assert not [name for name in sys.modules if 'matplotlib' in name or 'pictures' in name]"
    )
    subprocess.run(
        [sys.executable, "-c", code], cwd=Path(__file__).parents[2], check=True, capture_output=True
    )


def test_a_bare_metric_still_draws(cli):
    assert cli("crossval", "@iris", "--metric", "correct", "--plot", "P.SVG").out == "144\n"
    assert "ROC" in words_in("P.SVG")


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("train absent.csv --plot p.jpg", 2, "must end in .svg or .png or .pdf"),
        ("train absent.csv --plot svg", 2, "must end in"),
        ("train absent.csv --report p.pdf", 2, "must end in .html"),
        ("train @iris -o m --plot nowhere/p.svg", 1, "no folder nowhere"),
        ("train @iris -o p.svg --plot p.svg", 2, "two outputs"),
        ("train @iris --axes 1,2", 2, "needs --plot or --report"),
        ("train @iris --axes 1,2,3 --plot p.svg", 2, "one or two"),
        ("train @iris --axes 1,sepallength --plot p.svg", 2, "twice"),
        ("train @iris --axes 1,class --plot p.svg", 2, "is the class"),
        (
            "train @iris -o m --axes petal,1 -f normalize --plot p.svg",
            2,
            "unknown attribute 'petal'",
        ),
        (
            "train @iris --split 70/30 -o m --plot p.svg --report r.html --require accuracy>1",
            3,
            "accuracy",
        ),
        ("theory vc --size 100 --plot p.svg", 2, "none is worked out"),
        ("theory functions --plot p.svg", 2, "No such option"),
        ("learners --plot p.svg", 2, "No such option"),
    ],
)
def test_a_failure_writes_no_file(cli, command, status, cause):
    run = cli(*command.split())
    assert run.status == status
    assert cause in run.err
    assert not list(Path().iterdir())


@pytest.mark.parametrize("command", ["train", "crossval", "rank", "info", "curve"])
def test_an_input_is_never_overwritten(cli, command):
    before = Path(labelled_csv("ab")).rename("data.svg").read_bytes()
    assert "also an input" in cli(command, "data.svg", "--plot", "data.svg").err
    assert Path("data.svg").read_bytes() == before


def test_show_draws_only_trees(cli):
    cli("train", "@iris", "-l", "knn", "-o", "m")
    assert "--plot is for a single tree" in cli("show", "m", "--plot", "p.svg").err
    assert cli("show", "m", "--report", "r.html").status == 0


AWKWARD = {
    "one row": ("x numeric; z numeric; y {a,b}", "1,1,a"),
    "one class": ("x numeric; z {u,v}; y {a}", "1,u,a 2,v,a"),
    "all missing": ("x numeric; z {u,v}; y {a,b}", "?,?,a ?,?,b ?,?,?"),
    "extremes": ("x numeric; z numeric; y {a,b}", "1e308,1e-320,a -1e308,0,b 1,2e-320,a"),
    "close": ("x numeric; z numeric; y {a,b}", "1e15,1,a 1000000000000001,1.0000000000000002,b"),
    "constant number": ("x numeric; y numeric", "1,5 1,5 1,5"),
    "labels to number": ("x {u,v}; y numeric", "u,1 v,2 u,3"),
    "dates": (
        "x date yyyy-MM-dd; y date yyyy-MM-dd",
        "0001-01-01,2001-01-01 9999-01-01,2001-01-01",
    ),
    "no attribute": ("y {a,b}", "a b"),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data_is_drawn(cli, name):
    header, rows = AWKWARD[name]
    lines = [
        "@relation r",
        *(f"@attribute {a}" for a in header.split("; ")),
        "@data",
        *rows.split(),
    ]
    Path("d.arff").write_text("\n".join(lines))
    for command in ("train", "d.arff", "-l", "tree"), ("info", "d.arff"):
        run = cli(*command, "--report", "r.html")
        assert run.status == 0
        assert set(run.err.splitlines()) - set(cli(*command).err.splitlines()) <= {
            "mlcli: note: no attribute can be an axis, so the picture shows the model's errors"
        }
        assert "<img" in Path("r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("learner", LEARNERS.places)
def test_every_learner_has_a_picture(cli, learner):
    tasks = LEARNERS[learner].tasks
    source = "@family-car" if "classification" in tasks else "@polynomial"
    spec = "auto:effort=0.1" if learner == "auto" else learner
    assert cli("train", source, "-l", spec, "--plot", "p.svg").status == 0
    assert f"of {learner}" in words_in("p.svg") and "slice" not in words_in("p.svg")


def test_importance_is_drawn(cli):
    cli("train", "@weather", "-o", "m")
    assert cli("importance", "m", "@weather", "--plot", "p.svg").status == 0
    assert "outlook" in words_in("p.svg") and "training data" in words_in("p.svg")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("crossval @cpu --draw pr --plot p.svg", "nominal class"),
        ("crossval @weather --folds loo --draw roc --plot p.svg", "fewer --folds"),
        ("crossval @weather --draw roc", "needs --plot"),
    ],
)
def test_a_curve_that_cannot_be_drawn_is_refused(cli, command, cause):
    run = cli(*command.split())
    assert run.status and cause in run.err and not Path("p.svg").exists()


def test_texts_are_drawn_by_their_words(cli):
    rows = "'good film',p\n'bad film',n\n" * 4
    Path("d.arff").write_text(
        f"@relation r\n@attribute t string\n@attribute y {{p,n}}\n@data\n{rows}"
    )
    assert cli("train", "d.arff", "-f", "words", "--axes", "t:good", "--plot", "p.svg").status == 0
    assert "t:good" in words_in("p.svg")
    run = cli("train", "d.arff", "-l", "knn:metric=edit", "--plot", "p.svg")
    assert run.status == 0
    assert "Confusion matrix" in words_in("p.svg")
