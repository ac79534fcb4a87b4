import csv
import shutil

from doc_examples import ROOT, run


def copy_example(name, folder):
    shutil.copytree(ROOT / "examples" / name, folder, dirs_exist_ok=True)


def test_the_lab_runs_in_parallel_and_only_once(tmp_path):
    copy_example("lab", tmp_path)
    first = run("make -j8", tmp_path)
    assert first.returncode == 0, first.stdout
    assert first.stdout.count("mlcli split") == 1
    report = (tmp_path / "out/words/report.md").read_text()
    assert report.count("\n## ") == 5 and "validation (used in fitting)" in report
    assert (tmp_path / "out/words/sweep.html").exists()
    assert run("make --question", tmp_path).returncode == 0
    assert run("make -j1 OUT=serial", tmp_path).returncode == 0
    assert (tmp_path / "serial/report.md").read_text() == report


def test_the_lab_stops_at_a_broken_input(tmp_path):
    copy_example("lab", tmp_path)
    (tmp_path / "broken.csv").write_text("a,b\n1,x\n2,y\n3,y,extra\n4,x\n")
    done = run("make -j8 DATA=broken.csv", tmp_path)
    assert done.returncode and "broken.csv, line 4" in done.stdout
    assert not list((tmp_path / "out/broken").iterdir())


def test_grading(tmp_path):
    copy_example("grading", tmp_path)
    done = run("./make-class.sh && ./grade.sh task.test.arff handed-in book.csv", tmp_path)
    assert done.returncode == 0, done.stdout
    with (tmp_path / "book.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["result"] for row in rows] == ["pass", "fail", "pass", "pass", *["fail"] * 3]
    assert [row["status"] == "ok" for row in rows] == [True] * 4 + [False] * 3
    assert rows[3]["flags"] == "identical to handed-in/ada.model"
    assert run("./grade.sh absent.arff handed-in book.csv", tmp_path).returncode == 1
    assert len((tmp_path / "book.csv").read_text().splitlines()) == 8


def test_the_tuned_threshold_finds_more_of_the_rare_class(tmp_path):
    copy_example("rare-class", tmp_path)
    done = run("./assignment.sh", tmp_path)
    assert done.returncode == 0 and "training data" not in done.stdout, done.stdout
    with (tmp_path / "out/answers.csv").open() as file:
        bad = [row for row in csv.DictReader(file) if row["actual"] == "bad"]
    found = sum(row["predicted"] == "bad" for row in bad)
    assert len(bad) == 75 and found > sum(float(row["p(bad)"]) >= 0.5 for row in bad)
    assert (tmp_path / "out/4-test.html").read_text().count("<img") == 2
    assert (tmp_path / "out/5-importance.png").exists()
