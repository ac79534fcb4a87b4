"""Where `mlcli weka` goes its own way: errors, model files, matching by name, and --explain."""

import re
import shlex
import subprocess
import sys
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlcli
from mlcli.weka.flags import join_words, split_words
from mlcli.weka.run import JOBS
from mlcli.weka.text import in_full, rounded

DATA = Path(__file__).parent / "data"
COSTS = '-cost-matrix "[0 1; 5 0]"'


@pytest.fixture
def weka(cli):
    return lambda line: cli("weka", *shlex.split(line))


def timeless(run):
    assert run.status == 0, run.err
    return re.sub(r"(?m)^Time taken.*", "", run.out)


def correct(run):
    return float(re.findall(r"Correctly Classified Instances +(\S+)", timeless(run))[-1])


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("weka.classifiers.trees.LMT -t @iris", 2, "trees.LMT is not supported"),
        ("weka.classifiers.lazy.J48 -t @iris", 2, "weka.classifiers.trees.J48"),
        ("J84 -t @iris", 2, "did you mean 'J48'"),
        ("Discretize -i @iris", 2, "may be weka.filters.supervised"),
        ("-Xmx1g J48 -t @iris", 2, "not -Xmx1g"),
        ("J48", 2, "training file with -t"),
        ("J48 -t", 2, "-t needs a value"),
        ("J48 -t @iris -r", 2, "flag -r is not supported"),
        ("J48 -t @iris iris", 2, "stray word iris"),
        ("J48 -t @iris -M 2 -M 3", 2, "-M is given twice"),
        ("J48 -t @iris -C 2", 2, "-C 2: confidence must be"),
        ("J48 -t @iris -M many", 2, "-M needs a whole number"),
        ("J48 -t @iris -U -S", 2, "-U and -S"),
        ("J48 -t @iris -R -C 0.1", 2, "-C and -R"),
        ("J48 -t @iris -N 5", 2, "-N needs -R"),
        ("J48 -t @iris -x 1", 2, "-x must be at least 2"),
        ("J48 -t @iris -x 151", 1, "151 folds"),
        ("J48 -t @iris -c 6", 2, "no class 6"),
        ("J48 -t @iris -p petal", 2, "-p needs columns"),
        ("J48 -t @iris -p 9", 2, "no attribute 9"),
        ("J48 -t @iris -distribution", 2, "needs -p"),
        ("J48 -t @iris -classifications XML", 2, "XML is not supported"),
        ("J48 -t @iris -split-percentage 100", 1, "leaves none"),
        ("J48 -t @iris -split-percentage nan", 2, "from 0 to 100"),
        ("J48 -t @iris -T @iris -split-percentage 50", 2, "cannot be used together"),
        ("J48 -t @cpu", 1, "J48 needs a nominal class"),
        ("J48 -t absent.arff", 1, "absent.arff"),
        ("J48 -t @iris -T @vote", 1, "needs the attributes"),
        ("J48 -l absent.model -T @iris -M 3", 2, "-M cannot change"),
        (f"J48 -t @iris -m {DATA}/two.cost", 1, "has 2 rows, but 'class' has 3 labels"),
        (f"J48 -t @iris -m {DATA}/small.csv", 1, "size of the matrix"),
        ("NaiveBayes -t @iris -K", 2, "-K (kernel densities) is not supported"),
        ("NaiveBayes -t @iris -g", 2, "cannot draw"),
        ("IBk -t @iris -W 10", 2, "-W 10 is not supported"),
        ("IBk -t @iris -A weka.core.neighboursearch.BallTree", 2, "BallTree is not supported"),
        ("IBk -t @iris -A 'LinearNNSearch -A \"EuclideanDistance -R 1\"'", 2, "-R 1 is not"),
        ("IBk -t @iris -A 'LinearNNSearch -A \"Eucl'", 2, "quote is not closed"),
        ("LinearRegression -t @iris", 1, "needs a numeric class"),
        ("LinearRegression -t @cpu -S 3", 2, "-S must be 0 or 1 or 2"),
        ("FilteredClassifier -t @iris -W J48 -- -Z", 2, "J48: the flag -Z"),
        ("FilteredClassifier -t @iris -F 'Remove -R last'", 2, "removes or changes the class"),
        (f"FilteredClassifier -t @vote -W CostSensitiveClassifier -- {COSTS}", 2, "outermost"),
        ("CostSensitiveClassifier -t @vote", 2, "-cost-matrix"),
        ("CostSensitiveClassifier -t @vote -cost-matrix '[0 1; x 0]'", 2, "'x' is not a number"),
        ("CostSensitiveClassifier -t @vote -cost-matrix '[0 0; 0 0]'", 1, "mistakes must cost"),
        ("supervised.attribute.Discretize -i @iris", 2, "the class with -c"),
        ("Remove -R 1 -i @iris -r @iris", 2, "batch mode"),
        ("StratifiedRemoveFolds -i @iris -c last -N 3 -F 4", 2, "-F must be from 1 to 3"),
        ("InfoGainAttributeEval -i @iris -s BestFirst", 2, "BestFirst is not supported"),
        (f"CSVSaver -i {DATA}/odd.arff", 1, "row weights"),
        ("weka.clusterers.SimpleKMeans -t @iris", 2, "clustering and association rules are out"),
        ("weka.associations.Apriori -t @vote", 2, "clustering and association rules are out"),
        ("Bagging -t @cpu -W J48", 1, "needs a nominal class"),
        ("AdditiveRegression -t @iris", 1, "needs a numeric class"),
        ("LogitBoost -t @iris -W J48", 2, "J48 cannot predict numbers"),
        ("Vote -t @iris -P old.model", 2, "-P (a Java-serialised member) is not"),
        ("Vote -t @cpu -R MAJ", 1, "needs a nominal class"),
        ("Vote -t @iris -B 'J48 -Z'", 2, "J48: the flag -Z"),
        ("Bagging -t @iris" + " -W Bagging --" * 30, 2, "nested too deeply"),
        ("BayesNet -t @iris -Q K2 -- -P 2", 2, "-P 2 is not supported"),
        ("BayesNet -t @iris -Q TAN", 2, "TAN is not supported"),
        ("CVParameterSelection -t @iris -P 'K 1 A 3' -W IBk", 2, "the bound A"),
        ("CVParameterSelection -t @iris -P 'K 5 1' -W IBk", 2, "two bounds and the steps"),
        ("CVParameterSelection -t @iris -P 'K 1 9 1e99' -W IBk", 2, "up to 128 points"),
        ("CVParameterSelection -t @iris -P 'Z 1 2 2' -W IBk", 2, "IBk: the flag -Z"),
        ("J48 -t @iris -threshold-file t.arff -threshold-label rose", 2, "'rose'"),
        ("J48 -t @iris -threshold-file t.xrff", 2, ".arff or .csv"),
        ("ZeroR -t @cpu -threshold-file t.csv", 2, "needs a nominal class"),
        ("CSVLoader", 2, "name of a file"),
    ],
)
def test_refusals_are_short_and_name_the_cause(weka, line, status, words):
    run = weka(line)
    assert (run.status, run.out) == (status, "")
    assert words in run.err
    assert run.err.count("\n") == 1


