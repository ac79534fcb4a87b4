"""The hold-out and the watch that early stopping rests on."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import table

from mlcli.core.learner import Context
from mlcli.learners.stopping import Watch, hold_out


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from("aaabbcd"), st.integers(0, 9)), min_size=1), st.booleans()
)
def test_a_hold_out_loses_no_row_or_class_and_divides_no_group(rows, grouped):
    data = table([(float(i), label) for i, (label, _) in enumerate(rows)])
    data.groups = np.array([group for _, group in rows], float) if grouped else None
    training, held = hold_out(data, Context(), 0.4)
    kept = [] if held is None else held.column(0).tolist()
    assert sorted(training.column(0).tolist() + kept) == list(range(len(rows)))
    assert set(training.target) == set(data.target)
    if grouped and held is not None:
        assert not set(training.groups) & set(held.groups)


def test_a_hold_out_is_stratified_unless_rows_are_given():
    data = table([(float(i), "ab"[i < 20]) for i in range(100)])
    assert sorted(hold_out(data, Context(), 0.1)[1].class_weights()) == [2, 8]
    given = data.take(np.arange(5))
    assert hold_out(data, Context(validation=given), 0.1) == (data, given)


def test_a_watch_keeps_the_lowest_loss_but_waits_only_for_real_progress():
    watch = Watch(patience=2, tolerance=0.5)
    seen = [(watch.record(loss), watch.is_exhausted) for loss in (5, 6, 4, 3.9, 3.95)]
    assert seen == [(True, False), (False, False), (True, False), (True, False), (False, True)]
    assert (watch.best_step, watch.best_loss) == (4, 3.9)
