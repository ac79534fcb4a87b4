import pytest

from mlcli.core.errors import UsageError
from mlcli.filters.catalogue import FILTERS
from mlcli.learners.catalogue import LEARNERS


@pytest.mark.parametrize(
    "spec", ["knn:k=all,votes=inverse", "tree:confidence=0.1,max_depth=3,binary=true", "id3"]
)
def test_a_spec_reads_back(spec):
    assert LEARNERS.parse(spec).spec() == spec


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("tre", "did you mean 'tree'"),
        ("knn:metrc=cosine", "did you mean 'metric'"),
        ("knn:metric=manhatan", "did you mean 'manhattan'"),
        ("knn:k=0", "k must be a whole number from 1 or all"),
        ("knn:k=2.5", "whole number"),
        ("tree:confidence=nan", "confidence must be a number"),
        ("tree:min_leaf=inf", "min_leaf must be a number"),
        ("knn:3", "option=value"),
        ("knn:k=1,k=2", "twice"),
    ],
)
def test_mistakes_are_named(spec, message):
    with pytest.raises(UsageError, match=message):
        LEARNERS.parse(spec)


def test_each_catalogue_entry_knows_its_own_name():
    for catalogue in LEARNERS, FILTERS:
        assert [catalogue[name].name for name in catalogue.places] == list(catalogue.places)
