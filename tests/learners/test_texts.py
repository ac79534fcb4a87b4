"""Text works by default, and names, codes and paths are not taken for it."""

from pathlib import Path

import numpy as np
import pytest

import mlcli
from mlcli.core.prose import are_paths, are_phrases, are_sentences
from mlcli.estimators import Classifier
from mlcli.filters.bags import Splitter

FILLER = ["we", "saw", "it", "at", "the", "old", "town", "hall", "on", "monday", "with", "friends"]


def reviews(count=40):
    random = np.random.default_rng(1)
    for row in range(count):
        words = [*random.choice(FILLER, 6), ["dull", "great"][row % 2]]
        yield ["bad", "good"][row % 2], " ".join(random.permutation(words))


@pytest.fixture
def messages(cli):
    Path("m.tsv").write_text("mood\ttext\n" + "".join(f"{y}\t{t}\n" for y, t in reviews()))
    return "m.tsv", "-c", "1"


def arff(*names, row):
    header = "".join(f"@attribute '{name}' string\n" for name in names)
    rows = "".join(f"{row(i, y, t)},{y}\n" for i, (y, t) in enumerate(reviews()))
    Path("m.arff").write_text(f"@relation m\n{header}@attribute y {{bad,good}}\n@data\n{rows}")
    return "m.arff"


@pytest.mark.parametrize("learner", ["bayes", "logistic", "tree", "vote:of=bayes+stump"])
def test_a_column_of_sentences_just_works(cli, messages, learner):
    run = cli("crossval", *messages, "-l", learner, "--metric", "accuracy")
    assert float(run.out) > 0.9
    assert "'text' is text" in run.err and "--ignore" not in run.err


def test_a_saved_model_reads_new_texts(cli, messages):
    cli("train", *messages, "-l", "bayes", "-o", "m.model")
    Path("new.csv").write_text("text\ngreat\nso very dull\n")
    assert mlcli.load("m.model").predict("new.csv") == ["good", "bad"]


@pytest.mark.parametrize("filters", [[], ["-f", "words"], ["-f", "select:top=3"]])
@pytest.mark.parametrize("name", ["file", "file, as saved"])
def test_a_path_cannot_give_the_class_away(cli, name, filters):
    same = "'we saw it at the hall'"
    data = arff(name, "text", row=lambda i, y, _: f"{y}/{i}.txt,{same}")
    run = cli("crossval", data, "-l", "tree", *filters, "--metric", "accuracy")
    assert float(run.out) == 0.5
    assert f"{name!r} holds names, codes or paths" in run.err


def test_paths_alone_are_an_error_unless_asked_for(cli):
    data = arff("file", row=lambda i, y, _: f"{y}/{i}.txt")
    assert "nothing else for tree" in cli("crossval", data).err
    assert cli("crossval", data, "-f", "words:columns=file", "--metric", "accuracy").out == "1.0\n"


def test_words_are_cut_once_and_chosen_inside_each_fold(cli, messages, monkeypatch):
    cuts, count = [], Splitter._count
    monkeypatch.setattr(Splitter, "_count", lambda *given: cuts.append(1) or count(*given))
    assert cli("crossval", *messages, "-l", "bayes").status == 0
    assert len(cuts) == 1
    data = mlcli.read(arff("t", row=lambda i, y, t: f"'{t} only{i}'"))
    with pytest.warns(UserWarning, match="is text"):
        model = mlcli.train(data.take(np.arange(30, dtype=np.int32)), "bayes")
    names = [each.name for each in model.schema]
    assert "t:only29" in names and "t:only30" not in names


def test_leave_one_out_chooses_words_without_the_row(cli):
    data = arff("t", row=lambda i, y, t: f"'{t} only{i}'")
    common = "crossval", data, "-l", "knn:k=3", "--folds", "loo", "--metric", "log_loss"
    assert cli(*common).out == cli(*common, "-f", "words").out != ""


def test_what_is_asked_of_words_stands_and_the_rest_suits_the_learner(cli, messages):
    cli("train", *messages, "-l", "bayes", "-f", "words:top=5", "-o", "m.model")
    assert mlcli.load("m.model").spec() == "words:top=5,value=count -> bayes"


@pytest.mark.parametrize(
    ("values", "is_text"),
    [
        (["Ok lar... Joking wif u oni...", "Free entry in 2 a wkly comp", "see you there"], True),
        (
            ["ASIAN EXPORTERS FEAR DAMAGE FROM TRADE RIFT", "Why The Old Mill Closed Its Doors"],
            True,
        ),
        (["商品收到了颜色很喜欢。", "快递太慢了非常失望"], True),
        (["yes/no is not the question here", "see http://example.org/a.html for more"], True),
        (["Braund, Mr. Owen Harris", "Heikkinen, Miss. Laina", "Ada King Lovelace"], False),
        (["My Mail/spam folder/message 1.txt", "ham message number 2.txt"], False),
        ([f"my mail/{y} box/message number {y * i}" for y in "ab" for i in (1, 2)], False),
        ([f"what a day it was http://t.co/{i}.html" * i for i in range(1, 5)], True),
        (["The/DT dog/NN barks/VBZ", "The/DT cat/NN sleeps/VBZ now/RB"], True),
        (["王小明", "李华", "欧阳修"], False),
        (["spam/my old mail 1.txt", "ham/notes from the club.txt"], False),
        (["A/5 21171", "STON/O2. 3101282", "ab12 cd34 ef56"], False),
        (["12 High Street", "4 Old Mill Road"], False),
        (["a@example.org", "b@example.org"], False),
    ],
)
def test_what_counts_as_text(values, is_text):
    assert are_phrases(values) == are_sentences(values, len(values)) == is_text


@pytest.mark.parametrize(
    ("pattern", "is_path"),
    [("spam/{}.txt", True), ("spam mail {}.eml", True), ("site{}.org", False)],
)
def test_a_file_may_have_several_rows(pattern, is_path):
    assert are_paths([pattern.format(i) for i in range(150)], 600) == is_path
    assert not are_paths([pattern.format(i) for i in range(5)], 600)


def test_long_answers_that_repeat_are_labels():
    assert not are_sentences(["i agree with all of this", "i do not agree with it at all"], 50)


def test_info_and_rank_know_text(cli, messages):
    assert "ID-like" not in cli("info", *messages).out
    best = cli("rank", *messages, "--format", "json").json["attributes"][:2]
    assert {each["name"] for each in best} == {"text:dull", "text:great"}


def test_a_csv_column_of_file_names_is_left_out_and_texts_work_in_python(cli):
    rows = [(f"{y}/{i}.txt", t, y) for i, (y, t) in enumerate(reviews())]
    Path("m.csv").write_text("file,text,y\n" + "".join(f"{','.join(row)}\n" for row in rows))
    assert "'file' holds names, codes or paths" in cli("train", "m.csv").err
    with pytest.warns(UserWarning, match="is text"):
        fitted = Classifier("bayes").fit([[t] for _, t, _ in rows], [y for *_, y in rows])
    assert fitted.predict([["great"], ["so dull"]]).tolist() == ["good", "bad"]
