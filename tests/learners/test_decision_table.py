"""`table`. WEKA's own tables are in tests/weka/recorded."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import table

import mlcli
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.learner import Context
from mlcli.core.random_kernel import Random
from mlcli.learners.rules.table import Table
from mlcli.learners.rules.table_merit import TableMerit


def nominal_rows(seed, classes, rows=30):
    random = np.random.default_rng(seed)
    cells = random.integers(0, 3, (4, rows)).astype(float)
    cells[:3][random.random((3, rows)) < 0.1] = np.nan
    attributes = [Attribute(name, "nominal", ("p", "q", "r")) for name in "abcy"]
    attributes[-1] = attributes[-1] if classes else Attribute("y")
    return Dataset(attributes, cells, random.uniform(0.5, 2, rows))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 999), st.booleans(), st.sets(st.integers(0, 2)), st.sampled_from([None, 4]))
def test_the_merit_is_that_of_refitting_without_each_fold(seed, classes, subset, folds):
    data = nominal_rows(seed, classes)
    setting = Table(measure="rmse", folds=folds)._setting(data)
    merit = TableMerit(data, setting, Random(1))
    truth = np.eye(3)[data.target.astype(int)] if classes else data.target[:, None]
    keys, losses = np.nan_to_num(data.cells[sorted(subset)], nan=-1), []
    for row in range(len(data)):
        others = merit.folds != merit.folds[row]
        cell = others & (keys == keys[:, [row]]).all(axis=0)
        weights = data.weights * (cell if cell.any() else others)
        sums = weights @ truth + setting.smoothing
        predicted = sums / (sums.sum() if classes else weights.sum())
        losses.append(((predicted - truth[row]) ** 2).mean())
    expected = -np.sqrt(np.average(losses, weights=data.weights))
    assert merit.of(frozenset(subset)) == pytest.approx(expected)
    changed = merit.of_neighbours(frozenset(subset) ^ {1}, [1])
    assert changed == pytest.approx([expected])


def parity():
    rows = [(a, noise, b) for a in "ft" for b in "ft" for noise in "xyz"] * 3
    return table([(*row, "ab"[row[0] != row[2]]) for row in rows], ["a", "noise", "b", "y"])


@pytest.mark.parametrize("options", [{}, {"direction": "backward"}, {"measure": "roc_area"}])
def test_the_search_finds_attributes_that_only_tell_together(options):
    assert Table(**options).fit(parity(), Context()).attributes.tolist() == [0, 2]


def test_a_cell_of_one_row_has_that_rows_class():
    data = table([("p", "a")] * 5 + [("q", "b")] * 4 + [("r", "b")])
    assert mlcli.train(data, "table").predict(data)[-1] == "b"
    assert mlcli.train(data, "table:compat=weka").predict(data)[-1] == "a"


def test_a_tiny_class_still_selects():
    data = mlcli.read("@cpu")
    tiny = data.replacing([6], data.target[None] * 2.0**-30)
    chosen = [Table().fit(each, Context()).attributes.tolist() for each in (data, tiny)]
    assert chosen[0] == chosen[1] != []


def test_rules_show_intervals_and_missing_values():
    data = table([(1.0, "a")] * 9 + [(3.0, "b")] * 7 + [(None, "c")] * 4, ["x", "y"])
    assert list(Table().fit(data, Context()).describe(data.attributes)) == [
        "if x <= 2 then y = a  (9 rows, 45.00% of all)",
        "else if x > 2 then y = b  (7 rows, 35.00% of all)",
        "else if x is missing then y = c  (4 rows, 20.00% of all)",
        "else y = a",
    ]


@pytest.mark.parametrize(("unmatched", "answer"), [("prior", "a"), ("nearest", "b")])
def test_a_row_without_a_cell(unmatched, answer):
    cells = [("p", "p", "a"), ("p", "q", "c"), ("q", "p", "b"), ("r", "r", "a")]
    data = table(cells * 5 + [("q", "p", "b")] * 3)
    model = mlcli.train(data, f"table:unmatched={unmatched}")
    assert model.predict(table([("q", "new", "a")])) == [answer]


@pytest.mark.parametrize(
    ("field", "change"),
    [
        ("attributes", lambda a: a + 1),
        ("attributes", lambda a: a[::-1]),
        ("keys", lambda a: a - 9),
        ("keys", lambda a: a + 9),
        ("keys", lambda a: a[1:]),
        ("outputs", lambda a: a[1:]),
        ("outputs", lambda a: -a),
        ("weights", lambda a: a * np.nan),
    ],
)
def test_a_damaged_table_is_refused(field, change):
    data = parity()
    fitted = Table().fit(data, Context())
    fitted.check(data.attributes)
    with pytest.raises(mlcli.DataError):
        replace(fitted, **{field: change(getattr(fitted, field))}).check(data.attributes)