def test_short_names_and_old_flags_change_nothing(weka):
    full = timeless(weka("weka.classifiers.trees.J48 -t @weather"))
    for line in "J48 -i", "trees.J48", "weka.Run .J48":
        assert timeless(weka(f"{line} -t @weather")) == full


@pytest.mark.parametrize("name", JOBS)
def test_each_class_lists_its_flags(weka, name):
    assert timeless(weka(f"{name} -h")).startswith(name)


@pytest.mark.parametrize(
    "classifier",
    [
        *("J48 -U", "Id3", "DecisionStump", "IBk -K 3 -X", "ZeroR", "OneR", "NaiveBayes"),
        *("Logistic -R 1", "RandomForest -I 3 -S 5", "FilteredClassifier -F 'Remove -R 1'"),
        *(
            "Bagging -I 2",
            "AdaBoostM1 -I 2",
            "LogitBoost -I 2",
            "BayesNet",
            "Stacking -X 2 -M J48",
        ),
        *("Vote -B J48 -B 'REPTree -S 3' -R MAX", "MultiScheme -B J48 -B OneR -X 2"),
        *(f"CostSensitiveClassifier {COSTS} -W J48", f"CostSensitiveClassifier {COSTS} -M -W J48"),
    ],
)
def test_a_loaded_model_reports_as_the_saved_one_did(weka, classifier):
    saved = timeless(weka(f"{classifier} -t @weather -T @weather -v -d m.model"))
    loaded = timeless(weka(f"{classifier.split()[0]} -l m.model -T @weather"))
    # As in WEKA, relative errors need the training data.
    assert loaded == re.sub(r"(?m)^(\nOptions:|Relative abs|Root relative).*\n", "", saved)


