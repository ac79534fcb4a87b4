"""Learners inside learners: their options, their limits and their model files."""

import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlcli
from mlcli.learners.pipeline import Pipeline
from mlcli.model.file import checksum_of, reduce_model

NESTED = "stack:of=bag+knn,of.1.members=3,of.1.base.filters=normalize,of.2.k=3,of.2.filters=log"


@pytest.mark.parametrize(
    "spec",
    [
        "bag:base=knn,base.k=3",
        "vote:of=tree+knn,of.2.k=5",
        "adaboost:members=7,base.max_depth=2",
        "bag:base=bayes,base.filters=discretize+select,base.select.top=2",
        "bag:base.filters=remove+remove,base.filters.1.columns=1,3,base.filters.2.columns=1",
        NESTED,
    ],
)
def test_a_spec_reads_back(spec):
    assert Pipeline.parse(spec).spec() == spec


def specs(depth):
    """Pairs of a learner's name and its options."""
    plain = st.sampled_from([("knn", {"k": 3}), ("stump", {}), ("stump", {"min_leaf": 2})])
    filtered = st.just(("bayes", {"filters": "discretize", "discretize.bins": 3}))
    if not depth:
        return plain | filtered

    def holding(name, places, prefixes):
        options = {f"{p}.{k}": v for p, (_, own) in prefixes.items() for k, v in own.items()}
        return name, {places: "+".join(inner for inner, _ in prefixes.values())} | options

    inner = specs(depth - 1)
    one = st.builds(lambda n, a: holding(n, "base", {"base": a}), st.just("adaboost"), inner)
    two = st.builds(lambda a, b: holding("vote", "of", {"of.1": a, "of.2": b}), inner, inner)
    return plain | filtered | one | two


@given(specs(3))
def test_any_nesting_survives_its_spec_and_its_options(named):
    name, options = named
    pipeline = Pipeline.parse(name).with_options(options)
    assert Pipeline.parse(name).with_options(pipeline.options()) == pipeline
    if not pipeline.filters:
        assert Pipeline.parse(pipeline.spec()) == pipeline


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("bag:base=knn,base.kk=3", "did you mean 'k'"),
        ("bag:base=knn:k=3", "base=knn,base.k=3"),
        ("bag:base=nn", "did you mean 'knn'"),
        ("vote:of=tree+knn,of.3.k=5", "of.1.OPTION, of.2.OPTION"),
        ("vote:of.k=5", "of.1.OPTION"),
        ("vote:of=" + "+".join(["knn"] * 129), "1 to 128 learners"),
        ("bayes:filters=discretise", "did you mean 'discretize'"),
        ("bayes:filters=select,select.to=3", "did you mean 'select.top'"),
        ("bayes:filters=remove+keep,columns=1", "write it as remove.columns"),
        ("bag:" + ",".join("base." * n + "base=bag" for n in range(4)), "limit is 4 levels"),
        ("bag:" + "base." * 10_000 + "k=1", "limit is 4 levels"),
    ],
)
def test_mistakes_are_named(spec, message):
    with pytest.raises(mlcli.UsageError, match=message):
        Pipeline.parse(spec)


def test_too_many_fits_are_refused(cli):
    run = cli("train", "@iris", "-l", "bag:base=bag,base.base=bag")
    assert run.status == 2
    assert "fits 1,000,000 models; the limit is 100,000" in run.err


def test_a_member_that_cannot_take_the_class_is_named(cli):
    run = cli("train", "@iris", "-l", "additive:base=bayes")
    assert run.status == 1
    assert "must predict numbers here, and bayes cannot" in run.err


def test_default_members_follow_the_class():
    data = mlcli.read("@cpu")
    assert mlcli.train(data, "stack").spec() == "stack:of=tree+linear+knn,base=linear"
    with pytest.raises(mlcli.DataError, match="bayes cannot"):
        mlcli.train(data, "vote:of=bayes+tree")


