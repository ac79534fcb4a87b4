import dataclasses

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import MinMaxScaler
from tables import numeric_table, table

from mlcli.core.attribute import Attribute
from mlcli.core.columns import listed_columns
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, Note, UsageError
from mlcli.filters.catalogue import FILTERS
from mlcli.filters.nominal import number_labels
from mlcli.io.read import read
from mlcli.io.write import save

TEXTS = ["The cat sat, the cat ran.", "A dog ran home", "dog and CAT play together", "the end"]
SPECS = [
    "remove:columns=1",
    "keep:columns=2-3",
    "normalize",
    "standardize",
    "binarize",
    "nominal",
    "impute",
    "log",
    "discretize",
    "discretize:method=frequency,binary=true",
    "discretize:method=mdl",
    "select:top=2",
    "select:by=cfs",
    "select:by=relief,top=2",
    "select:by=correlation,top=2",
    "pca",
    "strings",
    "standardize:divide=false",
    "remove:matching=.*i.*",
    "words:columns=outlook",
]


def filtered(spec, data, test=None):
    return FILTERS.parse(spec).fit(data).apply(data if test is None else test)


def texts(values, kind="string"):
    attributes = [Attribute("text", kind, tuple(values)), Attribute("y", "nominal", ("a", "b"))]
    rows = np.arange(len(values))
    return Dataset(attributes, np.array([rows, rows % 2]))


def test_every_filter_is_in_the_common_tests():
    assert {spec.partition(":")[0] for spec in SPECS} == set(FILTERS.places) - {
        "balance",
        "sample",
        "drop",
    }


@pytest.mark.parametrize("spec", SPECS)
def test_a_filter_works_row_by_row_wherever_the_class_is(spec):
    data = read("@weather-numeric").select([0, 4, 1, 2, 3]).reweighted(np.arange(1.0, 15))
    transform = FILTERS.parse(spec).fit(data)
    whole = transform.apply(data)
    assert whole.class_attribute == data.class_attribute
    assert (whole.target == data.target).all()
    for rows in ([], [5], [9, 2, 2]):
        part = transform.apply(data.take(np.array(rows, np.int32)))
        assert part.attributes == whole.attributes
        np.testing.assert_array_equal(part.cells, whole.cells[:, rows])
        np.testing.assert_array_equal(part.weights, data.weights[rows])


@pytest.mark.parametrize("spec", SPECS)
def test_a_filter_travels_in_the_model(cli, spec):
    common = ["@weather-numeric", "--format", "json"]
    trained = cli("train", *common, "-l", "bayes", "-f", spec, "-o", "m.model").json["results"]
    tested = cli("test", "m.model", *common).json["results"]
    assert tested["test"]["confusion"] == trained["train"]["confusion"]


@pytest.mark.parametrize("spec", SPECS)
def test_a_damaged_transform_is_refused(spec):
    data = read("@weather-numeric")
    transform = FILTERS.parse(spec).fit(data)
    with pytest.raises(DataError, match="does not fit"):
        dataclasses.replace(transform, columns=transform.columns + 5).apply(data)


@pytest.mark.parametrize("spec", SPECS[:-1])
def test_extreme_constant_and_empty_columns_stay_finite(spec):
    data = table([(-1.7e308, 5, None, "a"), (1.7e308, 5, None, "b"), (1.6e308, 5, None, "b")])
    assert not np.isinf(filtered(spec, data).cells).any()


def test_lists_of_columns():
    names = ["a", "b-c", "d", "e", "x,y"]
    assert listed_columns(names, "last, 1,b-c,3-4,1") == [4, 0, 1, 2, 3]
    assert listed_columns(names, "b-c-e") == [1, 2, 3]
    assert listed_columns(names, "x,y") == [4]
    for text, problem in [("3-1", "backwards"), ("1-9", "1 to 5"), ("bc", "did you mean 'b-c'")]:
        with pytest.raises(UsageError, match=problem):
            listed_columns(names, text)


def test_remove_and_keep():
    data = read("@weather")
    assert filtered("remove:columns=1,3-4", data).names == ["temperature", "play"]
    assert filtered("keep:columns=windy,1", data).names == ["windy", "outlook", "play"]
    assert filtered("remove:columns=4,1,invert=true", data).names == ["windy", "outlook"]


def test_training_needs_its_class(cli):
    run = cli("train", "@iris", "-f", "remove:columns=last")
    assert run.status == 2
    assert "removes or changes the class" in run.err


def test_a_filter_says_when_it_suits_no_named_column():
    with pytest.warns(Note, match="leaves outlook unchanged"):
        filtered("normalize:columns=outlook", read("@weather"))


def test_scaling_uses_the_training_rows():
    iris = read("@iris")
    train = iris.take(np.arange(60, dtype=np.int32))
    scaler = MinMaxScaler((-1, 1)).fit(train.features.T)
    scaled = filtered("normalize:scale=2,offset=-1", train, iris).features
    assert pytest.approx(scaler.transform(iris.features.T)) == scaled.T
    mean, deviation = train.features.mean(axis=1), train.features.std(axis=1, ddof=1)
    standard = filtered("standardize", train, iris).features
    assert pytest.approx((iris.features.T - mean) / deviation) == standard.T