def test_model_files_are_the_native_ones(weka, cli):
    weka("J48 -t @iris -no-cv -d j48.model")
    assert cli("test", "j48.model", "@iris", "--metric", "correct").out == "147\n"
    cli("train", "@iris", "-l", "perceptron", "-o", "native.model")
    expected = float(cli("test", "native.model", "@iris", "--metric", "correct").out)
    assert correct(weka("J48 -l native.model -T @iris")) == expected
    assert "the model predicts 'class'" in weka("J48 -l j48.model -T @iris -c 1").err


def test_a_java_model_is_refused_by_name(weka):
    Path("old.model").write_bytes(b"\xac\xed\x00\x05sr\x00\x1aweka.classifiers.trees.J48")
    run = weka("J48 -l old.model -T @iris")
    assert run.status == 1
    assert "old.model" in run.err
    assert "Java-serialised" in run.err


def test_test_files_match_by_name(weka):
    Path("train.csv").write_text("x,y,class\n1,9,a\n2,9,a\n8,1,b\n9,1,b\n")
    Path("test.csv").write_text("class,y,extra,x\nb,1,0,9\na,9,0,1\nc,9,0,1\n")
    run = weka("IBk -t train.csv -T test.csv")
    assert correct(run) == 2
    assert " 1 0 0 | c = c" in run.out


def test_a_failure_or_a_clash_leaves_files_alone(weka):
    weka("Remove -i @iris -o iris.arff")
    before = Path("iris.arff").read_bytes()
    assert weka("Remove -R 1 -i iris.arff -o iris.arff").status == 2
    assert weka("J48 -t iris.arff -d iris.arff").status == 2
    assert weka("J48 -t iris.arff -x 999 -d new.model").status == 1
    assert weka("Normalize -b -i iris.arff -o one.arff -r @vote -s two.arff").status == 1
    assert [path.name for path in Path().iterdir()] == ["iris.arff"]
    assert Path("iris.arff").read_bytes() == before


def test_batch_mode_fits_the_filter_to_the_first_file_only(weka):
    Path("a.csv").write_text("x,y\n0,p\n10,q\n")
    Path("b.csv").write_text("y,x\nq,5\nq,20\n")
    assert weka("Normalize -b -i a.csv -o a.arff -r b.csv -s b.arff").status == 0
    assert mlcli.read("b.arff").to_rows() == [[0.5, "q"], [2, "q"]]
    assert weka("RemovePercentage -b -i a.csv -o a.arff -r b.csv -s b.arff").status == 0
    assert (len(mlcli.read("a.arff")), len(mlcli.read("b.arff"))) == (1, 2)


def test_predictions_can_go_to_a_file(weka):
    run = weka("ZeroR -t @weather -T @weather -classifications 'CSV -file out.csv -suppress'")
    assert run.out == "\n\n=== Predictions on test data ===\n\n\n"
    assert Path("out.csv").read_text().splitlines()[1] == "1,2:no,1:yes,+,0.625"


