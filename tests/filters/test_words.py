"""Counting words: against scikit-learn, WEKA and a regular expression."""

import json
import re
import unicodedata
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer

from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError
from mlcli.core.threads import using_jobs
from mlcli.filters import bags
from mlcli.filters.catalogue import FILTERS
from mlcli.io.read import read

HERE = Path(__file__).parent
WEKA = json.loads((HERE / "words_weka.json").read_text())
TEXTS = ["The cat sat, the cat ran.", "A dog ran home", "dog and CAT play together", "the end"]
WORD = re.compile(r"[^\s\x00-/:-@\[-`{-\xbf\u060c\u061f\u0964\u0965\u2000-\u206f\u3000-\u303f]+")


def texts(values):
    attributes = [Attribute("t", "string", tuple(values)), Attribute("y", "nominal", ("a", "b"))]
    rows = np.arange(len(values))
    return Dataset(attributes, np.array([rows, rows % 2]))


def filtered(options, data):
    return FILTERS.parse(f"words:{options}").fit(data).apply(data)


def bags_of(splitter, values):
    found = splitter.bags(Attribute("t", "string", tuple(values)))
    found.counts.check()
    return [
        {word: count for word, count in zip(found.words, row, strict=True) if count}
        for row in found.counts.dense().T[:-1]
    ]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.text() | st.text("ab É\n.\ud800"), max_size=5))
def test_words_are_what_lies_between_spaces_and_punctuation(values):
    expected = [Counter(WORD.findall(unicodedata.normalize("NFC", t.lower()))) for t in values]
    assert bags_of(bags.Splitter(True, "spaces"), values) == expected


@pytest.mark.parametrize("jobs", [1, 3])
def test_runs_and_stop_words_are_scikit_learns(tmp_path, monkeypatch, jobs):
    monkeypatch.setattr(bags, "PIECE_CHARACTERS", 500)
    random = np.random.default_rng(1)
    values = [", ".join(f"W{n}" for n in random.zipf(1.3, random.integers(40))) for _ in range(150)]
    (tmp_path / "stop.txt").write_text("# w1 is kept\nW2 w3\nw4\n")
    peer = CountVectorizer(ngram_range=(1, 3), stop_words=["w2", "w3", "w4"])
    expected = peer.fit_transform(values).toarray()
    with using_jobs(jobs):
        result = filtered(f"top=all,value=count,ngrams=3,stop={tmp_path}/stop.txt", texts(values))
    assert result.names[:-1] == [f"t:{word}" for word in peer.get_feature_names_out()]
    assert_array_equal(result.features.T, expected)
    assert result.sparse is not None and all(each.is_word for each in result.feature_attributes)


def test_unspaced_scripts_give_characters_and_their_pairs():
    (bag,) = bags_of(bags.Splitter(True, "scripts"), ["很好很好，用iPhone 好"])
    assert bag == {"很": 2, "好": 3, "很好": 2, "好很": 1, "用": 1, "iphone": 1}


def test_damped_values_at_a_set_length():
    result = filtered("value=tfidf,log=true,length=2", texts(TEXTS))
    counts = filtered("value=count", texts(TEXTS)).features
    expected = np.log1p(counts) * np.log(4 / (counts > 0).sum(axis=1))[:, None]
    assert_allclose(result.features, 2 * expected / np.linalg.norm(expected, axis=0))


def test_a_missing_text_has_no_words_but_in_format_1_misses_them_all():
    data = texts(TEXTS).replacing([0], np.array([[0, np.nan, 2, 3]]))
    vocabulary = FILTERS.parse("words").fit(data)
    assert not vocabulary.apply(data).features[:, 1].any()
    old = replace(vocabulary, missing_is_empty=False).apply(data).features
    assert np.isnan(old).all(axis=0).tolist() == [False, True, False, False]


@pytest.mark.parametrize("options", WEKA)
def test_wekas_words_and_values(tmp_path, options):
    (tmp_path / "weka.arff").write_text(f"@relation weka\n{WEKA[options]}")
    expected, result = read(tmp_path / "weka.arff"), filtered(options, read(HERE / "notes.arff"))
    assert result.attributes == expected.attributes
    assert_allclose(result.cells, expected.cells, atol=1e-9)
    assert_array_equal(result.weights, expected.weights)


@pytest.mark.parametrize("damage", [{"ngrams": 17}, {"length": -1.0}, {"factors": (np.ones(1),)}])
def test_a_damaged_vocabulary_is_refused(damage):
    with pytest.raises(DataError):
        replace(FILTERS.parse("words").fit(texts(TEXTS)), **damage).apply(texts(TEXTS))


def test_a_list_of_stop_words_must_exist():
    with pytest.raises(DataError, match=r"absent\.txt: there is no such file"):
        filtered("stop=absent.txt", texts(TEXTS))
