from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlcli.filters.search import BestFirst, GreedyStepwise, Merit


class Formula(Merit):
    def __init__(self, formula):
        self.formula, self.asked = formula, 0

    def of(self, subset):
        self.asked += 1
        return self.formula(subset)


def only_together(subset):
    return ({1, 2} <= subset) - 0.01 * len(subset)


def test_best_first_crosses_a_dip_that_stops_the_greedy_search():
    assert BestFirst().search(Formula(only_together), range(4)).subset == (1, 2)
    assert GreedyStepwise().search(Formula(only_together), range(4)).subset == ()
    assert BestFirst(patience=1).search(Formula(only_together), range(4)).subset == ()


@pytest.mark.parametrize("search", [BestFirst("backward"), GreedyStepwise("backward")])
def test_going_backward_drops_what_makes_no_difference(search):
    assert search.search(Formula(lambda subset: 3 in subset), range(5)).subset == (3,)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.integers(-5, 5), min_size=1, max_size=5), st.sampled_from(["forward", "both"]))
def test_an_additive_merit_is_maximised(worths, direction):
    merit, attributes = Formula(lambda subset: sum(worths[a] for a in subset)), range(len(worths))
    best = max(merit.of(each) for n in range(6) for each in combinations(attributes, n))
    assert BestFirst(direction).search(merit, attributes).merit == best
    assert GreedyStepwise().search(merit, attributes).merit == best


def test_a_short_memory_changes_the_count_but_not_the_result():
    merits = Formula(only_together), Formula(only_together)
    long = BestFirst("both").search(merits[0], range(6))
    short = BestFirst("both", memory=2).search(merits[1], range(6))
    assert long.subset == short.subset
    assert long.evaluated == merits[0].asked - 1 < short.evaluated == merits[1].asked - 1


def test_steps_rank_every_attribute():
    steps = GreedyStepwise().steps(Formula(lambda s: sum([1, -2, 3][a] for a in s)), range(3))
    assert [(sorted(s), merit) for s, merit in steps] == [([2], 3), ([0, 2], 4), ([0, 1, 2], 2)]
