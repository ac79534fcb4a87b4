"""WEKA's filters and tools, where a recorded output cannot show what they do."""

import io
import shlex
from pathlib import Path

import numpy as np
import pytest

import mlcli
from mlcli.weka.filters import WEKA_FILTERS

DATA = Path(__file__).parent / "data"
WORDS = "StringToWordVector -i texts.arff"


@pytest.fixture
def weka(cli, monkeypatch):
    monkeypatch.chdir(DATA)
    return lambda line: cli("weka", *shlex.split(line))


def rows(text):
    return text.partition("@data\n")[2].strip().splitlines()


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        (f"{WORDS} -stemmer LovinsStemmer", 2, "LovinsStemmer is not supported"),
        (f"{WORDS} -prune-rate 10", 2, "-prune-rate 10"),
        (f"{WORDS} -dictionary d.txt", 2, "-dictionary"),
        (f"{WORDS} -tokenizer 'NGramTokenizer -delimiters z-a'", 2, "no set of characters"),
        (f"{WORDS} -tokenizer 'NGramTokenizer -min 2 -delimiters x'", 2, "needs the blank"),
        ("Reorder -R 1,first -i skewed.arff", 2, "listed twice"),
        ("RemoveByName -E ( -i skewed.arff", 2, "no regular expression"),
        ("RemoveWithValues -L 9 -i skewed.arff", 2, "the 4 labels of 'c'"),
        ("SpreadSubsample -c 1 -i skewed.arff", 1, "needs a nominal class"),
        ("unsupervised.instance.Resample -V -i skewed.arff", 2, "-V needs -no-replacement"),
        ("FilteredClassifier -t @iris -F RemoveWithValues", 2, "only with -F"),
        ("FilteredClassifier -t @iris -F 'MultiFilter -F ClassAssigner'", 2, "inside a classifier"),
        ("FilteredClassifier -t @iris -F 'Center -unset-class-temporarily'", 2, "-unset-class"),
        ("FilteredClassifier -t @iris -F 'RemovePercentage -P 100'", 1, "leaves no rows"),
        ("Instances append sparse.arff skewed.arff", 1, "2 attributes, but sparse.arff has 4"),
        ("Instances merge sparse.arff skewed.arff", 1, "14 rows, but sparse.arff has 4"),
        ("Instances merge sparse.arff sparse.arff", 1, "also has 'a'"),
        ("CSVLoader single-quotes.csv -L l:x", 1, "'y', which -L does not list"),
        ("CSVLoader dates.csv -D 1", 1, "is no date"),
        ("LibSVMSaver -i sparse.arff", 1, "missing values"),
        ("TextDirectoryLoader -dir absent", 1, "no such file"),
    ],
)
def test_refusals_name_the_cause(weka, line, status, words):
    run = weka(line)
    assert (run.status, run.out) == (status, "")
    assert words in run.err


@pytest.mark.parametrize("name", WEKA_FILTERS)
def test_a_filter_does_the_same_inside_multifilter(weka, name):
    alone = weka(f"{name} -c last -i @weather-numeric")
    assert alone.status == 0, alone.err
    seed = 42 if name.endswith("Randomize") else 1
    inside = weka(f"MultiFilter -F {name} -S {seed} -c last -i @weather-numeric")
    assert inside.out.splitlines()[1:] == alone.out.splitlines()[1:]


def test_the_second_file_of_a_batch_gets_the_first_ones_words(weka, tmp_path):
    second = tmp_path / "second.arff"
    header = (DATA / "texts.arff").read_text().partition("@data")[0]
    second.write_text(f"{header}@data\n'cat unseen cat',0,a,?,y\n")
    run = weka(f"{WORDS} -R 1 -C -b -r {second} -o {tmp_path / 'first.arff'}")
    cat = mlcli.read(tmp_path / "first.arff").names.index("cat")
    assert rows(run.out) == [f"{{2 ?,3 y,{cat} 2}}"]


def test_only_removewithvalues_drops_rows_of_the_second_file(weka, tmp_path):
    batch = f"-b -i skewed.arff -r skewed.arff -o {tmp_path / 'first.arff'}"
    assert len(rows(weka(f"RemovePercentage {batch}").out)) == 14
    assert len(rows(weka(f"RemoveWithValues -L 1 -F {batch}").out)) == 14
    assert len(rows(weka(f"RemoveWithValues -L 1 {batch}").out)) == 6


def test_ranges_count_columns_when_words_are_called_last_or_1(weka, monkeypatch):
    text = b"@relation r\n@attribute s string\n@data\n'0 1 last zebra'\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(text))))
    run = weka("MultiFilter -F StringToWordVector -F 'Reorder -R last,1'")
    assert "@attribute zebra numeric\n@attribute 0 numeric\n\n@data" in run.out


def test_a_line_feed_that_is_no_delimiter_stays_in_its_word(weka, tmp_path):
    (tmp_path / "t.arff").write_text("@relation r\n@attribute s string\n@data\n'a\\nb c'\n")
    run = weka(
        f"StringToWordVector -i {tmp_path}/t.arff -tokenizer 'WordTokenizer -delimiters \" \"'"
    )
    assert "@attribute 'a\\nb' numeric\n@attribute c numeric\n\n@data" in run.out


def test_what_csvsaver_wrote_is_read_back(weka, tmp_path):
    (tmp_path / "t.arff").write_text(
        "@relation t\n@attribute a {'x, y','it\\'s','say \"hi\"',plain}\n@attribute n numeric\n"
        "@data\n'x, y',1\n'it\\'s',2\n'say \"hi\"',3\nplain,4\n"
    )
    assert weka(f"CSVSaver -i {tmp_path}/t.arff -o {tmp_path}/t.csv").status == 0
    assert weka(f"CSVLoader {tmp_path}/t.csv").out == weka(f"ArffSaver -i {tmp_path}/t.arff").out


def test_an_apostrophe_that_opens_no_cell_is_text(weka, tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n'tis,1\n\"x,'y',z\",2\n")
    assert rows(weka(f"CSVLoader {tmp_path}/t.csv").out) == ["'\\'tis',1", "'x,\\'y\\',z',2"]


def test_a_folder_keeps_its_texts_as_they_are(weka, tmp_path):
    for name, text in {"pos/a": b"good\r\nfilm \n", "neg/b": b"it's", "neg/deep/c": b"x"}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text)
    run = weka(f"TextDirectoryLoader -dir {tmp_path}")
    assert "@attribute text string\n@attribute @@class@@ {" in run.out
    assert sorted(rows(run.out)) == ["'good\\r\\nfilm \\n',pos", "'it\\'s',neg"]


def test_smote_adds_rows_between_those_of_the_rarest_class(weka):
    before, after = (
        rows(weka(f"{name} -c last -i skewed.arff").out) for name in ("AllFilter", "SMOTE -P 300")
    )
    assert after[:14] == before
    numbers, labels = zip(*(row.split(",") for row in after[14:]), strict=True)
    assert labels == ("c",) * 6
    assert all(4 < number < 11 for number in np.array(numbers, float))


def test_a_saved_model_keeps_its_words_and_delimiters(weka, tmp_path):
    words = 'StringToWordVector -P w -tokenizer "NGramTokenizer -max 2 -delimiters \\\\W"'
    model, common = tmp_path / "m.model", "FilteredClassifier -T texts.arff -p 0 -distribution"
    trained = weka(f"{common} -t texts.arff -d {model} -F '{words}' -W NaiveBayes")
    assert trained.status == 0, trained.err
    assert weka(f"{common} -l {model}").out == trained.out
