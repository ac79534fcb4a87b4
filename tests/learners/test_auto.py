"""`auto`: how it blends, what it reports, and the data that it must take."""

import re
import shlex
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import mean_squared_error
from tables import numeric_table

import mlcli
from mlcli.core.folds import folds
from mlcli.core.roles import grouped_by
from mlcli.learners.auto.portfolio import portfolio
from mlcli.learners.auto.selection import blend_weights, errors_of, far_behind
from mlcli.learners.pipeline import Pipeline

QUICK = "auto:effort=0.2"


@given(st.integers(0, 1000))
def test_the_blend_is_nearly_the_best_that_brute_force_finds(seed):
    random = np.random.default_rng(seed)
    errors = random.normal(size=(3, 50)) * random.uniform(0.5, 2, (3, 1)) + random.normal(size=50)
    grid = np.array([w for w in product(range(26), repeat=3) if sum(w) == 25]) / 25
    weights = blend_weights(errors, rows=10**12)
    assert weights.sum() == pytest.approx(1)
    assert ((weights @ errors) ** 2).sum() <= 1.01 * ((grid @ errors) ** 2).sum(axis=1).min()


def test_the_loss_of_labels_is_briers_score():
    random = np.random.default_rng(0)
    data = numeric_table(np.zeros((40, 1)), np.arange(40) % 3, 3).reweighted(random.random(40))
    said = random.dirichlet([1, 1, 1], 40)
    truth = np.eye(3)[data.target.astype(int)]
    expected = 3 * mean_squared_error(truth, said, sample_weight=data.weights)
    assert (errors_of(said, data) ** 2).sum() == pytest.approx(expected)


def test_only_a_sure_loser_is_dropped():
    for rows, dropped in (1, False), (6, False), (600, True):
        noise = np.random.default_rng(0).normal(size=(3, rows))
        outputs = list(noise * [[1], [1.1], [2]])
        behind = far_behind(outputs, numeric_table(np.zeros((rows, 1)), np.zeros(rows)))
        assert behind.tolist() == [False, False, dropped]


def test_a_candidates_figures_are_out_of_fold():
    data = mlcli.read("@iris")
    listed = {each.spec: each for each in mlcli.train(data, "auto").predictor.candidates}
    wrong = sum(
        len(test) - mlcli.test(mlcli.train(data.take(train)), data.take(test)).correct
        for train, test in folds(data, 5, 1)
    )
    assert listed["tree"].error == pytest.approx(wrong / 150)
    assert sum(each.weight for each in listed.values()) == pytest.approx(1)


def test_random_labels_cross_validate_at_chance():
    random = np.random.default_rng(0)
    data = numeric_table(random.normal(size=(400, 8)), np.arange(400) % 2, 2)
    assert mlcli.crossval(data, QUICK, folds=3).loss() == pytest.approx(0.5, abs=0.08)


def test_groups_stay_together_in_the_choice():
    random = np.random.default_rng(0)
    ids = np.repeat(np.arange(60), 5)
    data = numeric_table(np.column_stack([ids, random.normal(size=(60, 3))[ids]]), ids % 2, 2)
    loose, grouped = (
        mlcli.train(each, QUICK).predictor.candidates[0].error
        for each in (data.without([0]), grouped_by(data, 1))
    )
    assert loose < 0.25 < 0.35 < grouped


def test_the_suggested_commands_run(cli):
    run = cli("train", "@cpu", "-c", "MMAX", "-l", "auto", "--split", "70/30", "-o", "m")
    assert "made the choice" in run.out
    commands = [line for line in run.out.splitlines() if line.startswith("mlcli train")]
    assert len(commands) == 2
    for command in commands:
        assert "-c MMAX" in command and "-o" not in shlex.split(command)
        assert cli(*shlex.split(command)[1:]).status == 0
    assert "The best readable learner" in cli("show", "m").out


def specs(data, effort=1):
    return [entry.pipeline.one_spec() for entry in portfolio(data, effort)]


@pytest.mark.parametrize("effort", [0.1, 1, 3])
@pytest.mark.parametrize("name", ["@cpu", "@soybean"])
def test_every_candidate_can_be_typed(name, effort):
    for entry in portfolio(mlcli.read(name), effort):
        assert Pipeline.parse(entry.pipeline.one_spec()) == entry.pipeline


def test_the_portfolio_suits_the_data():
    assert any("filters=log" in spec for spec in specs(mlcli.read("@cpu")))
    assert not any("filters=log" in spec for spec in specs(mlcli.read("@iris", class_column=1)))
    large = numeric_table(np.zeros((200_000, 3)), np.arange(200_000) % 2, 2)
    assert not any(spec.startswith("svm") for spec in specs(large))
    assert len(specs(mlcli.read("@iris"), 3)) > len(specs(mlcli.read("@iris")))


def test_text_and_a_class_of_one_row(cli, tmp_path):
    lines = [f"{n} cheap pills for you to buy now,spam" for n in range(15)]
    lines += [f"shall we meet for lunch at {n} today,ham" for n in range(15)]
    (tmp_path / "d.csv").write_text("\n".join(["text,y", *lines, "a line unlike all others,odd"]))
    run = cli("train", "d.csv", "-l", "auto", "-o", "m")
    assert run.err.count("gets its words") == 1
    assert mlcli.load("m").predict([["buy cheap pills"], ["meet for lunch"]]) == ["spam", "ham"]


@pytest.mark.parametrize("name", ["@iris", "@cpu"])
def test_an_explanation_is_the_weighted_sum_of_the_chosen_candidates(name):
    data = mlcli.read(name)
    model = mlcli.train(data, QUICK)
    chosen = [each for each in model.predictor.candidates if each.weight]
    expected = model.probabilities(data).max(axis=1) if model.labels else model.predict(data)
    for text, answer, total in zip(model.explain(data), model.predict(data), expected, strict=True):
        terms = re.findall(r"(\S+) \* (\S+) \((\w+)\)", text)
        assert sorted((float(weight), learner) for weight, _, learner in terms) == sorted(
            (each.weight, each.spec.split(":")[0]) for each in chosen
        )
        assert sum(float(w) * float(x) for w, x, _ in terms) == pytest.approx(total, rel=1e-4)
        assert text.startswith(f"p({answer}): {total:.6g} =" if model.labels else f"{total:.6g} =")
