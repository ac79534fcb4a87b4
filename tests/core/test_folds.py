import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import numeric_table

from mlcli.core.errors import Note
from mlcli.core.folds import folds, parts
from mlcli.core.random_kernel import Random
from mlcli.core.roles import grouped_by

labels = st.lists(st.integers(0, 3), min_size=12, max_size=80)


def labelled(classes):
    return numeric_table(np.zeros((len(classes), 1)), classes, 4)


def test_the_generator_is_java_s():
    random = Random(1)
    assert [random.below(100) for _ in range(5)] == [85, 88, 47, 13, 54]
    doubles = np.empty(1)
    Random(42).fill_uniform(doubles)
    assert doubles[0] == 0.7275636800328681


@given(labels, st.integers(2, 10), st.integers(-5, 2**70))
def test_folds_are_a_stratified_partition(classes, count, seed):
    found = list(folds(labelled(classes), count, seed))
    assert sorted(np.concatenate([test for _, test in found])) == list(range(len(classes)))
    for train, test in found:
        assert sorted([*train, *test]) == list(range(len(classes)))
    by_fold = [np.bincount(np.array(classes)[test], minlength=4) for _, test in found]
    assert np.ptp(by_fold, axis=0).max() <= 1


@given(labels, st.sampled_from([[50, 25, 25], [70, 30], [1, 1, 1]]))
def test_parts_are_a_stratified_partition(classes, ratios):
    found = parts(labelled(classes), ratios, seed=1)
    assert sorted(np.concatenate(found)) == list(range(len(classes)))
    for rows, ratio in zip(found, ratios, strict=True):
        share = ratio / sum(ratios)
        assert abs(len(rows) - share * len(classes)) <= 1
        counts = np.bincount(np.array(classes)[rows], minlength=4)
        assert np.abs(counts - share * np.bincount(classes, minlength=4)).max() < 2


@given(labels)
def test_groups_stay_together(classes):
    data, groups = labelled(classes), np.arange(len(classes)) // 3 * 1.0
    data.groups = groups
    for train, test in folds(data, 3, 1):
        assert len(test) and not set(groups[train]) & set(groups[test])
    assert sum(len(set(groups[rows])) for rows in parts(data, [2, 1, 1], 1)) == groups[-1] + 1


def test_rows_without_a_group_are_counted():
    data = numeric_table(np.array([[1.0], [np.nan], [2], [np.nan]]), [0, 0, 1, 1], 2)
    with pytest.warns(Note, match="missing in 2 of the 4 rows"):
        grouped_by(data, 1)
