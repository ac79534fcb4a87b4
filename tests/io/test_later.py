"""A saved model reads later files as it read its training file."""

from datetime import datetime

import pytest

import mlcli
from mlcli.core.errors import DataError, Note


@pytest.fixture
def model_of(load, tmp_path):
    def model_of(training, **options):
        mlcli.train(load(training, **options), "majority").save(tmp_path / "model")
        return mlcli.load(tmp_path / "model")

    return model_of


@pytest.fixture
def later(load, model_of):
    def later(training, content, **options):
        model = model_of(training, **options)
        return load(content, like=model.attributes, trained=model.reading, class_column=None)

    return later


@pytest.mark.parametrize(
    ("training", "options", "cell", "value"),
    [
        ("1,5 2,25", {}, "1,250", 1.25),
        ("1,5 2,25", {}, "1.250", 1250),
        ("1.5 2.25", {}, "1,250", 1250),
        ("1.5 2.25", {}, "1.250", 1.25),
        ("1,5 2,25", {}, "2.5", 2.5),
        ("1,500 2,250", {"decimal": ","}, "1,250", 1.25),
        ("1.5 -99", {"missing": ("-99",)}, "-99", None),
        ("1.5 unknown", {"missing": ("unknown",)}, "unknown", None),
        ("red unknown", {"missing": ("unknown",)}, "unknown", None),
        ("10% 25%", {}, "40%", 0.4),
        ("0.1 0.25", {}, "40%", 0.4),
        ("0 1", {}, "True", 1),
        ("13/2/2021 1/3/2021", {}, "4/5/2021", datetime(2021, 5, 4)),
        ("2/13/2021 3/1/2021", {}, "4/5/2021", datetime(2021, 4, 5)),
        ("2/13/2021 3/1/2021", {}, "4-5-21", datetime(2021, 4, 5)),
        ("2/13/2021 3/1/2021", {}, "2021-05-04", datetime(2021, 5, 4)),
        ("1/2/2021 3/1/2021", {"date_format": "M/d/y"}, "4/5/2021", datetime(2021, 4, 5)),
        ("13/2/55 1/3/61", {}, "4/5/58", datetime(1958, 5, 4)),
        ("99/03/04 98/12/31", {}, "01/02/03", datetime(2001, 2, 3)),
    ],
)
def test_cells(later, training, options, cell, value):
    first, second = training.split()
    data = later(f"x;y\n{first};a\n{second};b\n", f"x;y\n{cell};a\n", **options)
    assert data.to_rows() == [[value, "a"]]


@pytest.mark.parametrize(("training", "cell"), [("10 25", "40%"), ("10% 25%", "40")])
def test_percentages_and_plain_numbers_do_not_mix(later, training, cell):
    with pytest.raises(DataError, match="percentage"):
        later("x,y\n{},a\n{},b\n".format(*training.split()), f"x,y\n{cell},a\n")


def test_the_other_order_of_day_and_month_is_not_taken_silently(later):
    with pytest.raises(DataError, match=r"line 3: '4/25/2021'.*--date-format"):
        later("x,y\n13/2/2021,a\n1/3/2021,b\n", "x,y\n4/5/2021,a\n4/25/2021,b\n")
    with pytest.warns(Note, match="only fits M/d/y"):
        data = later("x,y\n13/2/2021,a\n", "x,y\n4/5/2021,a\n4/25/2021,b\n4/26/2021,b\n")
    assert data.to_rows()[0][0] == datetime(2021, 4, 5)


@pytest.mark.parametrize("head", ["", "code,x,y\n"])
@pytest.mark.parametrize("content", ["907,2.5,a\n", "907,2.5\n", "2.5,a\n", "2.5\n"])
def test_without_a_header_the_ignored_columns_may_be_there_or_not(later, head, content):
    data = later(head + "311,1.5,a\n702,3.5,b\n150,4.5,a\n", content, ignore=("1",))
    assert data.to_rows()[0][data.names.index("x" if head else "column2")] == 2.5


def test_an_ignored_column_has_no_say_in_the_decimal_mark(later):
    data = later("tags;x;y\n1,2;1.5;a\n3;2.5;b\n", "tags;x;y\n4,5;1.250;a\n", ignore=("tags",))
    assert data.to_rows()[0][1] == 1.25


@pytest.mark.parametrize(
    ("trained", "tested"),
    [
        ("True False", "1 0"),
        ("1 0", "TRUE FALSE"),
        ("true false", "1.0 0.0"),
        ("high low", "high. low."),
        ("high. low.", "high low"),
    ],
)
def test_labels_in_another_spelling(cli, tmp_path, trained, tested):
    for name, labels in (("train.csv", trained), ("test.csv", tested)):
        yes, no = labels.split()
        (tmp_path / name).write_text("x,y\n" + f"{yes},{yes}\n{no},{no}\n" * 4)
    cli("train", tmp_path / "train.csv", "-l", "bayes", "-o", tmp_path / "m")
    run = cli("test", tmp_path / "m", tmp_path / "test.csv", "--format", "json")
    assert run.json["results"]["test"]["accuracy"] == 1


@pytest.mark.parametrize(
    ("training", "test", "accuracy"),
    [
        ("leaf size,spam,not spam", "Leaf.Size,spam,not_spam", 1),
        ("leaf_size,Iris-setosa,Iris-virginica", "leaf size,iris setosa,iris virginica", 1),
        ("x,1,-1", "x,1,0", 1),
        ("x,1,0", "x,+1,-1", 1),
        ("x,+1,-1", "x,True,False", 1),
        ("x,1,2", "x,1,0", 0.5),
        ("x,a,x-1", "x,a,x 1", 0.5),
    ],
)
@pytest.mark.filterwarnings("ignore::mlcli.Note")
def test_names_and_labels_in_another_spelling(tmp_path, training, test, accuracy):
    for file, (name, low, high) in ("a.csv", training.split(",")), ("b.csv", test.split(",")):
        (tmp_path / file).write_text(f"{name},y\n" + f"1.5,{low}\n9.5,{high}\n" * 4)
    model = mlcli.train(tmp_path / "a.csv", "tree")
    assert mlcli.test(model, tmp_path / "b.csv").accuracy == accuracy