def test_binarize_with_missing_and_unseen_values():
    rows = [("r", "no", 1), ("g", "yes", 2), ("b", None, 3)]
    result = filtered("binarize", table(rows), table([*rows, ("new", "no", 4)]))
    assert result.names == ["x1=r", "x1=g", "x1=b", "x2=yes", "y"]
    assert result.to_rows()[1:] == [[0, 1, 0, 1, 2], [0, 0, 1, None, 3], [0, 0, 0, 0, 4]]
    with pytest.raises(DataError, match="second column called 'c=v'"):
        filtered("binarize", table([("u", 1, 0), ("v", 2, 0)], ["c", "c=v", "y"]))


def test_impute_weighs_rows_and_leaves_the_class():
    data = table([(1, "p", "a"), (5, "q", "a"), (None, None, None)], weights=[1, 3, 1])
    assert filtered("impute", data).to_rows()[2] == [4, "q", None]


def test_nominal_labels():
    result = filtered("nominal", table([(2.5, 0), (-1, 0)]), table([(2.5, 0), (7, 0)]))
    assert result.attributes[0].values == ("-1", "2.5")
    assert result.to_rows() == [["2.5", 0], [None, 0]]
    assert number_labels([0.0078125, 1 / 3, 100.0]) == ["0.007813", "0.333333", "100"]
    assert number_labels([1e-9, 2e-9]) == ["1e-09", "2e-09"]


# The labels that WEKA 3.9.6 gives the first attribute of iris.
@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ("bins=3", "(-inf-5.5] (5.5-6.7] (6.7-inf)"),
        ("method=frequency,bins=3", "(-inf-5.45] (5.45-6.25] (6.25-inf)"),
        ("method=mdl", "(-inf-5.55] (5.55-6.15] (6.15-inf)"),
        ("method=mdl,criterion=kononenko,numbered=true", "B1of3 B2of3 B3of3"),
        ("bins=1", "All"),
    ],
)
def test_discretize_gives_wekas_bins(options, labels):
    values = filtered(f"discretize:{options}", read("@iris")).attributes[0].values
    assert values == tuple(f"'{label}'" for label in labels.split())


def test_a_value_on_a_cut_goes_down():
    data = table([(0, 0), (1, 0), (2, 0), (None, 0)])
    np.testing.assert_array_equal(filtered("discretize:bins=2", data).cells[0], [0, 0, 1, np.nan])


def test_find_bins_spreads_its_bins_over_the_whole_range():
    data = table([(x, 0) for x in [0] * 20 + [9, 10]])
    assert "(-inf-5]" in filtered("discretize:find_bins=true", data).attributes[0].values[0]
    weka = filtered("discretize:find_bins=true,compat=weka", data)
    assert "(-inf-1]" in weka.attributes[0].values[0]


def test_an_option_of_another_method_is_refused():
    with pytest.raises(UsageError, match="bins needs method=width or frequency"):
        filtered("discretize:method=mdl,bins=3", read("@iris"))


def test_select_keeps_the_best():
    assert filtered("select:top=2", read("@iris")).names == ["petallength", "petalwidth", "class"]


def test_select_under_crossval_scores_at_chance_on_noise(cli):
    random = np.random.default_rng(0)
    noise = numeric_table(random.integers(0, 2, (100, 2000)), np.arange(100) % 2, 2)
    save(noise, "noise.arff")
    save(filtered("select:top=40", noise), "leaked.arff")
    common = ["-l", "bayes", "--metric", "accuracy"]
    assert 0.35 < float(cli("crossval", "noise.arff", "-f", "select:top=40", *common).out) < 0.65
    assert float(cli("crossval", "leaked.arff", *common).out) > 0.85


@pytest.mark.parametrize("kind", ["string", "nominal"])
def test_word_counts_are_scikit_learns(kind):
    vectorizer = CountVectorizer(token_pattern=r"\w+")
    expected = vectorizer.fit_transform(TEXTS).toarray()
    result = filtered("words:value=count", texts(TEXTS, kind))
    assert result.names[:-1] == [f"text:{word}" for word in vectorizer.get_feature_names_out()]
    assert (expected == result.features.T).all()


def test_the_vocabulary_comes_from_the_training_rows_alone():
    train = texts(TEXTS).take(np.array([1, 2], np.int32))
    result = filtered("words:top=2,value=tfidf", train, texts(["a dog, a cat"]))
    assert result.names == ["text:a", "text:dog", "y"]
    assert result.features[:, 0] == pytest.approx([2 * np.log(2), 0])


def test_words_keeps_other_scripts_whole_and_needs_some_text():
    names = filtered("words", texts(["हिन्दी भाषा।", "cafe\u0301 — Café"])).names
    assert names == ["text:café", "text:भाषा", "text:हिन्दी", "y"]
    with pytest.raises(DataError, match="no column of text"):
        filtered("words", read("@weather"))
