"""`ripper` and `part`. WEKA's own rules are in tests/weka/recorded."""

import math
import operator
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import numeric_table, table

import mlcli
from mlcli.core.learner import Context
from mlcli.learners.rules.length_kernel import Lengths
from mlcli.learners.rules.match_kernel import Matcher
from mlcli.learners.rules.part import Part
from mlcli.learners.rules.premises import Premises
from mlcli.learners.rules.premises import Test as Comparison
from mlcli.learners.rules.ripper import Ripper

COMPARISONS = operator.le, operator.gt, operator.ge, operator.eq, operator.ne
tests = st.builds(
    Comparison,
    st.integers(0, 1),
    st.integers(0, 4),
    st.sampled_from([0, 1]),
    st.sampled_from([0, 0.5]),
)


def lines(learner, data):
    return list(learner.fit(data, Context()).describe(data.attributes))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(tests, max_size=3), min_size=1, max_size=6), st.lists(tests, max_size=2))
def test_the_matcher_agrees_with_trying_every_rule(premises, common):
    premises = [common + premise for premise in premises[:-1]] + premises[-1:]
    rows = [(x, y) for x in (0, 1, 2, np.nan) for y in (0, 1, np.nan)]
    expected = np.zeros((len(rows), len(premises)))
    for i, row in enumerate(rows):
        for rule, premise in enumerate(premises):
            covered = math.prod(
                share if np.isnan(row[a]) else COMPARISONS[sign](row[a], cut)
                for a, sign, cut, share in premise
            )
            expected[i, rule] = covered * (1 - expected[i].sum())
    matcher = Matcher(Premises.of(premises), np.array(rows).T.copy())
    found = matcher.blend(np.arange(len(rows), dtype=np.int32), np.eye(len(premises)))
    np.testing.assert_allclose(found, expected)


def test_description_lengths_worked_by_hand():
    lengths = Lengths((15, 4), possible_tests=16, rarity=0.5, checks_errors=True)
    # 1 bit for the count, and 3 for each of the 2 tests in 16 that are there.
    assert lengths.of_rule(2) == pytest.approx((1 + 2 * 3 + 14 * math.log2(8 / 7)) / 2)
    # 4 bits for a count up to 15; 1 of 4 covered rows is wrong; 1 of the other 11 is missed.
    wrong, missed = 2 + 3 * math.log2(4 / 3), math.log2(11) + 10 * math.log2(11 / 10)
    assert lengths.of_mistakes(4, 3) == pytest.approx(4 + wrong + missed)


def planted(noise):
    random = np.random.default_rng(0)
    x = random.integers(0, 10, (1500, 3))
    truth = ((x[:, 0] >= 7) & (x[:, 1] <= 4)) | (x[:, 2] == 0)
    labels = np.where(truth ^ (random.random(len(x)) < noise), "yes", "no")
    rows = [(*map(float, row), label) for row, label in zip(x, labels.tolist(), strict=True)]
    return table(rows, ["a", "b", "c", "y"])


@pytest.mark.parametrize("noise", [0, 0.05])
def test_ripper_recovers_a_planted_concept(noise):
    data = planted(noise)
    rules = Ripper().fit(data, Context()).rules(data.attributes).rules
    assert {(frozenset(rule.conditions), rule.answer) for rule in rules} == {
        (frozenset({"a >= 7", "b <= 4"}), "yes"),
        (frozenset({"c <= 0"}), "yes"),
        (frozenset(), "no"),
    }


def test_ripper_makes_no_rule_from_noise():
    assert Ripper().fit(planted(0.5), Context()).size <= 3


@pytest.mark.parametrize("compat", ["none", "weka"])
def test_ripper_answers_when_its_rules_leave_no_row(compat):
    data = table([(float(i % 3), "abc"[i % 3]) for i in range(30)])
    rules = Ripper(compat=compat).fit(data, Context())
    rules = replace(rules, counts=rules.counts * np.array([[1], [1], [0]]))
    np.testing.assert_array_equal(rules.predict(data), np.eye(3)[data.target.astype(int)])


def test_ripper_tells_a_row_from_its_copy():
    data = planted(0.1)
    twice = data.take(np.tile(np.arange(300, dtype=np.int32), 2))
    copied = twice.with_columns(twice.attributes, twice.cells.copy(), twice.class_index)
    assert lines(Ripper(), twice) == lines(Ripper(), copied)


def test_part_shares_a_row_whose_value_is_missing():
    data = table([(1.0, "a")] * 6 + [(2.0, "b")] * 2, ["x", "y"])
    rules = Part().fit(data, Context())
    assert list(rules.describe(data.attributes)) == [
        "if x <= 1 then y = a  (6 rows, 75.00% of all)",
        "else y = b  (2 rows, 25.00% of all)",
    ]
    unknown = data.replacing([0], np.full((1, 8), np.nan))
    np.testing.assert_allclose(rules.predict(unknown)[0], [0.75, 0.25])
    assert "75%: x <= 1 -> a" in rules.explain(unknown, data.attributes)[0]


def test_part_without_pruning_fits_consistent_rows():
    data = planted(0)
    model = mlcli.train(data, "part:prune=none,min_leaf=1,mdl=false")
    assert mlcli.test(model, data).loss() == 0


def test_part_prunes_on_the_validation_rows():
    data = numeric_table(np.arange(20.0)[:, None], np.arange(20) >= 12, 2)
    contrary = data.retargeted(data.class_attribute, 1 - data.target)
    learner = Part(prune="validation")
    assert learner.fit(data, Context(validation=data)).size == 2
    assert learner.fit(data, Context(validation=contrary)).size == 1


@pytest.mark.parametrize("learner", [Ripper(), Part()])
def test_each_row_is_explained_by_a_rule_with_its_answer(learner):
    data = mlcli.read("@iris")
    rules = learner.fit(data, Context())
    reasons = rules.explain(data, data.attributes)
    for reason, label in zip(reasons, rules.predict(data).argmax(axis=1), strict=True):
        assert f"-> {data.class_attribute.values[label]} (" in reason


@pytest.mark.parametrize(
    ("field", "change"),
    [
        ("attribute", lambda a: a + 4),
        ("attribute", lambda a: a - 9),
        ("sign", lambda a: a * 0 + 3),
        ("sign", lambda a: a - 9),
        ("cut", lambda a: a * np.nan),
        ("cut", lambda a: a[1:]),
        ("share", lambda a: a + 2),
        ("starts", lambda a: a[::-1]),
        ("starts", lambda a: np.append(a[:-2], [a[-1] - 1, a[-1]])),
        ("counts", lambda a: -a),
        ("counts", lambda a: a[1:]),
        ("errors", lambda a: a[1:]),
        ("answers", lambda a: a + 3),
    ],
)
def test_damaged_rules_are_refused(field, change):
    data = mlcli.read("@iris")
    rules = Part().fit(data, Context())
    rules.check(data.attributes)
    holder = rules if hasattr(rules, field) else rules.premises
    damaged = replace(holder, **{field: change(getattr(holder, field))})
    with pytest.raises(mlcli.DataError):
        (damaged if holder is rules else replace(rules, premises=damaged)).check(data.attributes)