def test_the_threshold_file_is_wekas(weka):
    timeless(weka("J48 -t @weather -x 2 -threshold-file curve.arff"))
    head, rows = Path("curve.arff").read_text().split("@data\n")
    assert head.startswith("@relation ThresholdCurve\n\n@attribute 'True Positives' numeric\n")
    assert rows.splitlines() == [
        "9,0,5,0,1,1,0.642857,1,0.357143,0.782609,1,1,0",
        "7,2,5,0,1,0.777778,0.583333,0.777778,0.416667,0.666667,0.857143,0.907407,0.666667",
        "6,3,5,0,1,0.666667,0.545455,0.666667,0.454545,0.6,0.785714,0.848485,0.714286",
        "2,7,2,3,0.4,0.222222,0.5,0.222222,0.5,0.307692,0.285714,0.777778,1",
        "0,9,0,5,0,0,?,0,?,?,0,?,1.00001",
    ]
    timeless(weka("J48 -t @weather -T @weather -threshold-file curve.csv -threshold-label no"))
    head, *rows = Path("curve.csv").read_text().splitlines()
    assert head.endswith(",Fallout,FMeasure,'Sample Size',Lift,Threshold")
    assert rows[1:] == ["5,0,0,9,0,1,1,1,0,1,0.357143,2.8,1", "0,5,0,9,0,0,?,0,?,?,0,?,1.00001"]


def test_keeping_the_order_of_a_sorted_file_gets_a_note(weka):
    flags = "-split-percentage 66 -preserve-order"
    assert "sorted by class" in weka(f"J48 -t @iris {flags}").err
    assert weka(f"J48 -t @vote {flags}").err == ""


def test_id3_leaves_rows_of_an_empty_branch_unclassified(weka):
    header = "@relation r\n@attribute a {x,y,z}\n@attribute c {p,q}\n@data\n"
    Path("train.arff").write_text(header + "x,p\ny,q\n")
    Path("test.arff").write_text(header + "x,q\nz,q\n")
    out = timeless(weka("Id3 -t train.arff -T test.arff -v"))
    assert "Id3\n\n\na = x: p\na = y: q\na = z: null\n" in out
    assert "Incorrectly Classified Instances         1               50      %\n" in out
    # An error of 1 on the answered row, against ZeroR's 0.5 spread over both rows.
    assert "Relative absolute error                400      %\n" in out
    assert "UnClassified Instances                   1               50      %\n" in out


@pytest.mark.parametrize(
    "line",
    [
        "J48 -t @diabetes -C 0.1 -M 4 -x 5 -s 3",
        "IBk -t @iris -K 3 -I -T @iris",
        "DecisionStump -t @vote -c 4",
        "RandomForest -t @iris -I 5",
        "AutoWEKAClassifier -t @iris -x 2 -seed 1 -timeLimit 1 -metric errorRate",
        "FilteredClassifier -t @iris -W NaiveBayes",
        "FilteredClassifier -t @diabetes -x 3 -W RandomTree",
        *("Bagging -t @diabetes -x 3 -I 3", "AdaBoostM1 -t @diabetes -x 3 -Q -W REPTree -- -S 5"),
        *("LogitBoost -t @diabetes -x 3", "BayesNet -t @vote", "NaiveBayesMultinomial -t @iris"),
        "Vote -t @diabetes -x 3 -B 'RandomTree -S 7' -B BayesNet -B FilteredClassifier",
        "Stacking -t @diabetes -x 2 -X 2 -B J48 -B IB1 -M J48",
        "CVParameterSelection -t @diabetes -x 2 -X 2 -P 'M 2 40 3' -W J48",
        f"CostSensitiveClassifier -t @diabetes {COSTS} -W J48",
        f"CostSensitiveClassifier -t @diabetes {COSTS} -M -W NaiveBayes",
    ],
)
def test_the_explained_command_gives_the_same_count(weka, cli, line):
    (command,) = timeless(weka(f"{line} --explain")).splitlines()
    words = shlex.split(command)
    if "|" in words:
        Path("costs.csv").write_text("\n".join(words[2 : words.index("|")]))
        words = ["costs.csv" if word == "-" else word for word in words[words.index("|") + 1 :]]
    assert float(cli(*words[1:], "--metric", "correct").out) == correct(weka(line))