def test_vary_reaches_a_members_option(cli):
    def losses(learner, name):
        run = cli("tune", "@iris", "-l", learner, "--vary", f"{name}=1,15,40", "--format", "json")
        return [each["results"]["validation"]["zero_one_loss"] for each in run.json["settings"]]

    assert losses("vote:of=knn", "of.1.k") == losses("knn", "k")
    assert len(set(losses("knn", "k"))) > 1


def test_an_idle_option_of_a_member_cannot_be_varied(cli):
    run = cli("tune", "@iris", "-l", "bag:base=id3", "--vary", "base.confidence=0.1,0.2")
    assert "would change nothing" in run.err


def test_own_filters_are_the_same_as_those_before(cli):
    own = mlcli.crossval(mlcli.read("@iris"), "bayes:filters=discretize,discretize.bins=2")
    before = mlcli.crossval(mlcli.read("@iris"), "bayes", filters="discretize:bins=2")
    held = "vote:of=bayes,of.1.filters=discretize,of.1.discretize.bins=2"
    assert own.correct == before.correct == mlcli.crossval(mlcli.read("@iris"), held).correct < 130


def test_a_nested_model_is_saved_and_shown(cli):
    assert cli("train", "@iris", "-l", NESTED, "-o", "m").status == 0
    shown = cli("show", "m").out
    assert "Member 1: bag:members=3,base.filters=normalize" in shown
    assert "ln x stands in place of sepallength" in shown
    data = mlcli.read("@iris")
    fresh = mlcli.train(data, NESTED)
    np.testing.assert_array_equal(mlcli.load("m").probabilities(data), fresh.probabilities(data))


def forged(model, change):
    version, header, arrays, _ = reduce_model(model)[1]
    parts = json.loads(header)
    change(parts)
    header = json.dumps(parts)
    return version, header, arrays, checksum_of(header, arrays)


def test_a_file_cannot_nest_past_the_limit():
    model = mlcli.train(mlcli.read("@iris"), "vote:of=majority")

    def wrap(times):
        def change(parts):
            for _ in range(times):
                inner = {"filters": [], "learner": parts["learner"]}
                parts["learner"] = inner["learner"] | {
                    "fitted": {"members": [inner], "rule": "mean"}
                }

        return forged(model, change)

    assert mlcli.restore(*wrap(3)).predictor.size == 1
    with pytest.raises(mlcli.DataError, match="nests learners more than 4 deep"):
        mlcli.restore(*wrap(4))


def test_a_member_is_checked_as_a_whole_model_is():
    model = mlcli.train(mlcli.read("@iris"), "vote:of=tree")

    def change(parts):
        parts["learner"]["fitted"]["members"][0]["learner"]["fitted"]["classes"] = 2

    with pytest.raises(mlcli.DataError, match="the tree does not fit the class"):
        mlcli.restore(*forged(model, change))


@pytest.mark.parametrize("damage", [{"learner": []}, {"filters": 3}, {"facts": None}])
def test_whatever_a_header_trips_over_is_a_refusal(damage):
    model = mlcli.train(mlcli.read("@iris"))
    with pytest.raises(mlcli.DataError, match="its parts do not fit together"):
        mlcli.restore(*forged(model, lambda parts: parts.update(damage)))


def test_the_work_of_members_adds_up():
    data = mlcli.read("@iris")
    one = mlcli.train(data, "knn").predictor.work_per_row()
    model = pickle.loads(pickle.dumps(mlcli.train(data, "vote:of=vote+knn,of.1.of=knn+knn")))
    assert model.predictor.work_per_row() >= 3 * one


@pytest.mark.parametrize(
    ("spec", "task"),
    [
        ("bag:base=linear,members=2", "regression"),
        ("vote:of=knn+bag,of.2.base=linear,of.2.members=2", "regression"),
        ("stack:base=linear,of=tree+knn", "regression"),
        ("additive:base=linear,members=2", "classification"),
        ("bag:members=2", "classification"),
    ],
)
def test_members_that_only_do_regression_make_whole_numbers_a_numeric_class(tmp_path, spec, task):
    (tmp_path / "a.csv").write_text("x,marks\n" + "".join(f"{i}.5,{i // 4}\n" for i in range(20)))
    assert mlcli.train(tmp_path / "a.csv", spec).task == task
