"""The filters that choose training rows, and the options that choose columns or read texts."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlcli import read
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.filters.catalogue import FILTERS

IRIS = read("@iris")


def chosen(spec, data=IRIS, seed=1):
    return FILTERS.parse(spec).training_rows(data, seed)


@given(st.integers(0, 100), st.integers(0, 99), st.booleans())
def test_a_sample_and_its_inverse_hold_each_row_once(percent, seed, by_class):
    spec = f"sample:percent={percent},by_class={by_class}"
    parts = [chosen(spec + more, seed=seed).cell_rows() for more in ("", ",invert=true")]
    assert sorted(np.concatenate(parts)) == list(range(150))
    assert 0 <= 1.5 * percent - len(parts[0]) <= 3


def test_copies_of_a_row_stay_in_one_group():
    sample = chosen("sample:percent=200,replace=true")
    assert len(sample) == 300
    assert (sample.groups == sample.cell_rows()).all()


def test_full_bias_makes_the_classes_equal():
    sample = chosen("sample:percent=100,replace=true,by_class=true,bias=1", read("@weather"))
    assert sample.class_weights().tolist() == [7, 7]


def test_drop_takes_columns_and_labels_by_name():
    assert chosen("drop:column=class,labels=Iris-setosa").class_weights().tolist() == [0, 50, 50]
    assert (chosen("drop:column=sepallength,below=5").column(0) >= 5).sum() == 128
    assert len(chosen("drop:column=1,below=5,invert=true")) == 22


def test_remove_by_pattern_spares_the_class():
    step = FILTERS.parse("remove:matching=.*(width|class)")
    assert step.fit(IRIS).apply(IRIS).names == ["sepallength", "petallength", "class"]
    with pytest.raises(UsageError, match="only one of"):
        FILTERS.parse("remove:columns=1,type=numeric").fit(IRIS)


def test_a_text_that_training_did_not_see_becomes_missing():
    def texts(*values):
        return Dataset([Attribute("s", "string", values)], np.array([[0.0, 1]]), class_index=None)

    later = FILTERS.parse("nominal:strings=true").fit(texts("a", "b")).apply(texts("b", "c"))
    assert later.to_rows() == [["b"], [None]]
