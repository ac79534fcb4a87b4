"""Spreadsheets that a careless reader would take, and get wrong."""

import numpy as np
import pandas as pd
import pytest

import mlcli
from mlcli.core.errors import Note


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (tmp_path / "data.csv").write_text(text)
        return mlcli.read(tmp_path / "data.csv", **options)

    return read_text


def column(data, index=0):
    return [row[index] for row in data.to_rows()]


def test_a_point_between_semicolons_may_separate_thousands(read):
    text = "price;buy\n900;no\n1.500;yes\n"
    with pytest.raises(
        mlcli.DataError, match=r"line 3: '1\.500' in column 'price' can be read in two ways"
    ):
        read(text)
    assert column(read(text, decimal=",")) == [900, 1500]
    assert column(read(text + "0.25;no\n")) == [900, 1.5, 0.25]


def test_words_in_another_letter_case_are_one_label(read):
    text = "x,y\n1,No\n2,no\n3,no\n7,yes\n8,YES\n"
    train = read(text)
    assert column(train, 1) == ["no", "no", "no", "yes", "yes"]
    assert len(read(text, nominal="y").class_attribute.values) == 4
    assert column(read("x,y\n1,NO\n2,no\n3,Yes\n", like=train), 1) == ["no", "no", "yes"]


@pytest.mark.parametrize("codes", [["AA", "Aa", "aa"], ["s", "S", "tS:"], ["AaBb", "AABB"]])
def test_codes_keep_their_letter_case(read, codes):
    assert column(read("".join(["x,y\n", *(f"1,{code}\n" for code in codes)])), 1) == codes


def test_test_data_keeps_to_the_unit_of_training(read, tmp_path):
    mlcli.train(read("w,p,y\n50 kg,50%,a\n90 kg,80%,b\n")).save(tmp_path / "model")
    model = mlcli.load(tmp_path / "model")
    assert read("w,p\n55 kg,0.6\n", like=model).to_rows() == [[55, 0.6]]
    with pytest.raises(mlcli.DataError, match="is in g, but training was in kg"):
        read("w,p\n900 g,5%\n800 g,6%\n", like=model)
    with pytest.raises(mlcli.DataError, match="was a percentage in training"):
        read("w,p\n55,51\n", like=model)


def test_a_row_of_totals_is_no_data(read):
    with pytest.warns(Note, match="totals or means from line 5 on are left out"):
        data = read("name,x,y\nann,1,2.5\nbob,2,4\ncy,4,7\nTotal,7,13.5\n")
    assert data.to_rows() == [["ann", 1, 2.5], ["bob", 2, 4], ["cy", 4, 7]]


def test_frames_take_missing_markers_and_intervals():
    frame = pd.DataFrame({"x": [1, 2, -999, 4.5], "y": pd.cut(np.arange(4), [-1, 1, 3])})
    assert mlcli.read(frame, missing=[-999]).to_rows()[2] == [None, "(1, 3]"]
