import operator

from hypothesis import given, settings
from hypothesis import strategies as st

from mlcli.core.attribute import Attribute
from mlcli.core.digits import Numbers
from mlcli.core.rules import Condition, Conjunction, Rule, RuleSet

X = Attribute("x")
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(list(SIGNS)), st.integers(0, 3)), min_size=1))
def test_merged_bounds_hold_of_the_same_numbers(tests):
    (phrase,) = Conjunction(Condition(X, *test, Numbers(X, [])) for test in tests).phrases()
    assert phrase.count("x") == 1
    for x in (half / 2 for half in range(-1, 8)):
        assert eval(phrase, {"x": x}) == all(SIGNS[sign](x, cell) for sign, cell in tests)


def test_an_ordered_list_ends_in_its_default():
    rules = [Rule(("x > 1", "z = a"), "2 * x + 1", 3), Rule((), "yes", 1, 0.5)]
    found = RuleSet("y", rules, 4, ordered=True)
    assert list(found.lines()) == [
        "if x > 1 and z = a then y = 2 * x + 1  (3 rows, 75.00% of all)",
        "else y = yes  (1 row, 25.00% of all, 0.5 wrong)",
    ]
    assert found.reasons([1, 0]) == [
        "no other rule holds -> yes (1 row, 0.5 wrong)",
        "x > 1 and z = a -> 2 * x + 1 (3 rows)",
    ]