def test_reweighting_keeps_the_total_and_leaves_test_rows_alone(cli):
    Path("costs.csv").write_text("actual,yes,no\nyes,0,1\nno,5,0\n")
    options = ["@weather", "-l", "majority", "--costs", "costs.csv", "--reweight"]
    cli("train", *options, "-o", "m.model")
    weights = np.array([9 * 1, 5 * 5]) * 14 / 34
    probabilities = mlcli.load("m.model").probabilities(mlcli.read("@weather"))
    assert probabilities[0] == pytest.approx((weights + 1) / 16)
    assert cli("crossval", *options, "--metric", "correct").out == "5\n"


def test_a_run_imports_nothing_heavy():
    script = (
        "import sys; from mlcli.cli.main import main; main(['weka', 'J48', '-t', '@iris']);"
        "sys.exit(' '.join({'tabulate', 'scipy', 'pyarrow', 'matplotlib'} & set(sys.modules)) or 0)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")


@given(st.floats(-1e9, 1e9), st.integers(0, 6))
def test_rounding_is_half_up(number, decimals):
    exact = Decimal(number).quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)
    assert Decimal(rounded(number, decimals)) == exact


@given(st.floats(allow_nan=False))
def test_a_double_in_full_reads_back(number):
    assert float(in_full(number)) == number


@given(st.lists(st.text("ab \"\\'-", min_size=1), min_size=1))
def test_nested_words_read_back(words):
    assert split_words(join_words(words)) == words


def test_csv_dates_and_letter_case_stay_labels(cli):
    Path("days.csv").write_text("day,y\n2020-01-01,yes\n2020-01-02,Yes\n")
    loaded = cli("weka", "CSVLoader", "days.csv").out
    assert "{2020-01-01,2020-01-02}" in loaded and "{yes,Yes}" in loaded


def test_new_costs_decide_even_for_a_reweighted_model(cli):
    Path("old.csv").write_text("actual,yes,no\nyes,0,1\nno,5,0\n")
    Path("new.csv").write_text("actual,yes,no\nyes,0,50\nno,1,0\n")
    cli("train", "@weather", "-l", "majority", "--costs", "old.csv", "--reweight", "-o", "m")
    assert cli("test", "m", "@weather", "--metric", "correct").out == "5\n"
    assert cli("test", "m", "@weather", "--costs", "new.csv", "--metric", "correct").out == "9\n"


def test_supervised_discretize_counts_unlabelled_rows_as_the_first_class(cli):
    rows = [f"{i},{'a' if i < 10 else 'b' if i < 30 else '?'}" for i in range(50)]
    Path("d.arff").write_text(
        "\n".join(["@relation d", "@attribute x real", "@attribute y {a,b}", "@data", *rows])
    )
    assert (
        "(9.5-29.5]"
        in cli("weka", "supervised.attribute.Discretize", "-i", "d.arff", "-c", "last").out
    )
    assert (
        "29.5"
        not in cli(
            "convert", "d.arff", "-", "-f", "discretize:method=mdl", "--fit-on", "d.arff"
        ).out
    )


def test_libsvm_takes_the_options_that_the_explorer_copies(weka):
    line = "LibSVM -t @iris -S 0 -K 2 -D 3 -G 0.0 -R 0.0 -N 0.5 -M 40.0 -C 1.0 -E 0.001 -P 0.1"
    folder = ' -model "C:/Program Files/Weka-3-8"'
    copied = timeless(weka(f"{line}{folder} -seed 1"))
    assert copied.replace(folder, "") == timeless(weka(f"{line} -seed 1"))
